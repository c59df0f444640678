"""`fit`, with all its families and their verdicts, against fitter and a loop of scipy's fits."""

import logging
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import stats

import infosift
from benchmarks.timing import Race, peer, seconds

SCIPY_FAMILIES = "norm expon gamma lognorm weibull_min logistic laplace t gumbel_r fisk".split()  # noqa: SIM905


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
