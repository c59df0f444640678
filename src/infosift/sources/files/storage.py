"""Where a file's bytes are, in a form that pickles and can be read in any order."""

from __future__ import annotations

import io
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any, Protocol

from infosift.errors import InputError

CHUNK = 2**20
_SPOOLED_IN_MEMORY = 32 * 2**20


class Store(Protocol):
    def read(self, start: int, stop: int) -> bytes: ...


@dataclass(frozen=True)
class DiskFile:
    """A file as it was when first seen."""

    path: str
    size: int
    modified: int

    @classmethod
    def at(cls, path: str) -> DiskFile:
        status = os.stat(path)
        return cls(path, status.st_size, status.st_mtime_ns)

    def read(self, start: int, stop: int) -> bytes:
        with self.unchanged(), open(self.path, "rb") as file:
            file.seek(start)
            return file.read(stop - start)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Around a read. A change to the file is reported in place of whatever it led to."""
        try:
            try:
                yield
            finally:
                if self != DiskFile.at(self.path):
                    raise InputError(
                        f"{self.path} changed while it was being read. Run again once it is complete."
                    )
        except FileNotFoundError:
            raise InputError(
                f"{self.path} vanished while it was being read. "
                "It must stay in place, where every worker can see it."
            ) from None
        except OSError as error:
            raise InputError(f"{self.path} cannot be read: {error.strerror or error}.") from None


class Spool:
    """Holds what can only be read from the start: pipes, and text that had to be unpacked or recoded.

    The temporary file has no name, so nothing is left behind however the process ends.
    """

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_SPOOLED_IN_MEMORY)  # noqa: SIM115
        self._lock = Lock()
        self._size = 0
        weakref.finalize(self, _discard, self._file)

    def add(self, label: str, chunks: Iterable[bytes]) -> Span:
        start = self._size
        for chunk in chunks:
            try:
                self._file.seek(self._size)
                self._size += self._file.write(chunk)
                self._file.flush()
            except OSError as error:
                _discard(self._file)
                raise InputError(
                    f"{label} could not be unpacked into {tempfile.gettempdir()}: {error.strerror}. "
                    "Free some space there, or set TMPDIR to another folder."
                ) from None
        return Span(label, self, start, self._size, start)

    def read(self, start: int, stop: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(stop - start)


def _discard(file: Any) -> None:
    with suppress(OSError):  # closing writes out the buffer, which a full disk refuses
        file.close()


@dataclass(frozen=True)
class _Carried:
    data: bytes

    def read(self, start: int, stop: int) -> bytes:
        return self.data[start:stop]


@dataclass(frozen=True)
class Span:
    """A stretch of bytes. Positions in its methods count from its start."""

    label: str
    store: Store
    start: int
    stop: int
    origin: int = 0
    """Where the file that it is part of starts in the store."""

    def __len__(self) -> int:
        return self.stop - self.start

    def __getitem__(self, part: slice) -> Span:
        start, stop, _ = part.indices(len(self))
        return Span(self.label, self.store, self.start + start, self.start + max(start, stop), self.origin)

    def read(self) -> bytes:
        return self.store.read(self.start, self.stop)

    def before(self) -> Span:
        return replace(self, start=self.origin, stop=self.start)

    def chunks(self) -> Iterator[bytes]:
        return (self[start : start + CHUNK].read() for start in range(0, len(self), CHUNK))

    def open(self) -> io.BufferedReader:
        return io.BufferedReader(_Stream(self))

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self.store, Spool):  # no other process can see it, so the bytes travel
            label = f"{self.label} (from byte {len(self.before()):,} on)"
            return Span, (label, _Carried(self.read()), 0, len(self))
        return Span, (self.label, self.store, self.start, self.stop, self.origin)


class _Stream(io.RawIOBase):
    def __init__(self, span: Span) -> None:
        self._span, self._position = span, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(offset + (0, self._position, len(self._span))[whence], 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._span[self._position : self._position + len(buffer)].read()
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
