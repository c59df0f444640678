"""The notices on columns that could have been read another way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infosift.phrases import counted
from infosift.sources.names import listed
from infosift.sources.text.census import Census
from infosift.sources.text.forms import FORMS, NUMBERS, WITH_UNIT, Form
from infosift.sources.text.plans import LABELS, Plan
from infosift.table.batch import Kind

_MOST_OF_A_KIND = 4


@dataclass(frozen=True)
class _Column:
    census: Census
    position: int
    plan: Plan
    declared: bool
    """The user or the file said what kind it is."""

    @property
    def form_counts(self) -> np.ndarray:
        return self.census.form_counts[self.position]

    @property
    def written(self) -> int:
        return int(self.form_counts.sum() - self.form_counts[Form.ABSENT])

    @property
    def fell_to_labels(self) -> bool:
        return self.plan == LABELS and not self.declared

    def texts(self, forms: Sequence[int]) -> list[str]:
        return self.census.texts(self.position, forms)


def notices_of(
    census: Census, plans: Sequence[Plan], names: Sequence[str], *, declared: set[int]
) -> list[str]:
    notices = []
    columns = [
        _Column(census, position, plan, position in declared)
        for position, plan in enumerate(plans)
        if plan == LABELS
        or plan.worded
        or plan.guessed
        or plan.accepted[-1] >= WITH_UNIT
        or census.twins(position)
    ]
    for topic, doubt in _CHECKS.items():
        found = [(names[column.position], text) for column in columns if (text := doubt(column))]
        shown = len(found) if len(found) <= _MOST_OF_A_KIND else _MOST_OF_A_KIND - 1
        notices += [f'"{name}" {text}' for name, text in found[:shown]]
        if found[shown:]:
            notices.append(f"There are also {topic} in {listed([name for name, _ in found[shown:]])}.")
    return notices


def _stray_words(column: _Column) -> str | None:
    if not column.plan.worded:
        return None
    strays, values = (
        column.plan.strays(column.form_counts),
        "dates" if column.plan.kind == Kind.DATE else "numbers",
    )
    if values == "numbers" and set(strays) <= {Form.BOUND, Form.RANGE}:
        return (
            f"has {listed(column.texts(strays))} in {counted(column.form_counts[strays].sum(), 'row')}. "
            "fit reads each as an interval, and the other analyses as a level of its own."
        )
    return (
        f"holds {values}, but also {listed(column.texts(strays)) or 'other values'} in "
        f"{counted(column.form_counts[strays].sum(), 'row')}, each kept as a level of its own. "
        "Name any that mean missing in missing_values=, or use categorical= if all are labels."
    )


def _doubtful_mark(column: _Column) -> str | None:
    if not (column.plan.guessed and column.plan.kind == Kind.NUMERIC):
        return None
    commas = column.form_counts[Form.COMMA_OR_THOUSANDS :: WITH_UNIT].any()
    thousands = (Form.COMMA_OR_THOUSANDS if commas else Form.POINT_OR_THOUSANDS) in column.plan.second_reading
    example, mark = ("1,234", "comma") if commas else ("1.234", "point")
    return (
        f"has numbers like {example} that the file does not settle, and the {mark} was read as "
        f"{'a thousands separator' if thousands else 'decimal'}. "
        f'If that is wrong, pass decimal="{"." if commas != thousands else ","}".'
    )


def _doubtful_order(column: _Column) -> str | None:
    if not (column.plan.guessed and column.plan.kind == Kind.DATE):
        return None
    month_first = bool(column.plan.second_reading)
    return (
        f"has dates such as {listed(column.texts([Form.EITHER_FIRST])[:1])} that the file does not "
        f"settle, and they were read {'month' if month_first else 'day'} first. "
        f"If that is wrong, pass day_first={month_first}."
    )


def _dropped_unit(column: _Column) -> str | None:
    units = column.census.units(column.position)
    if column.plan == LABELS or column.plan.accepted[-1] < WITH_UNIT or not units[0].strip().isalpha():
        return None
    return (
        f"was read as numbers, without the {listed(units)} beside each. If they are labels, use categorical=."
    )


def _several_units(column: _Column) -> str | None:
    dressed = column.fell_to_labels and column.form_counts[WITH_UNIT:].sum() == column.written
    if not dressed or len(column.texts(range(WITH_UNIT, FORMS))) <= 20:
        return None
    return (
        "was read as labels, because its numbers have several units: "
        f"{listed(column.census.units(column.position))}. To use them as quantities, convert them to one."
    )


def _nearly_numeric(column: _Column) -> str | None:
    plain = column.form_counts[NUMBERS].sum() - column.form_counts[Form.CODE]
    if not column.fell_to_labels or plain < 0.8 * column.written:
        return None
    causes = listed(column.texts(range(Form.TRAILING_MINUS, FORMS)), most=3)
    return f"is mostly numbers, but was read as labels because of {causes}. For quantities, use numeric=."


def _merged_spellings(column: _Column) -> str | None:
    twins = column.census.twins(column.position)
    if not twins or column.plan == LABELS or column.plan.second_reading or column.declared:
        return None
    value = "number" if column.plan.kind == Kind.NUMERIC else "time"
    return (
        f"has both {listed(twins)}, which were read as one {value}. "
        "If they are different labels, use categorical=."
    )


_CHECKS = {
    "words among the values": _stray_words,
    "numbers like 1,234 that may be read two ways": _doubtful_mark,
    "dates that may be read two ways": _doubtful_order,
    "numbers with a unit": _dropped_unit,
    "numbers with several units": _several_units,
    "numbers read as labels": _nearly_numeric,
    "several spellings of one value": _merged_spellings,
}
