"""Selection by information inside scikit-learn's pipelines."""

from numbers import Real
from typing import Any, Self

import numpy as np

from infosift.analyses.rank import rank
from infosift.analyses.select import select
from infosift.sources import open_source

try:
    from sklearn.base import BaseEstimator
    from sklearn.feature_selection import SelectorMixin
    from sklearn.utils import Tags, _safe_indexing
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'infosift.sklearn needs scikit-learn. Install it with: pip install "scikit-learn>=1.6"',
        name="sklearn",
    ) from error

__all__ = ["InformationSelector", "mutual_info", "mutual_info_test"]


class InformationSelector(SelectorMixin, BaseEstimator):
    """Keeps the columns that `infosift.select` picks. Text, dates and missing values need no preparation.

    After `fit`, `selection_` is the whole result, with the reason for each column left out.
    `transform` returns the kind of table that it is given, with the same values and dtypes.
    `categorical` names the columns whose numbers are labels, and "target" stands for y.
    """

    categorical: Any = None  # a selector that an earlier release pickled has none of its own

    def __init__(
        self,
        k: int | None = None,
        criterion: str = "jmi",
        *,
        method: str = "auto",
        bins: int | None = None,
        categorical: Any = None,
    ) -> None:
        self.k = k
        self.criterion = criterion
        self.method = method
        self.bins = bins
        self.categorical = categorical

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`sample_weight` and `groups` are `select`'s `weights` and `groups`."""
        X = _table(X)
        validate_data(self, X, y, skip_check_array=True)
        options = {name: getattr(self, name) for name in ("k", "criterion", "method", "bins", "categorical")}
        if isinstance(sample_weight, Real):  # scikit-learn takes one number as the weight of every row
            sample_weight = np.full(X.shape[0], sample_weight)
        weights, groups = _by_position(X, sample_weight), _by_position(X, groups)
        self.selection_ = select(X, _target(X, y), weights=weights, groups=groups, **options)
        picked = set(self.selection_.names)
        self.support_ = np.array([name in picked for name in open_source(X).names])
        return self

    def transform(self, X: Any) -> Any:
        columns = self.get_support(indices=True)
        X = _table(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        if not hasattr(X, "iloc"):
            return _safe_indexing(X, columns, axis=1) if len(columns) else X[:, :0]
        kept = X.iloc[:, columns]
        named = X.columns.inferred_type == "string"
        return kept.set_axis(self.get_feature_names_out(), axis=1) if named else kept

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def mutual_info(X: Any, y: Any, *, categorical: Any = None) -> np.ndarray:
    """Each column's score from `infosift.rank`, in the columns' order: a `score_func` for SelectKBest."""
    return mutual_info_test(X, y, categorical=categorical)[0]


def mutual_info_test(X: Any, y: Any, *, categorical: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """The scores and their unadjusted p-values: a `score_func` for SelectFdr, SelectFpr and SelectFwe."""
    ranked = {column.name: column for column in rank(X, _target(X, y), categorical=categorical).columns}
    columns = [ranked[name] for name in open_source(X).names]
    return np.array([each.score for each in columns]), np.array([each.p_value for each in columns])


def _target(X: Any, y: Any) -> Any:
    """With its dtype and name."""
    y = _by_position(X, y)
    return y if hasattr(y, "name") or hasattr(y, "categories") else column_or_1d(y, warn=True)


def _by_position(X: Any, values: Any) -> Any:
    """scikit-learn pairs rows by position, so their labels must have no say."""
    labelled = hasattr(values, "iloc") and hasattr(X, "iloc") and len(values) == len(X)
    return values.set_axis(X.index) if labelled else values


def _table(X: Any) -> Any:
    """A frame as it is, since converting it would lose its dtypes, and anything else as a matrix."""
    if hasattr(X, "columns"):
        return X
    if isinstance(X, list) and np.asarray(X).dtype.kind == "U":
        X = np.asarray(X, object)  # numbers beside text stay numbers
    return check_array(X, dtype=None, accept_sparse=["csr", "csc"], ensure_all_finite=False)
