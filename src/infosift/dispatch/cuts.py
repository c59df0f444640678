"""Numbers cut where that best tells classes apart: `method="mdl"`."""

from collections.abc import Sequence

import numpy as np

from infosift.errors import InputError
from infosift.estimators import mdl
from infosift.estimators.binned import Scorer
from infosift.pipeline.coding import Coding
from infosift.pipeline.distinct import row_codes
from infosift.table.batch import Labels, Worded
from infosift.table.cells import Cells, floats
from infosift.table.counts import DenseTables, sum_by


class Cutter:
    def __init__(self, coding: Coding, targets: Sequence[int]) -> None:
        for target in targets:
            if not coding.schema.classes[target]:
                raise InputError(
                    f'method="mdl" needs classes, but the target "{coding.schema.names[target]}" is numeric. '
                    'Use method="auto" or method="knn".'
                )
        self._classes = row_codes(coding.rows.whole_columns(targets))
        self._scorer = Scorer(len(self._classes), shuffle=False)

    def codes(self, column: Cells) -> np.ndarray:
        """Labels and stray words stay as they are."""
        if isinstance(column, Labels):
            return row_codes([column])
        codes = mdl.codes(floats(column), self._classes)
        if isinstance(column, Worded):
            return np.where(column.words.indexes < 0, codes, codes.max() + 1 + column.words.indexes)
        return codes

    def gain(self, codes: np.ndarray) -> tuple[int, float]:
        """The bins in use, and the plug-in gain over them."""
        size, lines = int(codes.max()) + 1, int(self._classes.max()) + 1
        counts = sum_by(self._classes * size + codes, None, lines * size)
        found = self._scorer.conditional(
            DenseTables(np.zeros(1, int), np.array([size]), lines, counts), lines
        )
        return int(found.levels[0]), float(found.gain[0])
