"""A prediction of the target that is a sum of small tables, fitted once for each fold that is held out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from infosift.estimators.joint.evidence import Residuals, novelty
from infosift.estimators.joint.fit import Fit
from infosift.estimators.joint.rows import Rows
from infosift.estimators.joint.tables import Columns, Tables
from infosift.estimators.joint.targets import Target
from infosift.lazy import lazy

_MOST_STEPS = 12
_SETTLED_NATS, _SETTLED_SHARE = 0.3, 0.001
"""A step that changes the held-out total by less than either is the last."""
_OUT_OF_REACH = 0.2
_PAIR_BINS = (2, 4, 12, 36)
_ROWS_PER_CELL = 5
_PAIRS_AT_ONCE, _PAIR_ROUNDS = 3, 2
_PAIR_SHARE = 0.002
"""Of the total. A pair's table that promises less is not worth its time."""
_MOST_PARTNERS = 11


class Term(NamedTuple):
    """What a table is of: no column for the intercept, one, or a pair in about so many bins each."""

    columns: tuple[int, ...]
    bins: int = 0


@dataclass(frozen=True)
class JointModel:
    """Adding or removing a column gives a new model. Information is in nats."""

    columns: Columns
    terms: tuple[Term, ...]
    dispersions: np.ndarray
    """For each term, how many rows of a group tell as much about it as one independent row."""
    fit: Fit
    baseline: np.ndarray
    """Each row's held-out log-likelihood with no column."""

    @staticmethod
    def empty(
        columns: Columns,
        target: np.ndarray,
        *,
        ordered: bool = False,
        weights: np.ndarray | None = None,
        folds: np.ndarray | None = None,
    ) -> JointModel:
        """One that uses no column yet. `target` is codes: of classes, or if `ordered` of a number's bins.

        `weights` are positive, on any scale. Rows that belong together must share one of the `folds`.
        """
        rows = Rows.of(target, weights, folds)
        fit = Fit.of_shares(Target.of(target, rows.weights, ordered=ordered), rows)
        if rows.grouped:  # the shares may differ from lane to lane
            fit = fit.stepped(np.ones(1)).stepped(np.ones(1))
        return JointModel(
            columns, (Term(()),), np.ones(1), fit, rows.held_out(fit.derivatives.log_likelihood)
        )

    @property
    def target(self) -> Target:
        return self.fit.target

    @property
    def rows(self) -> Rows:
        return self.fit.rows

    @property
    def used(self) -> list[int]:
        """The columns, in the order that they were added."""
        return [term.columns[0] for term in self.terms if len(term.columns) == 1]

    @lazy
    def pointwise(self) -> np.ndarray:
        """For each row, log P(its target | its columns) / P(its target), by a fit that never saw the row."""
        return self.rows.held_out(self.fit.derivatives.log_likelihood).astype(float) - self.baseline

    @lazy
    def nats(self) -> float:
        """The held-out information of all rows together."""
        return float((self.pointwise * self.rows.weights).sum())

    @property
    def information(self) -> float:
        """That of one row: a lower bound on I(columns; target), but for sampling noise."""
        return self.nats / float(self.rows.weights.sum())

    def log_probabilities(self) -> np.ndarray:
        """Levels of the target that occur x rows: each row's held-out prediction."""
        return self.target.log_probabilities(self.rows.held_out(self.fit.predictions).astype(float))

    def gain_over(self, other: JointModel) -> float:
        """The evidence for this model, in nats of so many independent rows.

        The held-out rows had a say in which pairs it has, so each further one pays for having been chosen.
        """
        pairs = (len(self.terms) - len(self.used)) - (len(other.terms) - len(other.used))
        price = pairs * math.log(max(len(_PAIR_BINS) * (len(self.used) - 1), 1))
        return (self.nats - other.nats) / self.rows.inflation(self.pointwise - other.pointwise) - price

    def with_columns(self, *columns: int, with_pairs: bool = True) -> JointModel:
        """With a table for each, and for those of its pairs that hold on unseen rows."""
        model = self._with([Term((column,)) for column in columns])
        for column in columns if with_pairs else ():
            for turn in range(_PAIR_ROUNDS):
                pairs = model._promising_pairs(column, turn)
                if not pairs or (paired := model._with(pairs)).gain_over(model) <= 0:
                    break
                model = paired
        return model

    def without(self, column: int) -> JointModel:
        kept = np.flatnonzero([column not in term.columns for term in self.terms])
        terms = tuple(self.terms[index] for index in kept)
        rest = replace(self, terms=terms, dispersions=self.dispersions[kept], fit=self.fit.narrowed(kept))
        return rest._fitted(len(kept), aim=self.nats)

    @lazy
    def fitted_further(self) -> JointModel:
        return replace(self, fit=self.fit.stepped(self.dispersions).stepped(self.dispersions))

    def promise(self, candidates: np.ndarray) -> np.ndarray:
        """A quick guess at the nats that each would add: by its own table, and by its best two pairs.

        A pair is seen by how the candidate's effects change with its partner's rank.
        """
        tables, partners = self.columns.tables, self.used[:_MOST_PARTNERS]
        dispersions = self._dispersions([Term((column,)) for column in candidates.tolist()])
        new = novelty(tables, candidates, self.fit.tables) if partners else 1.0
        contrasts = list(map(self.columns.contrast, partners))
        evidence = self._residuals.evidence(tables, candidates, dispersions, new, contrasts)
        in_pairs = np.maximum(np.sort(evidence[:, 1:])[:, -2:] - math.log(1 + len(partners)), 0)
        return (evidence[:, 0] + in_pairs.sum(axis=1)) * dispersions

    def _promising_pairs(self, column: int, turn: int) -> list[Term]:
        """Each turn smooths along the other column of a pair."""
        pairs = [(other, column) if turn % 2 else (column, other) for other in self.used if other != column]
        if not pairs:
            return []
        most_cells = max(self.rows.weights.sum() / _ROWS_PER_CELL, _PAIR_BINS[0] ** 2)
        resolutions = [bins for bins in _PAIR_BINS if bins**2 <= most_cells]
        terms = [Term(pair, bins) for pair in pairs for bins in resolutions]
        dispersions = self._dispersions(list(map(Term, pairs)))
        tables, every = Tables.joined(list(map(self._table, terms))), np.arange(len(terms))
        evidence = self._residuals.evidence(tables, every, dispersions.repeat(len(resolutions)))
        evidence = evidence.reshape(len(pairs), len(resolutions))

        bar = np.maximum(1 + math.log(evidence.size), _PAIR_SHARE * self.nats / dispersions)
        lead = evidence.max(axis=1) - bar
        chosen = [index for index in np.argsort(-lead, kind="stable")[:_PAIRS_AT_ONCE] if lead[index] > 0]
        best = (Term(pairs[index], resolutions[evidence[index].argmax()]) for index in chosen)
        return [term for term in best if term not in self.terms]

    @lazy
    def _residuals(self) -> Residuals:
        return Residuals.of(self.fit)

    def _dispersions(self, terms: Sequence[Term]) -> np.ndarray:
        if not self.rows.grouped:
            return np.ones(len(terms))
        gradient = self.fit.derivatives.gradient[self.target.leading_output]
        gradient = self.rows.held_out(gradient) * self.rows.weights
        rough = (
            self.columns.pair(column, partner[0], 2).cells
            if partner
            else self.columns.merged(column, 4).codes
            for (column, *partner), _ in terms
        )
        return np.array([self.rows.dispersion(cells[0], gradient) for cells in rough])

    def _table(self, term: Term) -> Tables:
        if len(term.columns) == 2:
            return self.columns.pair(term.columns[0], term.columns[1], term.bins)
        return self.columns.tables.take(np.array(term.columns))

    def _with(self, terms: list[Term]) -> JointModel:
        dispersions = np.append(self.dispersions, self._dispersions(terms))
        fit = self.fit.widened(list(map(self._table, terms)))
        return replace(self, terms=(*self.terms, *terms), dispersions=dispersions, fit=fit)._fitted(
            len(self.terms)
        )

    def _fitted(self, first_new: int, aim: float = 0.0) -> JointModel:
        """It also stops where the steps have become too short ever to reach the `aim`, in nats."""
        model, dispersions = self, self.dispersions
        for _ in range(_MOST_STEPS):
            before, model = model, replace(model, dispersions=dispersions, fit=model.fit.stepped(dispersions))
            short = max(_SETTLED_NATS, _SETTLED_SHARE * model.nats, _OUT_OF_REACH * (aim - model.nats))
            if abs(model.nats - before.nats) < short:
                break
            # An effect that is not fitted yet passes for a difference between folds.
            dispersions = np.append(dispersions[:first_new], model._dispersions(model.terms[first_new:]))
        return model
