"""Arguments as scikit-learn means them, made ready for an analysis."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, column_or_1d


def as_target(X: Any, y: Any) -> Any:
    """With its dtype and name."""
    y = by_position(X, y)
    return y if hasattr(y, "name") or hasattr(y, "categories") else column_or_1d(y, warn=True)


def by_position(X: Any, values: Any) -> Any:
    """scikit-learn pairs rows by position, so their labels must have no say."""
    labelled = hasattr(values, "iloc") and hasattr(X, "iloc") and len(values) == len(X)
    return values.set_axis(X.index) if labelled else values


def as_table(X: Any) -> Any:
    """A frame as it is, since converting it would lose its dtypes, and anything else as a matrix."""
    if hasattr(X, "columns"):
        return X
    if isinstance(X, list) and np.asarray(X).dtype.kind == "U":
        X = np.asarray(X, object)  # numbers beside text stay numbers
    return check_array(X, dtype=None, accept_sparse=["csr", "csc"], ensure_all_finite=False)


def as_weights(X: Any, sample_weight: Any) -> Any:
    """scikit-learn takes one number as the weight of every row."""
    if isinstance(sample_weight, Real):
        return np.full(X.shape[0], sample_weight)
    return by_position(X, sample_weight)
