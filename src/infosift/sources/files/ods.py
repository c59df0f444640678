"""An OpenDocument workbook, made ready for its reader, which drops times and fills in every repeated cell."""

import io
import re
import zipfile
from datetime import timedelta

from infosift.sources import limits
from infosift.sources.files.cells import clock

_CONTENT = "content.xml"
_TIME = re.compile(rb'office:time-value="(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"')
_ROWS = re.compile(rb'number-rows-repeated="(\d+)"')
_COLUMNS = re.compile(rb'number-columns-repeated="(\d+)"')


def is_ods(archive: zipfile.ZipFile) -> bool:
    return _CONTENT in archive.namelist()


def prepared(archive: zipfile.ZipFile, label: str) -> bytes:
    """A copy with its times as text, unless a sheet is past the limit."""
    content = archive.read(_CONTENT)
    for sheet in content.split(b"</table:table>"):
        limits.check_sheet(*_filled_range(sheet), label)
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as written:
        for name in archive.namelist():
            written.writestr(name, _TIME.sub(_as_text, content) if name == _CONTENT else archive.read(name))
    return copy.getvalue()


def _filled_range(sheet: bytes) -> tuple[int, int]:
    """The last row and the last column that hold a value, from 1."""
    rows = last_row = last_column = 0
    for row in re.split(rb"<table:table-row[\s>/]", sheet)[1:]:
        rows += int(repeated[1]) if (repeated := _ROWS.search(row)) else 1
        if (last_value := row.rfind(b"office:value-type")) >= 0:
            cells = row[: row.find(b">", last_value)]
            written = cells.count(b"<table:table-cell") + cells.count(b"<table:covered-table-cell")
            columns = written + sum(int(count) - 1 for count in _COLUMNS.findall(cells))
            last_row, last_column = rows, max(last_column, columns)
    return last_row, last_column


def _as_text(time: re.Match[bytes]) -> bytes:
    days, hours, minutes, seconds = (float(part or 0) for part in time.groups()[1:])
    elapsed = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    return f'office:string-value="{clock(-elapsed if time[1] else elapsed)}"'.encode()
