"""Whether `fit`'s verdict and standard errors hold on series, panels and weighted rows.

Usage: python -m benchmarks.accuracy.fit_dependence [samples of each design] [a part of the designs' names]
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import signal, stats

import infosift

Design = Callable[[np.random.Generator], tuple[np.ndarray, dict[str, Any]]]
"""Gives standard normal values, and the options to fit them with."""

# A truth, the parameter whose interval is checked, and a family that is clearly wrong.
TRUTHS = [
    ("norm", stats.norm(10, 2), {"loc": 10, "scale": 2}, "uniform"),
    ("gamma", stats.gamma(2, scale=3), {"a": 2, "scale": 3}, "norm"),
    ("poisson", stats.poisson(4), {"mu": 4}, "geom"),
]


def series(rows: int, memory: float, rng: np.random.Generator) -> tuple[np.ndarray, dict[str, Any]]:
    shocks = rng.normal(size=rows + 1000) * np.sqrt(1 - memory**2)
    return signal.lfilter([1], [1, -memory], shocks)[-rows:], {}


def panel(
    people: int, visits: int, declared: bool, rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, Any]]:
    person = np.arange(people).repeat(visits)
    person = rng.permutation(person) if declared else person
    values = np.sqrt(0.7) * rng.normal(size=people)[person] + np.sqrt(0.3) * rng.normal(size=len(person))
    return values, {"groups": person} if declared else {}


def weighted(rows: int, spread: float, rng: np.random.Generator) -> tuple[np.ndarray, dict[str, Any]]:
    return rng.normal(size=rows), {"weights": rng.lognormal(0, spread, rows)}


def oversampled(rows: int, rng: np.random.Generator) -> tuple[np.ndarray, dict[str, Any]]:
    """High values are likelier to be drawn, and the weights undo that."""
    values = rng.normal(0.7, size=rows)
    return values, {"weights": np.exp(-0.7 * values)}


DESIGNS: dict[str, Design] = {
    "independent, 1,000": partial(series, 1000, 0),
    **{f"AR(1) 0.9, {rows:,}": partial(series, rows, 0.9) for rows in (100, 300, 1000, 20_000)},
    "AR(1) 0.5, 300": partial(series, 300, 0.5),
    "AR(1) 0.99, 3,000": partial(series, 3000, 0.99),
    **{
        f"panel with groups=, {people} x {visits}": partial(panel, people, visits, True)
        for people, visits in ((8, 50), (30, 50), (100, 10), (500, 2))
    },
    "panel in order, 100 x 10": partial(panel, 100, 10, False),
    "weights lognormal(1), 200": partial(weighted, 200, 1),
    "weights lognormal(1.5), 3,000": partial(weighted, 3000, 1.5),
    "weights by value, 2,000": partial(oversampled, 2000),
}


def main(samples: int = 100, chosen: str = "") -> None:
    print(
        f"{'':32}{'in folds':>9}{'truth rejected':>16}{'fixed':>9}"
        f"{'as independent':>16}{'covered':>9}{'worst':>7}{'wrong rejected':>16}"
    )
    for name, design in DESIGNS.items():
        if chosen not in name:
            continue
        rng, outcomes = np.random.default_rng(0), []
        covered: dict[tuple[str, str], list[bool]] = {}
        for _ in range(samples):
            for family, truth, params, wrong in TRUTHS:
                normal, options = design(rng)
                values = truth.ppf(stats.norm.cdf(normal))
                result = infosift.fit(values, families=[family, wrong, truth], **options)
                fits = {each.family if each.estimated else "fixed": each for each in result.fits}
                counts = np.ceil(options["weights"]) if "weights" in options else None
                naive = infosift.fit(values, families=[family], groups=False, counts=counts)
                verdicts = fits[family].verdict, fits["fixed"].verdict, naive.verdict, fits[wrong].verdict
                outcomes.append(
                    [bool(result.groups or options), *(each != "consistent" for each in verdicts)]
                )
                for key, value in params.items():
                    error = fits[family].standard_errors[key] or 0
                    covered.setdefault((family, key), []).append(
                        abs(fits[family].params[key] - value) <= 1.96 * error
                    )
        folded, rejected, fixed, naively, power = np.mean(outcomes, axis=0)
        coverage = np.mean(list(covered.values()), axis=1)
        print(
            f"{name:32}{folded:9.0%}{rejected:16.1%}{fixed:9.1%}{naively:16.0%}{coverage.mean():9.0%}{coverage.min():7.0%}{power:16.0%}",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:3])
