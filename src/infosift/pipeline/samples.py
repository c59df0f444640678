"""The two arguments of an estimated divergence, as the same columns with the same types."""

from typing import Any

from infosift.engines import Engine
from infosift.errors import InputError
from infosift.pipeline.alignment import in_one_type
from infosift.pipeline.count_series import refuse_value_counts
from infosift.pipeline.observations import Column, are_probabilities, observed
from infosift.sources.names import listed, numbered
from infosift.table.batch import Kind, Labels
from infosift.table.cells import is_frequency_table, missing_rows, stored_numbers

_EXACT = "use an exact measure, such as infosift.kl_divergence(x, y, normalize=True)"


def two_samples(
    x: Any, y: Any, engine: Engine, *, doubt_fractions: bool
) -> tuple[list[Column], list[Column]]:
    """With `doubt_fractions`, those that sum to 1 are refused as probabilities."""
    for argument, sample in (("x", x), ("y", y)):
        refuse_value_counts(argument, sample, "pass the values that were counted")
        if is_frequency_table(sample):
            raise InputError(
                f"{argument} is a dict of counts. Pass the values that were counted, or {_EXACT}."
            )
    first, second = observed(engine, row_by_row=False, x=x, y=y)
    if doubt_fractions and are_probabilities(first) and are_probabilities(second):
        raise InputError(f"x and y each sum to 1, as probabilities do. Pass observations, or {_EXACT}.")
    second = _in_order_of(first, second)
    if list(map(_type_of, first)) == list(map(_type_of, second)):
        return first, second
    for one, other in zip(first, second, strict=True):
        _check_alike(one, other, "x" if len(first) == 1 else f'Column "{one.name}" of x')
    pairs = list(map(in_one_type, first, second))
    return [one for one, _ in pairs], [other for _, other in pairs]


def _in_order_of(x: list[Column], y: list[Column]) -> list[Column]:
    """Columns match by name, unless there is only one, or a side has no names."""
    first, second = ([column.name for column in side] for side in (x, y))
    if len(x) != len(y):
        raise InputError(f"x has {len(x):,} columns and y has {len(y):,}. Give the same columns in both.")
    if len(x) == 1 or list(numbered(len(x))) in (first, second):
        return y
    if set(first) != set(second):
        raise InputError(
            f"x has the columns {listed(first)}, but y has {listed(second)}. Give the same in both."
        )
    return list(map(dict(zip(second, y, strict=True)).__getitem__, first))


def _check_alike(one: Column, other: Column, subject: str) -> None:
    comparable = one.kind == other.kind or {one.kind, other.kind} == {Kind.BOOLEAN, Kind.NUMERIC}
    if not comparable and not missing_rows(one.block).all() and not missing_rows(other.block).all():
        raise InputError(f"{subject} is {one.kind}, but in y it is {other.kind}. Give both one type.")


def _type_of(column: Column) -> tuple[Any, ...]:
    block = column.block
    return column.kind, type(block), None if isinstance(block, Labels) else stored_numbers(block).dtype.str
