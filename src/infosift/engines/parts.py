"""What an engine offers."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

T = TypeVar("T")
U = TypeVar("U")


class PassEnded(Exception):
    """Raised by a step whose pass is of no more use. `fold` raises it in turn, and nothing is logged."""


class Parts(ABC, Generic[T]):
    """One value for each partition, wherever it lives.

    Steps may run on other machines and more than once, so they pickle and never change their input.
    """

    @abstractmethod
    def map(self, step: Callable[[T], U]) -> Parts[U]:
        """Lazy: the step runs again in every pass, unless its result is kept."""

    @abstractmethod
    def zip(self, step: Callable[[T, U], object], values: Sequence[U]) -> Parts:
        """Like `map`, with one more argument that differs by partition."""

    @abstractmethod
    def head(self) -> Parts[T]:
        """The first partition or first few, for a question that any of them can answer."""

    @abstractmethod
    def keep(self, *, spill: bool = False, costly: bool = False) -> Parts[T]:
        """Hold each value (it has `nbytes`) from its first use, while memory lasts.

        The rest are made again in every pass, or with `spill` written to a temporary file.
        `costly` ones may be written there too, but only where the disk has room to spare.
        """

    @abstractmethod
    def fold(self, step: Callable[[T], U], merge: Callable[[U, U], U], doing: str) -> U:
        """One pass. `merge` is associative and sees partitions in order; `doing` labels the progress bar."""

    @property
    def is_at_hand(self) -> bool:
        """One partition on this machine. Once it is made, several passes over it may run side by side."""
        return False

    def collect(self, step: Callable[[T], U], doing: str) -> list[U]:
        """One pass that returns each partition's answer."""
        return self.fold(partial(_listed, step), operator.add, doing)


def _listed(step: Callable[[T], U], value: T) -> list[U]:
    return [step(value)]


class Engine(Protocol):
    memory_limit: int
    """The bytes that kept values may take."""

    def expect_columns(self, count: int) -> None:
        """Before a file is read. Each column of a partition in work takes room, however few its rows."""

    def spread(self, partitions: Sequence[T]) -> Parts[T]:
        """Start from at least one picklable description of a partition.

        One whose `continues` is true is cheapest to read right after the one before, in the same process.
        """

    def partitions_of(self, collection: Any) -> Parts[Any]:
        """Start from the partitions of a Dask DataFrame."""
