"""What the measures of one or two distributions say."""

from infosift.phrases import counted
from infosift.present.summaries import Field, ResultTable, Summary
from infosift.results.measurement import Measurement

FORMULAS = {
    "entropy": "H(P)",
    "cross_entropy": "H(P, Q)",
    "kl_divergence": "KL(P || Q)",
    "js_divergence": "JS(P, Q)",
}


def _exact(value: float) -> str:
    return f"{value:.1e}" if 0 < abs(value) < 1e-6 else f"{value:.6f}"


def _term(measure: str) -> Field:
    return Field(FORMULAS[measure], lambda row: _exact(row[measure]), True)


def summarize(result: Measurement) -> Summary:
    totals = (
        Field("measure", str),
        Field("formula", FORMULAS.__getitem__),
        Field(result.unit, lambda measure: _exact(result.totals[measure]), True),
    )
    tables = [ResultTable(totals, list(result.totals))]
    if result.pointwise:
        terms = [Field("outcome", lambda row: row["outcome"]), *map(_term, result.totals)]
        tables.append(ResultTable(terms, result.records()))
    answer = f"{FORMULAS[result.main]} = {_exact(result.totals[result.main])} {result.unit}"
    return Summary(counted(len(result.outcomes), "outcome"), answer, "good", tables)
