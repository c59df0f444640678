"""Dataset two tables, and matching their columns by name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from infosift.engines import Engine
from infosift.errors import InputError
from infosift.pipeline.dataset import (
    Dataset,
    Given,
    engine_for,
    listed,
    load,
    position_of,
    take_arguments,
)
from infosift.pipeline.options import Options, check_options
from infosift.results.comparison import FormatDifference
from infosift.sources import names
from infosift.table.likeness import caseless

SIDES = ("the reference", "the current table")


@dataclass(frozen=True)
class Matched:
    """Two tables that hold only the columns to compare."""

    reference: Dataset
    current: Dataset
    partners: np.ndarray
    """For each column of the reference, its position in the current table."""
    differences: tuple[FormatDifference, ...]
    lonely: list[str]
    """The names that only one table has."""

    def provenance(self, about_reference: Sequence[str], about_current: Sequence[str]) -> dict[str, Any]:
        first, second = self.reference.provenance(*about_reference), self.current.provenance(*about_current)
        notices = [notice for notice in first["notices"] if notice in second["notices"]]
        for side, own in zip(SIDES, (first["notices"], second["notices"]), strict=True):
            notices += [f"In {side}: {notice}" for notice in own if notice not in notices]
        if self.lonely:  # they get no row, so a CSV of the result would not show them
            notices.append(f"Not compared, being in only one table: {names.listed(self.lonely)}.")
        return {key: first[key] + second[key] for key in first} | {"notices": tuple(notices)}


@contextmanager
def matched(reference: Any, current: Any, options: Options) -> Iterator[Matched]:
    check_options(options)
    _refuse_sequences(options)
    given = []
    for side, data in zip(SIDES, (reference, current), strict=True):
        with _blaming(side):
            given.append(take_arguments(data, options, {}))
    pairs = _ColumnPairs(given)
    wanted = pairs.wanted(options) | pairs.named([options.get(role) for role in given[0].named])
    shared = wanted & (pairs.positions >= 0).all(axis=0)
    if not shared.any():
        raise pairs.refusal()
    with engine_for(options, *pairs.sources) as engine:
        first, second = (pairs.open(side, shared, options, engine) for side in (0, 1))
        partners = pairs.positions[1, shared].argsort().argsort()
        lonely = pairs.names_of(0, wanted & ~shared) + pairs.names_of(1, wanted & ~shared)
        yield Matched(first, second, partners, tuple(pairs.differences(wanted)), lonely)


def _refuse_sequences(options: Options) -> None:
    for role in ("groups", "weights"):
        if not isinstance(value := options.get(role), str | bool | np.bool_ | None):
            raise InputError(
                f"{role} is a {type(value).__name__}, but here must name one column of both tables."
            )


class _ColumnPairs:
    """Every column of either table: those of the reference, and then the rest."""

    def __init__(self, given: Sequence[Given]) -> None:
        self.given, self.sources = given, (sources := [each.source for each in given])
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
        wanted = ~self.named(options.get("ignore"))
        return wanted if options.get("columns") is None else wanted & self.named(options["columns"])

    def names_of(self, side: int, columns: np.ndarray) -> list[str]:
        return [self.names[side][at] for at in self.positions[side, columns].tolist() if at >= 0]

    def open(self, side: int, shared: np.ndarray, options: Options, engine: Engine) -> Dataset:
        own = partial(self.names_of, side)
        few = 2 * np.count_nonzero(shared) < len(shared)
        translated: Options = {
            "columns": own(shared) if few else None,
            "ignore": None if few else own(~shared) or None,
            "categorical": own(self.named(options.get("categorical"))),
            "numeric": own(self.named(options.get("numeric"))),
        }
        with _blaming(SIDES[side]):
            return load(self.given[side], {**options, **translated}, engine)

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
