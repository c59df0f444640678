"""`rank` as a score function for scikit-learn's own selectors."""

from typing import Any

import numpy as np

from infosift.analyses.rank import rank
from infosift.sklearn.inputs import as_target
from infosift.sources import open_source


def mutual_info(X: Any, y: Any, *, categorical: Any = None) -> np.ndarray:
    """Each column's score from `infosift.rank`, in the columns' order: a `score_func` for SelectKBest."""
    return mutual_info_test(X, y, categorical=categorical)[0]


def mutual_info_test(X: Any, y: Any, *, categorical: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """The scores and their unadjusted p-values: a `score_func` for SelectFdr, SelectFpr and SelectFwe."""
    ranked = {column.name: column for column in rank(X, as_target(X, y), categorical=categorical).columns}
    columns = [ranked[name] for name in open_source(X).names]
    return np.array([each.score for each in columns]), np.array([each.p_value for each in columns])
