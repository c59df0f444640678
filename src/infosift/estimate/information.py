"""How much one variable tells about another, from paired observations."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from infosift.engines import running
from infosift.errors import InputError, check_choice
from infosift.estimate.interrupting import interruptible
from infosift.estimate.observations import (
    Column,
    all_observed,
    as_points,
    check_rows,
    is_continuous,
    is_discrete,
    joint_codes,
    joint_counts,
    subject,
)
from infosift.estimators import binned
from infosift.estimators.entropy import ENTROPY_METHODS
from infosift.estimators.methods import RANK_METHODS, check_takes_bins
from infosift.pipeline.coding import Coded, code_table
from infosift.pipeline.rows import rows_that_count
from infosift.sources import Table
from infosift.table.batch import Batch, Kind
from infosift.table.codes import Codes
from infosift.table.counting import count, plan
from infosift.table.key import Key
from infosift.units import unit_of


class _Estimate(NamedTuple):
    gain: float
    chance: float = 0.0


@interruptible
def mutual_information(
    x: Any,
    y: Any,
    *,
    given: Any = None,
    method: str = "auto",
    bins: int | None = None,
    base: float | None = None,
) -> float:
    """Estimate I(X;Y), or I(X;Y | given). Each is one column or several, of labels or numbers.

    Args:
        method: "auto" takes off what shuffling would give, as `rank` does. Where measurements come several
            at once or with a condition, bins would leave most cells empty, and it uses "knn" on ranks.
            "plugin" is the textbook value. "mdl" cuts numbers where that best tells classes apart.
        bins: Equal-frequency bins for each column of numbers, for "auto" and "plugin".
        base: 2 for bits. The default is nats.

    >>> mutual_information(list("aabb"), [0, 0, 1, 1], method="plugin", base=2)
    1.0
    """
    nats = unit_of(base).nats
    check_choice("method", method, RANK_METHODS)
    check_takes_bins(method, bins)
    sides = _sides(x=x, y=y) if given is None else _sides(x=x, y=y, given=given)
    found = _estimate(list(sides.values()), method, bins)
    return max(found.gain - found.chance, 0.0) / nats


@interruptible
def conditional_entropy(y: Any, given: Any, *, method: str = "auto", base: float | None = None) -> float:
    """Estimate H(Y | given), the uncertainty left in a discrete y.

    "auto" scales the entropy of y by the share that `given` leaves unexplained, corrected for chance: all of
    it for an ID or noise, and none if `given` determines y. The methods of `estimate.entropy` give
    H(given, Y) - H(given), and "knn" and "mdl" take their mutual information off the entropy.

    >>> conditional_entropy([0, 1, 1, 1], given=list("aabb"), method="plugin", base=2)
    0.5
    """
    nats = unit_of(base).nats
    check_choice("method", method, {**ENTROPY_METHODS, **dict.fromkeys(RANK_METHODS)})
    sides = _sides(y=y, given=given)
    for column in filter(is_continuous, sides["y"]):
        raise InputError(
            f"{subject('y', sides['y'], column)} looks continuous, so it has no finite entropy. "
            "Take estimate.mutual_information off estimate.differential_entropy instead."
        )

    def entropy(columns: Sequence[Column], method: str) -> float:
        return ENTROPY_METHODS[method](joint_counts(columns), None)

    if method not in RANK_METHODS:
        condition = _discretised(sides["given"], None)
        return max(entropy([*condition, *sides["y"]], method) - entropy(condition, method), 0.0) / nats
    outcomes = sides["y"]
    found, seen = _estimate([sides["given"], outcomes], method, None), entropy(outcomes, "plugin")
    left = seen - found.gain if seen - found.gain > 1e-12 else 0.0
    if method == "auto":
        share = min(left / (seen - found.chance), 1.0) if seen - found.chance > 1e-12 else 1.0
        left = share * entropy(outcomes, "auto")
    return left / nats


def _sides(**arguments: Any) -> dict[str, list[Column]]:
    sides = dict(zip(arguments, all_observed(**arguments), strict=True))
    check_rows(**{name: columns[0].rows for name, columns in sides.items()})
    return sides


def _estimate(sides: list[list[Column]], method: str, bins: int | None) -> _Estimate:
    columns = [column for side in sides for column in side]
    if method == "mdl":
        return _by_cuts(sides)
    if method == "knn":
        return _by_neighbours(sides, by_rank=False)
    if method == "auto" and bins is None and not all(map(is_discrete, columns)):
        if len(columns) == 2:
            return _at_best_resolution(columns)
        return _by_neighbours(sides, by_rank=True)
    return _by_counts([_discretised(side, bins) for side in sides], shuffle=method == "auto")


def _of_codes(codes: np.ndarray) -> Column:
    return Column("", Kind.NUMERIC, codes[:, None])


@contextmanager
def _coded(columns: Sequence[Column], bins: int | None, *, adaptive: bool) -> Iterator[Coded]:
    names, kinds, blocks = zip(*columns, strict=True)
    rows = columns[0].rows
    with running() as engine:
        table = Table(names, kinds, engine.spread([Batch(rows, blocks)]), [rows])
        yield code_table(rows_that_count(table), bins=bins, adaptive=adaptive)[0]


def _discretised(columns: list[Column], bins: int | None) -> list[Column]:
    """Measurements in equal-frequency bins. Without `bins`, whole numbers stay as they are."""

    def in_bins(column: Column) -> Column:
        with _coded([column], bins, adaptive=False) as coded:
            return _of_codes(coded.codes.collect(partial(Codes.column, position=0), "Binning")[0])

    return [
        in_bins(each) if (each.kind.ordered if bins else is_continuous(each)) else each for each in columns
    ]


def _at_best_resolution(columns: list[Column]) -> _Estimate:
    with _coded(columns, None, adaptive=True) as coded:
        (table,) = coded.tables(np.array([0]), coded.key(1))
    mergeable = coded.layout.mergeable
    found = binned.Scorer(coded.rows).relevance(table, mergeable[:1], int(mergeable[1]))
    return _Estimate(float(found.gain[0]), float(found.chance[0]))


def _by_counts(sides: list[list[Column]], *, shuffle: bool) -> _Estimate:
    matrix = np.array([joint_codes(side) for side in sides], np.int32)
    levels, rows = matrix.max(axis=1).astype(np.int64) + 1, matrix.shape[1]
    key = (Key().then(2, levels[2]) if len(sides) > 2 else Key()).then(1, levels[1])
    (job,) = plan(np.array([0]), levels[:1], key, rows)
    scorer = binned.Scorer(rows, shuffle=shuffle, test=False)
    found = scorer.conditional(count(Codes.of_matrix(matrix), job), int(levels[1]))
    return _Estimate(float(found.gain[0]), float(found.chance[0]))


def _numbers_and_classes(sides: list[list[Column]]) -> tuple[list[Column], list[Column]] | None:
    for numbers, classes in (sides[:2], sides[1::-1]):
        if len(sides) == 2 and all(map(is_discrete, classes)) and any(each.kind.ordered for each in numbers):
            return numbers, classes
    return None


def _by_cuts(sides: list[list[Column]]) -> _Estimate:
    from infosift.estimators import mdl

    if (split := _numbers_and_classes(sides)) is None:
        raise InputError(
            'method="mdl" needs numbers on one side, classes on the other and no given=. Use method="auto".'
        )
    classes = joint_codes(split[1])

    def cut(column: Column) -> Column:
        values = as_points("x", [column], 'Use method="auto".')[:, 0]
        return _of_codes(mdl.codes(values, classes))

    return _by_counts(
        [[cut(each) if each.kind.ordered else each for each in split[0]], split[1]], shuffle=False
    )


def _by_neighbours(sides: list[list[Column]], *, by_rank: bool) -> _Estimate:
    from infosift.estimate.points import points_of
    from infosift.estimators import neighbours

    if not any(column.kind.ordered for side in sides for column in side):
        raise InputError('method="knn" needs numbers, but every column holds labels. Use method="auto".')
    placed = partial(points_of, by_rank=by_rank)
    if split := _numbers_and_classes(sides):
        return _Estimate(neighbours.class_information(placed(split[0]), joint_codes(split[1])))
    x, y, given = (*sides, [])[:3]
    numbers, labels = ([each for each in given if each.kind.ordered == ordered] for ordered in (True, False))
    condition, strata = placed(numbers) if numbers else None, joint_codes(labels) if labels else None
    return _Estimate(neighbours.numeric_information(placed(x), placed(y), condition, strata))
