"""The search for a family's likeliest parameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from infosift.families.coordinates import grid
from infosift.families.family import Family
from infosift.families.model import Model
from infosift.families.newton import Loss, Minimum, minimize, minimize_by_simplex
from infosift.families.sample import Sample
from infosift.families.whole_numbers import best_wholes

# Under truncation, a family can imitate a simpler one by moving ever more of its mass out of sight.
_LEAST_SEEN = 1e-7
_LEAST_SEEN_IF_ADRIFT = 0.01
"""Where the search only slowed to a halt, and found no bottom."""


@dataclass(frozen=True)
class Optimum:
    minimum: Minimum
    model_at: Callable[[np.ndarray], Model]
    """From one point's coordinates, or from points x coordinates."""
    corners: list[Model]


def find_optimum(family: Family, sample: Sample, with_zeros: bool) -> tuple[Optimum, str | None]:
    """And the family's note on where its whole numbers came from."""
    found: dict[tuple[int, ...], Optimum] = {}

    def given(*wholes: int) -> Optimum:
        if wholes not in found:
            found[wholes] = _Descent(family, sample, with_zeros, wholes).optimum()
        return found[wholes]

    ranges = family.whole_ranges(sample.without_zeros if with_zeros else sample)
    wholes, note = family.settle(sample, best_wholes(lambda *wholes: given(*wholes).minimum.loss, ranges))
    return given(*wholes), note


def hides(model: Model, minimum: Minimum, sample: Sample) -> bool:
    """A single parameter, such as the exponential's scale, is well determined by any tail."""
    several = len(model.family.parameters) - len(model.family.given) > 1
    least = _LEAST_SEEN_IF_ADRIFT if minimum.hessian is None and not model.family.rugged else _LEAST_SEEN
    return several and sample.trials is None and model.share_seen(sample.summary) < least


class _Descent:
    """Over the real coordinates, with the whole numbers held. A mass at zero has the last coordinate."""

    def __init__(self, family: Family, sample: Sample, with_zeros: bool, wholes: tuple[int, ...]) -> None:
        self.family, self.sample = family, sample
        self.rest = sample.without_zeros if with_zeros else sample
        self.zeros = sample.zeros / sample.rows if with_zeros else None
        by_formula = family.solved and not (sample.has_intervals or sample.truncated or sample.uneven)
        self.search = family.search(self.rest if by_formula else self.rest.summary, *wholes)
        self.solved = by_formula and (sample.step == 0 or (family.discrete and not with_zeros))

    def optimum(self) -> Optimum:
        best, *others = map(self._from, self.search.starts)
        if others:
            best = min(best, *others, key=lambda each: (not self._is_sound(each), each.loss))
        corners = [Model(self.family, each, self.zeros, self.sample.window) for each in self.search.corners]
        return Optimum(best, self._model_at, corners)

    def _from(self, start: Sequence[float] | np.ndarray) -> Minimum:
        summary = self.sample.summary
        # Densities cost a fraction of what cells do, so a long search comes near the optimum on them.
        quick = summary.unrounded if np.shape(start)[-1] > 2 and not self.family.discrete else None
        loss, scout = partial(self._loss, summary), partial(self._loss, quick or summary)
        newton = partial(minimize, far_enough=self._is_superseded)
        point = self._first_point(start, scout)
        if quick and self._is_sound(near := newton(scout, point)):
            found = newton(loss, near.point, steps=near.steps)
        else:
            found = newton(loss, point, solved=self.solved)
        doubtful = self.family.rugged or not (found.converged or self._has_collapsed(found))
        if not (doubtful and len(found.point) and np.isfinite(found.loss)):
            return found
        further = minimize_by_simplex(loss, found)
        return found if found.converged and further.loss > found.loss - 1e-9 else further

    def _first_point(self, start: Sequence[float] | np.ndarray, loss: Loss) -> np.ndarray:
        zeros = [np.arcsin(np.sqrt(self.zeros))] if self.zeros else []
        if np.ndim(start) < 2:
            return np.array([*start, *zeros], dtype=float)
        tried = grid(*np.transpose(start), *zeros)
        return tried[loss(tried).argmin()]

    def _model_at(self, points: np.ndarray) -> Model:
        coordinates = (
            [points[:, at, None] for at in range(points.shape[1])] if points.ndim > 1 else list(points)
        )
        p_zero = None if self.zeros is None else np.sin(coordinates.pop()) ** 2
        return Model(self.family, self.search.decode(*coordinates), p_zero, self.sample.window)

    def _loss(self, outcomes: Sample, points: np.ndarray) -> np.ndarray:
        return self._model_at(points).cross_entropy(outcomes).reshape(-1)

    def _is_sound(self, minimum: Minimum) -> bool:
        return minimum.converged and not self._has_collapsed(minimum)

    def _has_collapsed(self, minimum: Minimum) -> bool:
        model = self._model_at(minimum.point)
        return self.family.collapsed(self.rest, *model.params) or hides(model, minimum, self.sample)

    def _is_superseded(self, point: np.ndarray) -> bool:
        """Another family will be fitted in its place, so the long way on to the limit is of no use."""
        return self.family.successor(*self._model_at(point).params) is not None
