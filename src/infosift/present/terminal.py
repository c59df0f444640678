"""A summary as lines of text."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from infosift.present.summaries import FEW_ROWS, Field, ResultTable, Summary, cells, summarize
from infosift.present.wording import printable, width
from infosift.results.result import Result

WIDTH = 100
_GAP = "  "
_WIDEST_NAME = 48
_NARROWEST = 22
"""Text is never squeezed into fewer cells than this."""

Paint = Callable[[str, str], str]
"""Dresses a line for its role: a tone, "heading" or "faint"."""


def _plain(line: str, role: str) -> str:
    return line


def to_text(result: Result) -> str:
    """What `print` shows: the command's output, and the notices that it would send to stderr."""
    text = render(summarize(result), rest="to_dict() has them all")
    notices = [line for notice in result.notices for line in notice_lines(notice)]
    return "\n".join([text, "", *notices]) if notices else text


def notice_lines(notice: str) -> list[str]:
    return _wrapped(f"NOTICE: {notice}", WIDTH, indent=" " * len("NOTICE: "))


def render(summary: Summary, *, rest: str, rows: int | None = FEW_ROWS, paint: Paint = _plain) -> str:
    """`rest` tells how to see the rows that are cut."""
    answer = [paint(line, summary.tone) for line in _wrapped(summary.answer, WIDTH)]
    remarks = [*summary.remarks, *(() if rows else summary.details)]
    paragraphs = [
        [
            *_wrapped(summary.subject, WIDTH),
            *answer,
            *(paint(line, "faint") for line in _wrapped(summary.assumption, WIDTH)),
        ],
        *(list(_table_lines(table, rows, rest, paint)) for table in summary.tables if table),
        [paint(line, "faint") for line in _wrapped(summary.key, WIDTH)],
        [line for remark in remarks for line in _wrapped(remark, WIDTH, indent=_GAP)],
        [f"Use: {printable(summary.code)}"] if summary.code else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _wrapped(text: str, most: int, indent: str = "") -> list[str]:
    """Words stay whole, so that a flag or a name can be copied."""
    text = printable(text)
    characters = most * len(text) // max(width(text), 1)
    return textwrap.wrap(
        text, max(characters, 1), subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _table_lines(table: ResultTable, limit: int | None, rest: str, paint: Paint) -> Iterator[str]:
    fields, items = table.head(limit)
    for spare in [field for field in reversed(fields) if field.spare]:
        if _too_wide(_widths(fields, items)):
            fields.remove(spare)
    headings, widths = [field.heading for field in fields], _widths(fields, items)
    rows = [cells(fields, item) for item in items]
    yield from (paint(line, "heading") for line in _row_lines(fields, headings, widths))
    for item, row in zip(items, rows, strict=True):
        lines = _row_lines(fields, row, widths)
        yield from (paint(line, "faint") if table.faint(item) else line for line in lines)
    if len(items) < len(table):
        yield f"... and {len(table) - len(items):,} more: {rest}."


def _too_wide(widths: Sequence[int]) -> bool:
    return sum(widths) + len(_GAP) * (len(widths) - 1) > WIDTH


def _widths(fields: Sequence[Field], items: Sequence[Any]) -> list[int]:
    """Narrows the widest text until the table fits. Numbers keep their room."""
    lines = [[field.heading for field in fields], *(cells(fields, item) for item in items)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    texts = [place for place, field in enumerate(fields) if not field.numeric]
    widths = [min(widths[0], _WIDEST_NAME), *(min(each, WIDTH) for each in widths[1:])]
    while _too_wide(widths):
        widest = max(reversed(texts), key=widths.__getitem__)
        if widths[widest] <= _NARROWEST:
            break
        widths[widest] -= 1
    return widths


def _row_lines(fields: Sequence[Field], row: Sequence[str], widths: Sequence[int]) -> Iterator[str]:
    columns = [_cell_lines(text, most) for text, most in zip(row, widths, strict=True)]
    for line in zip_longest(*columns, fillvalue=""):
        padded = []
        for field, text, most in zip(fields, line, widths, strict=True):
            padding = " " * (most - width(text))
            padded.append(padding + text if field.numeric else text + padding)
        yield _GAP.join(padded).rstrip()


def _cell_lines(text: str, most: int) -> list[str]:
    """A word that is too long goes on in the next line. Cut short, two names could look alike."""
    if width(text) <= most:
        return [text]
    from rich.cells import chop_cells

    lines = []
    for line in _wrapped(text, most, indent=" "):
        first = chop_cells(line, most)[0]
        lines += [first, *(f" {rest}" for rest in chop_cells(line[len(first) :], most - 1) if rest)]
    return lines
