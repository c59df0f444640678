"""The notes that tell a reader when not to take a column's score at face value."""

import numpy as np

from infosift.dispatch.relevance import ALPHA, Findings
from infosift.table.survey import MOST_LEVELS

_NEARLY_DETERMINED = 0.95
_NEARLY_A_FUNCTION = 0.8
"""Lower, since the bins of a number and of a function of it need not line up."""
_MAINLY = 0.75
_SORTED_BY_TARGET = 0.1


def leaks(findings: Findings, target_entropy: float, significant: np.ndarray) -> np.ndarray:
    """Columns that all but determine the target, and row numbers that follow it."""
    explained = np.divide(
        findings.excess, target_entropy - findings.chance, out=np.zeros(len(significant)), where=significant
    )
    enough = _NEARLY_A_FUNCTION if findings.numeric_target else _NEARLY_DETERMINED
    return explained >= np.where(findings.serial, _SORTED_BY_TARGET, enough)


def notes_of(
    findings: Findings, target_entropy: float, p_adjusted: np.ndarray, has_chance: np.ndarray
) -> list[tuple[str, ...]]:
    significant = (p_adjusted <= ALPHA) & (findings.excess > 0)
    leak, empty = leaks(findings, target_entropy, significant), findings.present == 0
    usable = ~findings.constant & ~findings.identifier
    conditions = {
        "all missing": empty,
        "constant": findings.constant & ~empty & ~findings.identifier,
        "an ID": findings.identifier,
        "likely leak: the rows are in the target's order": leak & findings.serial,
        "likely leak: it all but determines the target": leak & ~findings.serial,
        "mostly chance": usable & has_chance & (findings.chance > findings.gain / 2),
        "informative mainly by being missing": significant
        & (findings.by_missing >= _MAINLY * findings.excess),
        f"over {MOST_LEVELS:,} labels, so the rare ones are pooled": findings.pooled & usable,
    }
    patterns = sum(holds.astype(np.int64) << bit for bit, holds in enumerate(conditions.values()))
    worded = {
        pattern: tuple(note for bit, note in enumerate(conditions) if pattern >> bit & 1)
        for pattern in np.unique(patterns).tolist()
    }
    return list(map(worded.__getitem__, np.asarray(patterns).tolist()))
