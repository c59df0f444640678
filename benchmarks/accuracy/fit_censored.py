"""`fit` on censored and truncated samples: its test's size and power, and its quantiles' intervals."""

from collections.abc import Callable, Iterable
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


def covered(family: str, samples: int, *, named: bool, rows: int = 50, level: float = 0.99) -> float:
    """By the best fit's interval: of the true family if that is named, and otherwise of all the defaults."""
    truth, hits = FOR_QUANTILES[family], []
    for seed in range(samples):
        values = truth.rvs(rows, random_state=seed)
        try:
            (found,) = infosift.fit(
                values, families=family if named else None, quantiles=level
            ).best.quantiles
        except infosift.InputError:
            continue
        hits.append(found.low <= truth.ppf(level) <= found.high)
    return float(np.mean(hits))


def print_tests(samples: int) -> None:
    print(f"{'of 300 lifetimes':<30}{'true family rejected':>22}{'exponential on Weibull(3)':>28}")
    print(f"{'(aim)':<30}{'1%':>22}{'95%':>28}")
    for name, observe in OBSERVERS.items():
        size = np.mean([rejected(observe, truth, family, samples) for family, truth in LIFETIMES.items()])
        power = rejected(observe, LIFETIMES["weibull_min"], "expon", samples // 2)
        missed = "  MISSED" * bool(size > 0.02 or power < 0.95)
        print(f"{name:<30}{size:>22.1%}{power:>28.1%}{missed}", flush=True)


def print_coverage(samples: int, families: Iterable[str] = FOR_QUANTILES) -> None:
    print(f"{'99th percentile, 50 values':<30}{'family named':>14}{'family chosen':>15}   (aim: 90%)")
    for family in families:
        named, chosen = covered(family, samples, named=True), covered(family, samples * 2 // 5, named=False)
        print(
            f"{family:<30}{named:>14.1%}{chosen:>15.1%}{'  MISSED' * (min(named, chosen) < 0.9)}", flush=True
        )


def main(samples: int = 250) -> None:
    print_tests(samples)
    print()
    print_coverage(samples)
