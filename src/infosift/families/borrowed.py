"""Any other family of scipy's."""

import warnings
from collections.abc import Mapping
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy import ndarray as Array
from scipy import integrate, stats

from infosift.families.ends import ALMOST_NO_ROWS, extremes
from infosift.families.family import Family, Search, arguments
from infosift.families.placing import HUGE_SHAPE, Placing
from infosift.families.points import Points
from infosift.families.sample import Sample
from infosift.families.users_own import code_for, is_scipys

_ROWS_FOR_A_START = 1000
_ROWS_FOR_A_GRID = 40
_STARTS_FROM_A_GRID = 2
# scipy has no public way to ask, and lets some of these be fractions.
_WHOLE_SHAPES = {
    "betabinom": ("n",),
    "betanbinom": ("n",),
    "binom": ("n",),
    "boltzmann": ("N",),
    "hypergeom": ("M", "n", "N"),
    "nbinom": ("n",),
    "nchypergeom_fisher": ("M", "n", "N"),
    "nchypergeom_wallenius": ("M", "n", "N"),
    "nhypergeom": ("M", "n", "r"),
    "randint": ("low", "high"),
    "zipfian": ("n",),
}


class Borrowed(Family):
    rugged = True
    anchored = False
    """Whether a continuous family starts at 0."""

    def __init__(self, generator: Any) -> None:
        self.generator = generator
        self.key = self.name = generator.name
        self.shapes = tuple(generator.shapes.split(", ")) if generator.shapes else ()

    def cdf(self, x: Array, *params: Any) -> Array:
        return self.generator.cdf(x, **self._named(params))

    def sf(self, x: Array, *params: Any) -> Array:
        return self.generator.sf(x, **self._named(params))

    def code(self, params: Mapping[str, float]) -> str:
        if is_scipys(self.generator):
            return super().code(params)
        return f"{code_for(self.generator, self.key)}({arguments(params)})"

    def freeze(self, params: Any) -> Any:
        return self.generator(**params)

    def _named(self, params: tuple[Any, ...]) -> dict[str, Any]:
        return dict(zip(self.parameters, params, strict=True))


class BorrowedContinuous(Borrowed):
    """A family of positive numbers starts at 0 if the data is positive; otherwise `loc` is fitted too."""

    def __init__(self, generator: Any, *, positive: bool) -> None:
        super().__init__(generator)
        self.anchored = positive and generator.a == 0 and generator.b == np.inf
        self.parameters = (*self.shapes, "scale") if self.anchored else (*self.shapes, "loc", "scale")
        if self.anchored:
            self.support, self.implied = (0, np.inf), {"loc": 0}

    def log_density(self, x: Array, *params: Any) -> Array:
        return self.generator.logpdf(x, **self._named(params))

    def search(self, sample: Sample) -> Search:
        """From scipy's own fit, and from the likeliest points of a coarse grid."""
        points = self.points(sample)
        placing = Placing(self.generator, points, extremes(sample, ALMOST_NO_ROWS), self.anchored)
        few = _quantiles(points, _ROWS_FOR_A_GRID)
        tried = placing.grid()
        logs = self.log_density(few, *placing.decode(*tried.T[..., None])).sum(axis=1)
        likeliest = tried[np.argsort(-np.nan_to_num(logs, nan=-np.inf), kind="stable")[:_STARTS_FROM_A_GRID]]
        return Search(placing.decode, [*self._scipys_fit(points, placing), *likeliest])

    def _scipys_fit(self, points: Points, placing: Placing) -> list[Array]:
        """To some quantiles, in standard units."""
        centre, spread = (0, points.median) if self.anchored else (points.median, points.deviation)
        standard = ((_quantiles(points, _ROWS_FOR_A_START) - centre) / spread).round(12)
        with warnings.catch_warnings(action="ignore"):
            try:
                *shapes, loc, scale = self.generator.fit(standard, **({"floc": 0} if self.anchored else {}))
            except (ValueError, RuntimeError):
                return []
        return [placing.encode(shapes, centre + spread * loc, spread * scale)]

    def refusal(self, sample: Sample) -> str | None:
        if isinstance(self.generator, type(stats.vonmises)) and self.generator.b == np.inf:
            return "is circular, so its density repeats for ever; vonmises_line has one turn of it"
        return super().refusal(sample)

    def ends(self, *params: float) -> tuple[float, float]:
        low, high = self.generator.support(**self._named(params))
        return -np.inf if self.anchored else low, high

    def limit(self, *params: float) -> str | None:
        return "outer" if any(abs(shape) > HUGE_SHAPE for shape in params[: len(self.shapes)]) else None

    def flaw(self, sample: Sample, *params: float) -> str | None:
        """A density that adds up to more than 1 would beat every honest one."""
        if is_scipys(self.generator):
            return None
        points = self.points(sample)
        low, high = self.generator.support(**self._named(params))
        cuts = np.unique([low, *_quantiles(points, 8).clip(low, high), high])

        def density(z: float) -> float:
            return np.exp(self.log_density(np.array(z * points.deviation), *params)) * points.deviation

        with warnings.catch_warnings(action="ignore"):
            total = sum(integrate.quad(density, *ends)[0] for ends in pairwise(cuts / points.deviation))
        return f"its density integrates to {total:.3g}, not 1" if abs(total - 1) > 0.02 else None

    def collapsed(self, sample: Sample, *params: float) -> bool:
        if self.anchored or not sample.has_densities or len(sample.values) < 2:
            return False
        gaps = np.diff(sample.values)
        nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
        return bool((self.log_density(sample.values, *params) + np.log(nearest) > np.log(100)).any())


def _quantiles(points: Points, most: int) -> Array:
    """Evenly spaced, with both extremes among them."""
    size = int(min(points.weights.sum(), most))
    quantiles = points.quantile((np.arange(size) + 0.5) / size)
    quantiles[[0, -1]] = points.x[[0, -1]]
    return quantiles


class BorrowedDiscrete(Borrowed):
    discrete = True

    def __init__(self, generator: Any) -> None:
        super().__init__(generator)
        self.parameters, self.implied = self.shapes, {"loc": 0}
        self.whole = [shape in _whole_shapes(generator) for shape in self.shapes]

    def log_density(self, k: Array, *params: Any) -> Array:
        """Straight between whole numbers, where the summary of a long sample has its points."""
        floor, named = np.floor(k), self._named(params)
        logs = self.generator.logpmf(floor, **named)
        if (k == floor).all():
            return logs
        return np.where(
            k == floor, logs, logs + (k - floor) * (self.generator.logpmf(floor + 1, **named) - logs)
        )

    def refusal(self, sample: Sample) -> str | None:
        if self.key == "poisson_binom":
            return "has a list for its parameter; give it as a frozen distribution"
        many = "has several whole-number parameters; give it as a frozen distribution"
        return super().refusal(sample) or (many if sum(self.whole) > 1 else None)

    def whole_ranges(self, sample: Sample) -> list[range]:
        return [range(1, 100 * int(abs(sample.span[1]) + 20))] * sum(self.whole)

    def search(self, sample: Sample, *wholes: int) -> Search:
        """From the likeliest point of a coarse grid. Shapes outside their domain have no likelihood."""
        points = self.points(sample)

        def decode(*coordinates: Any) -> tuple[Any, ...]:
            real = iter(coordinates)
            return tuple(
                wholes[0] if whole else np.minimum(np.exp(next(real)), HUGE_SHAPE) for whole in self.whole
            )

        def likelihood(start: tuple[float, ...]) -> float:
            return np.nan_to_num(points.average(self.log_density(points.x, *decode(*start))), nan=-np.inf)

        grid = product(np.linspace(-6.3, 7.7, 15), repeat=len(self.whole) - len(wholes))
        return Search(decode, [max(grid, key=likelihood)])


def _whole_shapes(generator: Any) -> tuple[str, ...]:
    """By class, so that a user's subclass of one of scipy's families has them too."""
    kin = (
        shapes for key, shapes in _WHOLE_SHAPES.items() if isinstance(generator, type(getattr(stats, key)))
    )
    return next(kin, ())


def borrowed(generator: Any, *, positive: bool) -> Borrowed:
    """`positive` says that the data has no negative values."""
    if isinstance(generator, stats.rv_discrete):
        return BorrowedDiscrete(generator)
    return BorrowedContinuous(generator, positive=positive)
