"""Measures along one axis of arrays."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import NamedTuple, TypeAlias

import numpy as np

from infosift.errors import InputError


class Crossing(NamedTuple):
    """Row numbers, in sets x rows. Each row of p in a set meets each row of q in that set."""

    of_p: np.ndarray
    of_q: np.ndarray


OnRows: TypeAlias = Callable[[np.ndarray, np.ndarray, Crossing | None], np.ndarray]


def check_axis(axis: object, dimensions: int) -> None:
    if axis is not None and not (isinstance(axis, (int, Integral)) and -dimensions <= int(axis) < dimensions):
        raise InputError(f"axis is {axis!r}, but must be None or from {-dimensions} to {dimensions - 1}.")


def along_axis(on_rows: OnRows, p: np.ndarray, q: np.ndarray, axis: int | None) -> np.ndarray:
    """`on_rows` takes matrices with one distribution a row, and gives a value for each row or outcome.

    Where broadcasting pairs a row with several others, it gets the crossing, and answers in its order.
    """
    dimensions = max(p.ndim, q.ndim)
    check_axis(axis, dimensions)
    if axis is None or dimensions == 1:
        if p.shape != q.shape:
            raise _unequal(*(" x ".join(map(str, array.shape)) for array in (p, q)))
        p_row = p.reshape(1, -1)
        answer = on_rows(p_row, p_row if q is p else q.reshape(1, -1), None)
        return answer[0] if answer.ndim == 1 else answer.reshape(p.shape)

    same = q is p
    p, q = (
        array if array.ndim == 1 else np.moveaxis(array[(None,) * (dimensions - array.ndim)], axis, -1)
        for array in (p, q)
    )
    if p.shape[-1] != q.shape[-1]:
        raise _unequal(p.shape[-1], q.shape[-1])
    try:
        shape = np.broadcast_shapes(p.shape, q.shape)
    except ValueError:
        raise InputError(
            f"p is a batch of shape {p.shape[:-1]} and q of {q.shape[:-1]}. Give one q, or one for each p."
        ) from None
    p = _unrepeated(p, dimensions)
    answer = _broadcast(on_rows, p, p if same else _unrepeated(q, dimensions))
    if answer.shape != shape[: answer.ndim]:
        answer = np.broadcast_to(answer, shape[: answer.ndim]).copy()
    return answer if answer.ndim < dimensions else np.moveaxis(answer, -1, axis)


def _unrepeated(array: np.ndarray, dimensions: int) -> np.ndarray:
    """With all dimensions, and without the repeats of `np.broadcast_to`, which a reshape would write out."""
    once = (slice(None if stride else 1) for stride in array.strides[:-1])
    return array[(*[None] * (dimensions - array.ndim), *once)]


def _broadcast(on_rows: OnRows, p: np.ndarray, q: np.ndarray) -> np.ndarray:
    batch, outcomes = tuple(map(max, p.shape[:-1], q.shape[:-1])), p.shape[-1]
    p_rows = p.reshape(-1, outcomes)
    q_rows = p_rows if q is p else q.reshape(-1, outcomes)
    if p.shape == q.shape or 1 in (len(p_rows), len(q_rows)):
        answer = on_rows(p_rows, q_rows, None)
        return answer.reshape(batch + answer.shape[1:])

    shared = [axis for axis in range(len(batch)) if p.shape[axis] == q.shape[axis]]
    of_p = [axis for axis in range(len(batch)) if p.shape[axis] > q.shape[axis]]
    of_q = [axis for axis in range(len(batch)) if p.shape[axis] < q.shape[axis]]
    order = shared + of_p + of_q
    sets = math.prod(batch[axis] for axis in shared)
    numbers = (np.arange(side.size // outcomes).reshape(side.shape[:-1]) for side in (p, q))
    answer = on_rows(p_rows, q_rows, Crossing(*(each.transpose(order).reshape(sets, -1) for each in numbers)))
    answer = answer.reshape(*(batch[axis] for axis in order), *answer.shape[3:])
    return np.moveaxis(answer, range(len(order)), order)


def _unequal(p_outcomes: object, q_outcomes: object) -> InputError:
    return InputError(
        f"p and q differ in length: p has {p_outcomes} outcomes and q has {q_outcomes}. "
        "List the same outcomes in both, or pass dicts, which are aligned by label."
    )
