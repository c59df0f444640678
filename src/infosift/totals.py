"""The labels that spreadsheets and pandas give to a row or column of totals."""

import re

_TOTALS = re.compile(
    r"(?i)((grand |overall )?totals?|all|sum|summe|gesamt(summe|ergebnis)?|totaal|"
    r"totale|итого|合计|合計|总计)\W*"
)


def names_totals(label: str) -> bool:
    return _TOTALS.fullmatch(label) is not None
