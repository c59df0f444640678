"""Looking over a surveyed table for values that deserve a notice."""

import re
from functools import partial
from operator import add

import numpy as np

from infosift.pipeline.notices import LABELS_COMPARED, like_label_notices, missing_code_notices
from infosift.pipeline.rows import UsedRows
from infosift.sources.names import quoted_numbers_notice
from infosift.table.batch import Kind
from infosift.table.cells import floats
from infosift.table.missing_codes import missing_codes
from infosift.table.rows import columns_of
from infosift.table.schema import Schema
from infosift.table.survey import MOST_EXACT, LabelSurvey, Weighted

_GLANCED = 20
_FRACTION = re.compile(r" *-?\d+\.\d+ *")


def column_notices(rows: UsedRows, schema: Schema) -> list[str]:
    def count(columns: np.ndarray) -> np.ndarray:
        ends = np.array([schema.ends.lowest[columns], schema.ends.highest[columns]])
        times = rows.parts.fold(partial(_rows_at, columns, ends), add, "Checking")
        return times * schema.are(Kind.NUMERIC, columns)

    labels = {
        schema.names[first]: found.examples(LABELS_COMPARED)
        for first, found in zip(schema.firsts.tolist(), schema.surveys, strict=False)
        if isinstance(found, LabelSurvey) and not schema.identifier[first]
    }
    codes = missing_codes(schema.ends, schema.rows, count)
    notices = missing_code_notices(codes, schema.names) + like_label_notices(labels)
    if not rows.table.was_text and (quoted := _measurements_in_strings(schema)):
        notices.append(quoted_numbers_notice(quoted))
    return notices


def _measurements_in_strings(schema: Schema) -> list[str]:
    """One blank cell makes pandas read a column of amounts as text, and as labels they tell nothing."""
    return [
        schema.names[first]
        for first, found in zip(schema.firsts.tolist(), schema.surveys, strict=False)
        if isinstance(found, LabelSurvey)
        and found.distinct > MOST_EXACT
        and sum(map(bool, map(_FRACTION.fullmatch, found.examples(_GLANCED)))) > _GLANCED / 2
    ]


def _rows_at(columns: np.ndarray, ends: np.ndarray, part: Weighted) -> np.ndarray:
    times = np.zeros(ends.shape, np.int64)
    for place, column in enumerate(columns.tolist()):
        (cells,) = columns_of(part.batch, [column])
        equal = floats(cells) == ends[:, place, None]  # type: ignore[arg-type]
        times[:, place] = np.count_nonzero(equal, axis=1) if part.weights is None else equal @ part.weights
    return times
