"""What each pick adds to all earlier ones, and their running total on held-out rows."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from infosift.dispatch.joint import JointSample
from infosift.estimators.joint import JointModel
from infosift.results.deferred import Deferred
from infosift.results.selection import Pick

_WORTH_A_FIT = 1.0
"""Nats of all rows together."""


class Step(NamedTuple):
    """The model after a pick."""

    nats: float
    """Of the sample's rows together."""
    information: float
    """Of one row of the table."""

    @staticmethod
    def of(sample: JointSample, model: JointModel) -> Step:
        return Step(model.nats, min(sample.information(model), sample.entropy) if model.nats > 0 else 0.0)


def replayed(model: JointModel, places: Sequence[int], sure: Collection[int]) -> Iterator[JointModel]:
    """The model after each of these columns. Unless it is `sure`, one that promises nothing is left out."""
    promise: dict[int, float] = {}
    for index, place in enumerate(places):
        if place not in sure and not promise:
            promise = dict(zip(places[index:], model.promise(np.array(places[index:])), strict=True))
        if place in sure or promise[place] > _WORTH_A_FIT:
            model, promise = model.with_columns(place), {}
        yield model


def running_totals(steps: Sequence[Step], kept: int, candidates: int) -> list[float]:
    """The held-out rows had a say in the choice, so each pick but the `kept` pays log(candidates) nats.

    That is what it costs to name one of them, and about what the best of so many gains by luck.
    """
    totals, earned, best = [0.0], 0.0, 0.0
    for index, step in enumerate(steps):
        gain, price = step.nats - best, math.log(max(candidates, 1)) * (index >= kept)
        if gain > 0:
            best = step.nats
            earned += np.logaddexp(gain - price, 0) - np.logaddexp(-price, 0) if price else gain
        totals.append(max(totals[-1], float(step.information * earned / best) if gain > 0 else 0))
    return totals[1:]


def with_totals(picks: Sequence[Pick], totals: Sequence[float], nats: float) -> tuple[Pick, ...]:
    """In the unit that has so many nats."""
    return tuple(
        replace(pick, added=(total - before) / nats, total=total / nats)
        for pick, before, total in zip(picks, [0.0, *totals], totals, strict=False)
    )


@dataclass(frozen=True)
class Totalled(Deferred[tuple[Pick, ...]]):
    """A named criterion needs no model to pick, so the model is fitted when its figures are first read."""

    picks: tuple[Pick, ...]
    sample: JointSample
    """Of the picks, in their order."""
    paired: tuple[int, ...]
    """The places of those that may tell nothing before their partner comes."""
    kept: int
    candidates: int
    nats: float

    def make(self) -> tuple[Pick, ...]:
        models = replayed(
            self.sample.empty_model(), range(len(self.picks)), {*range(self.kept), *self.paired}
        )
        steps = [Step.of(self.sample, model) for model in models]
        return with_totals(self.picks, running_totals(steps, self.kept, self.candidates), self.nats)
