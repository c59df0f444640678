"""Cutting text into partitions of whole rows, and saying on which line it goes wrong."""

import io
from collections.abc import Iterator
from functools import partial

from infosift.errors import InputError
from infosift.sources import limits
from infosift.sources.files.dialect import Dialect
from infosift.sources.files.storage import CHUNK, Span

_FEWEST_SAMPLED, _SAMPLED = 10, 30
_LONG_SAMPLE = 2**22
_LAST_LINES = 2**16
_WIDE = 2_000  # columns, at which partitions double in size


def line_error(text: Span, problem: str, *, lines_on: int = 0) -> InputError:
    """About the line where the span starts, or a later one. Counting only now saves a pass."""
    before = io.TextIOWrapper(text.before().open(), "latin-1")
    line = 1 + lines_on + sum(chunk.count("\n") for chunk in iter(partial(before.read, CHUNK), ""))
    return InputError(f"Line {line:,} of {text.label} {problem}")


def decoded(text: Span) -> str:
    try:
        return text.read().decode()
    except UnicodeDecodeError as error:
        problem = "is not valid UTF-8. Name the file's encoding, as in encoding=cp1252."
        raise line_error(text[error.start :], problem) from None


def first_lines(text: Span, wanted: int) -> list[bytes]:
    """At least `wanted` whole lines with their ends, unless they are very long or the text is short."""
    size = 2**17
    while True:
        lines = text[:size].read().splitlines(keepends=True)
        if size >= len(text):
            return lines
        if len(lines) > wanted or (size >= limits.LONGEST_ROW and len(lines) > 1):
            return lines[:-1]
        if size >= limits.LONGEST_ROW:
            raise too_long(text)
        size *= 4


def sampled_lines(text: Span, skipped: int = 0) -> list[bytes]:
    """Those that show a table's layout, and the skipped ones. Of very long lines, fewer must do."""
    lines = first_lines(text, skipped + _FEWEST_SAMPLED)
    is_enough = len(lines) > skipped + _SAMPLED or sum(map(len, lines)) >= min(len(text), _LONG_SAMPLE)
    return lines if is_enough else first_lines(text, skipped + _SAMPLED)


def last_lines(text: Span, most: int) -> list[bytes]:
    """Whole ones, with their ends. Fewer if they are long."""
    return text[-_LAST_LINES:].read().splitlines(keepends=True)[len(text) > _LAST_LINES :][-most:]


def cut(text: Span, columns: int, dialect: Dialect | None = None) -> Iterator[Span]:
    """At least one partition. Each ends at a line end that is not inside a quoted field."""
    size = usual = min(limits.TEXT_PARTITION * (1 + columns // _WIDE), limits.LONGEST_ROW)
    if len(text) > size and columns < _WIDE:
        size = usual = max(size // 2, 1)  # which share out more evenly, and take less room in work
    while len(text) > size:
        if end := _partition_end(text[:size], dialect):
            yield text[:end]
            text, size = text[end:], usual
        elif size >= limits.LONGEST_ROW:
            raise too_long(text)
        else:
            size = min(2 * size, limits.LONGEST_ROW)
    yield text


def _partition_end(text: Span, dialect: Dialect | None) -> int:
    """The last few lines are all that need be read, unless it matters whether they start inside quotes."""
    tail = text[-_LAST_LINES:].read()
    tail = tail[max(tail.find(b"\n"), 0) :]
    before = text[: len(text) - len(tail)]
    if tail.startswith(b"\n") and (end := _last_row_end(tail, dialect)):
        if dialect is None or dialect.quote is None:
            return len(before) + end
        quote = dialect.quote.encode()
        is_settled = _last_row_end(quote + tail, dialect) == 1 + end
        if is_settled or not any(quote in chunk for chunk in before.chunks()):
            return len(before) + end
    return _last_row_end(text.read(), dialect)


def _last_row_end(chunk: bytes, dialect: Dialect | None) -> int:
    stop = len(chunk) - 1  # the last byte may be half of a CRLF
    while stop > 0:
        feed = chunk.rfind(b"\n", 0, stop + 1)
        end = max(feed, chunk.rfind(b"\r", feed + 1, stop)) + 1
        if not (end and dialect and dialect.inside_quotes(chunk, end)):
            return end
        stop = max(chunk.rfind(b'"', 0, end), chunk.rfind(b"'", 0, end))
    return 0


def too_long(text: Span) -> InputError:
    return line_error(
        text,
        f"starts a row of more than {limits.LONGEST_ROW // 2**20} MB, which is the limit. "
        "Look there for a quote that is never closed.",
    )
