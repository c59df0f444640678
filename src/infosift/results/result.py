"""What every result can do."""

from __future__ import annotations

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def presentation() -> ModuleType:
    """The one seam to presentation, which is slow to import."""
    from infosift import present

    return present


def plain(value: Any) -> Any:
    """As strict JSON holds it: infinity is the string "inf", and NaN is None."""
    if value is None or type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value)):
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, str) else value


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
