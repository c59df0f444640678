"""`explain`'s segments as a step of a pipeline."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from infosift.analyses.explain import explained
from infosift.analyses.explain.placing import places
from infosift.errors import InputError, check_choice
from infosift.pipeline.dataset import open_dataset
from infosift.pipeline.options import Options, listed
from infosift.results.explanation import ExplainedColumn
from infosift.sklearn.inputs import as_table, as_target, as_weights, by_position
from infosift.sources import open_source
from infosift.units import unit_of

_OUTPUTS = ("woe", "index", "label")


class InformationBinner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replaces each value by its segment in `infosift.explain`. Text, dates and gaps need no preparation.

    `output` is one of:

    - "woe": the segment's weight of evidence, with a column for each class if there are more than two,
      and for a numeric target its mean less the overall mean. What `fit` never saw gets 0.
    - "index": its place among the column's segments, or -1.
    - "label": its label, or "unseen".

    After `fit`, `explanation_` is the whole result. `positive` is by default 1 or True if y is a flag, and
    otherwise the rarer of two classes. `categorical` and `numeric` overrule the kinds of columns, and
    "target" stands for y.
    """

    def __init__(
        self,
        output: str = "woe",
        monotone: bool = False,
        *,
        positive: Any = None,
        categorical: Any = None,
        numeric: Any = None,
    ) -> None:
        self.output = output
        self.monotone = monotone
        self.positive = positive
        self.categorical = categorical
        self.numeric = numeric

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`sample_weight` and `groups` are `explain`'s `weights` and `groups`."""
        check_choice("output", self.output, _OUTPUTS)
        if isinstance(sample_weight, str):
            raise InputError(
                f'sample_weight is "{sample_weight}", but every column of X is binned. Give the values apart.'
            )
        X = as_table(X)
        validate_data(self, X, y, skip_check_array=True)
        options = Options(
            categorical=self.categorical,
            numeric=self.numeric,
            weights=as_weights(X, sample_weight),
            groups=by_position(X, groups),
        )
        y = as_target(X, y)
        positive = (
            1
            if self.positive is None and "target" not in listed(self.numeric) and _is_flag(y)
            else self.positive
        )
        with open_dataset(X, options, roles={"target": y}) as dataset:
            self.explanation_ = explained(
                dataset, positive, self.monotone, unit_of(None), every_column=True, with_pairs=False
            )
        self.names_ = list(open_source(X).names)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = as_table(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        by_name = {column.name: column for column in self.explanation_.columns}
        columns = [by_name[name] for name in self.names_]
        found = zip(columns, places(X, columns), strict=True)
        # Stored by columns, since writing them across the rows would take longer than all the rest.
        return np.vstack([self._outputs(column).T.take(own, axis=-1) for column, own in found]).T

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = super().get_feature_names_out(input_features)
        if self.output != "woe" or self.explanation_.measure != "shares":
            return names
        return np.array([f"{name}_{each}" for name in names for each in self.explanation_.classes], object)

    def _outputs(self, column: ExplainedColumn) -> np.ndarray:
        """For each segment, and last for what was not seen."""
        check_choice("output", self.output, _OUTPUTS)
        if self.output == "index":
            return np.array([*range(len(column.segments)), -1])
        if self.output == "label":
            return np.array([*(segment.label for segment in column.segments), "unseen"], object)
        evidence = np.array([self._evidence(segment) for segment in column.segments])
        return np.concatenate([evidence, np.zeros_like(evidence[:1])])

    def _evidence(self, segment: Any) -> Any:
        if self.explanation_.mean is not None:
            return 0.0 if segment.mean is None else segment.mean - self.explanation_.mean
        return segment.woe if segment.shares is None else list(segment.woe.values())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64"] if self.output == "woe" else []
        return tags


def _is_flag(y: Any) -> bool:
    values = np.asarray(y)
    return values.dtype.kind in "biuf" and bool(np.isin(values, (0, 1)).all())
