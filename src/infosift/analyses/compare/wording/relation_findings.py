"""From the tested pairs to the rows of the result, each with a word for what happened."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infosift.analyses.compare.evidence.relations import TestedPairs
from infosift.estimators.binned import settled
from infosift.estimators.relations import agreement, information
from infosift.results.comparison import Relation
from infosift.results.deferred import Deferred, Rows

_GONE, _WEAKER = 0.1, 0.7
"""The share of a relation's information that is left."""
_FAINT = 0.02
"""In nats: the information of a correlation of 0.2."""
_REVERSED = -0.15
"""The cosine between its two forms. That of a diagonal of six cells with its mirror image is -0.2."""


@dataclass(frozen=True)
class RelationFindings(Deferred[tuple[Relation, ...]]):
    names: Sequence[str]
    pairs: TestedPairs
    changed: np.ndarray
    target: int | None
    nats: float
    """In the result's unit."""

    @property
    def changed_count(self) -> int:
        return int(np.count_nonzero(self.changed))

    def make(self) -> tuple[Relation, ...]:
        """The target's first, and it is named first. Then the changed ones, and then by their effect."""
        first, second, p_adjusted, effect, _, tables = self.pairs
        first, second = np.where(second == self.target, [second, first], [first, second])
        (before, after), names = map(information, tables), np.array(self.names, object)
        how = np.full(len(first), "", object)
        if self.changed.any():
            cosines = agreement(*(each[..., self.changed] for each in tables))
            how[self.changed] = list(map(_how, before[self.changed], after[self.changed], cosines))
        fields = {
            "columns": list(zip(names[first], names[second], strict=True)),
            "p_adjusted": p_adjusted,
            "changed": self.changed,
            "effect": effect / self.nats,
            "reference": before / self.nats,
            "current": after / self.nats,
            "how": how,
        }
        order = np.lexsort((-settled(effect), ~self.changed, first != self.target))
        return Rows(Relation, fields, order).make()


def _how(before: float, after: float, cosine: float) -> str:
    if after < min(_GONE * before, _FAINT):
        return "gone"
    if before < min(_GONE * after, _FAINT):
        return "new"
    if cosine < _REVERSED:
        return "reversed"
    if after < _WEAKER * before:
        return "weaker"
    return "stronger" if before < _WEAKER * after else "of another shape"
