"""A summary as lines of text."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from infosift.present.summaries import FEW_ROWS, Field, ResultTable, Section, Summary, cells, summarize
from infosift.present.wording import printable, width
from infosift.results.result import Result

WIDTH = 100
_GAP = "  "
_FEW_SECTIONS = 8
_WIDEST_NAME = 48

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
        [paint(line, "wary") for each in summary.warnings for line in _wrapped(each, WIDTH, indent=_GAP)],
        *_sections(summary, rows, rest, paint),
        *(list(_table_lines(table, rows, rest, paint)) for table in summary.tables if table),
        [paint(line, "faint") for line in _wrapped(summary.key, WIDTH)],
        [line for remark in remarks for line in _wrapped(remark, WIDTH, indent=_GAP)],
        [f"Use: {printable(summary.code)}"] if summary.code else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _sections(summary: Summary, rows: int | None, rest: str, paint: Paint) -> Iterator[list[str]]:
    def lines(section: Section) -> list[str]:
        title = [paint(line, "heading") for line in _wrapped(f"{section.title} ({section.aside})", WIDTH)]
        table = _table_lines(section.table, rows, rest, paint, WIDTH - 2 * len(_GAP)) if section.table else []
        return [*title, *_wrapped(section.sentence, WIDTH), *(2 * _GAP + line for line in table)]

    shown, hidden = summary.first_sections(rows and _FEW_SECTIONS)
    yield from map(lines, shown)
    if hidden:
        yield [f"... and {len(hidden):,} more: {rest}."]
    yield from map(lines, summary.closing)


def _wrapped(text: str, most: int, indent: str = "") -> list[str]:
    """Words stay whole, so that a flag or a name can be copied."""
    text = printable(text)
    characters = most * len(text) // max(width(text), 1)
    return textwrap.wrap(
        text, max(characters, 1), subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _table_lines(
    table: ResultTable, limit: int | None, rest: str, paint: Paint, room: int = WIDTH
) -> Iterator[str]:
    fields, items = table.head(limit)
    for spare in [field for field in reversed(fields) if field.spare]:
        if _too_wide(_widths(fields, items, room), room):
            fields.remove(spare)
    headings, widths = [printable(field.heading) for field in fields], _widths(fields, items, room)
    rows = [cells(fields, item) for item in items]
    yield from (paint(line, "heading") for line in _row_lines(fields, headings, widths))
    for item, row in zip(items, rows, strict=True):
        lines = _row_lines(fields, row, widths)
        yield from (paint(line, "faint") if table.faint(item) else line for line in lines)
    if len(items) < len(table):
        yield f"... and {len(table) - len(items):,} more: {rest}."


def _too_wide(widths: Sequence[int], room: int) -> bool:
    return sum(widths) + len(_GAP) * (len(widths) - 1) > room


def _widths(fields: Sequence[Field], items: Sequence[Any], room: int) -> list[int]:
    """Narrows the widest text until the table fits. Numbers keep their room."""
    lines = [[printable(field.heading) for field in fields], *(cells(fields, item) for item in items)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    texts = [place for place, field in enumerate(fields) if not field.numeric]
    widths = [min(widths[0], _WIDEST_NAME), *(min(each, WIDTH) for each in widths[1:])]
    while _too_wide(widths, room):
        roomy = [place for place in reversed(texts) if widths[place] > fields[place].narrowest]
        if not roomy:
            break
        widths[max(roomy, key=widths.__getitem__)] -= 1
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
