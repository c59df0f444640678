"""Where the table is among the rows of a text file or a sheet."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from infosift.errors import InputError
from infosift.phrases import counted
from infosift.sources import limits
from infosift.sources.files.contents import FileOptions
from infosift.sources.files.header import Role, is_above_other_labels, is_above_values, role_of
from infosift.sources.files.preview import NUMBER, Preview, extent, quoted
from infosift.sources.files.repeated_header import RepeatedHeader, without_repeats
from infosift.sources.files.titles import count_titles
from infosift.sources.names import distinct, numbered
from infosift.sources.text.forms import FORMS
from infosift.sources.text.plans import decimal_shown

_RULE = re.compile(r"[-+=: ]*(?:---|===)[-+=: ]*")  # under the header, in Markdown and SQL clients


@dataclass(frozen=True)
class Layout:
    fields: dict[str, int]
    """Each column's position in a row."""
    width: int
    """A row has at least this many fields, and any further ones are empty."""
    first_row: int = 0
    """Of data."""
    titles: int = 0
    """The rows above the header, empty ones included."""
    header: bool = False
    spare: tuple[int, ...] = ()
    """The positions that have no name and are empty."""
    repeated_header: RepeatedHeader | None = None
    """Rows that equal it are left out."""
    decimal: str | None = None
    remarks: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    def left_out(self, found: Sequence[str]) -> tuple[str, ...]:
        """The notices on rows that were left out, from the sentences that say which."""
        return tuple(f"{sentence} To read every row, pass skip_rows={self.titles}." for sentence in found)


def find_layout(
    rows: list[list[str]], label: str, options: FileOptions, *, prose: Collection[int] = ()
) -> Layout:
    """From the first rows, after the skipped ones. With `skip_rows`, no other row is left out."""
    sample, tidying = Preview(rows, prose), options.skip_rows is None
    if not sample.rows:
        raise InputError(f"{label} is empty{' after the skipped rows' if options.skip_rows else ''}.")
    limits.check_columns(sample.usual, label)

    start = count_titles(sample) if tidying else 0
    if options.header is not False:
        sample = without_repeats(sample, start)
    names, doubt = (None, None) if options.header is False else _names(sample, start, label, options.header)
    first = start + (names is not None)
    if names and tidying and first < len(sample.rows) and _RULE.fullmatch("".join(sample.rows[first])):
        first += 1
    notices = (
        _skipped_titles(sample, start, label),
        doubt,
        _second_header(sample, first, label) if names and tidying else None,
    )

    body = sample.rows[first:]
    longest = len(names) if names else sample.usual
    width = max([extent(names or []), *(extent(row) for row in body if len(row) <= longest)])
    kept, spare = _named_positions(names, body, width) if names else (range(width), ())
    given = [composed(cell) for cell in (names or []) + [""] * width]
    settled, repeats = distinct([given[at] for at in kept]) if names else (numbered(width), ())
    remarks = {
        "header" if names else "no header": True,
        f"{counted(start, 'title row')} skipped": start,
        "row names left out": len(kept) + len(spare) < width,
    }
    numbers = sample.forms[first:, sample.typed_below(first - 1) == NUMBER]
    return Layout(
        fields=dict(zip(settled, kept, strict=True)),
        width=width,
        first_row=sample.places[first - 1] + 1 if names else sample.places[start] if start else 0,
        titles=sample.places[start],
        header=bool(names),
        spare=spare,
        repeated_header=RepeatedHeader.of(sample, start) if tidying and names == sample.rows[start] else None,
        decimal=decimal_shown(np.bincount(numbers.ravel(), minlength=FORMS)),
        remarks=tuple(remark for remark, applies in remarks.items() if applies),
        notices=(*filter(None, notices), *repeats),
    )


def _skipped_titles(sample: Preview, titles: int, label: str) -> str | None:
    if not titles:
        return None
    return (
        f"{counted(titles, 'row')} above the table in {label}, starting {quoted(sample.rows[0])}, "
        f"{'was' if titles == 1 else 'were'} skipped. To choose where the table starts, pass skip_rows=."
    )


def _second_header(sample: Preview, row: int, label: str) -> str | None:
    """The notice on a first row of data that could be the header below a title, or units below the header."""
    if row + 1 >= len(sample.rows):
        return None
    if sample.usual == 1:  # where a rare first label, or a missing first value, is common
        unusual = sample.follows_empty_row(row) and is_above_other_labels(sample, row)
    else:
        apart = sample.is_set_apart(row) or sample.is_sentence(row - 1, row)
        unusual = (apart and role_of(sample, row) == Role.NAMES) or is_above_other_labels(sample, row)
    unitless = set(sample.rows[row]) <= {"", "-"} and not any(
        "-" in cells for cells in sample.rows[row + 1 :]
    )
    if not (unusual or unitless or is_above_values(sample, row)):
        return None
    return (
        f"{quoted(sample.rows[row - 1])} was taken as the header of {label}, and {quoted(sample.rows[row])} "
        f"as data, though it is unlike the other rows. If the first is a title, pass "
        f"skip_rows={sample.places[row]}. If the second holds units, delete it."
    )


def _names(sample: Preview, row: int, label: str, stated: bool | None) -> tuple[list[str] | None, str | None]:
    """A name for each field, if the row is a header, and a notice if that is in doubt."""
    top = sample.rows[row]
    below = [cells for cells in sample.rows[row + 1 :] if len(cells) > 1 or len(top) == 1]  # no notes
    if top[0] == "#" and len(top) == sample.usual + 1:
        return top[1:], None
    if lacks_first_name(top, below):
        doubt = (
            f"The header of {label} is one field short, so each row's first field was taken as its name, "
            "as R writes them. If the fields are split wrongly, pass separator=."
        )
        return ["", *top], None if _count_rows([cells[0] for cells in below]) else doubt
    role = Role.NAMES if stated else role_of(sample, row)
    taken = f"The first row of {label}, {quoted(top)}, was taken as"
    doubts = {
        Role.LIKELY_NAMES: f"{taken} names. If it is data, pass header=False.",
        Role.LIKELY_DATA: f"{taken} data. If it holds names, pass header=True.",
    }
    return top if role.names else None, doubts.get(role)


def _named_positions(
    names: list[str], body: list[list[str]], width: int
) -> tuple[Sequence[int], tuple[int, ...]]:
    """The fields that are columns, and those with neither a name nor a value. Row names are neither."""
    unnamed = {at for at in range(width) if at >= len(names) or not names[at]}
    spare = {at for at in unnamed if not any(row[at] for row in body if at < len(row))}
    first, *others = (at for at in range(width) if at not in spare)
    row_names = first in unnamed and are_row_names(
        [row[first] for row in body if len(row) > first], len(others)
    )
    return others if row_names else [first, *others], tuple(sorted(spare))


def composed(name: str) -> str:
    return " ".join(normalize("NFC", name).splitlines())


def lacks_first_name(top: list[str], body: list[list[str]]) -> bool:
    """R's write.table gives each row a name, and the header none for them."""
    full = len(body) > 1 and all(len(row) == len(top) + 1 for row in body)
    full = full and max(map(extent, body)) > extent(top)
    return full and len({row[0] for row in body}) == len(body) and not re.fullmatch(r"[-+.\d]+", top[0])


def are_row_names(cells: list[str], other_columns: int) -> bool:
    """Beside a single column, they are the labels that it is about, unless they only count the rows."""
    measured = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in cells)
    return len(set(cells)) == len(cells) and not measured and other_columns > (0 if _count_rows(cells) else 1)


def _count_rows(cells: list[str]) -> bool:
    return any(cells == list(map(str, range(first, first + len(cells)))) for first in (0, 1))
