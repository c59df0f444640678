"""A sheet of an Excel or OpenDocument workbook, as the text that its CSV export would hold."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.errors import InputError, suggestion
from infosift.sources.buffers import to_arrow
from infosift.sources.files.cells import Cells
from infosift.sources.files.contents import Contents, FileOptions
from infosift.sources.files.footers import Columns, Margins, find_margins
from infosift.sources.files.layout import Layout, find_layout
from infosift.sources.files.ods import is_ods, prepared
from infosift.sources.files.preview import SAMPLE_ROWS, trimmed
from infosift.sources.files.storage import Span
from infosift.sources.files.xlsx import check_size, uncomputed
from infosift.sources.names import listed
from infosift.sources.text.empty_rows import EmptyRows
from infosift.sources.text.forms import matching, only


@dataclass(frozen=True)
class _Sheet:
    table: pa.Table
    label: str
    formulas: dict[str, str]
    """For each column that has a formula without a value, the address of the first."""

    def read(self, names: Sequence[str]) -> pa.Table:
        for name in filter(self.formulas.__contains__, names):
            raise InputError(
                f'"{name}" holds formulas whose values were never saved, as in cell {self.formulas[name]} '
                f"of {self.label}. Open and save the file in a spreadsheet program, or use ignore=."
            )
        return self.table.select(names)


def open_workbook(content: Span, options: FileOptions) -> Contents:
    try:
        archive = zipfile.ZipFile(content.open()) if content[:2].read() == b"PK" else None
        if archive:
            check_size(archive, content.label)
        book = fastexcel.read_excel(
            prepared(archive, content.label) if archive and is_ods(archive) else content.read()
        )
        name = _chosen_sheet(book, options.sheet, content.label)
        contents = _open_sheet(
            book, name, uncomputed(archive, name) if archive else {}, content.label, options
        )
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"{content.label} cannot be read as a workbook ({reason}). Is it damaged or protected?"
        ) from None
    others = [other for other in book.sheet_names if other != name and options.sheet is None]
    notice = f'Sheet "{name}" of {content.label} was read. To read {listed(others)} instead, pass sheet=.'
    notices = (*contents.notices, notice) if others else contents.notices
    return replace(contents, remarks=(f'sheet "{name}"', *contents.remarks), notices=notices)


def _open_sheet(
    book: Any, sheet: str, formulas: dict[tuple[int, int], str], label: str, options: FileOptions
) -> Contents:
    cells, skipped = Cells(book, sheet), options.skip_rows or 0
    columns = [column[skipped:] for column in cells.texts()]
    head = _rows([column[:SAMPLE_ROWS] for column in columns])
    layout = find_layout(head, label, options)
    columns, skipped = [column[layout.first_row :] for column in columns], skipped + layout.first_row
    if "," in (layout.decimal, options.decimal):
        # Some numbers were typed as text with commas, but a true number's point is still decimal.
        for at, column in enumerate(columns):
            numbers = to_arrow(cells.are_numbers(at)[skipped:])
            columns[at] = pc.if_else(numbers, pc.replace_substring(column, ".", ","), column)

    written = np.array([matching(column, r"(?s:.*\S.*)") for column in columns])
    kept, margins = np.asarray(written.any(axis=0)), Margins()
    end = np.flatnonzero(kept).max(initial=-1) + 1

    def read(bottom: int, fields: list[int]) -> Columns:
        return [[columns[at][: end - bottom] for at in fields]]

    if options.skip_rows is None:
        tail = _rows([column[:end][-SAMPLE_ROWS:] for column in columns])
        margins = find_margins(head[layout.first_row :], tail, read, label)
    headers = _repeats_of_header(columns, layout)
    empty_rows = EmptyRows.of(~kept[margins.top : end - margins.bottom], headers=len(headers))
    kept[headers] = False
    kept[: margins.top] = kept[end - margins.bottom :] = False
    # A sheet is read whole, so a column without a name is known to be empty, or else kept.
    late = [at for at in (*layout.spare, *range(layout.width, len(columns))) if written[at, kept].any()]
    fields = layout.fields | {f"x{at}": at for at in late if f"x{at}" not in layout.fields}
    table = pa.table([only(columns[at], kept) for at in fields.values()], names=list(fields))

    names = {at: name for name, at in fields.items()}
    lacking = {
        names[column]: address
        for (row, column), address in reversed(formulas.items())
        if column in names and 0 <= row - skipped < len(kept) and kept[row - skipped]
    }
    return Contents(
        list(fields),
        [_Sheet(empty_rows.attached_to(table), label, lacking)],
        layout.remarks,
        layout.notices + layout.left_out(margins.found) + margins.doubts,
        header=layout.header,
        decimal=layout.decimal or ".",
    )


def _repeats_of_header(columns: list[pa.Array], layout: Layout) -> list[int]:
    if (header := layout.repeated_header) is None:
        return []
    suspects = header.suspects(columns[header.field]).tolist()
    return [row for row in suspects if header.equals([column[row].as_py() or "" for column in columns])]


def _chosen_sheet(book: Any, wanted: str | int | None, label: str) -> str:
    """By name, by number from 1, or else the first visible one that is not a mere cover page."""
    names: list[str] = book.sheet_names
    if wanted is None and len(names) == 1:
        return names[0]
    if wanted is None:
        sheets = (book.load_sheet(name, header_row=None, n_rows=1, dtypes="string") for name in names)
        cells = [sheet.total_height * sheet.width * (sheet.visible == "visible") for sheet in sheets]
        return next(
            name for name, count in zip(names, cells, strict=True) if count >= min(max(cells) / 5, 200)
        )
    by_spelling = {str(number): name for number, name in enumerate(names, 1)}
    by_spelling |= {name.casefold(): name for name in names}
    if str(wanted).casefold() not in by_spelling:
        hint = suggestion(str(wanted), names) or f" Its sheets are {listed(names, most=10)}, numbered from 1."
        raise InputError(f'There is no sheet "{wanted}" in {label}.{hint}')
    return by_spelling[str(wanted).casefold()]


def _rows(columns: list[pa.Array]) -> list[list[str]]:
    return list(map(trimmed, zip(*(column.to_pylist() for column in columns), strict=True)))
