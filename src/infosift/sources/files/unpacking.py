"""From a file's bytes to what they stand for: unpacked, and in UTF-8 if they are text."""

import codecs
import lzma
import re
import zipfile
import zlib
from functools import partial
from typing import Any

import pyarrow as pa

from infosift.errors import InputError
from infosift.sources.files.storage import CHUNK, Span, Spool
from infosift.sources.names import listed

_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    **{b"BZh%d1AY" % level: "bz2" for level in range(1, 10)},
    b"\xfd7zXZ": "xz",
    b"PK\x03\x04": "zip",
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_EXAMINED = 8 * 2**20
_WORD = re.compile(rb"[@-\xff]{2,}")


def unpacked(content: Span, spool: Spool) -> tuple[Span, str | None]:
    """The content and the name of its compression. A workbook, though it is a zip, stays as it is."""
    start = content[:8].read()
    kind = next((name for magic, name in _COMPRESSIONS.items() if start.startswith(magic)), None)
    if kind is None:
        return content, None
    try:
        stream: Any
        if kind == "zip":
            archive = zipfile.ZipFile(content.open())
            if _WORKBOOK_PARTS & set(archive.namelist()):
                return content, None
            stream = archive.open(_only_member(archive, content.label))
        elif kind == "xz":
            stream = lzma.LZMAFile(content.open())  # noqa: SIM115
        else:
            stream = pa.CompressedInputStream(content.open(), kind)
        with stream:
            return spool.add(content.label, iter(partial(stream.read, CHUNK), b"")), kind
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(
            f"{content.label} cannot be unpacked as {kind} ({error}). Is it cut short or damaged?"
        ) from None


def _only_member(archive: zipfile.ZipFile, label: str) -> str:
    members = [
        name
        for name in archive.namelist()
        if not name.endswith(("/", ".DS_Store")) and "__MACOSX" not in name
    ]
    if len(members) != 1:
        raise InputError(
            f"{label} holds {listed(members) or 'no file'}, but must hold one file. Unpack it and choose."
        )
    return members[0]


def encoding_of(content: Span) -> str:
    start = content[:_EXAMINED].read()
    try:
        if not start.isascii():
            codecs.utf_8_decode(start, "strict", len(start) == len(content))
        if 0 not in start or 4 * start.count(0) < len(
            start
        ):  # in UTF-16, every other byte of plain text is zero
            return "utf-8"
    except UnicodeDecodeError as error:
        if 0 not in start:
            # Digits, dates and a lone £ say nothing of the language, and would drown the words that do.
            near = start[max(start.rfind(b"\n", 0, error.start), 0) :][:CHUNK]
            start = b" ".join(word for word in _WORD.findall(near) if not word.isascii())

    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(start, encoding_era=era, empty_input_encoding="cp1252")["encoding"]
    if found is None:
        raise InputError(
            f"{content.label} is neither text nor a Parquet, Arrow or Excel file. "
            "Export the table as CSV, or if it is text, name its encoding=."
        )
    return found


def as_utf8(content: Span, encoding: str, spool: Spool) -> tuple[Span, str | None]:
    """The text without a byte-order mark, and the name of its encoding if that was another."""
    name = codecs.lookup(encoding).name
    recoded = name not in ("utf-8", "utf-8-sig", "ascii")
    try:
        if recoded:
            content = spool.add(content.label, map(str.encode, codecs.iterdecode(content.chunks(), name)))
    except UnicodeError as error:
        raise InputError(f"{content.label} is not valid {name} ({error}). Name its encoding=.") from None
    return content[3:] if content[:3].read() == codecs.BOM_UTF8 else content, name if recoded else None
