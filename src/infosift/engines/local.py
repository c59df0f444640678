"""The engine on this machine's threads."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial, reduce
from typing import Any, NamedTuple, TypeVar

from infosift.engines.parts import Parts
from infosift.engines.progress import Progress
from infosift.engines.sizes import DEFAULT_LIMIT, WORTH_HOLDING
from infosift.engines.store import Store, return_unused_memory
from infosift.kernels.threads import in_order
from infosift.table.batch import Batch

T = TypeVar("T")
U = TypeVar("U")

_PARTITION_IN_WORK = 60_000_000
"""Bytes, roughly: a partition as read, as typed and as codes."""
_COLUMN_IN_WORK = 4_000
"""Bytes, in Arrow's and Python's objects."""
_LONG_BATCH = 2_000_000
"""Rows. Sorting this many takes a tenth of a second."""


class LocalEngine:
    def __init__(self, memory_limit: int | None, progress: Progress, threads: int | None) -> None:
        self.memory_limit = memory_limit or DEFAULT_LIMIT
        self.progress = progress
        self.store = Store(self.memory_limit)
        self.at_once = threads or max(self.memory_limit // _PARTITION_IN_WORK, 2)
        """Partitions in work. Further cores share their columns, so that memory does not grow with cores."""
        self.has_long_steps = False
        """Otherwise a single partition is not worth handing to another thread."""
        self._limited, self._threads = memory_limit is not None, threads

    def expect_columns(self, count: int) -> None:
        if not self._threads and count * _COLUMN_IN_WORK > _PARTITION_IN_WORK:
            self.at_once = min(self.at_once, max(self.memory_limit // (count * _COLUMN_IN_WORK), 1))

    def spread(self, partitions: Sequence[T]) -> Parts[T]:
        self.has_long_steps |= any(isinstance(each, Batch) and each.rows > _LONG_BATCH for each in partitions)
        return LocalParts(
            self,
            [
                _Recipe(partial(_itself, each), self._limited or not isinstance(each, Batch))
                for each in partitions
            ],
        )

    def partitions_of(self, collection: Any) -> Parts[Any]:
        return self.spread(collection.to_delayed()).map(_computed)

    def close(self) -> None:
        self.store.close()


class _Recipe(NamedTuple):
    make: Callable[[], Any]
    budgeted: bool
    """False for rows that the user holds in memory without naming a limit. Their codes are smaller still."""

    def then(self, step: Callable[..., Any], *more: Any) -> _Recipe:
        return _Recipe(partial(_after, self.make, step, *more), self.budgeted)


@dataclass(frozen=True)
class LocalParts(Parts[T]):
    engine: LocalEngine
    recipes: list[_Recipe]

    @property
    def is_at_hand(self) -> bool:
        return len(self.recipes) == 1

    def map(self, step: Callable[[T], U]) -> Parts[U]:
        return LocalParts(self.engine, [recipe.then(step) for recipe in self.recipes])

    def zip(self, step: Callable[[T, U], object], values: Sequence[U]) -> Parts:
        pairs = zip(self.recipes, values, strict=True)
        return LocalParts(self.engine, [recipe.then(step, value) for recipe, value in pairs])

    def head(self) -> Parts[T]:
        return LocalParts(self.engine, self.recipes[:1])

    def keep(self, *, spill: bool = False, costly: bool = False) -> Parts[T]:
        store = self.engine.store
        largest = math.inf if spill else store.limit / WORTH_HOLDING / len(self.recipes)
        alike = len(self.recipes) if costly else 0

        def kept(make: Callable[[], T], budgeted: bool) -> _Recipe:
            return _Recipe(_Kept(store, make, spill, largest, alike) if budgeted else cache(make), budgeted)

        return LocalParts(self.engine, [kept(*recipe) for recipe in self.recipes])

    def fold(self, step: Callable[[T], U], merge: Callable[[U, U], U], doing: str) -> U:
        self.engine.progress.begin(doing, len(self.recipes))
        if len(self.recipes) == 1 and not self.engine.has_long_steps:
            return step(self.recipes[0].make())
        answers = in_order(lambda recipe: step(recipe.make()), self.recipes, at_once=self.engine.at_once)
        with closing(answers):  # stops the threads at once, even if a traceback keeps this frame alive
            merged = reduce(merge, self._counted(answers))
        return_unused_memory()
        return merged

    def _counted(self, answers: Iterable[U]) -> Iterator[U]:
        for answer in answers:
            self.engine.progress.done += 1
            yield answer


class _Kept:
    """One partition's value in the store, for as long as anything can still ask for it."""

    def __init__(
        self, store: Store, make: Callable[[], Any], spill: bool, largest: float, alike: int
    ) -> None:
        self._store, self._spill, self._largest, self._key = store, spill, largest, object()
        self._make: Callable[[], Any] | None = make
        self._alike = alike
        """How many such values want room on disk, if this one is costly to make."""

    def __call__(self) -> Any:
        value = self._store.get(self._key)
        if value is None:
            assert self._make is not None, "used after its analysis ended"
            value = self._make()
            if value.nbytes <= self._largest:
                self._store.put(self._key, value, spill=self._spill)
            elif self._alike:
                self._store.put_if_roomy(self._key, value, self._alike * value.nbytes)
            if self._spill:
                self._make = None  # lets go of whatever was kept only to make this
        return value

    def __del__(self) -> None:
        self._store.drop(self._key)


def _itself(value: T) -> T:
    return value


def _after(make: Callable[[], Any], step: Callable[..., U], *more: Any) -> U:
    return step(make(), *more)


def _computed(delayed: Any) -> Any:
    """On this thread, unless the user has chosen a Dask scheduler, which may hold the partition."""
    import dask

    return delayed.compute(scheduler=dask.config.get("scheduler", None) or "synchronous")
