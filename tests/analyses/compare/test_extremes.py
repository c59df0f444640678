"""The reference's range is that of all its rows, whatever their number, type and order in memory."""

import numpy as np
import pytest

import infosift

LAYOUTS = {"by rows": np.asarray, "by columns": np.asfortranarray, "strided": lambda table: table[:, ::2]}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float64, np.int64])
def test_a_profile_holds_the_ends_that_its_sample_missed(layout, dtype):
    table = np.random.default_rng(0).integers(10**6, 2 * 10**6, (90_001, 12)).astype(dtype)
    table[-1, 0], table[0, 2] = 3 * 10**6, 0
    table[500:900, 4] = np.nan if dtype == np.float64 else np.iinfo(dtype).min
    table = LAYOUTS[layout](table)
    columns = infosift.profile(table).counts["columns"]
    present = np.where(table >= 0, table, np.nan)
    # A saved end is blurred, so that it gives no row away.
    lowest, highest = np.array([(column["edges"][0], column["highest"]) for column in columns]).T
    assert lowest == pytest.approx(np.nanmin(present, axis=0), abs=10**4)
    assert highest == pytest.approx(np.nanmax(present, axis=0), abs=10**4)
