"""What every result can do."""

from __future__ import annotations

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from os import PathLike
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PLAIN_TYPES = frozenset([str, int, bool, type(None)])


def presentation() -> ModuleType:
    """The one seam to presentation, which is slow to import."""
    from infosift import present

    return present


def plain(value: Any) -> Any:
    """As strict JSON holds it: infinity is the string "inf", and NaN is None."""
    kind: type = type(value)
    if kind in _PLAIN_TYPES:
        return value
    if kind is float:
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, (list, tuple)):
        return list(map(plain, value))
    if (names := _field_names(kind)) is not None:
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return dict(zip(map(str, value), map(plain, value.values()), strict=True))
    if isinstance(value, np.ndarray | np.generic):
        listed = value.tolist()
        return listed if isinstance(listed, np.generic) else plain(listed)  # a long double has no Python type
    return str(value) if isinstance(value, str) else value


@cache
def _field_names(kind: Any) -> tuple[str, ...] | None:
    return tuple(field.name for field in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else None


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(ABC):
    """Subclasses are dataclasses with the same four settings, marked with `pickling.record`."""

    has_rows: ClassVar[bool] = True

    unit: str
    notices: tuple[str, ...] = ()
    readings: tuple[str, ...] = ()
    """For each input that was a file, one line on how it was read."""
    inputs: tuple[str, ...] = ()
    """The absolute paths of the files read, which no output may replace."""
    groups: str | None = None
    """The column that says which rows belong together, or "row order". None if they are independent."""
    group_kind: str | None = None
    """What such rows make up: a "group", a "period" of time or a "stretch" of rows."""
    effective_rows: float | None = None
    """How many equally weighted rows would tell as much."""
    assumption: str = ""
    """These in words, with how to overrule them."""

    @abstractmethod
    def content(self) -> dict[str, Any]:
        """What `to_dict` holds beside the unit and the notices."""

    @abstractmethod
    def records(self) -> list[dict[str, Any]]:
        """The rows of the main table, for pandas and CSV."""

    def headings(self) -> list[str]:
        """Of the main table, for a result that may have no rows in it."""
        return []

    def slice_records(self) -> list[dict[str, Any]]:
        """Its rows in a table of many slices."""
        return self.records()

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        assumed = {"groups": self.groups, "effective_rows": self.effective_rows} if self.has_rows else {}
        return plain({"unit": self.unit, **self.content(), **assumed, "notices": self.notices})

    def to_pandas(self) -> pd.DataFrame:
        return presentation().to_pandas(self)

    def plot(self, *, ax: Axes | None = None) -> Figure:
        """A matplotlib figure; with `ax`, the main panel is drawn there."""
        return presentation().plot(self, ax)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """A page that needs no network, also written to `path` if there is one."""
        return presentation().to_html(self, path)

    def __repr__(self) -> str:
        return presentation().to_text(self)

    def _repr_html_(self) -> str:
        return presentation().to_notebook(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.to_dict() == other.to_dict()
