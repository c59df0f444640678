"""The keyword options that all analyses share."""

from collections.abc import Iterable
from typing import Any, TypedDict

from infosift.errors import suggestion


class Options(TypedDict, total=False):
    columns: Iterable[str] | str | None
    """Use only these columns."""
    ignore: Iterable[str] | str | None
    """Leave these columns out."""
    categorical: Iterable[str] | str | None
    """Treat these columns as unordered labels."""
    numeric: Iterable[str] | str | None
    """Treat these columns as numbers."""
    missing_values: Any
    """One more value, or several, that mean missing."""

    groups: Any
    """Which rows belong together: a column, a sequence or "row order". None detects it; False denies it."""
    weights: Any
    """A column or a sequence of sampling weights."""

    separator: str | None
    decimal: str | None
    encoding: str | None
    header: bool | None
    skip_rows: int | None
    sheet: str | int | None
    day_first: bool | None
    fold_case: bool | None

    threads: int | None
    memory_limit: int | str | None
    engine: Any
    """A Dask client."""
    progress: bool | None


FILE_OPTIONS = ("separator", "decimal", "encoding", "header", "skip_rows", "sheet", "day_first", "fold_case")
ENGINE_OPTIONS = ("threads", "memory_limit", "engine", "progress")


def check_options(options: Options) -> None:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {name!r}.{suggestion(name, Options.__annotations__)}")


def chosen(options: Options, names: Iterable[str]) -> dict[str, Any]:
    """Those of the named options that the user set."""
    return {name: value for name, value in options.items() if name in names and value is not None}


def listed(value: Any) -> tuple[Any, ...]:
    """An option that takes one item or several."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
