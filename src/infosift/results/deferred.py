"""The one way in which a result puts work off.

An object for each column of a wide table, or the curves of a plot, can cost more than the statistics did.
Such a field is given the arrays that its value comes from, and becomes that value when it is first read.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass, make_dataclass
from functools import cache
from inspect import Signature, signature
from itertools import repeat
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")

# On a small table, inspecting a class takes longer than making its rows.
_signature: Callable[[Any], Signature] = cache(signature)


class Deferred(ABC, Generic[T]):
    """Subclasses are frozen dataclasses of arrays, strings and numbers. No pickle of a result holds one."""

    @abstractmethod
    def make(self) -> T: ...


class DeferredField(Generic[T]):
    """A dataclass field that takes a value or a `Deferred`, and always gives the value."""

    def __init__(self, *default: T) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, instance: Any, value: T | Deferred[T]) -> None:
        vars(instance)[self._name] = value

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None and self._default:
            return self._default[0]
        if instance is None:
            raise AttributeError(self._name)  # which tells dataclasses that the field has no default
        value = vars(instance)[self._name]
        if isinstance(value, Deferred):
            value = vars(instance)[self._name] = value.make()
        return value


@dataclass(frozen=True)
class Rows(Deferred[tuple[T, ...]]):
    """A tuple of rows, from an array or a sequence for each field. NaN in an array becomes None."""

    row: type[T]
    fields: Mapping[str, np.ndarray | Sequence[Any]]
    """A field that has a default may be left out."""
    order: np.ndarray | None = None
    """Which place in the fields each row comes from, if not each in turn."""

    def make(self) -> tuple[T, ...]:
        values: list[Iterable[Any]] = [
            _listed(self.fields[name], self.order)
            if name in self.fields or parameter.default is parameter.empty
            else repeat(parameter.default)
            for name, parameter in _signature(self.row).parameters.items()
        ]
        if not is_dataclass(self.row):
            return tuple(map(self.row, *values))
        rows = tuple(map(_unfrozen(self.row), *values))
        for row in rows:
            row.__class__ = self.row
        return rows


@cache
def _unfrozen(row: Any) -> Any:
    """A frozen dataclass sets each field through a call, which makes it three times as slow to fill."""
    return make_dataclass(row.__name__, _signature(row).parameters, repr=False, eq=False)


def _listed(values: np.ndarray | Sequence[Any], order: np.ndarray | None) -> Sequence[Any]:
    if not isinstance(values, np.ndarray):
        return values if order is None else list(map(values.__getitem__, order.tolist()))
    if values.dtype.kind == "f" and np.isnan(values).any():
        values = np.where(np.isnan(values), np.array(None), values)
    return (values if order is None else values[order]).tolist()
