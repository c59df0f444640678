"""What a matrix of mutual information says: its pairs, the closest first."""

import numpy as np

from infosift.estimators.few_rows import rests_on_few_rows
from infosift.phrases import counted
from infosift.present.summaries import Field, ResultTable, Summary
from infosift.present.wording import information, percent
from infosift.results.pairs import Pairs
from infosift.units import unit_named


def summarize(result: Pairs) -> Summary:
    names, matrix, shared = result.names, result.matrix, result.normalized
    pairs = np.column_stack(np.triu_indices(len(names), 1))
    thin = _on_few_rows(result)
    pairs = pairs[np.argsort(np.where(thin, 0, -shared)[*pairs.T], kind="stable")]
    fields = (
        Field("column", lambda pair: names[pair[0]]),
        Field("with", lambda pair: names[pair[1]]),
        Field("shared", lambda pair: percent(shared[*pair]), True, lambda pair: shared[*pair]),
        Field("information", lambda pair: information(matrix[*pair]), True),
    )
    related = len(pairs) > 0 and matrix[*pairs[0]] > 0 and not thin[*pairs[0]]
    answer = "No two columns share " + ("more than a row or two could" if thin.any() else "information")
    if related:
        first, second = closest = pairs[0]
        amount = (
            f"{information(matrix[*closest])} {result.unit}, {percent(shared[*closest])} of their entropy"
        )
        answer = f"Closest: {names[first]} and {names[second]} share {amount}"
    corrected = " beyond chance" if result.method == "auto" else ""
    return Summary(
        f"{counted(len(names), 'column')}, {counted(len(pairs), 'pair')}, {counted(result.rows, 'row')}",
        answer,
        "good" if related else "wary",
        [ResultTable(fields, pairs, faint=lambda pair: matrix[*pair] <= 0 or thin[*pair])],
        key=f"information: mutual information{corrected}, in {result.unit}. "
        "shared: the same over the mean of the two entropies, so 100% is one variable twice."
        + " Pairs that rest on a row or two come last."
        * bool(thin.any()),
    )


def _on_few_rows(result: Pairs) -> np.ndarray:
    matrix = result.matrix * unit_named(result.unit).nats
    entropy = matrix.diagonal()
    return np.triu(rests_on_few_rows(matrix, np.minimum.outer(entropy, entropy), result.rows), 1)
