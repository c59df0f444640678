"""Opening comma-separated text and its relatives."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, islice

from infosift.sources.files.contents import Contents, FileOptions
from infosift.sources.files.dialect import Dialect
from infosift.sources.files.footers import Columns, Margins, find_margins
from infosift.sources.files.layout import Layout, find_layout
from infosift.sources.files.lines import cut, decoded, last_lines, sampled_lines
from infosift.sources.files.preview import SAMPLE_ROWS, trimmed
from infosift.sources.files.separators import detect
from infosift.sources.files.siblings import PlainHeader
from infosift.sources.files.splitting import DelimitedPartition
from infosift.sources.files.storage import Span


def open_delimited(text: Span, options: FileOptions) -> Contents:
    skipped = options.skip_rows or 0
    raw = sampled_lines(text, skipped)
    if hint := re.fullmatch(rb'"?sep=([!-~\t])"?[,;\s]*', raw[0] if raw else b""):  # Excel's own
        options, skipped = replace(options, separator=options.separator or hint[1].decode()), max(skipped, 1)
    lines = [line.decode(errors="replace") for line in raw[skipped:]]
    dialect, doubts = detect(lines, text.label, options)

    reader, rows, ends = dialect.reader(lines), [], [0]
    for row in islice(reader, SAMPLE_ROWS):
        rows.append(trimmed(row))
        ends.append(reader.line_num)
    prose = {row for row, at in enumerate(ends[:-1]) if ", " in lines[at] and '"' not in lines[at]}
    layout = find_layout(rows, text.label, options, prose=prose if dialect.separator == "," else ())
    line_starts = [0, *accumulate(map(len, raw))]
    starts = [line_starts[skipped + line] for line in ends[layout.first_row :]]
    decoded(text[: starts[0]])  # refuses names that are not UTF-8
    last = _last_rows(text[starts[0] :], dialect)

    def partitions(top: int, bottom: int) -> Iterator[DelimitedPartition]:
        body = text[starts[top] : len(text) - sum(map(len, last[len(last) - bottom :]))]
        return _partitions(body, dialect, layout)

    def read(bottom: int, fields: list[int]) -> Columns:
        fields = [field for field in fields if field < layout.width]
        return (part.fields(part.text.read(), fields) for part in partitions(0, bottom) if fields)

    margins = Margins()
    if options.skip_rows is None:
        tail = [trimmed(next(dialect.reader([line.decode(errors="replace")]), [])) for line in last]
        margins = find_margins(rows[layout.first_row :], tail, read, text.label)
    return Contents(
        list(layout.fields),
        list(partitions(margins.top, margins.bottom)),
        (str(dialect), *layout.remarks),
        doubts + layout.notices + layout.left_out(margins.found) + margins.doubts,
        header=layout.header,
        separator=dialect.separator,
        decimal=layout.decimal,
        plain_header=None if skipped or doubts else PlainHeader.of(raw[0], dialect, layout),
    )


def open_sibling(text: Span, first: Contents) -> Contents | None:
    """What `open_delimited` would give, if the file is plainly laid out as the first is."""
    if (header := first.plain_header) is None or (body := header.body_of(text)) is None:
        return None
    partitions = list(_partitions(body, header.dialect, header.layout))
    return Contents(first.names, partitions, first.remarks, header=True)


def _partitions(body: Span, dialect: Dialect, layout: Layout) -> Iterator[DelimitedPartition]:
    for piece in cut(body, layout.width, dialect):
        yield DelimitedPartition(piece, dialect, layout, last=piece.stop == body.stop)


def _last_rows(body: Span, dialect: Dialect) -> list[bytes]:
    lines = last_lines(body, SAMPLE_ROWS)
    # A line with an odd number of quotes may be part of a longer row.
    broken = [index for index, line in enumerate(lines) if line.count((dialect.quote or '"').encode()) % 2]
    return lines[broken[-1] :] if broken else lines
