"""Whether a column has a signal of its own, or an earlier pick accounts for it."""

import numpy as np

from infosift.dispatch.measuring import Measurer
from infosift.estimators.binned import Information

NOBODY = -1
_STILL_SIGNIFICANT = 0.01
"""Not corrected for the number of columns: the column has passed that test already."""
_LEFT_BY_BINNING = 0.1
"""A binned pick leaves about this share of a copy's information unexplained, however many rows there are."""


class Admission:
    def __init__(
        self, measurer: Measurer, columns: np.ndarray, looks: np.ndarray, alpha: float, least: float
    ) -> None:
        """Each column's codes were chosen as the best of its `looks`, which its own test must pay for."""
        self._measurer, self._least = measurer, least
        self.alpha = alpha / max(len(columns), 1)
        size = len(measurer.coded.layout.levels)
        self.alone = np.zeros(size, bool)
        """Significant, and large enough to matter, on its own."""
        self.negligible = np.zeros(size, bool)
        self.witness = np.full(size, NOBODY)
        """For the others, a pick given which they are."""
        self.explainer = np.full(size, NOBODY)
        found = measurer.information(columns)
        found = found._replace(p_value=found.p_value * looks)
        self.alone[columns] = self._matters(found, self.alpha)
        self.negligible[columns] = (found.p_value <= self.alpha) & ~self.alone[columns]

    @property
    def admitted(self) -> np.ndarray:
        return (self.alone | (self.witness != NOBODY)) & (self.explainer == NOBODY)

    def update(self, picks: list[int], columns: np.ndarray) -> None:
        """Take in the latest pick."""
        self.explain(picks[-1], columns)
        quiet = columns[~self.alone[columns] & (self.witness[columns] == NOBODY)]
        # These shares of the error rate add up to a third of it, over any number of picks.
        alpha = self.alpha / (3 * len(picks) * (len(picks) + 1))
        revealed = quiet[self._matters(self._measurer.information(quiet, picks[-1]), alpha)]
        self.witness[revealed] = picks[-1]
        for earlier in picks[:-1]:
            self.explain(earlier, revealed)

    def explain(self, pick: int, columns: np.ndarray) -> None:
        """Note the admitted columns that the pick accounts for."""
        columns = columns[self.admitted[columns] & (columns != pick) & (self.witness[columns] != pick)]
        for witness in np.unique(self.witness[columns]).tolist():
            own = columns[self.witness[columns] == witness]
            given = () if witness == NOBODY else (witness,)
            self.explainer[own[self.explains(pick, own, *given)]] = pick

    def explains(self, pick: int, columns: np.ndarray, *given: int) -> np.ndarray:
        """Whether little is left of I(X;Y | given) once the pick is known too."""
        before = self._measurer.information(columns, *given).score
        after = self._measurer.information(columns, *given, pick)
        small = after.score < np.maximum(_LEFT_BY_BINNING * before, self._least)
        gone = small | ((after.p_value > _STILL_SIGNIFICANT) & (after.score < before / 2))
        # A weak signal can drown in the larger table. A pick can only explain what it shares with the column.
        suspects = np.flatnonzero(gone)
        shared = self._measurer.information(columns[suspects], *given, about=pick)
        gone[suspects] = (shared.p_value <= _STILL_SIGNIFICANT) & (shared.score >= before[suspects] / 2)
        return gone

    def _matters(self, found: Information, alpha: float) -> np.ndarray:
        return (found.p_value <= alpha) & (found.score >= self._least)
