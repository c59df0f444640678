"""The labels that spreadsheets and pandas give to a row or column of totals."""

import re

_TOTAL = r"(grand |overall )?totals?|summe|gesamt(summe|ergebnis)?|(eind)?totaal|totale|итого|合计|合計|总计"
# Words may follow, as in "Total sales" and "Total général", but "All Saints" is a name.
_TOTALS = re.compile(rf"(?i)({_TOTAL})\b.*|(all|overall|sum)\W*")


def names_totals(label: str) -> bool:
    return _TOTALS.fullmatch(label) is not None
