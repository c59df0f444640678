"""A column of any length, in any partitions, gives one answer from a bounded frequencies."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infosift import fit
from infosift.analyses.fit import averaging, frequencies
from infosift.analyses.fit.column import Column
from infosift.engines import running
from infosift.sources.source import Table
from infosift.table.batch import Batch, Kind

RANDOM = np.random.default_rng(0)
LONG = {
    "beta": RANDOM.beta(0.5, 0.4, 400_000),
    "t": RANDOM.standard_t(1.5, 400_000) + 1e6,
    "gamma": RANDOM.gamma(0.3, size=600_000) * (RANDOM.random(600_000) < 0.6),
}


def summarised(values, cuts):
    pieces = np.split(values, sorted(cuts))
    with running() as engine:
        batches = engine.spread([Batch(len(piece), (piece[:, None],)) for piece in pieces])
        column = Column.of(Table(["x"], [Kind.NUMERIC], batches, [len(piece) for piece in pieces]), 0, None)
        found = frequencies.frequencies(column)
        return averaging.averaged(column, found) if found.thinned else found


@given(st.lists(st.integers(0, 3000), max_size=6), st.sampled_from([1, 2, 12]), st.integers(0, 99))
def test_the_tally_does_not_depend_on_partitions_or_row_order(cuts, decimals, seed):
    random = np.random.default_rng(seed)
    values = np.where(random.random(3000) < 0.1, np.nan, random.normal(size=3000).round(decimals))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frequencies, "MOST_VALUES", 400)
        patch.setattr(frequencies, "_KEPT_WHEN_THINNED", 100)
        patch.setattr(averaging, "_RUNGS", 32)
        patch.setattr("infosift.analyses.fit.column._PIECE", 900)
        whole, split = summarised(values, []), summarised(random.permutation(values), cuts)
    assert (split.values.tolist(), split.counts.tolist()) == (whole.values.tolist(), whole.counts.tolist())
    assert (split.missing, split.counts.sum()) == (np.isnan(values).sum(), np.isfinite(values).sum())
    assert len(split.values) <= 400


@pytest.mark.parametrize("family", LONG)
def test_a_summarised_column_is_scored_as_all_its_rows_would_be(family):
    x = LONG[family][LONG[family] != 1]
    result = fit(x, families=family)
    assert len(np.unique(x)) > frequencies.MOST_VALUES
    assert (result.rows, result.minimum, result.maximum) == (len(x), x.min(), x.max())
    assert result.best.cross_entropy == pytest.approx(-result.best.distribution.logpdf(x).mean(), abs=1e-7)
    assert result.verdict == "consistent"


def test_files_in_pieces_give_the_result_of_one_array(tmp_path):
    for number, piece in enumerate(np.array_split(LONG["t"], 3)):
        pq.write_table(pa.table({"x0": piece}), tmp_path / f"{number}.parquet")
    assert fit(str(tmp_path / "*.parquet"), threads=2) == fit(LONG["t"], threads=1)
