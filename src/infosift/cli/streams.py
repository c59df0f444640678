"""Standard output and error that can take any name, and that outlast their reader."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


@contextmanager
def forgiving_streams() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can spell every name.
    out: Any = sys.stdout and _Stream(sys.stdout)
    err: Any = sys.stderr and _Stream(sys.stderr)
    with redirect_stdout(out), redirect_stderr(err):
        yield


class _Stream:
    """A reader that leaves early, as `head` does, changes neither the run nor its exit status."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if not text:  # click probes a stream so, and ignores its errors
            return self._stream.write(text)
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            # Python flushes once more on exit, and would complain and change the status. So give it a sink.
            with open(os.devnull, "wb") as sink:
                os.dup2(sink.fileno(), self._stream.fileno())
            if not isinstance(error, BrokenPipeError):
                raise
        return len(text)
