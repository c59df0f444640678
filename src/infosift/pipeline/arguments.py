"""An analysis's table, and the arguments that give a column a role, checked before any row is read."""

from collections.abc import Callable, Mapping
from itertools import combinations
from numbers import Integral, Number
from typing import Any, Literal, NamedTuple

import numpy as np

from infosift.errors import InputError, check_choice, check_whole
from infosift.kernels.threads import limit_threads
from infosift.pipeline.column_names import are_columns, position_of
from infosift.pipeline.options import FILE_OPTIONS, Options, chosen, listed
from infosift.pipeline.pairing import beside_dask, is_dask, paired
from infosift.sources import open_source
from infosift.sources.source import Source
from infosift.table.calendar import PERIODS
from infosift.table.likeness import caseless

ROW_ORDER = "row order"
_TABLE = "the table"


class Given(NamedTuple):
    """A table of which only the names have been read, and the columns that have a role."""

    source: Source
    named: dict[str, int]
    """Those in the table."""
    apart: dict[str, Source]
    """Those that were given on their own, in the table's row order."""
    notices: list[str]
    groups: Literal[False, "row order"] | None = None
    """What `groups=` says, if it is no column."""
    every: str | None = None
    local: bool = False
    """All times stay as the clocks of their zone showed them, since hours and weekdays may matter."""

    def is_local(self, role: str) -> bool:
        return self.local or (role == "by" and self.every is not None)


def take_arguments(
    data: Any,
    options: Options,
    roles: Mapping[str, Any],
    check_width: Callable[[int], None] | None = None,
    every: str | None = None,
) -> Given:
    _check_every(every, roles.get("by"))
    roles = {**roles, "groups": options.get("groups"), "weights": options.get("weights")}
    names = {role: value for role, value in roles.items() if isinstance(value, str | Number | np.generic)}
    sequences = {role: value for role, value in roles.items() if value is not None and role not in names}
    notices = []
    if is_dask(data):
        for role in list(sequences):
            together, noticed = beside_dask(data, sequences[role], role)
            notices += noticed
            if together is not None:
                data, names[role] = together, together.columns[-1]
                del sequences[role]
    else:
        arguments, notices = paired({_TABLE: data, **sequences})
        data, sequences = arguments.pop(_TABLE), arguments

    check_whole("threads", options.get("threads"), 1)
    with limit_threads(options.get("threads")):  # JSON Lines is parsed on opening
        source = open_source(data, check_width=check_width, **chosen(options, FILE_OPTIONS))
    groups = _groups_without_a_column(names.get("groups"), source)
    if groups is not None:
        del names["groups"]
    named = {role: _position_for(role, name, source) for role, name in names.items()}
    _check_clashes(named, source)
    apart = {role: _one_column(role, values, source) for role, values in sequences.items()}
    return Given(source, named, apart, notices, groups, every)


def column_roles(keyword: str, columns: Any) -> dict[str, Any]:
    """A role for each of the columns that a keyword names."""
    names = listed(columns)
    if not all(isinstance(name, str | Integral) for name in names):
        raise InputError(
            f"{keyword}= takes the name of a column, or a list of names. Put its values in the table."
        )
    return {f"{keyword}[{place}]": name for place, name in enumerate(dict.fromkeys(names))}


def keyword_of(role: str) -> str:
    """A keyword that takes several columns has a role for each, such as "given[0]"."""
    return role.partition("[")[0]


def _check_every(every: str | None, by: Any) -> None:
    if every is None:
        return
    check_choice("every", every, PERIODS)
    if by is None:
        raise InputError(f'every="{every}" needs dates. Name their column with by=.')


def _groups_without_a_column(groups: object, source: Source) -> Literal[False, "row order"] | None:
    if isinstance(groups, bool | np.bool_):
        if groups:
            raise InputError(
                'groups is True. Give a column, "row order", False for none, or None to detect them.'
            )
        return False
    if isinstance(groups, str) and caseless(groups) == ROW_ORDER and not are_columns([groups], source):
        return "row order"
    return None


def _position_for(role: str, name: object, source: Source) -> int:
    """A fraction or a truth value is more likely meant as a value, unless a column is called so."""
    meant_as_name = isinstance(name, str | Integral) and not isinstance(name, bool)
    if not meant_as_name and str(name) not in source.names:
        raise InputError(
            f"{keyword_of(role)} is {name}, a single value. "
            "Give the name of a column, or a value for each row."
        )
    return position_of(name, source)


def _check_clashes(named: Mapping[str, int], source: Source) -> None:
    """To be given the groups is to ask what holds within a group, and months have blocks of days."""
    for one, other in combinations(named, 2):
        first, second = keyword_of(one), keyword_of(other)
        if named[one] != named[other] or {first, second} in ({"given", "groups"}, {"by", "groups"}):
            continue
        name = source.names[named[one]]
        if first == second:
            raise InputError(f'{first}= names "{name}" twice. Name it once.')
        raise InputError(f'{first}= and {second}= name the same column, "{name}". Give each its own.')


def _one_column(role: str, values: Any, table: Source) -> Source:
    if _lists_columns(values, table):
        joining = ", or join the columns into one" if role == "groups" and len(values) > 1 else ""
        raise InputError(f"{role}= takes one column, not a list of names. Give one name{joining}.")
    source = open_source(values)
    if len(source.names) != 1:
        raise InputError(
            f"{role} has {len(source.names):,} columns. Give one sequence, or the name of a column."
        )
    return source


def _lists_columns(values: Any, table: Source) -> bool:
    """Labels for rows would repeat, even if they were spelled like the columns."""
    if not isinstance(values, list | tuple) or not 0 < len(values) <= len(table.names):
        return False
    are_names = all(isinstance(value, str) for value in values) and len(set(values)) == len(values)
    return are_names and are_columns(values, table)
