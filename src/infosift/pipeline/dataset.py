"""From an analysis's arguments to its table: which columns, read how, on which engine."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any
from unicodedata import normalize

import numpy as np

from infosift.engines import Engine, running
from infosift.errors import InputError, suggestion
from infosift.pipeline.options import ENGINE_OPTIONS, FILE_OPTIONS, Options, check_options, chosen
from infosift.sources import open_source
from infosift.sources.source import Request, Source, Table
from infosift.table.rows import column_of, joined, spans, take_rows, with_block

_NAMES_LISTED = 12


@dataclass(frozen=True)
class Dataset:
    table: Table
    engine: Engine
    roles: dict[str, int]
    """Where the target, the counts and the like are in the table."""
    inputs: tuple[str, ...]
    declared_numeric: tuple[int, ...] = ()

    @property
    def features(self) -> np.ndarray:
        """The positions of the columns that have no role."""
        return np.delete(np.arange(len(self.table.names)), list(self.roles.values()))

    @property
    def provenance(self) -> dict[str, Any]:
        """The fields that every result takes from its input."""
        readings = (self.table.reading,) if self.table.reading else ()
        return {"notices": self.table.notices, "readings": readings, "inputs": self.inputs}


@contextmanager
def open_dataset(
    data: Any, options: Options, *, roles: Mapping[str, Any] | None = None, only: Any = None
) -> Iterator[Dataset]:
    """`roles` holds column names or sequences, and None for those not given. `only` overrides `columns=`."""
    check_options(options)
    source = open_source(data, **chosen(options, FILE_OPTIONS))
    with engine_for(options, source) as engine:
        yield load(source, options if only is None else {**options, "columns": only}, engine, roles or {})


def engine_for(options: Options, *sources: Source) -> AbstractContextManager[Engine]:
    """Without `engine=`, a Dask DataFrame is analysed where Dask itself would compute it."""
    client = next(filter(None, (getattr(source, "client", None) for source in sources)), None)
    return running(**{"engine": client, **chosen(options, ENGINE_OPTIONS)})


def load(source: Source, options: Options, engine: Engine, roles: Mapping[str, Any]) -> Dataset:
    given = {role: value for role, value in roles.items() if value is not None}
    named = {role: position_of(value, source) for role, value in given.items() if _is_name(value)}
    apart = {role: _one_column(role, value) for role, value in given.items() if role not in named}
    if len(set(named.values())) < len(named):
        raise InputError(f"{' and '.join(named)} name the same column. Give each its own.")

    def positions(option: str) -> frozenset[int]:
        names = (name for name in listed(options.get(option)) if name not in apart or name in source.names)
        return frozenset(position_of(name, source) for name in names)

    categorical, numeric = positions("categorical"), positions("numeric")
    for position in categorical & numeric:
        raise InputError(f'"{source.names[position]}" is in both categorical= and numeric=. Choose one.')
    wanted: Sequence[int] = range(len(source.names))
    if options.get("columns") is not None or options.get("ignore") is not None:
        kept = set(wanted) if options.get("columns") is None else positions("columns")
        wanted = sorted((kept - positions("ignore")) | set(named.values()))
    if not wanted:
        raise InputError(f"No column of {source.label} is left to use. Check columns= and ignore=.")

    missing_values = listed(options.get("missing_values"))
    table = source.load(Request(wanted, categorical, numeric, missing_values), engine)
    if table.rows == 0:
        raise InputError(f"There are no rows in {source.label}.")
    places = {role: wanted.index(position) for role, position in named.items()}
    for role, column in apart.items():
        places[role] = len(table.names)
        table = _beside(table, role, column, options)
    declared = tuple(wanted.index(position) for position in numeric if position in wanted)
    return Dataset(table, engine, places, source.paths, declared)


def listed(value: Any) -> tuple[Any, ...]:
    """An option that takes one item or several."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def position_of(name: object, source: Source) -> int:
    """By exact name, or else by the only name that differs in letter case or padding alone."""
    typed, names = str(name), source.names
    if typed in names:
        return names.index(typed)
    alike = [position for position, known in enumerate(names) if folded(known) == folded(typed)]
    if len(alike) == 1:
        return alike[0]
    if alike:
        spellings = " or ".join(f'"{names[position]}"' for position in alike)
        raise InputError(f'"{typed}" could be {spellings} in {source.label}. Type it in the same case.')
    shown = ", ".join(f'"{known}"' for known in names[:_NAMES_LISTED])
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    hint = suggestion(typed, names) or f" Its columns are {shown}{more}."
    raise InputError(f'No column named "{typed}" in {source.label}.{hint}')


def folded(name: str) -> str:
    return normalize("NFC", name).strip().casefold()


def _is_name(value: object) -> bool:
    return isinstance(value, str | Integral)


def _one_column(role: str, values: Any) -> Source:
    source = open_source(values)
    if len(source.names) != 1:
        raise InputError(
            f"{role} has {len(source.names):,} columns. Give one sequence, or the name of a column."
        )
    return source


def _beside(table: Table, role: str, source: Source, options: Options) -> Table:
    """The table with one more column, which was given on its own. Options call it by its role."""
    categorical, numeric = (
        frozenset([0] if role in listed(options.get(kind)) else []) for kind in ("categorical", "numeric")
    )
    request = Request([0], categorical, numeric, listed(options.get("missing_values")))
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
