"""How far the counts of the strata can be trusted, from how they vary between folds of the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtrit

from infosift.families.sample import Sample
from infosift.families.strata.base import Strata

_FEWEST_WAVES = 2


@dataclass(frozen=True)
class Variation:
    strata: Strata
    deviations: np.ndarray
    """Independent departures x strata, in rows. Their cross products are the covariance of the counts."""
    freedom: float
    """The degrees of freedom of that estimate."""

    @classmethod
    def between(cls, folds: np.ndarray, strata: Strata, *, in_sequence: bool) -> Self:
        """From the counts of folds x strata."""
        folds = folds[folds.any(axis=1)]
        sizes = folds.sum(axis=1) / folds.sum()
        # A large fold draws the total towards itself (Bell and McCaffrey 2002).
        deviations = (folds - np.outer(sizes, folds.sum(axis=0))) / np.sqrt(1 - sizes)[:, None]
        freedom = max(1 / (sizes @ sizes) - 1, 1)
        if in_sequence:
            deviations = _slow_waves(deviations, strata)
            freedom = min(freedom, len(deviations))
        return cls(strata, deviations, float(freedom))

    def of_cells(self, starts: np.ndarray) -> np.ndarray:
        """The deviations of runs of strata. A test pools at least two directions, and so has more freedom."""
        return np.add.reduceat(self.deviations, starts, axis=1) * _widening(2 * self.freedom)

    def design_effect(self, terms: np.ndarray, sample: Sample, by_theory: float | None = None) -> float:
        """How many times more a sum varies than with independent rows, given `Model.terms` or the like.

        Where windows differ, the terms tell the variance for independent rows only roughly, and `by_theory`
        stands in for it.
        """
        means, signs = self._means(terms, sample)
        observed = self.strata.observed * (signs > 0)
        means = np.where(signs > 0, means - means @ observed / sample.rows, means)
        between = self.deviations @ (means * signs) * _widening(self.freedom)
        independent = self.strata.observed @ (signs * means**2)
        ratio = between @ between / (by_theory if by_theory and sample.windows_differ else independent)
        return float(ratio) if ratio > 1 else 1.0

    def departures(self, terms: np.ndarray, sample: Sample) -> np.ndarray:
        """Those of several sums, whose terms are the columns."""
        means = [np.multiply(*self._means(column, sample)) for column in terms.T]
        return self.deviations @ np.transpose(means) * _widening(2 * self.freedom)

    def _means(self, terms: np.ndarray, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        """The mean term of each stratum, and -1 for a stratum of windows, else 1."""
        held, weights, size = self.strata.holding(sample), sample.signed_weights, len(self.strata.observed)
        rows, sums = (np.bincount(held, each, size) for each in (weights, terms * weights))
        # A summary of the sample has no point in some strata.
        seen, strata = np.flatnonzero(rows), np.arange(size)
        signs = np.where(np.interp(strata, seen, np.sign(rows[seen])) < 0, -1.0, 1.0)
        return np.interp(strata, seen, sums[seen] / rows[seen]), signs

    def independent_rows(self, sample: Sample) -> float:
        """As many as would tell the level of the values equally well."""
        ranks = self.strata.observed.cumsum() - self.strata.observed / 2
        short = sample.summary
        return sample.rows / self.design_effect(
            ranks[self.strata.holding(short)] * (short.signed_weights > 0), short
        )


def _widening(freedom: float) -> float:
    """Student's, of a 95% interval: few folds tell their own spread only roughly."""
    return stdtrit(freedom, 0.975) / ndtri(0.975)


def _slow_waves(deviations: np.ndarray, strata: Strata) -> np.ndarray:
    """Neighbouring blocks may be alike, but their slow cosine waves are independent (Müller 2007).

    There is one wave for every two blocks' worth of evidence on the level of the values.
    """
    blocks = len(deviations)
    levels = deviations @ (strata.observed.cumsum() - strata.observed / 2)
    alike = max(0, levels[1:] @ levels[:-1] / (levels @ levels + 1e-300))
    alike += (1 + 3 * alike) / blocks  # the estimate's bias (Kendall 1954)
    waves = min(max(round(blocks * (1 - alike) / (1 + alike) / 2), _FEWEST_WAVES), blocks - 1)
    angles = np.outer(np.arange(1, waves + 1), np.arange(blocks) + 0.5) * np.pi / blocks
    return np.cos(angles) @ deviations * np.sqrt(2 * (blocks - 1) / blocks / waves)
