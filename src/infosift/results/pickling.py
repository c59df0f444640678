"""Results pickle as versioned plain data.

A result, and each record inside it, pickles as a call `restore(FORMAT, "ClassName", {field: value})`. So
classes may move between the modules of this package, and a new field needs only a default.
"""

import dataclasses
import pkgutil
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from infosift.errors import InputError
from infosift.results import migration

FORMAT = 1
"""Raise it when a stored field is renamed, removed or changes its meaning, and convert in `restore`."""

Record = TypeVar("Record", bound=type)

_RECORDS: dict[str, type] = {}


def record(cls: Record) -> Record:
    """Marks a dataclass or a named tuple as a result, or as a part of one."""
    _RECORDS[cls.__name__] = cls
    cls.__reduce__ = _reduce  # type: ignore[method-assign, assignment]
    cls.__setstate__ = _open_unversioned  # type: ignore[attr-defined]
    return cls


def restore(version: int, kind: str, fields: dict[str, Any]) -> Any:
    """The only name of ours in a pickle, so it must keep its module, its name and its arguments."""
    if kind not in _RECORDS:
        for module in pkgutil.iter_modules(import_module(__package__).__path__):
            import_module(f"{__package__}.{module.name}")
    if version > FORMAT or kind not in _RECORDS or not fields.keys() <= _field_names(_RECORDS[kind]).keys():
        raise InputError(
            "This result was pickled by a newer release of infosift. "
            "Upgrade to open it: pip install --upgrade infosift"
        )
    return _RECORDS[kind](**fields)


def _reduce(self: Any) -> tuple[Any, ...]:
    """Reading a deferred field makes its value, so the labels and values behind it stay out."""
    cls: type = type(self)
    return restore, (FORMAT, cls.__name__, {name: getattr(self, name) for name in _field_names(cls)})


def _open_unversioned(self: Any, state: dict[str, Any]) -> None:
    """Only 0.2.0's pickles set a state."""
    cls: type = type(self)
    fields = migration.fields_of(cls.__name__, state)
    self.__init__(**{name: fields[name] for name in _field_names(cls) if name in fields})


@cache
def _field_names(cls: Any) -> dict[str, None]:
    """As an ordered set."""
    is_tuple = issubclass(cls, tuple)
    return dict.fromkeys(cls._fields if is_tuple else (field.name for field in dataclasses.fields(cls)))
