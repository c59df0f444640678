"""Strata of continuous columns, so narrow that within each the target no longer follows them.

If X tells about Y only by way of Z, then I(X;Y | strata) <= I(Z;Y | strata). So a stratum is halved for as
long as Y shows any dependence on Z inside it, and a copy or a noisy child of Z is left nothing to tell.
Where Y is flat the strata stay wide, which keeps the test's power.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from infosift.estimators.additive import additive_effects
from infosift.estimators.ranks import Ranked

_LEAF = -1
_GRIDS = (2, 4, 16)
"""A stratum is searched for dependence in halves, and for finer shapes in this many parts."""
_NEEDLESS_CUTS = 0.5
"""The most often that a stratum is cut by chance. Any more, and noise alone would never stop cutting."""
_LEFT_OVER = 0.7
"""Of the chi-square that chance would give, the most that finished strata may keep. Set by simulation."""
_WORTH_HALVING = 40
"""Rows. A stratum of this many is cut once along each column, in case that matters only with another."""


class Sample(NamedTuple):
    groups: np.ndarray
    """The strata that labels have made already."""
    values: np.ndarray
    """Columns x rows."""
    target: np.ndarray
    """Its codes, which are in order unless they are classes."""
    alike: float = 1.0
    """How many of its rows tell as much as one independent row."""


class _Axes(NamedTuple):
    """What strata are cut along: each column's rank, and then each sum of their effects on the target."""

    distinct: list[np.ndarray]
    effects: list[list[np.ndarray]]
    """For each sum and column, by rank."""

    def of(self, values: np.ndarray) -> np.ndarray:
        ranks = list(map(_ranks_among, self.distinct, values))
        sums = [sum(map(np.take, effects, ranks)) for effects in self.effects]
        return np.array([*ranks, *sums], float)


def _ranks_among(known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Sought in order, which is quicker for all the sorting, since each search finds its way in the cache."""
    order, ranks = values.argsort(), np.empty(len(values), np.int64)
    ranks[order] = known[1:].searchsorted(values[order], "right")
    return ranks


class _Nodes(NamedTuple):
    axis: np.ndarray
    cut: np.ndarray
    """The least value that goes to the second child."""


@dataclass(frozen=True)
class Stratification:
    """A binary tree under each group. Nodes are numbered level by level, the groups first."""

    axes: _Axes
    nodes: _Nodes
    groups: int

    @property
    def strata(self) -> int:
        return int(np.count_nonzero(self.nodes.axis == _LEAF))

    def of(self, groups: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The stratum of each row."""
        (axis, cut), places, node = self.nodes, self.axes.of(values), groups.astype(np.int64)
        first_child = self.groups + 2 * (np.cumsum(axis != _LEAF) - 1)
        rows = np.arange(len(node))
        while len(rows := rows[axis[node[rows]] != _LEAF]):
            own = node[rows]
            node[rows] = first_child[own] + (places[axis[own], rows] >= cut[own])
        return (np.cumsum(axis == _LEAF) - 1)[node]


def stratify(sample: Sample, groups: int, rows: int, *, classes: bool) -> Stratification:
    """For a table of `rows`, from a sample of it."""
    axes = _axes(sample, classes)
    places, node, target = axes.of(sample.values), sample.groups.astype(np.int64), sample.target
    ranks = np.array([np.unique(own, return_inverse=True)[1] for own in places])
    cuts_made = np.zeros((groups, len(sample.values)), np.int64)
    # More rows show a weaker trend than the sample can. Halving a stratum leaves an eighth of its evidence.
    spare = np.full(groups, math.ceil(math.log(rows / len(node), 8)))
    # Strata narrow as rows grow even where the target is flat, since a column may matter only with another.
    widest = 2 * (len(node) / sample.alike) ** (2 / 3)
    levels = []
    while len(cuts_made):
        sizes = np.bincount(node, minlength=len(cuts_made))
        shares = np.array([_share_below(own, node, sizes) for own in ranks])
        outcome, worth = target if classes else _share_below(target, node, sizes), sizes / sample.alike
        evident = _evident_axis(shares, outcome, node, worth)
        least_cut = _least_cut_axis(shares, node, cuts_made)
        uncut = (cuts_made[np.arange(len(sizes)), least_cut] == 0) & (worth >= _WORTH_HALVING)
        due = uncut | (worth > widest)
        axis = np.select([evident != _LEAF, due | (spare > 0)], [evident, least_cut], _LEAF)

        halved, going_on = axis != _LEAF, np.flatnonzero(axis[node] != _LEAF)
        node, along = node[going_on], (axis[node[going_on]], going_on)
        second, cut = shares[along] > 0.5, np.full(len(sizes), np.inf)
        np.minimum.at(cut, node[second], places[along][second])
        levels.append(_Nodes(axis, cut))

        cuts_made = (cuts_made + (axis[:, None] == np.arange(len(sample.values))))[halved].repeat(2, axis=0)
        spare = (spare - ((evident == _LEAF) & ~due))[halved].repeat(2)
        node = 2 * (np.cumsum(halved) - 1)[node] + second
        places, ranks, target = places[:, going_on], ranks[:, going_on], target[going_on]
    return Stratification(axes, _Nodes(*map(np.concatenate, zip(*levels, strict=True))), groups)


def _axes(sample: Sample, classes: bool) -> _Axes:
    """Several columns would need too many strata, unless these are cut along what they predict together."""
    columns = list(map(Ranked.of, sample.values))
    distinct = [column.distinct for column in columns]
    if len(columns) == 1:
        return _Axes(distinct, [])
    return _Axes(
        distinct, additive_effects(columns, Ranked.of(sample.target), sample.groups, classes=classes)
    )


def _share_below(ranks: np.ndarray, node: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each row, the share of its node's rows with a lesser rank, counting equal ones as half."""
    _, places, counts = np.unique(
        node * (int(ranks.max()) + 1) + ranks, return_inverse=True, return_counts=True
    )
    return ((counts.cumsum() - counts / 2)[places] - (sizes.cumsum() - sizes)[node]) / sizes[node]


def _evident_axis(shares: np.ndarray, target: np.ndarray, node: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each node, the axis on which the target most plainly depends, if any. A float target is a share."""
    strength = np.full((len(shares), len(sizes)), -np.inf)
    for parts in _GRIDS:
        lines = (target * parts).astype(np.int64) if target.dtype.kind == "f" else target
        lines = node * (int(lines.max()) + 1) + lines
        if lines.max() > len(node):
            _, lines = np.unique(lines, return_inverse=True)
        for own, best in zip(shares, strength, strict=True):
            statistic, freedom = _pearson((own * parts).astype(np.int64), parts, lines, node, sizes)
            evident = chdtrc(freedom, statistic) * len(shares) * len(_GRIDS) < _NEEDLESS_CUTS
            if parts == 2:
                evident |= _adding_up(statistic, freedom)
            evident &= freedom > 0
            excess = (statistic - freedom)[evident] / np.sqrt(freedom[evident])
            best[evident] = np.maximum(best[evident], excess)
    return np.where(np.isfinite(strength).any(axis=0), strength.argmax(axis=0), _LEAF)


def _adding_up(statistic: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """Dependence too weak to show in one node may show in their sum. Cutting these leaves little of it."""
    order = np.argsort(statistic - freedom, kind="stable")
    beyond = np.empty(len(order), bool)
    beyond[order] = np.cumsum((statistic - _LEFT_OVER * freedom)[order]) > 1
    return beyond


def _pearson(
    part: np.ndarray, parts: int, line: np.ndarray, node: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's chi-square and degrees of freedom, as sums over its rows. No two nodes share a line."""
    in_line, in_part, in_cell = (
        np.bincount(key)[key] for key in (line, node * parts + part, line * parts + part)
    )

    def total(terms: np.ndarray) -> np.ndarray:
        return np.bincount(node, terms, len(sizes))

    freedom = np.rint(total(1 / in_line) - 1).clip(0) * np.rint(total(1 / in_part) - 1).clip(0)
    return sizes * (total(in_cell / (in_line * in_part)) - 1), freedom


def _least_cut_axis(shares: np.ndarray, node: np.ndarray, cuts_made: np.ndarray) -> np.ndarray:
    """For each node, among the columns that still vary in it, if any."""
    nodes, columns = cuts_made.shape
    varies = np.array([np.bincount(node, own > 0.5, nodes) > 0 for own in shares[:columns]]).T
    return np.where(varies.any(axis=1), np.where(varies, cuts_made, np.inf).argmin(axis=1), _LEAF)
