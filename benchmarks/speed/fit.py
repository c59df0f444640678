"""`fit`, with all its families and their verdicts, against fitter and a loop of scipy's fits."""

import logging
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import infosift
from benchmarks.speed.startup import INFOSIFT, process
from benchmarks.timing import Race, peer, seconds

SCIPY_FAMILIES = "norm expon gamma lognorm weibull_min logistic laplace t gumbel_r fisk".split()  # noqa: SIM905

FITTER_SCRIPT = """
import sys
import fitter
import pandas as pd

fitted = fitter.Fitter(pd.read_csv(sys.argv[1]).hours, distributions=fitter.get_common_distributions())
fitted.fit()
print(fitted.summary(plot=False))
"""


def amounts(rows: int) -> np.ndarray:
    return np.random.default_rng(0).gamma(2.5, 30, rows)


def ours(values: np.ndarray) -> float:
    return seconds(lambda: infosift.fit(values))


def with_fitter(values: np.ndarray) -> float:
    fitter = peer("fitter")
    logging.disable(logging.WARNING)
    return seconds(lambda: fitter.Fitter(values, distributions=fitter.get_common_distributions()).fit())


def with_scipy(values: np.ndarray) -> float:
    with warnings.catch_warnings(action="ignore"):
        return seconds(lambda: [getattr(stats, name).fit(values) for name in SCIPY_FAMILIES])


def lifetimes(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(2)
    failed, left = 50 * random.weibull(1.4, rows), random.exponential(120, rows)
    return pd.DataFrame(
        {
            "hours": failed,
            "followed": np.minimum(failed, left),
            "seen": failed <= left,
            "entered": failed * random.uniform(0, 0.5, rows),
            "weight": random.lognormal(0, 0.6, rows),
            "site": random.choice(list("abcdefghij"), rows),
            "faults": random.negative_binomial(2, 0.1, rows),
            "cost": random.lognormal(3, 1, rows).round(2),
        }
    )


def doors(table: pd.DataFrame, folder: Path) -> dict[str, Callable[[], object]]:
    table.to_csv(csv := folder / "lifetimes.csv", index=False)
    table.to_parquet(parquet := folder / "lifetimes.parquet")
    hours, censored = (
        partial(infosift.fit, column="hours"),
        partial(infosift.fit, column="followed", event="seen"),
    )
    return {
        "from pandas": partial(hours, table),
        "from CSV": partial(hours, csv),
        "from Parquet": partial(hours, parquet),
        "with the numbers of its plot": lambda: hours(table).picture,
        "skewed and in cents": partial(infosift.fit, table.cost),
        "of four columns": partial(infosift.fit, table[["hours", "weight", "faults", "cost"]]),
        "in ten groups": partial(hours, table, by="site"),
        "weighted": partial(hours, table, weights="weight"),
        "truncated": partial(hours, table, truncated_below=10),
        "censored, with delayed entry": partial(censored, table, truncated_below="entered"),
        "with three quantiles": partial(hours, table, quantiles=[0.5, 0.9, 0.99]),
    }


def door_races(rows: int) -> Iterator[Race]:
    """No peer takes most of these, so each is timed beside our own fit of a plain array."""
    table = lifetimes(rows)
    plain = cache(partial(ours, table.hours.to_numpy()))
    with tempfile.TemporaryDirectory() as folder:
        for door, work in doors(table, Path(folder)).items():
            yield Race(f"fit, {rows:,} rows {door}", partial(seconds, work, 0.3), "fit, an array", plain, 0)


def fitter_script(table: Path) -> float:
    peer("fitter")
    return process(sys.executable, "-c", FITTER_SCRIPT, table)


def races() -> Iterator[Race]:
    for rows, cents, name, theirs, target in (
        (200, False, "fitter", with_fitter, 1),
        (200, True, "fitter", with_fitter, 1),
        (100_000, False, "fitter", with_fitter, 20),
        (100_000, True, "fitter", with_fitter, 20),
        (1_000_000, False, "ten scipy fits", with_scipy, 20),
    ):
        values = amounts(rows).round(2) if cents else amounts(rows)
        work = f"fit, {rows:,} values{' rounded to cents' * cents}"
        yield Race(work, partial(ours, values), name, partial(theirs, values), target)

    whole = amounts(200).round()
    yield Race("fit, 200 whole numbers", partial(ours, whole), "fitter", partial(with_fitter, whole))

    failed, left = amounts(100_000), np.random.default_rng(1).exponential(100, 100_000)
    censored = partial(infosift.fit, np.minimum(failed, left), event=failed <= left)
    yield Race(
        "fit, 100,000 lifetimes, half censored",
        partial(seconds, censored),
        "fit, complete",
        partial(ours, failed),
        1 / 3,
    )

    # The peer here is our own time on a thousand rows: all that more rows add is one pass of counting.
    many = np.random.default_rng(0).negative_binomial(3, 0.3, 10_000_000)
    yield Race(
        "fit, 10,000,000 counts", partial(ours, many), "fit, 1,000 counts", partial(ours, many[:1000]), 0.3
    )

    yield from door_races(300)
    yield from door_races(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        lifetimes(300).to_csv(table := Path(folder, "lifetimes.csv"), index=False)
        command = partial(process, INFOSIFT, "fit", table, "--column", "hours")
        yield Race("infosift fit, 300 rows of CSV", command, "pandas, fitter", partial(fitter_script, table))
