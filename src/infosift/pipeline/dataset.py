"""An analysis's table, loaded on its engine, with every column that has a role."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from infosift.engines import Engine, running
from infosift.errors import InputError
from infosift.lazy import lazy
from infosift.pipeline.arguments import (
    ROW_ORDER,
    Given,
    keyword_of,
    take_arguments,
)
from infosift.pipeline.options import ENGINE_OPTIONS, Options, check_options, chosen, listed
from infosift.pipeline.requests import chosen_columns, request_of, with_conventions
from infosift.pipeline.rows import UsedRows, rows_that_count
from infosift.pipeline.text_dates import with_text_dates
from infosift.sources.buffers import strings
from infosift.sources.labels import renamed
from infosift.sources.source import Named, Request, Source, Table
from infosift.table.batch import Batch, Kind, Labels, width
from infosift.table.likeness import caseless
from infosift.table.rows import column_of, joined, picked_columns, spans, take_rows, with_block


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
        roles = [at for role, at in self.roles.items() if keyword_of(role) not in analysed]
        return np.delete(np.arange(len(self.table.names)), roles)

    def rows_that_count(self, needed: int | None = None) -> UsedRows:
        """With a value in the `needed` column, which is by default the target."""
        roles = self.roles
        needed = roles.get("target") if needed is None else needed
        return rows_that_count(
            self.table, target=needed, counts=roles.get("counts"), weights=roles.get("weights")
        )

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


@contextmanager
def open_dataset(
    data: Any,
    options: Options,
    *,
    roles: Mapping[str, Any] | None = None,
    only: Any = None,
    check_width: Callable[[int], None] | None = None,
    every: str | None = None,
    text_dates: bool = True,
) -> Iterator[Dataset]:
    """`roles` holds column names or sequences, and None for those not given. `only` overrides `columns=`."""
    check_options(options)
    options = options if only is None else {**options, "columns": only}
    takes_all = options.get("columns") is None and options.get("ignore") is None
    given = take_arguments(data, options, roles or {}, check_width if takes_all else None, every)
    if check_width:
        check_width(len(request_of(given, options).columns))
    with engine_for(options, given.source) as engine:
        dataset = load(given._replace(local="target" in (roles or {})), options, engine)
        yield _with_text_dates(dataset, given, options) if text_dates else dataset


def _with_text_dates(dataset: Dataset, given: Given, options: Options) -> Dataset:
    """A target, and what slices the rows, keep their labels."""
    request, roles = request_of(given, options), dataset.roles
    labelled = ("target", "by", *listed(options.get("categorical")))
    kept = {at for role, at in roles.items() if role in labelled}
    kept |= {request.columns.index(at) for at in request.categorical if at in request.columns}
    return replace(dataset, table=with_text_dates(dataset.table, request, kept=kept, local="target" in roles))


def engine_for(options: Options, *sources: Named) -> AbstractContextManager[Engine]:
    """Without `engine=`, a Dask DataFrame is analysed where Dask itself would compute it."""
    client = next(filter(None, (getattr(source, "client", None) for source in sources)), None)
    return running(**{"engine": client, **chosen(options, ENGINE_OPTIONS)})


def load(given: Given, options: Options, engine: Engine) -> Dataset:
    source, request = given.source, request_of(given, options)
    table = source.load(request, engine)
    if numbered := _given_numbered_groups(given, request, table):
        table = source.load(replace(request, categorical=request.categorical | numbered), engine)
    if table.rows == 0:
        raise InputError(f"There are no rows in {source.label}.")
    places = {role: request.columns.index(position) for role, position in given.named.items()}
    for role, column in given.apart.items():
        places[role] = len(table.names)
        table = _beside(table, role, column, options, is_local=given.is_local(role))
    if given.every and not table.kinds[places["by"]].ordered:
        from infosift.sources.text.typed_labels import with_dates

        table = with_dates(table, places["by"], request, local=True)
    if options.get("fold_case"):
        table = replace(table, batches=table.batches.map(partial(_in_lower_case, kinds=table.kinds)))
    if given.notices:
        table = replace(table, notices=(*given.notices, *table.notices))
    declared = tuple(request.columns.index(at) for at in request.numeric if at in request.columns)
    declared += tuple(places[role] for role in given.apart if role in listed(options.get("numeric")))
    ranks_groups = "groups" in given.named and given.named["groups"] in chosen_columns(given, options)
    return Dataset(table, engine, places, source.paths, declared, given.groups, ranks_groups, given.every)


def _given_numbered_groups(given: Given, request: Request, table: Table) -> set[int]:
    """Their numbers are labels. As a quantity, they would put groups with near numbers in one stratum."""
    others = (at for role, at in given.named.items() if role not in ("groups", "by"))
    shared = {at for at in others if at == given.named.get("groups")}
    return {at for at in shared - request.numeric if table.kinds[request.columns.index(at)] == Kind.NUMERIC}


def _in_lower_case(batch: Batch, kinds: Sequence[Kind]) -> Batch:
    blocks, position = [], 0
    for block in batch.blocks:
        if isinstance(block, Labels) and kinds[position] == Kind.CATEGORICAL:
            block = renamed(block, strings(map(caseless, block.levels.to_pylist())))
        blocks.append(block)
        position += width(block)
    return Batch(batch.rows, tuple(blocks))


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
