"""The first pass over censored or truncated rows: it checks them, and counts those that are left out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np

from infosift.analyses.fit.column import Column
from infosift.analyses.fit.observation import Observation, Rows
from infosift.analyses.fit.scheme import ABOVE, BELOW, EVENT, TRIALS
from infosift.errors import InputError
from infosift.phrases import counted
from infosift.pipeline.dataset import Dataset
from infosift.table.batch import Batch


@dataclass(frozen=True)
class LeftOut:
    """In rows."""

    missing: int
    incomplete: int
    """They have a value, but lack their event, a bound or their trials."""
    outside: int


def screened(dataset: Dataset, observation: Observation) -> tuple[Dataset, LeftOut]:
    """The rows that cannot be used lose their value, so that weights and folds pass over them too."""
    table = dataset.table
    column = Column.of(table, observation.position, dataset.roles.get("counts"))
    kept, *lost = map(int, column.fold_rows(partial(_count, observation), add, "Checking"))
    left_out = LeftOut(*lost)
    if not kept and (left_out.incomplete or left_out.outside):
        raise InputError(" ".join(["No row is left.", *notices_of(left_out, observation)]))
    if left_out.incomplete or left_out.outside:
        table = replace(table, batches=table.batches.map(observation.usable_only))
    return replace(dataset, table=table), left_out


def notices_of(left_out: LeftOut, observation: Observation) -> Iterator[str]:
    if left_out.incomplete:
        roles = [role for role in (EVENT, BELOW, ABOVE, TRIALS) if role in observation.roles]
        names = " or ".join(f'"{observation.name_of(role)}"' for role in roles)
        what = "missing or 0" if TRIALS in roles else "missing"
        hint = " For a row that has no bound, write -inf or inf." * observation.has_own_windows
        yield f"Left out {counted(left_out.incomplete, 'row')} where {names} is {what}.{hint}"
    if left_out.outside:
        sides = " or ".join(_sides(observation))
        yield f'Left out {counted(left_out.outside, "row")} where "{observation.name}" is {sides}.'


def _sides(observation: Observation) -> Iterator[str]:
    scheme = observation.scheme
    for role, side, bound in ((BELOW, "below", scheme.below), (ABOVE, "above", scheme.above)):
        if role in observation.roles:
            yield f'{side} "{observation.name_of(role)}"'
        elif np.isfinite(bound):
            yield f"{side} {bound:.12g}"


def _count(observation: Observation, batch: Batch, weights: np.ndarray) -> np.ndarray:
    """The rows kept, and then the fields of `LeftOut`."""
    rows = observation.rows(batch)
    missing = np.isnan(rows.lower)
    present = ~missing & (weights > 0)
    if (rows.lower[present] == np.inf).any():
        raise InputError(
            f'"{observation.name}" holds inf, which no distribution gives. For a value that was never '
            "reached, give how far it was followed, and mark it with event=."
        )
    if TRIALS in observation.roles:
        _check_trials(observation, Rows(*(each[present & ~np.isnan(rows.trials)] for each in rows)))
    incomplete = rows.incomplete & present
    outside = rows.outside & present & ~incomplete
    kept = present & ~incomplete & ~outside
    if observation.has_own_windows:
        _check_ranges(observation, rows, kept)
    return np.array([weights[each].sum() for each in (kept, missing, incomplete, outside)])


def _check_trials(observation: Observation, rows: Rows) -> None:
    name, of_trials = observation.name, observation.name_of(TRIALS)
    if (rows.lower < rows.upper).any():
        raise InputError(f'"{name}" holds ranges, which a column of trials does not take. Give numbers.')
    for column, numbers in ((of_trials, rows.trials), (name, rows.lower)):
        for wrong in numbers[~((numbers >= 0) & (numbers <= 1e9) & (numbers == np.floor(numbers)))][:1]:
            raise InputError(
                f'"{column}" holds {wrong:.12g}, but successes and trials must be whole numbers from 0 to '
                "a billion. If it is a share, multiply it by the trials."
            )
    for row in np.flatnonzero(rows.lower > rows.trials)[:1]:
        raise InputError(
            f'"{name}" is {rows.lower[row]:.0f} where "{of_trials}" is {rows.trials[row]:.0f}. '
            "trials= takes all the trials, the successes and the failures together."
        )


def _check_ranges(observation: Observation, rows: Rows, kept: np.ndarray) -> None:
    """Ranges that are written out are counted by their spelling, which knows no window."""
    if (kept & ~rows.censored & ((rows.lower < rows.below) | (rows.upper > rows.above))).any():
        raise InputError(
            f'Some ranges in "{observation.name}" reach beyond the bounds of their row. '
            "Write only the part of each range that could be seen."
        )
