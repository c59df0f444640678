"""What counts as a list of probabilities or weights, and what to say when it does not."""

from collections.abc import Iterator, ValuesView
from typing import Any

import numpy as np

from infosift.errors import InputError
from infosift.kernels.measures import SLACK

_FOR_OBSERVATIONS = "use infosift.estimate for raw observations"


def as_weights(name: str, given: Any) -> np.ndarray:
    """A real array with at least one axis and one entry. Entries are checked as they are summed."""
    try:
        weights = _as_array(given)
        if weights.dtype.kind == "O" and weights.ndim and not any(isinstance(w, str) for w in weights.flat):
            weights = weights.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold numbers, none of them missing, in rows of one length.") from None
    if weights.ndim == 0:
        raise InputError(
            f"{name} is {given!r:.60}, but must be a list, array, dict or Series of probabilities, "
            "or a scipy distribution of one variable, such as the distribution of a fit."
        )
    if weights.size == 0:
        raise InputError(f"{name} is empty. Give one probability for each outcome.")
    if weights.dtype.kind not in "fiub":
        found = "text" if weights.dtype.kind in "OUST" else f"{weights.dtype} values"
        raise InputError(f"{name} holds {found}. Give probabilities, or {_FOR_OBSERVATIONS}.")
    return weights


def _as_array(given: Any) -> np.ndarray:
    kind = type(given)  # asking a Series for an attribute that it lacks is slow
    if kind is np.ndarray or kind is list:
        return np.asarray(given)
    if hasattr(kind, "to_numpy") and not kind.__module__.startswith("pyarrow"):
        return given.to_numpy()
    if hasattr(kind, "toarray"):
        return given.toarray()
    if hasattr(kind, "filled"):
        return given.astype(float).filled(np.nan)
    return np.asarray(list(given) if isinstance(given, ValuesView | Iterator) else given)


def check_normalize(normalize: object) -> None:
    if normalize is not None and not isinstance(normalize, (bool, np.bool_)):
        raise InputError(f"normalize is {normalize!r}, but must be True, False or None.")


def check_rows(
    name: str, rows: np.ndarray, normalize: bool | None, *, may_fall_short: bool = False
) -> np.ndarray:
    """The total of each row. Refuses the first that is not a distribution."""
    if not 0 <= rows.min() <= rows.max() < np.inf:
        row, position = np.argwhere(~((rows >= 0) & (rows < np.inf)))[0]
        raise InputError(
            f"{row_name(name, rows, row)} has {rows[row, position]:g} at position {position}. "
            "Probabilities must be finite and at least 0; write 0 for an outcome that cannot happen."
        )
    with np.errstate(over="ignore"):
        totals = rows.sum(axis=1, dtype=float)
    if normalize is None:
        wrong = (totals > 1 + SLACK) | (totals <= 0 if may_fall_short else totals < 1 - SLACK)
    else:
        wrong = totals == (0 if normalize else np.inf)
    if wrong.any():
        row = wrong.argmax()
        found = f"{row_name(name, rows, row)} sums to {totals[row]:g}"
        if totals[row] == 0:
            raise InputError(
                f"{found}, so it is no distribution. Give some outcome a weight, or leave it out."
            )
        raise InputError(f"{found}, not 1. Pass normalize=True for counts, or {_FOR_OBSERVATIONS}.")
    return totals


def near_one(rows: np.ndarray) -> np.ndarray:
    """Each row times a power of two, which is exact, so that its sum neither overflows nor underflows."""
    rows = rows.astype(float, copy=False)
    return np.ldexp(rows, -np.frexp(rows.max(axis=1, keepdims=True))[1])


def as_probabilities(name: str, rows: np.ndarray, normalize: bool | None) -> np.ndarray:
    """The checked rows in float64, each summing to 1 unless `normalize` is False."""
    check_rows(name, rows, normalize)
    if normalize is not None and not normalize:
        return rows.astype(float)
    rows = near_one(rows) if normalize else rows.astype(float)
    return rows / rows.sum(axis=1, keepdims=True)


def row_name(name: str, rows: np.ndarray, row: int | np.integer) -> str:
    return name if len(rows) == 1 else f"Distribution {row} of {name}"
