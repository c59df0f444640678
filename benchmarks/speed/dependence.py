"""What it costs to look for rows that belong together, and to allow for them."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import infosift
from benchmarks.timing import Race, seconds

COLUMNS = 20
VISITS = 10


def table(form: str, rows: int) -> pd.DataFrame:
    """Three columns bear on the target."""
    rng = np.random.default_rng(0)
    values, person = rng.normal(size=(rows, COLUMNS + 1)), rng.permutation(rows) // VISITS
    if form == "panel":
        values = values[person]
    elif form == "series":
        values = lfilter([1], [1, -0.9], values, axis=0)
    frame = pd.DataFrame(values[:, 1:]).add_prefix("x").assign(y=values[:, :4].sum(axis=1) > 0)
    return frame.assign(id=person) if form == "panel" else frame


def timed(analysis: str, form: str, rows: int, groups: bool | None) -> float:
    frame = table(form, rows)
    return seconds(lambda: getattr(infosift, analysis)(frame, "y", groups=groups).to_dict())


def races() -> Iterator[Race]:
    forms = {"independent": 1 / 1.1, "panel": 0.5, "series": 0.5}
    for analysis, form, rows in product(("rank", "select"), forms, (1_000, 30_000, 1_000_000)):
        yield Race(
            f"{analysis}, {form}, {rows:,} x {COLUMNS}",
            partial(timed, analysis, form, rows, None),
            "groups=False",
            partial(timed, analysis, form, rows, False),
            round(forms[form], 2),
        )
