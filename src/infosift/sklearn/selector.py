"""`select` as a step of a pipeline."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils.validation import check_is_fitted, validate_data

from infosift.analyses.select import select
from infosift.pipeline.options import listed
from infosift.sklearn.inputs import as_table, as_target, as_weights, by_position
from infosift.sources import open_source

_OPTIONS = ("k", "criterion", "keep", "method", "bins", "categorical")


class InformationSelector(SelectorMixin, BaseEstimator):
    """Keeps the columns that `infosift.select` picks. Text, dates and missing values need no preparation.

    After `fit`, `selection_` is the whole result, with the reason for each column left out.
    `transform` returns the kind of table that it is given, with the same values and dtypes.
    `keep` names columns to pick first, those of an array by position. `categorical` names those whose
    numbers are labels, and "target" stands for y.
    """

    # A selector that an earlier release pickled has neither of its own.
    keep: Any = None
    categorical: Any = None

    def __init__(
        self,
        k: int | None = None,
        criterion: str | None = None,
        *,
        keep: Any = None,
        method: str = "auto",
        bins: int | None = None,
        categorical: Any = None,
    ) -> None:
        self.k = k
        self.criterion = criterion
        self.keep = keep
        self.method = method
        self.bins = bins
        self.categorical = categorical

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`sample_weight` and `groups` are `select`'s `weights` and `groups`."""
        X = as_table(X)
        validate_data(self, X, y, skip_check_array=True)
        options = {name: getattr(self, name) for name in _OPTIONS}
        if not hasattr(X, "columns"):
            options["keep"] = [
                f"x{each}" if isinstance(each, Integral) else each for each in listed(self.keep)
            ]
        weights, groups = as_weights(X, sample_weight), by_position(X, groups)
        self.selection_ = select(X, as_target(X, y), weights=weights, groups=groups, **options)
        picked = set(self.selection_.names)
        self.support_ = np.array([name in picked for name in open_source(X).names])
        return self

    def transform(self, X: Any) -> Any:
        columns = self.get_support(indices=True)
        X = as_table(X)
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
