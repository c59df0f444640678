"""Labels read as a user would read them, with pandas alone: the oracle for what a segment holds."""

import re

import numpy as np
import pandas as pd
import pytest

_RANGES = [
    (r"(?:under|before) (.+)", ["lt"]),
    (r"(.+) or (?:less|earlier)", ["le"]),
    (r"(.+) or (?:more|later)", ["ge"]),
    (r"(?:over|after) (.+), up to (.+)", ["gt", "le"]),
    (r"(?:over|after) (.+), (?:under|before) (.+)", ["gt", "lt"]),
    (r"(?:over|after) (.+)", ["gt"]),
    (r"(.+) to (?:under|before) (.+)", ["ge", "lt"]),
    (r"(.+) to (.+)", ["ge", "le"]),
    (r"(.+)", ["eq"]),
]


def _value(text, values):
    if values.dtype.kind in "Mm":
        return pd.Timestamp(text) if values.dtype.kind == "M" else pd.Timedelta(text)
    digits = text.replace(",", "")
    return int(digits) if re.fullmatch(r"-?\d+", digits) else float(digits)


def rows_labelled(label, values):
    """Of a column of numbers, dates or durations."""
    if label in ("all rows", "missing", "present"):
        return {"all rows": values.isna() | True, "missing": values.isna(), "present": values.notna()}[label]
    match, tests = next(
        (match, tests) for pattern, tests in _RANGES if (match := re.fullmatch(pattern, label))
    )
    found = [
        getattr(values, test)(_value(text, values)) for test, text in zip(tests, match.groups(), strict=True)
    ]
    return pd.Series(np.all([each.fillna(False) for each in found], axis=0), values.index)


def rows_of(segment, column, frame):
    values = frame[column.name]
    if column.date_part and segment.values:
        parts = {"weekday": values.dt.day_name, "month": values.dt.month_name, "hour": lambda: values.dt.hour}
        return parts[column.date_part]().map("{}".format).str.removesuffix(".0").isin(segment.values)
    if segment.values:
        return values.notna() & values.astype(str).isin(segment.values)
    return rows_labelled(segment.label, values)


def assert_true_of(result, frame, target, weights=None):
    """Every segment's rows and figure, counted from the raw table."""
    weights = np.ones(len(frame)) if weights is None else np.asarray(weights)
    spread = 1 if result.mean is None else np.ptp(np.asarray(target, float))
    for column in result.columns:
        assert sum(segment.rows for segment in column.segments) == len(frame)
        for segment in column.segments:
            rows = rows_of(segment, column, frame).to_numpy(bool)
            assert segment.rows == rows.sum(), (column.name, segment.label)
            y = np.asarray(target)[rows]
            if segment.shares:
                found = {
                    name: np.average(y.astype(str) == name, weights=weights[rows]) for name in result.classes
                }
                assert segment.shares == pytest.approx(found, abs=1e-6)
            else:
                found = np.average(y if segment.rate is None else y == result.positive, weights=weights[rows])
                assert segment.figure().value == pytest.approx(found, rel=1e-9, abs=1e-6 * spread)
