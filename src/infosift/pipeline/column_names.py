"""Finding the column that a user names."""

from collections.abc import Iterable

from infosift.errors import InputError, suggestion
from infosift.sources.source import Named, Source
from infosift.table.likeness import caseless

_NAMES_LISTED = 12


def position_of(name: object, source: Named) -> int:
    """By exact name, or else by the only name that differs in letter case or padding alone."""
    typed, names = str(name), source.names
    if typed in names:
        return names.index(typed)
    alike = [position for position, known in enumerate(names) if caseless(known) == caseless(typed)]
    if len(alike) == 1:
        return alike[0]
    if alike:
        spellings = " or ".join(f'"{names[position]}"' for position in alike)
        raise InputError(f'"{typed}" could be {spellings} in {source.label}. Type it in the same case.')
    shown = ", ".join(f'"{known}"' for known in names[:_NAMES_LISTED])
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    hint = suggestion(typed, names) or f" Its columns are {shown}{more}."
    raise InputError(
        " ".join([f'No column named "{typed}" in {source.label}.{hint}', *source.layout_notices])
    )


def are_columns(names: Iterable[str], source: Source) -> bool:
    return set(map(caseless, names)) <= set(map(caseless, source.names))
