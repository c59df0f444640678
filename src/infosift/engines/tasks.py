"""What a Dask worker runs. Its own threads are the parallelism, so each task stays on one."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any, TypeVar

from infosift.engines.parts import PassEnded
from infosift.kernels.threads import limit_threads

T = TypeVar("T")


class Held:
    """Kept values, which tell Dask their size: it spills by size, and brings tasks to what is large."""

    def __init__(self, values: Iterable[Any]) -> None:
        with limit_threads(1):
            self._values = list(values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __sizeof__(self) -> int:
        return sum(value.nbytes for value in self._values)


def merged(answers: Iterable[T | PassEnded], merge: Callable[[T, T], T]) -> T | PassEnded:
    """The end of a pass travels as an answer, since Dask logs whatever a task raises as an error."""
    try:
        with limit_threads(1):
            return reduce(merge, (unless_ended(answer) for answer in answers))
    except PassEnded as ended:
        return type(ended)()  # without the traceback, which holds the partition


def unless_ended(answer: T | PassEnded) -> T:
    if isinstance(answer, PassEnded):
        raise type(answer)
    return answer


def first_size(values: Iterable[Any]) -> int:
    with limit_threads(1):
        return next(iter(values)).nbytes
