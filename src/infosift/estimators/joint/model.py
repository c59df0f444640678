"""A prediction of the target that is a sum of small tables, fitted once for each fold that is held out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from infosift.estimators.joint.rows import Rows
from infosift.estimators.joint.tables import Columns, Tables
from infosift.estimators.joint.targets import Derivatives, Target
from infosift.kernels import joint
from infosift.kernels.lanes import LANES
from infosift.kernels.threads import for_each, in_slices
from infosift.lazy import lazy

_MOST_STEPS, _MOST_HALVINGS = 12, 3
_SETTLED_NATS, _SETTLED_SHARE = 0.3, 0.001
"""A step that changes the held-out total by less than either is the last."""
_PAIR_BINS = (2, 4, 12, 36)
_ROWS_PER_CELL = 5
_PAIRS_AT_ONCE, _PAIR_ROUNDS = 3, 2
_PAIR_SHARE = 0.002
"""Of the total. A pair's table that promises less is not worth its time."""
_MOST_PARTNERS = 11
_CHANCE_EVIDENCE = 0.2
"""What the best of the prior variances finds in noise, on average, for each output."""
_PLAIN = np.ones(1, np.float32)


class Term(NamedTuple):
    """What a table is of: no column for the intercept, one, or a pair in about so many bins each."""

    columns: tuple[int, ...]
    bins: int = 0


@dataclass(frozen=True)
class JointModel:
    """Adding or removing a column gives a new model. Information is in nats."""

    columns: Columns
    target: Target
    rows: Rows
    terms: tuple[Term, ...]
    tables: Tables
    dispersions: np.ndarray
    """For each table, how many rows of a group tell as much about it as one independent row."""
    effects: np.ndarray
    """Outputs x cells x lanes."""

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
        coded = Target.of(target, rows.weights, ordered=ordered)
        intercept = Tables(
            np.zeros((1, len(target)), np.uint16), np.array([1]), np.zeros(1), np.full(1, 1e-3)
        )
        effects = np.repeat(coded.intercepts[:, None, None], LANES, axis=2).astype(np.float32)
        return JointModel(columns, coded, rows, (Term(()),), intercept, np.ones(1), effects)

    @property
    def used(self) -> list[int]:
        """The columns, in the order that they were added."""
        return [term.columns[0] for term in self.terms if len(term.columns) == 1]

    @lazy
    def pointwise(self) -> np.ndarray:
        """For each row, log P(its target | its columns) / P(its target), by a fit that never saw the row."""
        return (
            self.rows.held_out(self._derivatives.log_likelihood)
            - np.log(self.target.shares)[self.target.codes]
        )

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
        return self.target.log_probabilities(self.rows.held_out(self._predictions).astype(float))

    def gain_over(self, other: JointModel) -> float:
        """In nats of all rows together, counted as the evidence of independent rows."""
        return (self.nats - other.nats) / self.rows.inflation(self.pointwise - other.pointwise)

    def with_columns(self, *columns: int) -> JointModel:
        """With a table for each, and for those of its pairs that hold on unseen rows."""
        model = self._with([Term((column,)) for column in columns])
        for column in columns:
            for turn in range(_PAIR_ROUNDS):
                pairs = model._promising_pairs(column, turn)
                if not pairs or (paired := model._with(pairs)).nats <= model.nats:
                    break
                model = paired
        return model

    def without(self, column: int) -> JointModel:
        kept = np.flatnonzero([column not in term.columns for term in self.terms])
        return replace(
            self,
            terms=tuple(self.terms[index] for index in kept),
            tables=self.tables.take(kept),
            dispersions=self.dispersions[kept],
            effects=self.effects.take(self.tables.spans(kept), axis=1),
        )._fitted(len(kept))

    def promise(self, candidates: np.ndarray, *, paired: bool = True) -> np.ndarray:
        """A quick guess at the nats that each would add: by its own table, and by its best two pairs.

        A pair is seen by how the candidate's effects change with its partner's rank. The guess is low for
        a candidate that resembles the columns in use, since their tables are held still.
        """
        partners = self.used[:_MOST_PARTNERS] if paired else []
        contrasts = [_PLAIN, *map(self.columns.contrast, partners)]
        dispersions = self._dispersions([Term((column,)) for column in candidates.tolist()])
        evidence = self._evidence(self.columns.tables, candidates, dispersions, contrasts)
        in_pairs = np.maximum(np.sort(evidence[:, 1:])[:, -2:] - math.log(1 + len(partners)), 0)
        return evidence[:, 0] + in_pairs.sum(axis=1)

    def _promising_pairs(self, column: int, turn: int) -> list[Term]:
        partners = [each for each in self.used if each != column]
        if not partners:
            return []
        most_cells = max(self.rows.weights.sum() / _ROWS_PER_CELL, _PAIR_BINS[0] ** 2)
        resolutions = [bins for bins in _PAIR_BINS if bins**2 <= most_cells]
        # Each round smooths along the other column.
        pairs = [(partner, column) if turn % 2 else (column, partner) for partner in partners]
        dispersions, evidence = (
            self._dispersions(list(map(Term, pairs))),
            np.empty((len(pairs), len(resolutions))),
        )
        for index, bins in enumerate(resolutions):
            tables = Tables.joined([self.columns.pair(*pair, bins) for pair in pairs])
            evidence[:, index] = self._evidence(tables, np.arange(len(pairs)), dispersions, [_PLAIN])[:, 0]
        bar = np.maximum(1 + math.log(evidence.size), _PAIR_SHARE * self.nats / dispersions)
        best = evidence.max(axis=1) - bar
        chosen = [index for index in np.argsort(-best, kind="stable")[:_PAIRS_AT_ONCE] if best[index] > 0]
        terms = (Term(pairs[index], resolutions[evidence[index].argmax()]) for index in chosen)
        return [term for term in terms if term not in self.terms]

    def _evidence(
        self,
        tables: Tables,
        which: np.ndarray,
        dispersions: np.ndarray,
        contrasts: Sequence[np.ndarray],
    ) -> np.ndarray:
        """Tables x contrasts: the log Bayes factor for effects that are multiplied by the contrast."""
        gradient, curvature = self._residuals
        outputs, rows = len(gradient) * len(contrasts), gradient.shape[1]
        lines = np.zeros((-(-2 * outputs // LANES), rows, LANES), np.float32)
        for output in range(outputs):
            (block, lane), (index, own) = divmod(2 * output, LANES), divmod(output, len(gradient))
            lines[block, :, lane] = gradient[own] * contrasts[index]
            lines[block, :, lane + 1] = curvature[own] * contrasts[index] ** 2
        evidence = np.empty((len(which), outputs))

        def of_tables(start: int, stop: int) -> None:
            scratch = np.empty((tables.sizes.max(), LANES), np.float32)
            own = slice(start, stop)
            prior = tables.starts, tables.links, tables.anchors, dispersions[own]
            joint.weigh_tables(tables.cells, which[own], *prior, lines, scratch, _work(), evidence[own])

        in_slices(
            of_tables, len(which), len(which) * rows * len(lines) + 20 * outputs * tables.sizes[which].sum()
        )
        return (evidence - _CHANCE_EVIDENCE).reshape(len(which), len(contrasts), len(gradient)).sum(axis=2)

    @lazy
    def _residuals(self) -> tuple[np.ndarray, np.ndarray]:
        """Held-out and weighted. Half of the curvature is as observed, so that no lone row is convincing."""
        weights = self.rows.weights.astype(np.float32)
        gradient = self.rows.held_out(self._derivatives.gradient) * weights
        return gradient, (self.rows.held_out(self._derivatives.curvature) * weights + gradient**2) / 2

    def _dispersions(self, terms: Sequence[Term]) -> np.ndarray:
        if not self.rows.grouped:
            return np.ones(len(terms))
        gradient = self._residuals[0][self.target.leading_output]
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
        tables = Tables.joined([self.tables, *map(self._table, terms)])
        effects = np.zeros((len(self.effects), tables.starts[-1], LANES), np.float32)
        effects[:, : self.effects.shape[1]] = self.effects
        dispersions = np.append(self.dispersions, self._dispersions(terms))
        grown = replace(
            self, terms=(*self.terms, *terms), tables=tables, dispersions=dispersions, effects=effects
        )
        vars(grown)["_derivatives"] = self._derivatives  # the new tables are still 0
        return grown._fitted(len(self.terms))

    def _fitted(self, first_new: int) -> JointModel:
        model = self
        for _ in range(_MOST_STEPS):
            before, model = model, model._stepped()
            if abs(model.nats - before.nats) < max(_SETTLED_NATS, _SETTLED_SHARE * model.nats):
                break
            # An effect that is not fitted yet passes for a difference between folds.
            model.dispersions[first_new:] = model._dispersions(model.terms[first_new:])
        return model

    def _stepped(self) -> JointModel:
        """After a Newton step, which is halved while it makes the fit clearly worse."""
        effects, tables = self.effects.copy(), self.tables
        for_each(
            lambda output: self._backfit(output, effects[output]), range(len(effects)), 5 * tables.cells.size
        )
        for _ in range(_MOST_HALVINGS + 1):
            model = replace(self, effects=effects, dispersions=self.dispersions.copy())
            predictions = model._predictions
            model = replace(
                model, target=self.target.adapted(self.rows.held_out(predictions), self.rows.weights)
            )
            vars(model)["_predictions"] = predictions
            if model._training_loss <= 1.02 * self._training_loss + 1:
                break
            effects = (effects + self.effects) / 2
        return model

    def _backfit(self, output: int, effects: np.ndarray) -> None:
        tables, found, largest = self.tables, self._derivatives, self.tables.sizes.max()
        joint.backfit(
            tables.cells,
            tables.starts,
            tables.links,
            tables.anchors,
            self.dispersions,
            found.gradient[output] * self.rows.training,
            found.curvature[output] * self.rows.training,
            self.effects[output],
            effects,
            np.empty_like(effects),
            np.empty((largest, LANES), np.float32),
            np.empty((2, largest, LANES)),
            np.empty(largest),
            _work(),
        )

    @lazy
    def _predictions(self) -> np.ndarray:
        predictions = np.zeros((len(self.effects), len(self.target.codes), LANES), np.float32)
        for effects, own in zip(self.effects, predictions, strict=True):
            joint.add_effects(self.tables.cells, self.tables.starts, effects, own)
        return predictions

    @lazy
    def _derivatives(self) -> Derivatives:
        return self.target.derivatives(self._predictions)

    @lazy
    def _training_loss(self) -> float:
        return -float((self._derivatives.log_likelihood * self.rows.training).sum()) / LANES


def _work() -> np.ndarray:
    return np.empty((joint.WORK_ROWS, joint.VARIANCES))
