"""Many fits and rankings at once, beside a loop over the groups."""

import logging
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import infosift
from benchmarks.tables import floats
from benchmarks.timing import Race, peer, seconds

GROUPS = VALUES = 200
FITTER_GROUPS = 20
"""Its time for so many is scaled up, since it takes as long for each."""


def fits(values: np.ndarray) -> float:
    return seconds(lambda: infosift.fit(values.ravel(), by=np.arange(GROUPS).repeat(VALUES)).to_dict())


def fitter_loop(values: np.ndarray) -> float:
    fitter = peer("fitter")
    logging.disable(logging.WARNING)
    common = fitter.get_common_distributions()
    some = seconds(lambda: [fitter.Fitter(own, distributions=common).fit() for own in values[:FITTER_GROUPS]])
    return some * GROUPS / FITTER_GROUPS


def dated_table() -> pd.DataFrame:
    x, y = floats(1_000_000, 20)
    days = np.datetime64("2026-01-01") + np.random.default_rng(1).integers(365, size=len(y))
    return pd.DataFrame(x).assign(y=y, day=days)


def rankings() -> float:
    table = dated_table()
    return seconds(lambda: infosift.rank(table, "y", by="day", every="month").to_dict())


def groupby_loop() -> float:
    table = dated_table()

    def loop() -> list[dict]:
        months = table.groupby(table.day.dt.to_period("M"))
        return [infosift.rank(rows, "y", ignore="day").to_dict() for _, rows in months]

    return seconds(loop)


def races() -> Iterator[Race]:
    amounts = np.random.default_rng(0).gamma(2.5, 30, (GROUPS, VALUES))
    for kind, values in (("values", amounts), ("whole numbers", amounts.round())):
        work = f"fit by group, {GROUPS} groups of {VALUES} {kind}"
        yield Race(work, partial(fits, values), "a loop of fitter", partial(fitter_loop, values), 5)
    yield Race("rank by month, 1,000,000 x 20 floats", rankings, "a pandas loop of rank", groupby_loop, 0)
