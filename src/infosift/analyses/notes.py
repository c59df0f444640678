"""The notes that tell a reader when not to take a column's score at face value."""

import numpy as np

from infosift.analyses.assessment import Assessment
from infosift.dispatch.relevance import Relevance
from infosift.estimators.few_rows import flag_entropy, rests_on_few_rows
from infosift.results.ranking import ALPHA, FEW_ROWS, IN_ORDER, LEAK
from infosift.table.survey import MOST_LEVELS

KEY = "the key of the groups"
NEVER_REPEATS = "no value repeats: leave it out if it only numbers the rows"
_NEARLY_DETERMINED = 0.95
_NEARLY_SEPARATED, _MANY_ROWS = 0.85, 500
"""About 2% of the rows are in doubt. In a small table, such as iris, honest columns do as well."""
_NEAR_COPY = 2.5
"""Nats, however many bins the target has: as much as two normals share at a correlation of 0.997."""
_NEARLY_A_FUNCTION = 0.8
"""Lower, since the bins of a number and of a function of it need not line up."""
_MAINLY = 0.75
_SORTED_BY_TARGET = 0.1


def leaks(assessment: Assessment, significant: np.ndarray) -> np.ndarray:
    """Columns that all but determine the target, and row numbers that follow it."""
    relevance, found = assessment.relevance, assessment.relevance.information
    at_stake = relevance.target_entropy - found.chance
    explained = np.divide(found.score, at_stake, out=np.zeros(len(significant)), where=significant)
    if relevance.has_classes:
        separates = found.score >= _NEARLY_SEPARATED * relevance.target_entropy
        determines = (explained >= _NEARLY_DETERMINED) | (separates & (assessment.schema.rows >= _MANY_ROWS))
    else:
        determines = (explained >= _NEARLY_A_FUNCTION) | (found.score >= _NEAR_COPY)
    return significant & np.where(assessment.row_number, explained >= _SORTED_BY_TARGET, determines)


def dependence_note(relevance: Relevance) -> str:
    """For a column that is not significant only because rows belong together."""
    dependence = relevance.coding.codes.dependence
    rival = "drift" if dependence and dependence.in_blocks else "differences between groups"
    return f"cannot be told from {rival}"


def _on_few_rows(relevance: Relevance) -> np.ndarray:
    codes = relevance.coding.codes
    commonest = np.maximum.reduceat(relevance.margins, codes.layout.starts[:-1])[relevance.features]
    varying = flag_entropy(np.maximum(commonest / codes.rows, 0.5))
    lesser = np.minimum(varying, relevance.target_entropy)
    return rests_on_few_rows(relevance.information.score, lesser, codes.effective_rows)


def notes_of(assessment: Assessment, has_chance: np.ndarray) -> list[tuple[str, ...]]:
    relevance, schema, found = assessment.relevance, assessment.schema, assessment.relevance.information
    leak, empty = (
        leaks(assessment.alone, assessment.alone.significant),
        schema.distinct[relevance.features] == 0,
    )
    usable = ~assessment.constant & ~assessment.identifier & ~relevance.is_key
    lost = usable & has_chance & assessment.lost_to_dependence
    weak = usable & has_chance & ~lost & (assessment.p_adjusted > ALPHA)
    conditions = {
        "all missing": assessment.constant & empty,
        "constant": assessment.constant & ~empty,
        "an ID": assessment.identifier,
        KEY: relevance.is_key,
        IN_ORDER: leak & assessment.row_number,
        f"{LEAK}: it all but determines the target": leak & ~assessment.row_number,
        NEVER_REPEATS: assessment.may_be_measured,
        dependence_note(relevance): lost,
        "mostly chance": weak & (found.chance > found.gain / 2),
        FEW_ROWS: usable & _on_few_rows(relevance),
        "informative mainly by being missing": assessment.significant
        & (relevance.by_missing >= _MAINLY * found.score),
        f"over {MOST_LEVELS:,} labels, so the rare ones are pooled": schema.pooled[relevance.features]
        & usable,
    }
    patterns = 2 ** np.arange(len(conditions)) @ np.array(list(conditions.values()))
    worded = {
        pattern: tuple(note for bit, note in enumerate(conditions) if pattern >> bit & 1)
        for pattern in set(patterns.tolist())
    }
    return list(map(worded.__getitem__, patterns.tolist()))
