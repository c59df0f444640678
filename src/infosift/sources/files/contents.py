"""What the user may say about files, and what opening one finds out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from infosift.errors import InputError, check_whole

if TYPE_CHECKING:
    import pyarrow as pa

    from infosift.sources.files.siblings import PlainHeader

_SEPARATOR_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "pipe": "|",
    "space": " ",
    "\\s+": " ",
}


@dataclass(frozen=True)
class FileOptions:
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | int | None = None
    day_first: bool | None = None
    fold_case: bool | None = None
    check_width: Callable[[int], None] | None = None
    """The analysis's own limit on columns, for a format whose names are known only once all is parsed."""

    def __post_init__(self) -> None:
        separator = _SEPARATOR_NAMES.get(str(self.separator), self.separator)
        if separator is not None and not (
            isinstance(separator, str) and len(separator.encode()) == 1 and separator not in '"\r\n\0'
        ):
            raise InputError(
                f"separator is {separator!r}, but must be one ASCII character, "
                "or comma, semicolon, tab, pipe or space."
            )
        object.__setattr__(self, "separator", separator)
        if self.decimal not in (None, ".", ","):
            raise InputError(f'decimal is {self.decimal!r}, but must be "." or ",".')
        check_whole("skip_rows", self.skip_rows, 0)
        for name in ("header", "day_first", "fold_case"):
            if not isinstance(getattr(self, name), bool | None):
                raise InputError(f"{name} is {getattr(self, name)!r}, but must be True or False.")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise InputError(
                f"encoding is {self.encoding!r}, but must be one such as utf-8 or cp1252."
            ) from None


@dataclass(frozen=True)
class Contents:
    """One file, of which little more than the header has been parsed."""

    names: Sequence[str]
    partitions: Sequence[Any]
    """Picklable, with `read(names)`."""
    remarks: tuple[str, ...]
    """For the line on how it was read."""
    notices: tuple[str, ...] = ()
    typed: bool = False
    """Its partitions give Arrow tables, not text."""
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    """The mark that its first rows show."""
    declared: Mapping[str, str] = field(default_factory=dict)
    """The kinds that the file states for columns of text."""
    stored: Mapping[str, pa.DataType] = field(default_factory=dict)
    """The columns that need no typing. Partitions give those by `read_stored(names)` too."""
    quoted: frozenset[str] = frozenset()
    """The columns that the file states to be strings, in a format that has no type for dates."""
    plain_header: PlainHeader | None = None
    """Of delimited text, by which later files can be opened sooner."""


def cut_for(files: Sequence[Any], names: Sequence[str]) -> list[Any]:
    """A Parquet file is cut into partitions only once it is known which columns are wanted."""
    return [
        part for file in files for part in (file.partitions(names) if hasattr(file, "partitions") else [file])
    ]
