"""Results built by hand, so that each view is tested on exactly the text and numbers that could break it."""

import math

import numpy as np
import pytest

from infosift.results.comparison import ComparedColumn, Comparison, FormatDifference, Level
from infosift.results.explanation import ExplainedColumn, Explanation, Segment
from infosift.results.fitting import FittedFamily, Fitting, Misfit, Overlay, Parameter, Picture, Skipped
from infosift.results.measurement import Measurement
from infosift.results.pairs import Pairs
from infosift.results.profile import CommonValue, Dependency, Profile, ProfiledColumn
from infosift.results.ranking import RankedColumn, Ranking
from infosift.results.selection import Dropped, Pick, Selection
from infosift.results.slices import Slice, Slices

AWKWARD = ("<script>x=1</script>", "weight [kg]", "rate [/s]", "cost_$_per_$", "=1+1", "年龄", "{{ 7 * 7 }}")


def target(names):
    levels = {"target_kind": "class", "target_levels": 2, "target_entropy": 0.69}
    return {"unit": "nats", "rows": 1000, "target": names[0], "method": "auto", **levels}


def ranking(names, **more):
    columns = [
        RankedColumn(name, "numeric", 4, 0.5 / at + 0.01, 0.01, 0.5 / at, 0.7 / at, at / 1e3, at / 1e2, ())
        for at, name in enumerate(names, 1)
    ]
    return Ranking(**target(names), columns=tuple(columns), **more)


def selection(names, **more):
    half = len(names) // 2
    picks = tuple(
        Pick(name, 0.3, 0.3, 0.2 / at, (), 0.3 - 0.1 / at) for at, name in enumerate(names[:half], 1)
    )
    dropped = tuple(Dropped(name, "no signal") for name in names[half:])
    return Selection(
        **target(names),
        criterion="jmi",
        picked=tuple(names[:half]),
        selected=picks,
        stop_reason="None adds.",
        dropped=dropped,
        **more,
    )


def explanation(names, **more):
    fields = {"rows": 100, "share": 0.1, "low": 0.01, "high": 0.9, "woe": 0.5, "contribution": 0.01}
    segments = tuple(
        Segment(label=name, values=(name,), rate=at / 10, **fields) for at, name in enumerate(names[:5], 1)
    )
    fields = {"kind": "categorical", "p_adjusted": 0.0, "significant": True, "notes": (), "date_part": None}
    columns = tuple(
        ExplainedColumn(
            name=name,
            score=0.5 / at,
            strength=0.7 / at,
            gain=0.5 / at,
            sentence=name,
            segments=segments,
            **fields,
        )
        for at, name in enumerate(names, 1)
    )
    classes = {"positive": names[-1], "classes": (names[-1], "no"), "base_rate": 0.3}
    return Explanation(**target(names), **classes, columns=columns, unexplained={}, **more)


def pairs(names, **more):
    loadings = np.random.default_rng(0).random((len(names), 3))
    matrix = loadings @ loadings.T / 3
    np.fill_diagonal(matrix, 2)
    return Pairs(unit="nats", rows=1000, method="auto", names=tuple(names), matrix=matrix, **more)


def comparison(names, **more):
    levels = tuple(Level(name, 0.1, 0.02 * at) for at, name in enumerate(names[:8]))
    columns = [
        ComparedColumn(name, "numeric", 0.2 / at, math.inf, 0.4, 0.0, 0.0, at < 3, (), levels[:2], levels)
        for at, name in enumerate(names, 1)
    ]
    aside = ComparedColumn("id", "categorical", None, None, None, None, None, False, ("an ID",), (), ())
    return Comparison(
        unit="nats",
        reference_rows=900,
        current_rows=100,
        alpha=0.05,
        min_effect=0.001,
        compared_count=len(columns),
        changed_count=min(len(columns), 2),
        columns=(*columns, aside),
        format_differences=(FormatDifference(names[0], "only in the reference"),),
        **more,
    )


def fitting(names, **more):
    shares = np.arange(len(names), 0, -1) / sum(range(len(names) + 1))
    overlay = Overlay((1 / len(names),) * len(names), tuple(shares * np.log(shares * len(names))), (), ())
    picture = Picture(tuple(names), (), False, tuple(shares), (), (), (overlay,), None)
    scores = (0.2, 0.01, 1.9, -190.0, 380.0, 380.0, True, "poor", 0.001, 0.19)
    misfits = tuple(Misfit(name, 30, 10) for name in names[:7])
    parameters = (Parameter("k", len(names), None, False),)
    fit = FittedFamily("uniform", "uniform", parameters, 0, *scores, misfits, (), "uniform()", {})
    return Fitting(
        unit="nats",
        column=names[0],
        rows=100,
        missing=0,
        kind="labels",
        resolution=None,
        minimum=None,
        maximum=None,
        entropy=1.7,
        order_by="aic",
        fits=(fit,),
        skipped=(Skipped("poisson", "Poisson", "needs counts"),),
        picture=picture,
        **more,
    )


def measurement(names, **more):
    terms = {"entropy": (0.1,) * len(names), "kl_divergence": (math.inf, *[-0.1] * (len(names) - 1))}
    totals = {measure: sum(each) for measure, each in terms.items()}
    return Measurement(unit="nats", outcomes=tuple(names), totals=totals, terms=terms, pointwise=True, **more)


def profile(names, **more):
    commonest = tuple(CommonValue(name, 0.1) for name in names[:3])
    columns = tuple(ProfiledColumn(name, "categorical", 0.1, 9, 1.5, commonest, ()) for name in names)
    dependencies = tuple(Dependency(names[0], name, 1.0, 0) for name in names[1:])
    return Profile(unit="nats", rows=1000, columns=columns, dependencies=dependencies, counts={}, **more)


def sliced_ranking(names, **more):
    slices = tuple(Slice(name, ranking(names, effective_rows=1000.0)) for name in names[:30])
    return Slices(unit="nats", by=names[0], slices=slices, **more)


@pytest.fixture(
    params=[profile, sliced_ranking, ranking, explanation, selection, pairs, comparison, fitting, measurement]
)
def result_of(request):
    """Builds each kind of result in turn, from the names of its columns."""
    return request.param


@pytest.fixture
def ranking_of():
    return ranking


@pytest.fixture
def selection_of():
    return selection


@pytest.fixture
def awkward():
    return AWKWARD
