"""The order in which a person would list some labels."""

import calendar
import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from infosift.sources.buffers import strings
from infosift.sources.source import Request
from infosift.sources.text.ranges import parse_range
from infosift.table.batch import Labels
from infosift.table.cells import floats
from infosift.table.likeness import caseless


def in_natural_order(labels: Collection[str]) -> list[str]:
    """Months, weekdays, numbers, ranges and dates go by their values, and other text by the alphabet.

    >>> in_natural_order(["10+", "-2", "unknown", "3-9"]), in_natural_order(["w10", "W9"])
    (['-2', '3-9', '10+', 'unknown'], ['W9', 'w10'])
    """
    ordered = sorted(labels, key=_alphabetical)
    for read in (_as_months, _as_weekdays, _as_ranges, _as_cells):
        if np.isnan(values := read(ordered)).mean() < 0.5:
            return [ordered[place] for place in np.argsort(values, kind="stable")]
    return ordered


def _alphabetical(label: str) -> tuple[list[Any], str]:
    """A run of digits counts as a number: the longer is the larger."""
    runs: list[Any] = re.split("([0-9]+)", caseless(label))
    runs[1::2] = [(len(digits.lstrip("0")), digits.lstrip("0")) for digits in runs[1::2]]
    return runs, label


def _as_ranges(labels: Sequence[str]) -> np.ndarray:
    """Their middles, so that an open range comes first or last."""
    return np.array([each.low / 2 + each.high / 2 if each else np.nan for each in map(parse_range, labels)])


def _as_cells(labels: Sequence[str]) -> np.ndarray:
    from infosift.sources.text.loading import typed_labels  # It brings numba, which `fit` does without.

    column = Labels(np.arange(len(labels), dtype=np.int32), strings(labels))
    block: Any = typed_labels(column, "", Request([0]), insist=False, strict=False).block
    return np.full(len(labels), np.nan) if isinstance(block, Labels) else floats(block)


def _as_months(labels: Sequence[str]) -> np.ndarray:
    return _places(labels, calendar.month_name[1:])


def _as_weekdays(labels: Sequence[str]) -> np.ndarray:
    return _places(labels, calendar.day_name[:])


def _places(labels: Sequence[str], names: Sequence[str]) -> np.ndarray:
    """A name may be cut short, to three letters or more."""
    places = {
        caseless(name)[:end]: place for place, name in enumerate(names) for end in range(3, len(name) + 1)
    }
    return np.array([places.get(caseless(label), np.nan) for label in labels])
