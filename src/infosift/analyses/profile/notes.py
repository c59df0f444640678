"""What a newcomer to a table should know about each column: keys, constants and copies."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from infosift.phrases import counted
from infosift.results.profile import COPY, KEY, MAYBE_KEY, Dependency
from infosift.table.batch import Kind
from infosift.table.schema import MOST_CLASSES, Schema, runs_with_the_rows

_NEARLY_CONSTANT = 0.99


class Facts(NamedTuple):
    """Of one column. Counts are of rows."""

    position: int
    present: int
    distinct: int
    commonest: int
    is_estimated: bool


def own_notes(column: Facts, schema: Schema, *, is_group_key: bool) -> Iterator[str]:
    at, repeats = column.position, column.present - column.distinct
    if column.distinct == 0:
        yield "all missing"
    elif column.distinct == 1:
        yield "constant" if column.present == schema.rows else "constant where it is not missing"
    elif column.commonest >= _NEARLY_CONSTANT * column.present:
        yield "nearly constant"
    elif column.distinct == schema.rows and (schema.identifier[at] or schema.kinds[at] != Kind.NUMERIC):
        yield f"{KEY} that numbers the rows" if schema.row_number[at] else KEY
    elif column.distinct == schema.rows and schema.many_wholes[at]:
        yield MAYBE_KEY
    elif schema.identifier[at]:
        about = "about " * column.is_estimated
        yield (
            f"nearly a key, but for {about}{counted(repeats, 'repeat')}"
            if repeats > 0
            else "nearly a key, but for its gaps"
        )
    if is_group_key:
        yield "the key of the groups"
    if column.is_estimated:
        yield "too many values to count, so judged from a sample of them"


def copy_notes(
    names: Sequence[str],
    fingerprints: Iterable[Hashable | None],
    orders: Iterable[Hashable | None],
    dependencies: Iterable[Dependency],
    present: np.ndarray,
) -> dict[str, str]:
    """For each column that repeats an earlier one, the closest way in which it does."""
    exact = {(each.column, each.determines) for each in dependencies if not each.exceptions}
    places = {name: place for place, name in enumerate(names)}
    twins = sorted(
        (places[first], later, first)
        for first, later in exact
        if (later, first) in exact
        and places[first] < places[later]
        and present[places[first]] == present[places[later]]
    )
    return {
        **{later: f'{COPY} "{first}", recoded' for _, later, first in reversed(twins)},
        **{later: f'{COPY} "{first}", on another scale' for later, first in _repeats(names, orders)},
        **{later: f'{COPY} "{first}"' for later, first in _repeats(names, fingerprints)},
    }


def order_of(ranks: np.ndarray) -> int | None:
    """A hash of sampled ranks that two columns share if they put the rows in one order, up or down.

    None where that says little: with few values, or if they just run with the rows.
    """
    present, values = ranks > 0, ranks.max()
    if values <= MOST_CLASSES or runs_with_the_rows(ranks[present].astype(np.int64)):
        return None
    either_way = min(ranks.tobytes(), ((values + 1 - ranks) * present).astype(ranks.dtype).tobytes())
    return int.from_bytes(blake2b(either_way).digest())


def _repeats(names: Sequence[str], signs: Iterable[Hashable | None]) -> Iterator[tuple[str, str]]:
    firsts: dict[Hashable, str] = {}
    for name, sign in zip(names, signs, strict=True):
        if sign is not None and firsts.setdefault(sign, name) != name:
            yield name, firsts[sign]
