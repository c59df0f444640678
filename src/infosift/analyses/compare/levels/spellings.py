"""Levels that two tables spell differently: "Male" and "male", ">50K" and ">50K.", "?" and a blank.

Only a spelling that one side lacks is in doubt. Where both have "A" and "a", those are two labels.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from infosift.sources.buffers import to_arrow
from infosift.sources.names import listed
from infosift.sources.text.missing_words import MISSING_WORDS
from infosift.table.likeness import caseless, may_have_likes, skeleton

_MEAN_MISSING = frozenset(["", *MISSING_WORDS])
_EXAMPLES = 2
_COMMON = 1000

_Group: TypeAlias = tuple[list[int], list[int]]
"""Levels that may be one: those that the reference uses, and those that the current table uses."""


def respell(labels: pa.Array, reference: np.ndarray, current: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Count the spellings of a level as one, in place. The last count is of blanks.

    Returns the place that each now has, which is -1 for blanks, and what was done in words.
    In a long tail some rare labels look alike by chance, so it is searched only if a common one differs.
    """
    into = np.append(np.arange(len(labels)), -1)
    if not len(labels) or ((reference > 0) == (current > 0)).all():
        return into, []
    if len(labels) > 2 * _COMMON:
        common = np.zeros(len(labels), bool)
        for side in (reference[:-1], current[:-1]):
            common |= side >= max(np.sort(side)[-_COMMON], 2)
        own = np.append(common, True)
        if not list(
            _Spellings(
                labels.filter(to_arrow(common)).to_pylist(), reference[own], current[own], into[own]
            ).reconcile()
        ):
            return into, []
    return into, list(_Spellings(labels.to_pylist(), reference, current, into).reconcile())


@dataclass(frozen=True)
class _Spellings:
    labels: list[str]
    reference: np.ndarray
    current: np.ndarray
    into: np.ndarray

    def reconcile(self) -> Iterator[str]:
        yield from self._reconcile_missing()
        if groups := self._merge_alike():
            yield self._described(groups)

    def _reconcile_missing(self) -> Iterator[str]:
        blank = len(self.labels)
        codes = np.flatnonzero([caseless(label) in _MEAN_MISSING for label in (*self.labels, "")])
        old, new = (
            codes[(own[codes] > 0) & (other[codes] == 0)].tolist()
            for own, other in ((self.reference, self.current), (self.current, self.reference))
        )
        if old and new:
            self._move(old + new, blank)
            first, second = (
                " or ".join("a blank" if code == blank else listed([self.labels[code]]) for code in side)
                for side in (old, new)
            )
            yield f"missing is {first} in the reference, and {second} in the current table"

    def _merge_alike(self) -> list[_Group]:
        firsts: dict[str, int] = {}
        suspects, groups = set(may_have_likes(self.labels)), np.arange(len(self.labels))
        for code, label in enumerate(self.labels):
            if label in suspects:
                groups[code] = firsts.setdefault(skeleton(label), code)
        old, new = self.reference[:-1] > 0, self.current[:-1] > 0
        in_doubt = (np.bincount(groups, old | new) > 1) & (np.bincount(groups, old != new) > 0)
        members: defaultdict[int, _Group] = defaultdict(lambda: ([], []))
        for side, used in enumerate((old, new)):
            codes = np.flatnonzero(in_doubt[groups] & used)
            for code, group in zip(codes.tolist(), groups[codes].tolist(), strict=True):
                members[group][side].append(code)
        merged = list(filter(self._has_variants, members.values()))
        for first, second in merged:
            commonest = min(first, key=lambda code: (-self.reference[code], self.labels[code]))
            self._move(first + second, commonest)
        return merged

    def _has_variants(self, group: _Group) -> bool:
        """No spelling is shared, or one side has only one. But case often tells one-letter codes apart."""
        first, second = group
        if set(first).isdisjoint(second):
            return bool(first and second)
        return min(len(first), len(second)) == 1 and any(
            len(self.labels[code]) > 1 for code in first + second
        )

    def _described(self, groups: list[_Group]) -> str:
        def pair(group: _Group) -> tuple[str, str]:
            first, second = ({self.labels[code] for code in side} for side in group)
            return min(first - second or first), min(second - first or second)

        pairs = sorted(map(pair, groups))
        if all(old.rstrip(".") == new.rstrip(".") for old, new in pairs):
            how = "by a final dot"
        elif all(old.lower() == new.lower() for old, new in pairs):
            how = "in letter case"
        else:
            how = "in case, spacing or punctuation"
        shown = ", ".join(f"{listed([old])} is now {listed([new])}" for old, new in pairs[:_EXAMPLES])
        more = f", and {len(pairs) - _EXAMPLES:,} more" if len(pairs) > _EXAMPLES else ""
        return f"labels differ only {how}: {shown}{more}"

    def _move(self, codes: list[int], into: int) -> None:
        self.into[codes] = self.into[into]
        for counts in (self.reference, self.current):
            total = sum(counts[code] for code in {*codes, into})
            counts[codes] = 0
            counts[into] = total
