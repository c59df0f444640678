"""`fit` on censored and truncated samples: its test's size and power, and its quantiles' intervals."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

import infosift

Observer = Callable[[np.random.Generator, Any, int], dict[str, Any]]
"""From a true distribution and a number of rows to the arguments of `fit`."""

LIFETIMES = {
    "expon": stats.expon(scale=50),
    "weibull_min": stats.weibull_min(3, scale=100),
    "lognorm": stats.lognorm(1, scale=20),
    "gamma": stats.gamma(0.7, scale=30),
}
FOR_QUANTILES = {
    **LIFETIMES,
    "norm": stats.norm(170, 8),
    "gumbel_r": stats.gumbel_r(4, 0.2),
    "genextreme": stats.genextreme(-0.2, 100, 30),
    "genpareto": stats.genpareto(0.3, scale=7),
    "fisk": stats.fisk(3, scale=30),
    "t": stats.t(4),
    "pareto": stats.pareto(2.5, scale=30),
    "uniform": stats.uniform(10, 5),
    "nbinom": stats.nbinom(3, 0.1),
}


def at_random(share: float) -> Observer:
    """Rows leave with a hazard in proportion to that of failing, so that this share is censored."""

    def observe(generator: np.random.Generator, truth: Any, rows: int) -> dict[str, Any]:
        failed = truth.rvs(rows, random_state=generator)
        left = truth.isf(generator.random(rows) ** (1 / share - 1))
        return {"data": np.minimum(failed, left), "event": failed <= left}

    return observe


def at_one_time(generator: np.random.Generator, truth: Any, rows: int) -> dict[str, Any]:
    failed = truth.rvs(rows, random_state=generator)
    return {"data": failed.clip(max=truth.median()), "event": failed <= truth.median()}


def in_coarse_steps(generator: np.random.Generator, truth: Any, rows: int) -> dict[str, Any]:
    given, step = at_random(0.5)(generator, truth, rows), round(truth.std() / 4)
    return given | {"data": (given["data"] / step).round() * step}


def with_delayed_entry(generator: np.random.Generator, truth: Any, rows: int) -> dict[str, Any]:
    entered = truth.ppf(generator.uniform(0, 0.7, rows))
    failed = truth.isf(truth.sf(entered) * generator.random(rows))
    left = entered + generator.exponential(1.5 * truth.std(), rows)
    return {"data": np.minimum(failed, left), "event": failed <= left, "truncated_below": entered}


def between_visits(generator: np.random.Generator, truth: Any, rows: int) -> dict[str, Any]:
    failed, gap = truth.rvs(rows, random_state=generator), truth.std() / 2
    before = failed - gap * generator.random(rows)
    return {"data": stats.CensoredData(interval=np.column_stack([before.clip(0), before + gap]))}


def at_one_visit(generator: np.random.Generator, truth: Any, rows: int) -> dict[str, Any]:
    failed, visit = truth.rvs((2, rows), random_state=generator)
    return {"data": stats.CensoredData(left=visit[failed <= visit], right=visit[failed > visit])}


def reported_late(generator: np.random.Generator, truth: Any, rows: int) -> dict[str, Any]:
    latest = truth.ppf(generator.uniform(0.3, 1, rows))
    return {"data": truth.ppf(truth.cdf(latest) * generator.random(rows)), "truncated_above": latest}


OBSERVERS: dict[str, Observer] = {
    "30% censored": at_random(0.3),
    "50% censored": at_random(0.5),
    "70% censored": at_random(0.7),
    "50% censored at one time": at_one_time,
    "50% censored, coarse steps": in_coarse_steps,
    "delayed entry": with_delayed_entry,
    "between two visits": between_visits,
    "before or after one visit": at_one_visit,
    "truncated above, by row": reported_late,
}


def rejected(observe: Observer, truth: Any, family: str, samples: int, rows: int = 300) -> float:
    generators = map(np.random.default_rng, range(samples))
    fits = (infosift.fit(**observe(generator, truth, rows), families=family) for generator in generators)
    return float(np.mean([each.verdict != "consistent" for each in fits]))


def covered(family: str, samples: int, rows: int = 50, level: float = 0.99) -> tuple[float, float]:
    """How often the true quantile lies below the interval, and how often above it."""
    truth, misses = FOR_QUANTILES[family], []
    for seed in range(samples):
        try:
            result = infosift.fit(truth.rvs(rows, random_state=seed), families=family, quantiles=level)
        except infosift.InputError:
            continue
        (found,) = result.best.quantiles
        misses.append((truth.ppf(level) < found.low, truth.ppf(level) > found.high))
    return tuple(np.mean(misses, axis=0))


def main(samples: int = 250) -> None:
    print(f"{'of 300 lifetimes':<30}{'true family rejected':>22}{'exponential on Weibull(3)':>28}")
    print(f"{'(aim)':<30}{'1%':>22}{'95%':>28}")
    for name, observe in OBSERVERS.items():
        size = np.mean([rejected(observe, truth, family, samples) for family, truth in LIFETIMES.items()])
        power = rejected(observe, LIFETIMES["weibull_min"], "expon", samples // 2)
        print(
            f"{name:<30}{size:>22.1%}{power:>28.1%}{'  MISSED' * bool(size > 0.02 or power < 0.95)}",
            flush=True,
        )

    print(f"\n{'99th percentile, 50 values':<30}{'covered':>10}{'below':>8}{'above':>8}   (aim: 90%)")
    for family in FOR_QUANTILES:
        below, above = covered(family, samples)
        missed = "  MISSED" * bool(below + above > 0.1)
        print(f"{family:<30}{1 - below - above:>10.1%}{below:>8.1%}{above:>8.1%}{missed}", flush=True)
