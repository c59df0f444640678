import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.feature_selection import SelectFdr, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from infosift import rank
from infosift.sklearn import InformationSelector, mutual_info, mutual_info_test

NOT_REPEATS = dict.fromkeys(
    [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")],
    "a sampling weight of 2 is not twice the evidence, as a repeated row is",
)


@estimator_checks.parametrize_with_checks(
    [InformationSelector(), InformationSelector(k=2, criterion="mrmr")],
    expected_failed_checks=lambda _: NOT_REPEATS,
)
def test_standard_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
    ],
)
def test_checks_that_the_standard_ones_leave_out(check):
    getattr(estimator_checks, check)("InformationSelector", InformationSelector(k=2))


@pytest.fixture
def numbers():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 8))
    return x, x[:, 2] + x[:, 5] + rng.normal(size=600) / 2 > 0


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("output", ["default", "own"])
def test_transform_keeps_values_and_dtypes(numbers, library, output):
    x, y = numbers
    frame = library.DataFrame(
        {
            "noise": x[:, 0],
            "text": [None if abs(value) < 0.1 else "up" if value > 0 else "down" for value in x[:, 2]],
            "small": (x[:, 5] * 9).astype(np.int8),
        }
    )
    selector = InformationSelector().set_output(transform=library.__name__ if output == "own" else output)
    kept = pickle.loads(pickle.dumps(selector.fit(frame, y))).transform(frame)
    assert selector.get_feature_names_out().tolist() == ["text", "small"]
    assert kept.equals(frame[["text", "small"]])
    assert list(kept.dtypes) == list(frame.dtypes)[1:]


def test_sparse_stays_sparse(numbers):
    x, y = numbers
    kept = InformationSelector().fit_transform(sparse.coo_matrix(x > 0), y)
    assert np.array_equal(kept.toarray(), x[:, [2, 5]] > 0)


def test_grid_search_in_two_processes(numbers):
    pipeline = make_pipeline(InformationSelector(), LogisticRegression())
    search = GridSearchCV(pipeline, {"informationselector__k": [1, 2]}, cv=2, n_jobs=2).fit(*numbers)
    assert search.best_estimator_[0].get_support(indices=True).tolist() == [2, 5]


def test_mutual_info_is_a_score_function(numbers):
    best = SelectKBest(mutual_info, k=2).fit(*numbers)
    assert best.get_support(indices=True).tolist() == [2, 5]
    assert best.scores_.max() == rank(*numbers).columns[0].score


def test_mutual_info_test_serves_the_selectors_that_need_p_values(numbers):
    assert SelectFdr(mutual_info_test, alpha=0.01).fit(*numbers).get_support(indices=True).tolist() == [2, 5]


def test_whole_numbers_can_be_declared_classes():
    rng = np.random.default_rng(0)
    y = rng.integers(40, size=2000)
    x = np.c_[y % 2 + rng.normal(size=2000) / 3, rng.normal(size=2000)]
    assert InformationSelector(k=1).fit(x, y).selection_.target_kind == "numeric"
    for selector, classes in (
        (InformationSelector(categorical="target"), y),
        (InformationSelector(categorical="target"), pd.Series(y, name="digit")),
        (InformationSelector(), pd.Categorical(y)),
    ):
        selection = selector.fit(x, classes).selection_
        assert (selection.target_kind, selection.target_levels, selection.names) == ("class", 40, ["x0"])
    assert mutual_info(x, y, categorical="target")[0] == rank(x, y.astype(str)).columns[0].score


def test_rows_pair_by_position_whatever_their_labels(numbers):
    x, y = numbers
    frame = pd.DataFrame(x, index=np.random.default_rng(0).permutation(len(x)))
    selector = InformationSelector().fit(frame, pd.Series(y))
    assert (selector.get_support(indices=True).tolist(), selector.selection_.notices) == ([2, 5], ())
    assert mutual_info(frame, pd.Series(y)).tolist() == mutual_info(x, y).tolist()


def test_unequal_lengths_are_refused(numbers):
    with pytest.raises(ValueError, match="599 values"):
        InformationSelector().fit(numbers[0], numbers[1][1:])


def test_one_number_is_the_weight_of_every_row():
    X = np.random.default_rng(0).normal(size=(200, 3))
    plain, weighted = (InformationSelector().fit(X, X[:, 0] > 0, sample_weight=each) for each in (None, 2.0))
    assert weighted.selection_ == plain.selection_


def test_kept_columns_are_in_the_support(numbers):
    assert InformationSelector(keep=[7]).fit(*numbers).get_support(indices=True).tolist() == [2, 5, 7]
