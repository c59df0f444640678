"""Opening the reference and the current table, and matching their columns by name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from infosift.analyses.compare.evidence.rounding import SIDES
from infosift.analyses.compare.reference.baseline import Baseline, baseline_of
from infosift.analyses.compare.reference.saved import saved_reference
from infosift.engines import Engine
from infosift.errors import InputError
from infosift.pipeline.arguments import Given, take_arguments
from infosift.pipeline.column_names import position_of
from infosift.pipeline.dataset import Dataset, engine_for, load
from infosift.pipeline.options import Options, check_options, listed
from infosift.results.comparison import FormatDifference
from infosift.sources import names
from infosift.sources.source import Named
from infosift.table.batch import Kind
from infosift.table.likeness import caseless


@dataclass(frozen=True)
class Matched:
    baseline: Baseline
    """Only of the columns to compare."""
    current: Dataset
    current_kinds: Sequence[Kind]
    """As its columns were read before the reference had a say."""
    partners: np.ndarray
    """For each of those, its position in the current table."""
    target: int | None
    declared_numeric: np.ndarray
    options: Options
    """With those that a profile was made with."""
    vanished: list[tuple[str, str]]
    """The names and kinds of the columns that only the reference has."""
    added: list[str]
    differences: tuple[FormatDifference, ...]
    about_reference: dict[str, Any]

    def provenance(self, *about_current: str) -> dict[str, Any]:
        first, second = self.about_reference, self.current.provenance(*about_current)
        notices = [notice for notice in first["notices"] if notice in second["notices"]]
        for side, own in zip(SIDES, (first["notices"], second["notices"]), strict=True):
            notices += [f"In {side}: {notice}" for notice in own if notice not in notices]
        if self.added:  # they get no row, so a CSV of the result would not show them
            notices.append(f"Not compared, being only in {SIDES[1]}: {names.listed(self.added)}.")
        return {key: first[key] + second[key] for key in first} | {"notices": tuple(notices)}


@contextmanager
def matched(
    reference: Any,
    current: Any,
    options: Options,
    *,
    target: Any,
    by: Any,
    every: str | None,
    bins: int | None,
) -> Iterator[Matched]:
    check_options(options)
    _refuse_sequences({"target": target, **options})
    with _blaming(SIDES[0]):
        saved = saved_reference(reference)
        options = saved.options_with(options) if saved else options
        old = saved or take_arguments(reference, options, {})
    with _blaming(SIDES[1]):
        new = take_arguments(current, options, {"by": by}, every=every)
    pairs = _ColumnPairs([old.source, new.source], saved.ignored if saved else ())
    roles = [options.get(role) for role in new.named if role != "by"]
    slices = pairs.positions[1] == new.named.get("by", -2)
    wanted = (pairs.wanted(options) | pairs.named(roles) | pairs.named(target)) & ~slices
    in_old, in_new = pairs.positions >= 0
    shared = wanted & in_old & in_new
    if not shared.any():
        raise pairs.refusal()

    with engine_for(options, *pairs.sources) as engine:
        if isinstance(old, Given):
            dataset = pairs.open(old, 0, wanted & in_old, options, engine)
            known = (
                None
                if target is None
                else _place_in(dataset.table.names, pairs.names_of(0, pairs.named(target)))
            )
            with _blaming(SIDES[0]):
                baseline, notices = baseline_of(dataset, options, known, bins)
            about_reference = dataset.provenance(*notices)
        else:
            baseline, about_reference = old.baseline(options), old.provenance()
        as_read = saved.as_read(options) if saved else options
        dataset = pairs.open(new, 1, shared, as_read, engine)

        places = {name: place for place, name in enumerate(baseline.names)}
        compared, own_names, kinds = pairs.names_of(0, shared), pairs.names_of(1, shared), dataset.table.kinds
        positions = dict(zip(dataset.table.names, range(len(kinds) - len(new.apart)), strict=False))
        columns, partners = [places[name] for name in compared], [positions[name] for name in own_names]
        if dataset.inputs and Kind.CATEGORICAL in baseline.kinds:
            # A file's cells that look like numbers or times must keep their spelling, to match labels.
            were_labels = (baseline.kinds[column] == Kind.CATEGORICAL for column in columns)
            if typed := [
                name
                for name, was in zip(own_names, were_labels, strict=True)
                if was and kinds[positions[name]].ordered
            ]:
                labels = [*listed(as_read.get("categorical")), *typed]
                dataset = pairs.open(new, 1, shared, {**as_read, "categorical": labels}, engine)
        yield Matched(
            baseline=baseline.picked(np.array(columns)),
            current=dataset,
            current_kinds=kinds,
            partners=np.array(partners),
            target=_place_in(compared, pairs.names_of(0, pairs.named(target))),
            declared_numeric=pairs.named(options.get("numeric"))[shared],
            options=options,
            vanished=[(name, baseline.kinds[places[name]]) for name in pairs.names_of(0, wanted & ~in_new)],
            added=pairs.names_of(1, wanted & ~in_old),
            differences=tuple(pairs.differences(wanted)),
            about_reference=about_reference,
        )


def _place_in(all_names: Sequence[str], named: list[str]) -> int | None:
    return all_names.index(named[0]) if named and named[0] in all_names else None


def _refuse_sequences(options: Any) -> None:
    for role in ("groups", "weights", "target"):
        if not isinstance(value := options.get(role), str | int | np.bool_ | None):
            raise InputError(
                f"{role} is a {type(value).__name__}, but here must name one column of both tables."
            )


class _ColumnPairs:
    """Every column of either table: those of the reference, and then the rest."""

    def __init__(self, sources: Sequence[Named], ignored: Sequence[str]) -> None:
        self.sources, self.ignored = sources, ignored
        self.names = first, second = sources[0].names, sources[1].names
        self.identical = list(first) == list(second)
        lone = len(first) == len(second) == 1
        partners = np.arange(len(first)) if self.identical or lone else _partners(first, second)
        rest = np.delete(np.arange(len(second)), partners[partners >= 0])
        self.positions = np.hstack([[np.arange(len(first)), partners], [np.full(len(rest), -1), rest]])
        """Side x column, with -1 where that side lacks the column."""

    def named(self, option: Any) -> np.ndarray:
        """The columns that an option names. Either table's name for a column will do."""
        named = np.zeros(self.positions.shape[1], bool)
        for name in listed(option):
            named |= self._place_of(name)
        return named

    def wanted(self, options: Options) -> np.ndarray:
        """Not those that a profile left out, which the current table may or may not have."""
        left_out = [name for name in self.ignored if name in self.names[1]]
        wanted = ~self.named(
            [name for name in listed(options.get("ignore")) if name not in self.ignored] + left_out
        )
        return wanted if options.get("columns") is None else wanted & self.named(options["columns"])

    def names_of(self, side: int, columns: np.ndarray) -> list[str]:
        return [self.names[side][at] for at in self.positions[side, columns].tolist() if at >= 0]

    def open(self, given: Given, side: int, shared: np.ndarray, options: Options, engine: Engine) -> Dataset:
        own = partial(self.names_of, side)
        few = 2 * np.count_nonzero(shared) < len(shared)
        translated: Options = {
            "columns": own(shared) if few else None,
            "ignore": None if few else own(~shared) or None,
            "categorical": own(self.named(options.get("categorical"))),
            "numeric": own(self.named(options.get("numeric"))),
        }
        with _blaming(SIDES[side]):
            return load(given, {**options, **translated}, engine)

    def differences(self, wanted: np.ndarray) -> Iterator[FormatDifference]:
        first, second = self.names
        for one, other in () if self.identical else self.positions[:, wanted].T.tolist():
            if one < 0:
                yield FormatDifference(second[other], f"only in {SIDES[1]}")
            elif other < 0:
                yield FormatDifference(first[one], f"only in {SIDES[0]}")
            elif first[one] != second[other]:
                yield FormatDifference(first[one], f'called "{second[other]}" in {SIDES[1]}')

    def refusal(self) -> InputError:
        if (self.positions >= 0).all(axis=0).any():
            return InputError("No column that both tables have is left to use. Check columns= and ignore=.")
        first, second = map(names.listed, self.names)
        return InputError(
            f"The tables have no column in common: {SIDES[0]} has {first}, and {SIDES[1]} has {second}. "
            "Columns match by name, so give them the same names."
        )

    def _place_of(self, name: object) -> np.ndarray:
        if str(name) not in self.names[0]:
            with suppress(InputError):
                return self.positions[1] == position_of(name, self.sources[1])
        return self.positions[0] == position_of(name, self.sources[0])


def _partners(first: Sequence[str], second: Sequence[str]) -> np.ndarray:
    """By exact name, and among the rest by a name that differs only in letter case or padding."""
    places = {name: position for position, name in enumerate(second)}
    partners = np.array([places.pop(name, -1) for name in first])
    lonely = {position: caseless(first[position]) for position in np.flatnonzero(partners < 0).tolist()}
    spare = {caseless(name): position for name, position in places.items()}
    claims = Counter([*lonely.values(), *map(caseless, places)])
    for position, name in lonely.items():
        if claims[name] == 2:
            partners[position] = spare.get(name, -1)
    return partners


@contextmanager
def _blaming(side: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In {side}: {error}") from None
