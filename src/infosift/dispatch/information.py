"""The information between two variables, each of one column or several, perhaps given a third."""

from dataclasses import replace

import numpy as np

from infosift.dispatch.cells import Gain, by_cells
from infosift.dispatch.dates import with_date_parts
from infosift.dispatch.scores import scores
from infosift.dispatch.variables import variables
from infosift.errors import InputError
from infosift.estimators.methods import KNN, MDL, Method
from infosift.pipeline.coding import Coding
from infosift.pipeline.distinct import row_codes


def information(coding: Coding, x: list[int], y: list[int], given: list[int], method: Method) -> float:
    """One column against one is scored as `rank` scores it. Constant columns change nothing."""
    return float(max(found.score for found in gains(coding, x, y, given, method)))


def gains(coding: Coding, x: list[int], y: list[int], given: list[int], method: Method) -> list[Gain]:
    """One estimate, or for several columns under the default method, some that can each only read low."""
    schema = coding.schema
    x, y, given = ([column for column in side if not schema.constant[column]] for side in (x, y, given))
    if not x or not y:
        return [Gain(0.0)]
    if not method.counted and not schema.ordered[x + y + given].any():
        raise InputError(f'method="{method.name}" needs numbers, but all are labels. Use method="auto".')
    if method == MDL and schema.classes[x].all() and not schema.classes[y].all():
        x, y = y, x  # cuts take the classes second
    if len(x + y + given) == 2:
        return _of_each(coding, x, y[0], method)
    if method == MDL:
        return [_by_cuts(coding, x, y, given)]
    if method == KNN:
        from infosift.dispatch.neighbours import among

        return [Gain.uncorrected(among(*(variables(coding, side) for side in (x, y, given)), by_rank=False))]
    if coding.resolution.adaptive:
        return _of_several(coding, x, y, given, method)
    codes = coding.codes.whole_columns()
    return [by_cells(*([codes[at] for at in side] for side in (x, y, given)), shuffle=method.corrected)]


def _of_each(coding: Coding, x: list[int], y: int, method: Method) -> list[Gain]:
    found = scores(with_date_parts(coding, np.array(x), method).relevance(y), method, memory_limit=0)
    return [
        Gain(score, chance, gain) if method.corrected and chance >= 0 else Gain.uncorrected(score)
        for score, chance, gain in zip(
            found.score.tolist(), found.chance.tolist(), found.gain.tolist(), strict=True
        )
    ]


def _of_several(coding: Coding, x: list[int], y: list[int], given: list[int], method: Method) -> list[Gain]:
    from infosift.dispatch.several import information

    for column in given:
        if coding.schema.identifier[column] and not coding.schema.ordered[column]:
            raise InputError(
                f'"{coding.schema.names[column]}" leaves most rows in groups of 3 or fewer, as an ID does, '
                "so they have no like to be compared with. Take it out of given=."
            )
    found = information.gains(information.Sides(*(variables(coding, side) for side in (x, y, given))))
    if not given:
        coding = replace(coding, codes=coding.codes.kept())
        found += [each for target in y for each in _of_each(coding, x, target, method)]
    return found


def _by_cuts(coding: Coding, x: list[int], y: list[int], given: list[int]) -> Gain:
    from infosift.dispatch.cuts import Cutter

    if given:
        raise InputError('method="mdl" takes no given=. Use method="auto".')
    cutter = Cutter(coding, y)
    bins = [cutter.codes(column)[:, None] for column in coding.rows.whole_columns(x)]
    return Gain.uncorrected(cutter.gain(row_codes(bins))[1])
