"""The selection criteria, each a value that the one greedy loop reads.

A candidate X is scored by one term for each column S picked so far, and Y is the target.
The names and formulas are those surveyed by Brown, Pocock, Zhao and Lujan (2012).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Evidence(NamedTuple):
    """What is known of the candidates after a pass over one pick."""

    relevance: np.ndarray
    """I(X;Y)."""
    pick_relevance: float
    """I(S;Y)."""
    measured: np.ndarray
    """I(X;Y|S), or I(X;S) for a criterion that measures redundancy."""
    entropy: np.ndarray
    """H(X,S,Y)."""


def conditional_relevance(evidence: Evidence) -> np.ndarray:
    """I(X;Y|S)."""
    return evidence.measured


def joint_relevance(evidence: Evidence) -> np.ndarray:
    """I(X,S;Y)."""
    return evidence.pick_relevance + evidence.measured


def symmetrical_relevance(evidence: Evidence) -> np.ndarray:
    """I(X,S;Y) / H(X,S,Y)."""
    return joint_relevance(evidence) / evidence.entropy


def relevance_less_redundancy(evidence: Evidence) -> np.ndarray:
    """I(X;Y) - I(X;S)."""
    return evidence.relevance - evidence.measured


@dataclass(frozen=True)
class Criterion:
    term: Callable[[Evidence], np.ndarray] | None
    """None scores by relevance alone."""
    combine: np.ufunc = np.add
    """A sum is reported as the mean of its terms."""
    redundancy: bool = False
    """The pass measures I(X;S) instead of I(X;Y|S)."""
    capped: bool = False
    """No term exceeds I(X;Y), so a candidate can often be ruled out before its terms are counted."""
    all_picks: bool = False
    """S is all the picks together, so there is one term."""
    ratio: bool = False
    """The score has no unit."""


CRITERIA = {
    "mim": Criterion(None, capped=True),
    "mrmr": Criterion(relevance_less_redundancy, redundancy=True, capped=True),
    "jmi": Criterion(joint_relevance),
    "jmim": Criterion(joint_relevance, np.minimum),
    "cmim": Criterion(conditional_relevance, np.minimum, capped=True),
    "disr": Criterion(symmetrical_relevance, ratio=True),
    "cmi": Criterion(conditional_relevance, all_picks=True),
}
MODEL = "model"
"""No formula of a few columns, but the gain of the joint model."""
CHOICES = (MODEL, *CRITERIA)
