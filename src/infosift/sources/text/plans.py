"""Deciding from a census what each column is."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from infosift.sources.text.census import Census
from infosift.sources.text.forms import DATES, FORMS, NUMBERS, WITH_UNIT, Form
from infosift.table.batch import Kind
from infosift.table.schema import MOST_CLASSES

_FEW_SPELLINGS = 5
_MANY = 30
_SYMBOLS = tuple("%$€£¥₹₩₽")
_ORDINALS = ("st", "nd", "rd", "th")
_MULTIPLIERS = ("k", "K", "M", "B", "bn")


@dataclass(frozen=True)
class Conventions:
    """How to read what a cell alone leaves in doubt. None leaves it to the other cells."""

    decimal: str | None = None
    day_first: bool | None = None
    decimal_seen: str | None = None
    """The mark in the file's first rows, which hold the columns that were not requested too."""
    continental: bool = False
    """Semicolons separate the fields, which hints at decimal commas and at days before months."""


class Plan(NamedTuple):
    kind: Kind
    dtype: str = ""
    accepted: tuple[int, ...] = ()
    """The forms that are values of an ordered or boolean column."""
    second_reading: tuple[int, ...] = ()
    """The doubtful forms that mean thousands, or month first."""
    worded: bool = False
    guessed: bool = False
    """Nothing in the file settled a doubtful form."""

    def strays(self, form_counts: np.ndarray) -> list[int]:
        """The forms of the cells that are neither values nor missing."""
        return [
            form
            for form in np.flatnonzero(form_counts).tolist()
            if form > Form.ABSENT and form not in self.accepted
        ]


LABELS = Plan(Kind.CATEGORICAL)
_BARE = tuple(range(FORMS)[NUMBERS])
_DRESSED = tuple(form + WITH_UNIT for form in _BARE)
_FLOATS = Plan(Kind.NUMERIC, "f8", _BARE)
ONLY_WORDS = _FLOATS._replace(worded=True)
_INTEGERS = Plan(Kind.NUMERIC, "i8", _BARE)
_OTHERS = (
    Plan(Kind.DATE, "M8[us]", tuple(range(FORMS)[DATES])),
    Plan(Kind.DATE, "m8[us]", (Form.TIME,)),
)
_TRUTHS = Plan(Kind.BOOLEAN, "", (Form.TRUTH,))


def decide(
    census: Census,
    distinct: Mapping[int, int],
    conventions: Conventions,
    categorical: set[int],
    numeric: set[int],
) -> list[Plan]:
    """`distinct` counts the numbers of each mixed column, at least until they are too many to be classes."""
    plans = [
        LABELS if column in categorical else _plan(census, column, distinct.get(column, 0), column in numeric)
        for column in range(len(census.form_counts))
    ]
    ordered = census.form_counts[[plan.kind.ordered for plan in plans]].sum(axis=0)
    seen = conventions.decimal_seen or decimal_shown(ordered)
    conventions = replace(conventions, decimal_seen=seen)
    folded = census.form_counts[:, :WITH_UNIT] + census.form_counts[:, WITH_UNIT:]
    doubtful = folded[:, [Form.POINT_OR_THOUSANDS, Form.COMMA_OR_THOUSANDS, Form.EITHER_FIRST]].any(axis=1)
    for column in np.flatnonzero(doubtful).tolist():
        if plans[column].kind == Kind.NUMERIC:
            plans[column] = _with_mark(plans[column], census, column, conventions)
        elif plans[column].kind == Kind.DATE:
            plans[column] = _with_order(plans[column], census.form_counts[column], ordered, conventions)
    return plans


def decimal_shown(form_counts: np.ndarray) -> str | None:
    """The mark that most of the numbers which can be read only one way have."""
    folded = form_counts[:WITH_UNIT] + form_counts[WITH_UNIT:]
    points, commas = folded[Form.POINT], folded[Form.COMMA]
    return None if points == commas else "." if points > commas else ","


def _plan(census: Census, column: int, distinct: int, insisted: bool) -> Plan:
    form_counts = census.form_counts[column].tolist()
    written, bare = sum(form_counts) - form_counts[Form.ABSENT], sum(form_counts[NUMBERS])
    if written and written == form_counts[Form.TRUTH]:
        return _TRUTHS
    whole = form_counts[Form.WHOLE] + form_counts[Form.LONG] + form_counts[Form.TRAILING_MINUS]
    grades = form_counts[Form.TRAILING_MINUS] and distinct <= MOST_CLASSES
    if (form_counts[Form.CODE] or grades) and whole + form_counts[Form.CODE] == bare and not insisted:
        return LABELS
    # Integers have no room for infinity or the longest codes, and floats none for long IDs.
    numbers = (
        _INTEGERS if whole == bare and (form_counts[Form.LONG] or bare == sum(census.sizes)) else _FLOATS
    )
    if bare == written:
        return numbers
    if _has_a_unit(census, column, distinct, insisted):
        numbers = _FLOATS._replace(accepted=_BARE + _DRESSED)

    plan = max((numbers, *_OTHERS), key=lambda plan: sum(form_counts[form] for form in plan.accepted))
    values = sum(form_counts[form] for form in plan.accepted)
    if values == written:
        return plan
    if insisted:
        holds = values > 0 or written == form_counts[Form.BOUND] + form_counts[Form.RANGE]
    else:
        holds = values > 0 and _words_are_strays(census, column, distinct, plan)
    return plan._replace(worded=True) if holds else LABELS


def _has_a_unit(census: Census, column: int, distinct: int, insisted: bool) -> bool:
    """Whether what stands beside the digits is a unit, as in 5 kg, and not part of a label, as in 4G."""
    units, form_counts = census.units(column), census.form_counts[column]
    if len(units) != 1:
        return False
    (unit,), bare = units, form_counts[NUMBERS].sum()
    if insisted or unit.endswith(_SYMBOLS):
        return True
    # 4a is not 4, and 5k is not 5.
    if bare * 10 > form_counts[WITH_UNIT:].sum() or (bare and unit in _MULTIPLIERS) or unit in _ORDINALS:
        return False
    spaced = all(" " in text for text in census.texts(column, _DRESSED))
    return spaced or not unit.isalpha() or (unit.islower() and len(unit) > 1) or distinct > MOST_CLASSES


def _words_are_strays(census: Census, column: int, distinct: int, plan: Plan) -> bool:
    """Whether they are exceptions among the values, and not the rest of a set of categories: 9, 10, J, Q."""
    form_counts, dates = census.form_counts[column], plan.kind == Kind.DATE
    forms = [form for form in plan.strays(form_counts) if dates or form != Form.BOUND]
    values, words = form_counts[list(plan.accepted)].sum(), form_counts[forms].sum()
    spellings = len(census.texts(column, forms))
    if dates and Form.RANGE in forms:
        return False  # beside 2012-13, 2011-12 is a season
    if spellings > 1 and not dates and distinct == 1:
        return False
    if words * 9 <= values:
        return True
    if spellings > _FEW_SPELLINGS or set(forms) & set(_BARE):
        return False
    if dates:
        return bool(values > words or values > MOST_CLASSES)
    return bool(distinct > MOST_CLASSES or words * 4 <= values or words < min(values, 3))


def _with_mark(plan: Plan, census: Census, column: int, conventions: Conventions) -> Plan:
    form_counts = census.form_counts[column]
    points, commas = (
        form_counts[form] + form_counts[form + WITH_UNIT]
        for form in (Form.POINT_OR_THOUSANDS, Form.COMMA_OR_THOUSANDS)
    )
    mark = conventions.decimal or decimal_shown(form_counts) or conventions.decimal_seen
    guessed = mark is None and bool(commas or conventions.continental)
    # A rare 1,5 among many a 1.125 may be a slip of the keyboard.
    guessed |= not conventions.decimal and 0 < form_counts[Form.COMMA] * 20 < points
    mark = mark or ("," if conventions.continental and commas else ".")
    thousands = Form.COMMA_OR_THOUSANDS if mark == "." else Form.POINT_OR_THOUSANDS
    second = (thousands, thousands + WITH_UNIT) if (commas if mark == "." else points) else ()
    # Only in a file of semicolons are the commas of other columns enough to make thousands of 1.125.
    by_others = not (conventions.decimal or conventions.continental or decimal_shown(form_counts))
    guessed |= bool(by_others and mark == "," and points)
    # Whole numbers beside many like 1.234, and none like 1.23, are how thousands would look.
    grouped = (
        not second and points + commas >= _MANY and form_counts[Form.WHOLE] and not decimal_shown(form_counts)
    )
    return plan._replace(second_reading=second, guessed=guessed or bool(grouped and not conventions.decimal))


def _with_order(
    plan: Plan, form_counts: np.ndarray, whole_table: np.ndarray, conventions: Conventions
) -> Plan:
    day_first, guessed = conventions.day_first, False
    if day_first is None:
        evidence = (
            form_counts if form_counts[Form.DAY_FIRST] or form_counts[Form.MONTH_FIRST] else whole_table
        )
        days, months = evidence[Form.DAY_FIRST], evidence[Form.MONTH_FIRST]
        guessed = bool(days) == bool(months)
        day_first = (
            days > months if days != months else conventions.continental or conventions.decimal_seen == ","
        )
    return plan._replace(second_reading=() if day_first else (Form.EITHER_FIRST,), guessed=guessed)
