"""Any other family of scipy's."""

import warnings
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
from numpy import ndarray as Array
from scipy import stats

from infosift.families.family import Family, Search, arguments
from infosift.families.real import around
from infosift.families.sample import Sample
from infosift.families.users_own import code_for, is_scipys

_ROWS_FOR_A_START = 1000
# Beyond such a shape, scipy's differences of log-gammas are rounding error, which a search would exploit.
_LARGEST_LOG = 14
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
        """From scipy's own fit to some quantiles, in standard units and with both extremes among them."""
        points = self.points(sample)
        centre, spread = (0, points.median) if self.anchored else (points.median, points.deviation)
        size = int(min(sample.rows, _ROWS_FOR_A_START))
        quantiles = points.quantile((np.arange(size) + 0.5) / size)
        quantiles[[0, -1]] = points.x[[0, -1]]
        standard = ((quantiles - centre) / spread).round(12)
        with warnings.catch_warnings(action="ignore"):
            try:
                *shapes, loc, scale = self.generator.fit(standard, **({"floc": 0} if self.anchored else {}))
            except (ValueError, RuntimeError):
                shapes, loc, scale = [1.0] * len(self.shapes), 0, 1
        place = around(centre + spread * loc, spread * scale)

        def decode(*coordinates: Array) -> tuple[Any, ...]:
            moved = [
                shape + (abs(shape) + 0.1) * np.sinh(by)
                for shape, by in zip(shapes, coordinates, strict=False)
            ]
            if self.anchored:
                return *moved, place(0, coordinates[-1])[1]
            return *moved, *place(*coordinates[-2:])

        # The second start is a little wider, in case rounding left an extreme value outside the support.
        start = np.zeros(len(self.parameters))
        wider = np.append(start[:-1], 2e-3)
        wider[-2:-1] -= 0 if self.anchored else 1e-3
        return Search(decode, [start, wider])

    def collapsed(self, sample: Sample, *params: float) -> bool:
        if self.anchored or not sample.has_densities or len(sample.values) < 2:
            return False
        gaps = np.diff(sample.values)
        nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
        return bool((self.log_density(sample.values, *params) + np.log(nearest) > np.log(100)).any())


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
                wholes[0] if whole else np.exp(np.minimum(next(real), _LARGEST_LOG)) for whole in self.whole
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
