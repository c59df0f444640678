import pickle
import pickletools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import infosift
from infosift.sklearn import InformationBinner


@estimator_checks.parametrize_with_checks(
    [InformationBinner(), InformationBinner("index", monotone=True)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "weights are not repeats"
        for kind in ("dense", "sparse")
    },
)
def test_standard_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def customers():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.uniform(18, 80, 3000).astype(np.float32),
            "plan": random.choice(["basic", "plus", "pro"], 3000),
            "day": np.datetime64("2024-01-01", "s") + random.integers(10**8, size=3000),
            "since": np.datetime64("2020-01-01") + random.integers(1000, size=3000),
            "auto": random.random(3000) < 0.5,
            "noise": random.normal(size=3000),
        }
    )
    effects = [
        abs(frame.age - 50) > 20,
        frame.plan == "pro",
        frame.day.dt.day_of_week > 4,
        frame.since > "2021",
        frame.auto,
    ]
    y = 2 * np.sum(effects, axis=0) + random.logistic(size=3000) > 5
    frame.loc[::20, "age"] = np.nan
    return frame, y


def test_its_segments_are_those_of_explain(customers):
    frame, y = customers
    explanation = infosift.explain(frame, y, True, columns=list(frame))
    woe, index, label = (
        InformationBinner(output).set_output(transform="pandas").fit_transform(frame, y)
        for output in ("woe", "index", "label")
    )
    assert list(woe) == list(frame) and not woe.noise.any()
    for column in explanation.columns:
        assert (len(column.segments) > 1) == (column.name != "noise")
        for place, segment in enumerate(column.segments):
            rows = index[column.name] == place
            assert (rows.sum(), y[rows].mean()) == (segment.rows, pytest.approx(segment.rate))
            assert (set(woe[column.name][rows]), set(label[column.name][rows])) == (
                {segment.woe},
                {segment.label},
            )


def test_what_was_never_seen_is_no_evidence(customers):
    frame, y = customers
    new = frame[:2].assign(plan=["gold", None], since=None, age=[-1e9, np.inf])
    found = {
        output: InformationBinner(output).fit(frame, y).transform(new) for output in ("woe", "index", "label")
    }
    for output, unseen in (("woe", 0), ("index", -1), ("label", "unseen")):
        assert found[output][:, [1, 3]].ravel().tolist() == [unseen] * 4
    assert found["label"][:, 0].tolist() == ["under 30", "70 or more"]


def test_a_row_is_placed_alike_alone_and_in_any_container(customers):
    frame, y = customers
    binner = InformationBinner().fit(frame, y)
    expected = binner.transform(frame)
    assert np.array_equal(binner.transform(pl.from_pandas(frame)), expected)
    assert np.array_equal(binner.transform(frame.astype({"auto": float})), expected)
    assert np.array_equal(binner.transform(frame.astype(object)), expected)
    assert np.array_equal(binner.transform(frame.astype({"plan": "category"})), expected)
    assert np.array_equal(
        np.vstack([binner.transform(frame[row : row + 1]) for row in range(25)]), expected[:25]
    )


def test_numbers_in_place_of_dates_are_refused(customers):
    frame, y = customers
    with pytest.raises(infosift.InputError, match='"since" held dates'):
        InformationBinner().fit(frame, y).transform(frame.assign(since=1.5))


def test_many_classes_get_a_column_each_and_numbers_their_excess(customers):
    frame, _ = customers
    binner = InformationBinner().fit(frame[["plan"]], frame.plan.str.upper().rename("tier"))
    assert binner.get_feature_names_out().tolist() == ["plan_BASIC", "plan_PLUS", "plan_PRO"]
    assert binner.transform(pd.DataFrame({"plan": ["pro", "basic"]})).argmax(axis=1).tolist() == [2, 0]
    y = frame.noise + 3 * frame.auto
    excess = InformationBinner().fit_transform(frame[["auto"]], y)[:, 0]
    assert excess == pytest.approx(y.groupby(frame.auto).transform("mean") - y.mean())


def test_it_lets_a_linear_model_follow_a_curve(customers):
    model = make_pipeline(InformationBinner(), LogisticRegression())
    assert cross_val_score(model, *customers, cv=3, scoring="roc_auc").min() > 0.85


def test_a_pickle_names_only_the_class_and_plain_data(customers):
    binner = InformationBinner().fit(*customers)
    pickled = pickle.dumps(binner)
    ours = {text for _, text, _ in pickletools.genops(pickled) if str(text).startswith("infosift")}
    assert ours == {"infosift.sklearn.binner", "infosift.results.pickling"}
    assert np.array_equal(pickle.loads(pickled).transform(customers[0]), binner.transform(customers[0]))


def test_evidence_is_for_a_flag_being_set_even_where_it_mostly_is(customers):
    frame, y = customers
    for flag in (y, ~y, (~y).astype(float)):
        assert np.corrcoef(InformationBinner().fit_transform(frame[["auto"]], flag)[:, 0], flag)[0, 1] > 0


def test_a_target_of_few_numbers_can_be_declared_numeric(customers):
    frame, y = customers
    assert InformationBinner(numeric="target").fit_transform(frame, y + 2 * frame.auto).shape == frame.shape


def test_weights_cannot_be_a_column_that_is_binned(customers):
    with pytest.raises(infosift.InputError, match="Give the values"):
        InformationBinner().fit(*customers, sample_weight="age")


def test_a_pipeline_hands_it_sample_weights(customers):
    frame, y = customers
    weights = np.where(y, 3.0, 1.0)
    model = make_pipeline(InformationBinner(), LogisticRegression())
    model.fit(frame, y, informationbinner__sample_weight=weights)
    assert model[0].explanation_.base_rate == pytest.approx(np.average(y, weights=weights))


def test_dates_are_placed_alike_as_text_and_in_their_own_zone(customers):
    frame, y = customers
    dates = frame[["day", "since"]]
    expected = InformationBinner("label").fit_transform(dates, y)
    for same in (dates.astype(str), dates.assign(day=dates.day.dt.tz_localize("Asia/Tokyo"))):
        binner = InformationBinner("label").fit(same, y)
        assert np.array_equal(binner.transform(same), expected)
        assert np.array_equal(binner.transform(same[:1]), expected[:1])


def test_it_never_guesses_whether_a_new_date_puts_the_day_first(customers):
    frame, y = customers
    binner = InformationBinner("index").fit(frame.since.dt.strftime("%d/%m/%Y").to_frame(), y)
    settled = pd.DataFrame({"since": ["03/04/2020", "25/04/2022"]})
    parsed = settled.apply(pd.to_datetime, dayfirst=True)
    assert np.array_equal(binner.transform(settled), binner.transform(parsed))
    with pytest.raises(infosift.InputError, match="the day or the month first"):
        binner.transform(pd.DataFrame({"since": ["03/04/2020"]}))


def test_a_word_among_dates_that_matter_by_weekday_is_placed_as_explain_counted_it(customers):
    frame, y = customers
    days = frame[["day"]].astype(str).where(frame.noise < 2, "unknown")
    binner = InformationBinner("index").fit(days, y)
    rows = [segment.rows for segment in binner.explanation_.columns[0].segments]
    assert np.bincount(binner.transform(days)[:, 0]).tolist() == rows
