"""The information between two variables, each of one column or several, perhaps given a third."""

from typing import NamedTuple

import numpy as np

from infosift.dispatch.dates import with_date_parts
from infosift.dispatch.scores import scores
from infosift.errors import InputError
from infosift.estimators.binned import Scorer
from infosift.estimators.methods import KNN, MDL, Method
from infosift.pipeline.coding import Coding
from infosift.pipeline.distinct import row_codes
from infosift.table.codes import Codes
from infosift.table.counting import count, plan
from infosift.table.key import Key


class Gain(NamedTuple):
    """In nats."""

    score: float
    chance: float = 0.0
    """What was taken off the plug-in gain, if anything."""
    gain: float = 0.0


def information(coding: Coding, x: list[int], y: list[int], given: list[int], method: Method) -> Gain:
    """One column against one is scored as `rank` scores it. Constant columns change nothing."""
    schema = coding.schema
    x, y, given = ([column for column in side if not schema.constant[column]] for side in (x, y, given))
    if not x or not y:
        return Gain(0.0)
    if not method.counted and not schema.ordered[x + y + given].any():
        raise InputError(f'method="{method.name}" needs numbers, but all are labels. Use method="auto".')
    several = len(x + y + given) > 2
    if (several or method == MDL) and schema.classes[x].all() and not schema.classes[y].all():
        x, y = y, x  # neighbours and cuts take the classes second
    if not several:
        return _of_two_columns(coding, x[0], y[0], method)
    if method == MDL:
        return _by_cuts(coding, x, y, given)
    # Several measurements would leave most cells of a grid empty.
    if method == KNN or (coding.resolution.adaptive and not schema.classes[x + y + given].all()):
        from infosift.dispatch.neighbours import among

        return _uncorrected(among(coding, x, y, given, by_rank=method != KNN))
    return _by_counts(coding, x, y, given, shuffle=method.corrected)


def _uncorrected(value: float) -> Gain:
    return Gain(value, 0.0, value)


def _of_two_columns(coding: Coding, x: int, y: int, method: Method) -> Gain:
    found = scores(with_date_parts(coding, np.array([x]), method).relevance(y), method, memory_limit=0)
    if method.corrected and found.chance[0] >= 0:
        return Gain(float(found.score[0]), float(found.chance[0]), float(found.gain[0]))
    return _uncorrected(float(found.score[0]))


def _by_cuts(coding: Coding, x: list[int], y: list[int], given: list[int]) -> Gain:
    from infosift.dispatch.cuts import Cutter

    if given:
        raise InputError('method="mdl" takes no given=. Use method="auto".')
    cutter = Cutter(coding, y)
    bins = [cutter.codes(column)[:, None] for column in coding.rows.whole_columns(x)]
    return _uncorrected(cutter.gain(row_codes(bins))[1])


def _by_counts(coding: Coding, x: list[int], y: list[int], given: list[int], *, shuffle: bool) -> Gain:
    """Each side's combinations that occur are its levels."""
    codes = coding.codes.whole_columns()
    sides = [row_codes([codes[column][:, None] for column in side]) for side in (x, y, given) if side]
    matrix = np.array(sides, np.int32)
    levels, rows = matrix.max(axis=1).astype(np.int64) + 1, matrix.shape[1]
    key = (Key().then(2, levels[2]) if given else Key()).then(1, levels[1])
    (job,) = plan(np.array([0]), levels[:1], key, rows)
    scorer = Scorer(rows, shuffle=shuffle, test=False)
    found = scorer.conditional(count(Codes.of_matrix(matrix), job), int(levels[1]))
    return Gain(float(found.score[0]), float(found.chance[0]), float(found.gain[0]))
