"""Candidates for pairs of columns that matter only together, such as the two halves of an XOR.

Each column is reduced to up to three yes-or-no questions, so that 64 rows of a pair take one AND and one
bit count. The search only nominates: its pairs are then tested on their full tables.
"""

import math
from typing import NamedTuple

import numpy as np

from infosift.kernels import synergy
from infosift.kernels.threads import in_slices
from infosift.table.blocks import from_both_ends, starts_of

_STEPS_PER_PAIR = 8
_STEPS_PER_CODE = 16
_LEAST_ROWS, _MOST_ROWS = 1024, 32_768
_NOMINEES = 16


class Scope(NamedTuple):
    columns: int
    rows: int
    questions: int
    """For each column, at most."""


def scope(levels: np.ndarray, target_levels: int, rows: int, budget: float) -> Scope:
    """What fits in `budget` steps. Rows go first, then all questions but the median, then columns."""
    for questions in (3, 1):
        asked = int(np.minimum(levels - 1, questions).sum())
        searches = min(target_levels - 1, questions)
        affordable = 64 * (budget / (searches * asked * asked / 2) - _STEPS_PER_PAIR)
        affordable = min(affordable, budget / (searches * len(levels) * _STEPS_PER_CODE))
        if affordable >= min(rows, _LEAST_ROWS):
            return Scope(len(levels), int(min(affordable, rows, _MOST_ROWS)), questions)
    rows = min(rows, _LEAST_ROWS)
    return Scope(math.isqrt(int(2 * budget / (rows / 64 + _STEPS_PER_PAIR))), rows, 1)


def nominees(
    codes: np.ndarray, levels: np.ndarray, target: np.ndarray, target_levels: int, questions: int
) -> list[tuple[int, int]]:
    """Pairs of rows of `codes` (columns x rows), the most promising first."""
    answers, firsts = _answers(codes, int(levels.max())), starts_of(np.minimum(levels - 1, questions))
    owners = np.repeat(np.arange(len(codes)), np.diff(firsts))
    target_answers = _answers(target[None], target_levels)[0, target]
    asked = (target_answers >> question & 1 > 0 for question in range(min(target_levels - 1, questions)))
    found = [_search(codes, answers, firsts, owners, yes) for yes in asked if 0 < yes.sum() < len(yes)]
    if not found:
        return []
    merits, lefts, rights = map(np.concatenate, zip(*found, strict=True))
    # The largest of m squared normals is near 2 ln m. A little lower lets through a few that are noise.
    likely = np.flatnonzero(merits > 2 * math.log(1 + len(found) * len(owners) ** 2 / 2) - 7)
    order = likely[np.argsort(-merits[likely], kind="stable")]
    return list(dict.fromkeys(zip(lefts[order].tolist(), rights[order].tolist(), strict=True)))[:_NOMINEES]


def _answers(codes: np.ndarray, levels: int) -> np.ndarray:
    answers = np.empty((len(codes), levels), np.uint8)
    synergy.choose_questions(codes, np.empty(levels, np.int64), answers)
    return answers


def _search(
    codes: np.ndarray, answers: np.ndarray, firsts: np.ndarray, owners: np.ndarray, yes: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each question's merit with its best partner, and the two columns."""
    count, rows, base_rate = len(owners), len(yes), float(yes.mean())
    halves = []
    for own in (np.flatnonzero(yes), np.flatnonzero(~yes)):
        halves.append(np.empty((-(-len(own) // 64), count), np.uint64))
        synergy.pack_answers(codes, answers, own, firsts, halves[-1])
    with_yes, with_no = (np.bitwise_count(half).sum(axis=0) for half in halves)
    rates = (with_yes + with_no) / rows
    covariances = with_yes - base_rate * rows * rates
    alone = covariances**2 / (rows * rates * (1 - rates) * base_rate * (1 - base_rate) + 1)
    words = np.vstack(halves)
    facts = (
        words,
        len(halves[0]),
        base_rate,
        rows,
        *np.array([rates, covariances, alone], np.float32),
        owners,
    )
    best, partners = np.empty(count, np.float32), np.zeros(count, np.int64)
    balanced = from_both_ends(count)

    def of_questions(start: int, stop: int) -> None:
        scratch = np.empty((2, count), np.uint64), np.empty(count, np.float32)
        synergy.best_partners(*facts, balanced[start:stop], *scratch, best, partners)

    in_slices(of_questions, count, count * count / 2 * (len(words) + _STEPS_PER_PAIR))
    return best, owners, owners[partners]
