"""How well `fit` finds the optimum, the true family and a fair verdict, on samples from every family."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import optimize, stats

import infosift
from infosift.families import lognorm_mixture, norm_mixture, zi_nbinom, zi_poisson, zt_nbinom, zt_poisson

SIZES = (30, 300, 3000, 100_000)
TRUTHS: dict[str, list[Any]] = {
    "randint": [stats.randint(1, 7), stats.randint(0, 40), stats.randint(-300, 900)],
    "binom": [stats.binom(10, 0.5), stats.binom(40, 0.2), stats.binom(500, 0.9)],
    "betabinom": [stats.betabinom(10, 2.5, 2), stats.betabinom(30, 0.5, 0.7), stats.betabinom(100, 20, 8)],
    "poisson": [stats.poisson(0.6), stats.poisson(9), stats.poisson(20_000)],
    "geom": [stats.geom(0.6, loc=-1), stats.geom(0.2), stats.geom(0.002)],
    "nbinom": [stats.nbinom(0.4, 0.05), stats.nbinom(3, 0.5), stats.nbinom(40, 0.01)],
    "zi_poisson": [zi_poisson(1.5, 0.3), zi_poisson(6, 0.1), zi_poisson(50, 0.6)],
    "zi_nbinom": [zi_nbinom(2, 0.3, 0.3), zi_nbinom(10, 0.4, 0.1), zi_nbinom(1.2, 0.02, 0.5)],
    "logser": [stats.logser(0.6), stats.logser(0.95), stats.logser(0.999)],
    "zipf": [stats.zipf(1.7), stats.zipf(2.2), stats.zipf(3)],
    "norm": [stats.norm(), stats.norm(170, 8), stats.norm(-1e4, 1e-2)],
    "logistic": [stats.logistic(), stats.logistic(100, 3), stats.logistic(-5, 1e3)],
    "laplace": [stats.laplace(), stats.laplace(100, 3), stats.laplace(-5, 1e3)],
    "t": [stats.t(0.8), stats.t(4, 50, 2), stats.t(30, 0, 1e-3)],
    "skewnorm": [stats.skewnorm(0.7), stats.skewnorm(-4, 50, 2), stats.skewnorm(25, 0, 100)],
    "gumbel_r": [stats.gumbel_r(), stats.gumbel_r(100, 3), stats.gumbel_r(-5, 1e3)],
    "uniform": [stats.uniform(), stats.uniform(100, 3), stats.uniform(-5e3, 1e4)],
    "norm_mixture": [
        norm_mixture(0.35, 2, 0.25, 4.3, 0.45),
        norm_mixture(0.9, 0, 1, 0, 5),
        norm_mixture(0.6, 0, 1, 2.5, 1),
    ],
    "expon": [stats.expon(), stats.expon(scale=1e-3), stats.expon(scale=1e5)],
    "gamma": [stats.gamma(0.1), stats.gamma(2.5, scale=30), stats.gamma(400, scale=1e-3)],
    "weibull_min": [
        stats.weibull_min(0.4),
        stats.weibull_min(1.5, scale=30),
        stats.weibull_min(20, scale=1e3),
    ],
    "lognorm": [stats.lognorm(0.05), stats.lognorm(0.8, scale=30), stats.lognorm(3, scale=1e3)],
    "fisk": [stats.fisk(0.7), stats.fisk(3, scale=30), stats.fisk(25, scale=1e3)],
    "invgauss": [stats.invgauss(0.02), stats.invgauss(0.7, scale=30), stats.invgauss(15, scale=1e3)],
    "lomax": [stats.lomax(0.6), stats.lomax(3, scale=30), stats.lomax(20, scale=1e3)],
    "pareto": [stats.pareto(0.6), stats.pareto(2.5, scale=30), stats.pareto(20, scale=1e3)],
    "beta": [stats.beta(0.5, 0.6), stats.beta(2, 5), stats.beta(300, 40)],
    "zt_poisson": [zt_poisson(0.5), zt_poisson(1.5), zt_poisson(4)],
    "zt_nbinom": [zt_nbinom(0.5, 0.1), zt_nbinom(3, 0.5), zt_nbinom(1.5, 0.05)],
    "genextreme": [stats.genextreme(-0.4), stats.genextreme(0.1, 100, 20), stats.genextreme(0.4, -5, 1e3)],
    "genpareto": [stats.genpareto(-0.4), stats.genpareto(0.2, scale=30), stats.genpareto(1.2, scale=1e3)],
    "burr12": [stats.burr12(2, 3), stats.burr12(6, 0.4, scale=30), stats.burr12(0.8, 2, scale=1e3)],
    "johnsonsu": [stats.johnsonsu(0, 1), stats.johnsonsu(-1, 1.5, 50, 2), stats.johnsonsu(1, 0.7, 0, 1e3)],
    "gamma3": [stats.gamma(0.7, 5), stats.gamma(2.5, 100, 30), stats.gamma(8, -20)],
    "weibull3": [stats.weibull_min(0.8, 5), stats.weibull_min(1.5, 500, 100), stats.weibull_min(4, -20, 9)],
    "lognorm3": [stats.lognorm(0.3, -5), stats.lognorm(0.8, 100, 30), stats.lognorm(2, 1e3, 50)],
    "beta4": [stats.beta(0.8, 0.6, 0, 100), stats.beta(2, 5, 10, 30), stats.beta(3, 1.5, -1, 2)],
    "lognorm_mixture": [
        lognorm_mixture(0.4, 0.3, 2, 0.4, 10),
        lognorm_mixture(0.8, 0.5, 100, 1.5, 300),
        lognorm_mixture(0.6, 1, 1, 0.5, 20),
    ],
}
# These leave room beyond the data, and so stop short of the greatest likelihood on purpose.
WITH_ROOM = {"randint", "uniform", "pareto", "gamma3", "weibull3", "lognorm3", "beta4"}


def rival_log_likelihood(best: Any, truth: Any, values: np.ndarray) -> float:
    """By scipy's fit of the same model, or else by its simplex, from the true parameters and from ours."""
    generator = getattr(stats, best.family, None)
    if isinstance(generator, stats.rv_continuous):
        held = {f"f{each.name}": each.value for each in best.parameters if each.implied or each.value == 0}
        return generator.logpdf(values, *generator.fit(values, **held)).sum()

    build = generator or getattr(infosift.families, best.family)
    held = {name: value for name, value in best.params.items() if isinstance(value, int)}
    free = [name for name in best.params if name not in held]
    distinct, counts = np.unique(values, return_counts=True)

    def loss(params: Iterable[float]) -> float:
        model = build(**held, **dict(zip(free, params, strict=True)))
        # scipy's log of a mass loses digits near a limit of the family, and its mass does not.
        logs = np.log(model.pmf(distinct)) if hasattr(model, "pmf") else model.logpdf(distinct)
        return np.nan_to_num(-counts @ logs, nan=np.inf)

    true = (*truth.rest.args, truth.p_zero) if hasattr(truth, "rest") else truth.args
    true = [
        value for value in true if not isinstance(value, int) or best.family not in ("binom", "betabinom")
    ]
    starts = [[best.params[name] for name in free], *[true] * (len(true) == len(free))]
    options = {"maxfev": 100 if len(distinct) > 5000 else 250}
    return -min(
        optimize.minimize(loss, x, method="Nelder-Mead", options=options).fun if free else loss(x)
        for x in starts
    )


def worst_shortfall(family: str) -> tuple[float, int]:
    """The most that our log-likelihood is below the rival's, per row, and how often we skipped."""
    shortfalls, skipped = [], 0
    for seed, (truth, rows) in enumerate((truth, rows) for truth in TRUTHS[family] for rows in SIZES):
        values = truth.rvs(size=rows, random_state=seed)
        resolution = None if hasattr(truth, "pmf") else 0
        try:
            best = infosift.fit(values, families=family, resolution=resolution).best
        except infosift.InputError:
            skipped += 1
            continue
        if best.family != family:  # its limit
            skipped += 1
            continue
        with warnings.catch_warnings(action="ignore"):
            shortfalls.append((rival_log_likelihood(best, truth, values) - best.log_likelihood) / rows)
    return max(shortfalls), skipped


def recovery(family: str, samples: int) -> tuple[float, float]:
    """At 2,000 values, how often the true family is best or tied, and how often it is called consistent."""
    outcomes = []
    for seed in range(samples):
        values = TRUTHS[family][seed % len(TRUTHS[family])].rvs(size=2000, random_state=1000 + seed)
        true = [each for each in infosift.fit(values).fits if each.family == family]
        outcomes.append((true[0].tied, true[0].verdict == "consistent") if true else (False, False))
    return tuple(np.mean(outcomes, axis=0))


def main(families: Iterable[str] = TRUTHS, samples: int = 30) -> None:
    print(f"{'family':<16}{'shortfall/row':>14}{'skipped':>9}{'best or tied':>14}{'consistent':>12}")
    print(f"{'(aim)':<16}{'1e-06':>14}{'':>9}{'90%':>14}{'90%':>12}")
    for family in families:
        shortfall, skipped = (np.nan, 0) if family in WITH_ROOM else worst_shortfall(family)
        tied, consistent = recovery(family, samples)
        missed = "  MISSED" * bool(shortfall > 1e-6 or min(tied, consistent) < 0.9)
        print(
            f"{family:<16}{shortfall:>14.1e}{skipped:>9}{tied:>14.0%}{consistent:>12.0%}{missed}", flush=True
        )
