"""The rough shape of a sample, by L-moments, which a few far values do not dominate (Hosking 1990)."""

from typing import NamedTuple

import numpy as np

from infosift.families.points import Points


class Shape(NamedTuple):
    skewness: float
    kurtosis: float

    @property
    def is_long_tailed(self) -> bool:
        """Whether the tails are longer than those of a gamma with this skewness."""
        square = self.skewness**2
        return self.kurtosis > 0.1226 + 0.36 * square + 0.5 * square**2  # within 0.02 of the gamma's curve


def shape_of(points: Points) -> Shape:
    """Each value is weighed by the integral of a Legendre polynomial over its stretch of the ranks."""
    u = np.append(0, points.ranks) / points.ranks[-1]
    arch = u * (u - 1)
    integrals = np.array([arch, arch * (2 * u - 1), arch * (5 * arch + 1)])
    scale, third, fourth = np.diff(integrals) @ (points.x - points.median)
    return Shape(third / scale, fourth / scale)
