import numpy as np
import pytest

import infosift
from infosift.present.exports import to_csv


@pytest.fixture(scope="module")
def passengers():
    sex = ["female"] * 300 + ["male"] * 600
    survived = [1] * 222 + [0] * 78 + [1] * 114 + [0] * 486
    return {
        "Sex": sex,
        "Survived": survived,
        "Boat": np.where(survived, "yes", "no"),
        "Ship": ["Titanic"] * 900,
    }


def test_a_sentence_gives_the_extremes_against_all_rows(passengers):
    def sentence(positive):
        return infosift.explain(passengers, "Survived", positive, columns="Sex").columns[0].sentence

    assert (
        sentence(None)
        == "Survived is 74% where Sex is female, and 19% where it is male, against 37% overall."
    )
    assert sentence(0).startswith('Survived is "0" in 81% of rows where Sex is male, and in 26% where it is')


def test_the_report_goes_from_the_question_to_the_technical_table(passengers):
    page = infosift.explain(passengers, "Survived").to_html().partition("</style>\n<div")[2]
    parts = [
        "When is Survived",
        "37% of 900 rows",
        "Likely leak",
        "2. Sex",
        "as constant",
        "Technical details",
    ]
    places = [page.index(part) for part in parts]
    assert places == sorted(places)
    assert page.count("<img") == 2
    assert [word for word in ("nats", "entropy", "mutual information") if word in page[: places[-1]]] == []


def test_a_plot_draws_each_rate_and_interval_against_the_base_rate(passengers):
    result = infosift.explain(passengers, "Survived", columns="Sex")
    ax = result.plot().axes[0]
    lines, dots = ax.collections
    segments = result.columns[0].segments
    assert dots.get_offsets()[:, 0].tolist() == [result.base_rate, *(each.rate for each in segments)]
    assert [tuple(line[:, 0]) for line in lines.get_segments()[1:]] == [
        (each.low, each.high) for each in segments
    ]
    assert [bar.get_width() for bar in ax.child_axes[0].patches] == pytest.approx([1, 1 / 3, 2 / 3])


def test_nothing_to_explain_has_every_view():
    result = infosift.explain({"x": [0, 0, 1, 1] * 20, "y": [0, 1] * 40}, "y")
    assert "No column tells more about y than chance would" in str(result)
    assert to_csv(result).startswith("column,score,label,rows,share,rate")
    assert result.to_pandas().empty and "<img" not in result.to_html() and result.plot().axes


@pytest.mark.parametrize("classes", [2, 12, 1000])
def test_pairs_shares_and_means_fit_the_terminal_and_draw(classes):
    random = np.random.default_rng(0)
    a, b, c = random.normal(size=(3, 4000))
    y = np.sign(a * b) + c / 4 + random.normal(size=4000) / 4
    y = np.quantile(y, np.arange(1, classes) / classes).searchsorted(y)
    result = infosift.explain(
        {"a": a, "b": b, "c": c}, np.char.add("a long class ", y.astype(str)) if classes == 12 else y
    )
    assert "together" in str(result) and max(map(len, str(result).splitlines())) <= 100
    assert result.to_html().count("<img") == len(result.columns) + len(result.pairs)
