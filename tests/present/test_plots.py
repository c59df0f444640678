import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import infosift
from infosift.present import lettering

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # A missing glyph, or a collapsed layout.


def drawn_texts(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=40)
    return [text.get_text() for text in figure.findobj(Text)]


@pytest.fixture
def bundled_font_only(monkeypatch):
    bundled = lettering._regular_fonts()[:1]
    monkeypatch.setattr(lettering, "_regular_fonts", lambda: bundled)
    lettering._family_with.cache_clear()
    yield
    lettering._family_with.cache_clear()


def test_awkward_names_are_drawn_as_typed(result_of, awkward, caplog):
    texts = drawn_texts(result_of(awkward).plot())
    assert {"weight [kg]", "cost_$_per_$", "=1+1"} <= set(texts)
    assert not caplog.records


def test_chinese_shows_where_a_font_has_it(ranking_of):
    if not lettering._family_with("年"):
        pytest.skip("no Chinese font is installed")
    assert "年龄" in drawn_texts(ranking_of(["年龄"]).plot())


def test_without_a_font_chinese_is_spelled_by_code(ranking_of, bundled_font_only):
    assert r"\u5e74\u9f84" in drawn_texts(ranking_of(["年龄"]).plot())


def test_many_long_names_make_a_figure_of_ordinary_size(result_of):
    figure = result_of([f"{'a long name ' * 9}{number}" for number in range(300)]).plot()
    assert len(drawn_texts(figure)) < 500
    assert max(figure.get_size_inches()) < 20


def test_long_names_that_differ_only_in_the_middle_stay_apart(result_of):
    sides = ("north", "south", "inner", "outer")
    texts = drawn_texts(result_of([f"{'survey_wave_' * 5}{side}{'_score' * 9}" for side in sides]).plot())
    assert all(any(side in text and len(text) < 35 for text in texts) for side in sides)


def test_the_main_panel_goes_on_the_given_axes(result_of):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert result_of(["a", "b", "c"]).plot(ax=right) is figure
    assert right.has_data() and not left.has_data()


def test_bars_are_the_scores_in_their_unit(ranking_of):
    result = ranking_of(["a", "b", "c"])
    [ax] = result.plot().axes
    assert [bar.get_width() for bar in ax.containers[0]] == [column.score for column in result.columns]
    assert "nats" in ax.get_xlabel()


def test_intervals_lie_on_the_bars_and_nothing_is_stacked(examples):
    result = infosift.rank(examples / "weather.csv", "play", method="plugin")
    [ax] = result.plot().axes
    drawn = [(left[0], right[0]) for left, right in ax.collections[0].get_segments()]
    assert np.allclose(drawn, [(column.low, column.high) for column in result.columns])
    assert {bar.get_x() for bar in ax.patches} == {0}


def test_a_notebook_can_show_the_figure(ranking_of):
    assert ranking_of(["a"]).plot()._repr_png_().startswith(b"\x89PNG")


def test_the_worms_show_the_winner_beside_the_uniform_and_the_binomial(examples):
    ax = infosift.fit(examples / "worms.csv", column="teeth", counts="worms").plot().axes[0]
    names = {text.get_text().partition(",")[0] for text in ax.get_legend().get_texts()}
    assert names == {"observed", "beta-binomial", "uniform", "binomial"}


def test_continuous_data_gets_a_q_q_plot():
    values = np.random.default_rng(0).lognormal(0, 2, 300)
    assert "Q-Q plot" in drawn_texts(infosift.fit(values, families=["lognorm", "gamma"]).plot())


def test_the_heat_map_puts_related_columns_side_by_side():
    first, second = [0, 1] * 50, [0, 0, 1, 1] * 25
    [ax] = infosift.pairwise({"a1": first, "b1": second, "a2": first, "b2": second}).plot().axes
    assert "".join(text.get_text()[0] for text in ax.get_yticklabels()) in ("aabb", "bbaa")
