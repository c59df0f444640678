"""The `infosift` command. It reads flags, calls the library, and shows the result."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from infosift.cli.messages import as_flags
from infosift.cli.streams import forgiving_streams
from infosift.errors import InputError
from infosift.present.wording import printable

__all__ = ["main"]

BAD_INPUT = 2
FAILED = 3
INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 2_000_000


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Imports and the compiler make many objects. Searching them for cycles took a fifth of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    with forgiving_streams():
        try:
            status = _run(arguments)
        except KeyboardInterrupt:
            status = INTERRUPTED
            if arguments is None:  # The process is ours, so do not wait for a thread that is still compiling.
                os._exit(status)
        except BaseException as error:  # A panic in a library that is written in Rust is no Exception.
            status = FAILED
            with suppress(OSError, MemoryError):  # Python would exit with 1, which means "changed".
                status = _report(error)
    sys.exit(status)


def _run(arguments: Sequence[str] | None) -> int:
    """Undoes click's disguises: EOFError as an abort like Ctrl-C, and any broken pipe as exit status 1."""
    from infosift.cli.commands import command  # Here, so that an early Ctrl-C is quiet too.

    try:
        return command.main(arguments, prog_name="infosift", standalone_mode=False) or 0
    except click.Abort as abort:
        raise abort.__cause__ or KeyboardInterrupt from None
    except SystemExit as ending:
        if ending.code:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
        return 0  # shell completion


def _report(error: BaseException) -> int:
    """Prints one message, and returns the exit status."""
    if sys.flags.dev_mode:
        sys.excepthook(type(error), error, error.__traceback__)
    if isinstance(error, click.ClickException):
        error.show()
        return BAD_INPUT
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        _say("Out of memory. Try a lower --memory-limit, fewer --threads or fewer columns.")
        return FAILED
    if isinstance(error, InputError | ImportError | OSError):
        _say(as_flags(str(error)))
        return BAD_INPUT
    gist = ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])
    _say(f"infosift failed unexpectedly ({gist}). For a traceback to report, set PYTHONDEVMODE=1.")
    return FAILED


def _say(message: str) -> None:
    click.echo(f"Error: {printable(message)}", err=True)
