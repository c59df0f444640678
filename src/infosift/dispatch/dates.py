"""A date is scored in order of time, and by its weekday, month and hour. The best of these stands for it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from infosift.dispatch.looks import best_of, cautious_score
from infosift.dispatch.relevance import Relevance, find_relevance
from infosift.estimators.binned import Information
from infosift.estimators.methods import AUTO, Method
from infosift.pipeline.coding import Coding
from infosift.table.batch import Kind, Labels
from infosift.table.blocks import ranges
from infosift.table.calendar import DATE_PARTS, part_codes
from infosift.table.cells import stored_numbers
from infosift.table.codebook import CodeLayout
from infosift.table.codes import Codes
from infosift.table.rows import columns_of
from infosift.table.survey import Weighted


@dataclass(frozen=True)
class Dated:
    """Some features, in a table whose codes go on with the parts of those that are dates."""

    coding: Coding
    features: np.ndarray
    dates: np.ndarray
    """Places among the features."""
    parts: np.ndarray
    """Parts x dates: their columns in the codes."""

    @property
    def columns(self) -> np.ndarray:
        """All that are to be scored: the features, and then the parts."""
        return np.append(self.features, self.parts.T)

    def kept(self) -> "Dated":
        return replace(self, coding=replace(self.coding, codes=self.coding.codes.kept()))

    def relevance(self, target: int) -> Relevance:
        return self.at_their_best(find_relevance(self.coding, self.columns, target))

    def at_their_best(self, of_columns: Relevance) -> Relevance:
        """Of the features alone. Where a part tells more than its date, its codes take the date's place."""
        if not len(self.dates):
            return of_columns
        codes, count = of_columns.coding.codes, len(self.features)
        look, of_dates = best_of(*self._looks(of_columns))
        information = of_columns.information.take(np.arange(count))
        information.put(self.dates, of_dates)

        columns, by_part = np.arange(self.parts.min()), np.flatnonzero(look)
        columns[self.features[self.dates[by_part]]] = self.parts[look[by_part] - 1, by_part]
        return replace(
            of_columns,
            coding=replace(of_columns.coding, codes=codes.picked(columns)),
            features=self.features,
            margins=of_columns.margins[ranges(codes.layout.starts[columns], codes.layout.levels[columns])],
            information=information,
            by_missing=of_columns.by_missing[:count],
            date_parts={int(self.dates[date]): DATE_PARTS[look[date] - 1].name for date in by_part},
        )

    def _looks(self, of_columns: Relevance) -> tuple[list[Information], np.ndarray]:
        """Only the parts are judged with caution, so that a trend is not put down to the months in it."""
        found, codes = of_columns.information, of_columns.coding.codes
        looks = [found.take(self.dates)]
        merits = [looks[0].score]
        for part, columns in zip(DATE_PARTS, self.parts, strict=True):
            counts = of_columns.margins[codes.layout.starts[columns, None] + np.arange(part.values)]
            varies = np.count_nonzero(counts, axis=1) > 1
            looks.append(found.take(len(self.features) + columns - self.parts.min()))
            merits.append(np.where(varies, cautious_score(looks[-1], codes.effective_rows), np.nan))
        return looks, np.array(merits)


def with_date_parts(coding: Coding, features: np.ndarray, method: Method) -> Dated:
    """Only the default method, with bins of its own choice, looks at the parts."""
    schema, dates = coding.schema, np.empty(0, np.int64)
    if method == AUTO and Kind.DATE in schema.kinds:
        dates = np.flatnonzero(schema.are(Kind.DATE, features) & schema.ordered[features])
    parts = len(coding.codes.layout.levels) + np.arange(len(dates) * len(DATE_PARTS))
    if len(dates):
        values = np.tile([part.values for part in DATE_PARTS], len(dates))
        gradual = values * np.tile([part.gradual for part in DATE_PARTS], len(dates))
        layout = CodeLayout(levels=values + 1, missing=values, ordered=gradual, mergeable=gradual)
        coding = coding.extended(partial(_part_codes, features[dates].tolist()), layout)
    return Dated(coding, features, dates, parts.reshape(-1, len(DATE_PARTS)).T)


def _part_codes(dates: list[int], part: Weighted, _: Codes) -> np.ndarray:
    columns = [column for column in columns_of(part.batch, dates) if not isinstance(column, Labels)]
    return np.vstack([part_codes(stored_numbers(column)) for column in columns])
