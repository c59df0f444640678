"""From an analysis's arguments to its table: which columns, read how, on which engine."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from numbers import Integral, Number
from typing import Any, Literal, NamedTuple

import numpy as np

from infosift.engines import Engine, running
from infosift.errors import InputError, check_choice, check_whole, suggestion
from infosift.kernels.threads import limit_threads
from infosift.lazy import lazy
from infosift.pipeline.options import ENGINE_OPTIONS, FILE_OPTIONS, Options, check_options, chosen
from infosift.pipeline.pairing import beside_dask, is_dask, paired
from infosift.sources import open_source
from infosift.sources.buffers import strings
from infosift.sources.labels import respelled
from infosift.sources.source import Named, Request, Source, Table
from infosift.table.batch import Batch, Kind, Labels, width
from infosift.table.calendar import PERIODS
from infosift.table.likeness import caseless
from infosift.table.rows import column_of, joined, picked_columns, spans, take_rows, with_block

ROW_ORDER = "row order"
_NAMES_LISTED = 12
_TABLE = "the table"


@dataclass(frozen=True)
class Dataset:
    table: Table
    engine: Engine
    roles: dict[str, int]
    """Where the target, the counts and the like are in the table."""
    inputs: tuple[str, ...]
    declared_numeric: tuple[int, ...] = ()
    groups: Literal[False, "row order"] | None = None
    """What `groups=` says, if it is no column."""
    ranks_groups: bool = False
    """The column of groups is also one of those to analyse."""
    every: str | None = None
    """The period into which the dates of the role "by" are cut."""

    @property
    def declares_groups(self) -> bool:
        return "groups" in self.roles or self.groups == ROW_ORDER

    @lazy
    def features(self) -> np.ndarray:
        """The positions of the columns to analyse."""
        analysed = ("keep", "groups") if self.ranks_groups else ("keep",)
        roles = [at for role, at in self.roles.items() if _keyword(role) not in analysed]
        return np.delete(np.arange(len(self.table.names)), roles)

    def picked(self, positions: np.ndarray) -> "Dataset":
        """Only these columns, which ascend, and the roles that they have."""
        table, places = self.table, {old: new for new, old in enumerate(positions.tolist())}
        table = replace(
            table,
            names=[table.names[old] for old in places],
            kinds=[table.kinds[old] for old in places],
            batches=table.batches.map(partial(picked_columns, positions=positions)),
        )
        roles = {role: places[old] for role, old in self.roles.items() if old in places}
        declared = tuple(places[old] for old in self.declared_numeric if old in places)
        return replace(self, table=table, roles=roles, declared_numeric=declared)

    def provenance(self, *notices: str) -> dict[str, Any]:
        """The fields that every result takes from its input, with the analysis's own notices."""
        readings = (self.table.reading,) if self.table.reading else ()
        return {"notices": (*self.table.notices, *notices), "readings": readings, "inputs": self.inputs}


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


@contextmanager
def open_dataset(
    data: Any,
    options: Options,
    *,
    roles: Mapping[str, Any] | None = None,
    only: Any = None,
    check_width: Callable[[int], None] | None = None,
    every: str | None = None,
) -> Iterator[Dataset]:
    """`roles` holds column names or sequences, and None for those not given. `only` overrides `columns=`."""
    check_options(options)
    options = options if only is None else {**options, "columns": only}
    takes_all = options.get("columns") is None and options.get("ignore") is None
    given = take_arguments(data, options, roles or {}, check_width if takes_all else None, every)
    if check_width:
        check_width(len(_request(given, options).columns))
    with engine_for(options, given.source) as engine:
        yield load(given, options, engine)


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
    if isinstance(groups, str) and caseless(groups) == ROW_ORDER and not _are_columns([groups], source):
        return "row order"
    return None


def _are_columns(names: Iterable[str], source: Source) -> bool:
    return set(map(caseless, names)) <= set(map(caseless, source.names))


def _position_for(role: str, name: object, source: Source) -> int:
    """A fraction or a truth value is more likely meant as a value, unless a column is called so."""
    meant_as_name = isinstance(name, str | Integral) and not isinstance(name, bool)
    if not meant_as_name and str(name) not in source.names:
        raise InputError(
            f"{_keyword(role)} is {name}, a single value. Give the name of a column, or a value for each row."
        )
    return position_of(name, source)


def _keyword(role: str) -> str:
    """A keyword that takes several columns has a role for each, such as "given[0]"."""
    return role.partition("[")[0]


def _check_clashes(named: Mapping[str, int], source: Source) -> None:
    """To be given the groups is to ask what holds within a group, and months have blocks of days."""
    for one, other in combinations(named, 2):
        first, second = _keyword(one), _keyword(other)
        if named[one] != named[other] or {first, second} in ({"given", "groups"}, {"by", "groups"}):
            continue
        name = source.names[named[one]]
        if first == second:
            raise InputError(f'{first}= names "{name}" twice. Name it once.')
        raise InputError(f'{first}= and {second}= name the same column, "{name}". Give each its own.')


def engine_for(options: Options, *sources: Named) -> AbstractContextManager[Engine]:
    """Without `engine=`, a Dask DataFrame is analysed where Dask itself would compute it."""
    client = next(filter(None, (getattr(source, "client", None) for source in sources)), None)
    return running(**{"engine": client, **chosen(options, ENGINE_OPTIONS)})


def load(given: Given, options: Options, engine: Engine) -> Dataset:
    source, request = given.source, _request(given, options)
    table = source.load(request, engine)
    if numbered := _given_numbered_groups(given, request, table):
        table = source.load(replace(request, categorical=request.categorical | numbered), engine)
    if table.rows == 0:
        raise InputError(f"There are no rows in {source.label}.")
    places = {role: request.columns.index(position) for role, position in given.named.items()}
    for role, column in given.apart.items():
        places[role] = len(table.names)
        table = _beside(table, role, column, options, is_local=role == "by" and given.every is not None)
    if given.every and not table.kinds[places["by"]].ordered:
        from infosift.sources.text.typed_labels import with_dates

        table = with_dates(table, places["by"], request, local=True)
    if options.get("fold_case"):
        table = replace(table, batches=table.batches.map(partial(_in_lower_case, kinds=table.kinds)))
    if given.notices:
        table = replace(table, notices=(*given.notices, *table.notices))
    declared = tuple(request.columns.index(at) for at in request.numeric if at in request.columns)
    declared += tuple(places[role] for role in given.apart if role in listed(options.get("numeric")))
    ranks_groups = "groups" in given.named and given.named["groups"] in _chosen_columns(given, options)
    return Dataset(table, engine, places, source.paths, declared, given.groups, ranks_groups, given.every)


def _given_numbered_groups(given: Given, request: Request, table: Table) -> set[int]:
    """Their numbers are labels. As a quantity, they would put groups with near numbers in one stratum."""
    others = (at for role, at in given.named.items() if role not in ("groups", "by"))
    shared = {at for at in others if at == given.named.get("groups")}
    return {at for at in shared - request.numeric if table.kinds[request.columns.index(at)] == Kind.NUMERIC}


def _positions(given: Given, options: Options, option: str) -> frozenset[int]:
    """Of the columns that an option names. It may also call one by its role, such as "target"."""
    found = set()
    for name in listed(options.get(option)):
        if name not in (*given.named, *given.apart) or name in given.source.names:
            found.add(position_of(name, given.source))
        elif name in given.named:
            found.add(given.named[name])
    return frozenset(found)


def _chosen_columns(given: Given, options: Options) -> Collection[int]:
    """By `columns=` and `ignore=`."""
    chosen: Collection[int] = range(len(given.source.names))
    if options.get("columns") is not None:
        chosen = _positions(given, options, "columns")
    return chosen if options.get("ignore") is None else set(chosen) - _positions(given, options, "ignore")


def _request(given: Given, options: Options) -> Request:
    source = given.source
    categorical, numeric = (_positions(given, options, kind) for kind in ("categorical", "numeric"))
    for position in categorical & numeric:
        raise InputError(f'"{source.names[position]}" is in both categorical= and numeric=. Choose one.')
    columns = _chosen_columns(given, options)
    wanted = columns if isinstance(columns, range) else sorted({*columns, *given.named.values()})
    if not wanted:
        raise InputError(f"No column of {source.label} is left to use. Check columns= and ignore=.")
    local = frozenset([given.named["by"]] if given.every and "by" in given.named else [])
    return with_conventions(Request(wanted, categorical, numeric, local=local), options)


def with_conventions(request: Request, options: Options) -> Request:
    return replace(
        request,
        missing_values=listed(options.get("missing_values")),
        decimal=options.get("decimal"),
        day_first=options.get("day_first"),
    )


def _in_lower_case(batch: Batch, kinds: Sequence[Kind]) -> Batch:
    blocks, position = [], 0
    for block in batch.blocks:
        if isinstance(block, Labels) and kinds[position] == Kind.CATEGORICAL:
            block = respelled(block.indexes, strings(map(caseless, block.levels.to_pylist())))
        blocks.append(block)
        position += width(block)
    return Batch(batch.rows, tuple(blocks))


def listed(value: Any) -> tuple[Any, ...]:
    """An option that takes one item or several."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def column_roles(keyword: str, columns: Any) -> dict[str, Any]:
    """A role for each of the columns that a keyword names."""
    names = listed(columns)
    if not all(isinstance(name, str | Integral) for name in names):
        raise InputError(
            f"{keyword}= takes the name of a column, or a list of names. Put its values in the table."
        )
    return {f"{keyword}[{place}]": name for place, name in enumerate(dict.fromkeys(names))}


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


def _lists_columns(values: Any, table: Source) -> bool:
    """Labels for rows would repeat, even if they were spelled like the columns."""
    if not isinstance(values, list | tuple) or not 0 < len(values) <= len(table.names):
        return False
    are_names = all(isinstance(value, str) for value in values) and len(set(values)) == len(values)
    return are_names and _are_columns(values, table)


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


def _beside(table: Table, role: str, source: Source, options: Options, *, is_local: bool) -> Table:
    """The table with one more column, which was given on its own. Options call it by its role."""
    categorical, numeric = (
        frozenset([0] if role in listed(options.get(kind)) else []) for kind in ("categorical", "numeric")
    )
    local = frozenset([0] if is_local else [])
    request = with_conventions(Request([0], categorical, numeric, local=local), options)
    with running(progress=False) as here:
        column = source.load(request, here)
        if column.rows != table.rows:
            raise InputError(
                f"{role} has {column.rows:,} values, but the table has {table.rows:,} rows. "
                "Give one for each row."
            )
        whole = joined(column.batches.collect(partial(column_of, position=0), "Reading"))
    name = column.names[0]
    return replace(
        table,
        names=[*table.names, role if name == "x0" else name],
        kinds=[*table.kinds, *column.kinds],
        batches=table.batches.zip(with_block, [take_rows(whole, span) for span in spans(table.sizes)]),
        notices=table.notices + column.notices,
    )
