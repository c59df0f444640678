"""What the XML of a workbook says that its reader does not: how large it is, and what was never computed."""

import re
import zipfile
from xml.etree import ElementTree

from infosift.errors import InputError
from infosift.sources import limits

_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*))?')
_VALUED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*>(?:<f[^<]*(?:</f>)?)?<(?:v>[^<]|is>)')


def check_size(archive: zipfile.ZipFile, label: str) -> None:
    """Before the reader does, which would take all the memory that it needs."""
    size = sum(member.file_size for member in archive.infolist())
    if size > limits.LARGEST_DOCUMENT:
        raise InputError(
            f"{label} unpacks to {size / 2**20:,.0f} MB, and the limit is "
            f"{limits.LARGEST_DOCUMENT / 2**20:,.0f} MB. Save the sheet as CSV, which may be of any length."
        )
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            _check_used_range(archive, name, label)


def _check_used_range(archive: zipfile.ZipFile, sheet: str, label: str) -> None:
    """The range that a sheet states includes cells that only have a format, and some overstate it."""
    stated = _DIMENSION.search(archive.open(sheet).read(4096))
    if stated and (_column(stated[1]) + 1) * int(stated[2]) <= limits.MOST_SHEET_CELLS:
        return
    columns, last_row = {b"A"}, 0
    for cell in _VALUED.finditer(archive.read(sheet)):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    limits.check_sheet(last_row, max(map(_column, columns)) + 1, label)


def uncomputed(archive: zipfile.ZipFile, sheet: str) -> dict[tuple[int, int], str]:
    """The addresses of the formulas that have no saved value, by row and by used column, from 0.

    Libraries that write workbooks compute nothing. They save no value, or save 0 and ask for a recalculation.
    """
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    book = archive.read("xl/workbook.xml")
    entry = next(
        each for each in ElementTree.fromstring(book).iterfind(".//{*}sheet") if each.get("name") == sheet
    )
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    cells = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    formulas = _FORMULA.findall(cells) if b"</f>" in cells else []
    if b'fullCalcOnLoad="1"' not in book or any(value != b"0" for *_, value in formulas):
        formulas = [found for found in formulas if not (found[3] or b't="str"' in found[2])]
    left = min(map(_column, {cell[1] for cell in _VALUED.finditer(cells)}), default=0) if formulas else 0
    return {(int(row) - 1, _column(column) - left): (column + row).decode() for column, row, *_ in formulas}


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1])) - 1
