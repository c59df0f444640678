import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infosift.table import survey
from infosift.table.batch import MISSING_INTEGER, Batch, is_missing
from infosift.table.codebook import Resolution, find_bins, make_codebook
from infosift.table.encoding import encode
from infosift.table.schema import Schema

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "float32": lambda rng, size: rng.normal(1000, 1e-3, size).astype(np.float32),
    "heavy tails": lambda rng, size: rng.standard_cauchy(size) ** 5,
    "tiny": lambda rng, size: rng.normal(size=size) * 1e-310,
    "huge": lambda rng, size: rng.uniform(-1, 1, size) * 1.7e308,
    "infinite": lambda rng, size: np.where(
        rng.random(size) < 0.3, rng.choice([-np.inf, np.inf], size), rng.random(size)
    ),
    "mostly zero": lambda rng, size: (
        rng.exponential(size=size) * (rng.random(size) < 0.08) * rng.choice([-1, 1], size)
    ),
    "rounded": lambda rng, size: rng.lognormal(1, 2, size).round(2),
    "a floor": lambda rng, size: np.maximum(rng.normal(size=size), 0.7),
    "far from zero": lambda rng, size: 1e12 + rng.normal(size=size),
    "nanoseconds": lambda rng, size: 1_700_000_000 * 10**9 + rng.integers(3000, size=size),
    "gaps": lambda rng, size: np.where(rng.random(size) < 0.4, np.nan, rng.integers(5, size=size) / 3),
    "close levels": lambda rng, size: rng.choice([0, 1e-12, 1, 1 + 1e-15, 1e9], size),
    "small integers": lambda rng, size: rng.integers(-3, 9, size).astype(np.int8),
    "whole floats": lambda rng, size: rng.choice([np.nan, -0.0, -2, 1, 7, 252], size).astype(np.float32),
    "bytes": lambda rng, size: rng.choice([0, 3, 254, 255], size).astype(np.uint8),
    "both ends": lambda rng, size: rng.choice([MISSING_INTEGER, -(2**63) + 1, 2**63 - 1], size),
    "the top end": lambda rng, size: rng.choice([MISSING_INTEGER, 2**63 - 2, 2**63 - 1], size),
    "a sentinel at the top": lambda rng, size: np.where(
        rng.random(size) < 0.02, 2**63 - 1, rng.integers(3000, size=size)
    ),
    "only infinite": lambda rng, size: np.full(size, np.inf),
    "many integers": lambda rng, size: rng.integers(1500, size=size),
    "skewed counts": lambda rng, size: rng.zipf(1.3, size),
    "long neighbours": lambda rng, size: rng.integers(3, size=size) + 2**62,
    "hashes": lambda rng, size: rng.integers(-(2**63) + 1, 2**63 - 1, size),
    "integers with gaps": lambda rng, size: np.where(
        rng.random(size) < 0.2, MISSING_INTEGER, rng.poisson(40, size)
    ),
}
LAYOUTS = [
    np.ascontiguousarray,
    np.asfortranarray,
    lambda x: np.tile(x, 2)[:, : x.shape[1]],
    lambda x: x[::-1],
]


def coded(numbers, bins=None):
    part, rows = survey.Weighted(Batch(len(numbers), (numbers,))), len(numbers)
    found = survey.survey(part, survey.draws([rows])[0])
    resolution = Resolution.choose(rows, bins=bins, adaptive=True, detailed=True)
    codebook = make_codebook(
        Schema((), (), rows, found, find_bins(found, rows, resolution, None)), resolution
    )
    return codebook.coders[0], encode(part, codebook)


@pytest.mark.parametrize("shape", SHAPES)
@given(
    st.sampled_from([1, 7, 300, 5003, 7001, 12_345]),
    st.sampled_from(LAYOUTS),
    st.sampled_from([None, 5, 700]),
)
def test_codes_equal_a_plain_search_among_the_edges(shape, rows, layout, bins):
    numbers = layout(SHAPES[shape](np.random.default_rng(rows), (rows, 3)))
    found, codes = coded(numbers, bins)
    for column, values in enumerate(numbers.T):
        edges = found.edges[found.starts[column] : found.starts[column + 1]]
        expected = np.where(is_missing(values), len(edges), edges[1:].searchsorted(values, side="right"))
        assert (edges[1:] >= edges[:-1]).all()
        assert np.array_equal(codes.column(column), expected)
        if found.exact[column]:
            assert len(np.unique(expected)) == len(np.unique(values))


@pytest.mark.parametrize("scale", [1e-300, 1.0, 1e300])
@pytest.mark.parametrize("side", [-1, 1])
def test_values_far_beyond_the_sample_join_the_outer_bins(scale, side):
    numbers = side * scale * np.random.default_rng(0).uniform(1, 2, (100_000, 1))
    unseen = np.setdiff1d(np.arange(100), survey.draws([len(numbers)])[0].positions)[:5]
    numbers[unseen, 0] = [0, -1, 1, -np.inf, np.inf]
    found, codes = coded(numbers)
    assert np.array_equal(codes.column(0), found.edges[1:].searchsorted(numbers[:, 0], side="right"))


@pytest.mark.parametrize("step", [0.5, 1, 3])
def test_a_row_major_matrix_wider_than_a_tile(step):
    codes = np.random.default_rng(0).integers(30, size=(11_003, 700))
    assert np.array_equal(coded(codes * step)[1].dense[0].T, codes)


@pytest.mark.parametrize("rows", [2000, 50_000])
def test_a_heavy_value_has_a_bin_to_itself_and_the_rest_keep_their_resolution(rows):
    numbers = SHAPES["mostly zero"](np.random.default_rng(0), (rows, 1))
    codes = coded(numbers, bins=10)[1].column(0)
    zero = numbers[:, 0] == 0
    assert not set(codes[zero]) & set(codes[~zero])
    assert 8 <= len(set(codes)) <= 10


def test_a_value_that_the_sample_misses_still_gets_a_level():
    numbers = np.zeros((300_000, 2))
    numbers[123_457], numbers[299_999] = (1, 0.25), (2, 1e9)
    assert np.array_equal(coded(numbers)[1].dense[0][:, [0, 123_457, 299_999]], [[0, 1, 2], [0, 1, 2]])


def test_bins_hold_equal_shares():
    codes = coded(np.random.default_rng(0).lognormal(size=(1000, 1)), bins=8)[1].column(0)
    assert np.bincount(codes).tolist() == [125] * 8
