"""A result of every kind, from generated data, and all that a user can see of each.

Run as a script under release 0.2.0, this writes the archive that `test_migration` opens.
"""

import dataclasses
import io
import json
import lzma
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import infosift
from infosift import compare, fit, pairwise, rank, select
from infosift.analyses.measure import measure

ARCHIVE = Path(__file__).with_name("pickled-0.2.0.zip.xz")
"""Compressed as a whole, since its files repeat one another."""


def table(seed=0, shift=0.0, rows=300):
    random = np.random.default_rng(seed)
    x = random.normal(shift, size=rows)
    return pd.DataFrame(
        {
            "id": [f"patient {seed}-{row}" for row in range(rows)],
            "x": x,
            "noise": random.normal(size=rows),
            "gaps": np.where(random.random(rows) < 0.1 + shift / 3, np.nan, random.random(rows)),
            "colour": random.choice(["red", "green", "blue"] + ["pink"] * bool(shift), rows),
            "day": np.datetime64("2020-01-01") + random.integers(0, 30 + 30 * shift, rows),
            "constant": 1,
            "y": (x + random.normal(size=rows) > 0).astype(int),
        }
    )


def changed_table():
    changed = table(1, shift=1.0).drop(columns="noise")
    return changed.assign(colour=changed["colour"].str.upper())


def _values(name, *params):
    return getattr(np.random.default_rng(0), name)(*params, size=150)


AMOUNTS, COUNTS = _values("gamma", 3, 2), _values("poisson", 3)
LABELS = _values("choice", list("abc"))
SOME_ZEROS = np.arange(150) % 3 > 0

RESULTS = {
    **{
        f"rank {method}": lambda method=method: rank(table(), "y", method=method)
        for method in ("auto", "plugin", "knn", "mdl")
    },
    "rank in bits": lambda: rank(table(), "x", base=2),
    "select": lambda: select(table(), "y"),
    "pairwise": lambda: pairwise(table()),
    "compare": lambda: compare(table(), changed_table()),
    "measure": lambda: measure([0.5, 0.5], [1, 0], pointwise=True),
    "fit counts": lambda: fit(COUNTS + 1),
    "fit continuous": lambda: fit(AMOUNTS / 100, base=2),
    "fit rounded": lambda: fit(AMOUNTS.round(1), families=["gamma", "norm"]),
    "fit intervals": lambda: fit({"0-4": 30, "5-9": 50, "10-19": 25, "20+": 5}, families=["gamma", "nbinom"]),
    "fit labels": lambda: fit(LABELS, families=["uniform", {"a": 0.5, "b": 0.3, "c": 0.2}]),
    "fit trials": lambda: fit(_values("binomial", 12, 0.3), trials=12, families=["binom", "betabinom"]),
    "fit zero-inflated": lambda: fit(COUNTS * SOME_ZEROS, families=["zi_poisson", "zi_nbinom", "geom"]),
    "fit amounts with zeros": lambda: fit(AMOUNTS * SOME_ZEROS, families=["gamma", stats.expon(scale=6)]),
    "fit mixture": lambda: fit(_values("normal") + 6 * SOME_ZEROS, families="mixture"),
    "fit borrowed": lambda: fit(AMOUNTS, families=["rayleigh", stats.hypsecant]),
    "fit borrowed counts": lambda: fit(COUNTS, families=["planck", "boltzmann"]),
    "fit frozen": lambda: fit(
        AMOUNTS, families=[stats.gamma(3, scale=2), infosift.families.norm_mixture(0.5, 4, 2, 8, 3)]
    ),
    "fit frozen counts": lambda: fit(
        COUNTS, families=[stats.betabinom(20, 3, 17), stats.poisson(3), infosift.families.zi_poisson(3, 0.1)]
    ),
    "fit table": lambda: fit(COUNTS, families=stats.poisson(3).pmf(range(12))),
    "fit random variable": lambda: fit(AMOUNTS, families=3 * stats.Normal() + 6),
}
if not hasattr(stats, "Normal"):  # before scipy 1.15
    del RESULTS["fit random variable"]

PARTS = {
    "best": lambda: RESULTS["fit mixture"]().best,
    "fits": lambda: RESULTS["fit zero-inflated"]().fits,
    "picture": lambda: RESULTS["fit rounded"]().picture,
    "ranked columns": lambda: RESULTS["rank auto"]().columns,
    "compared columns": lambda: RESULTS["compare"]().columns,
    "picks": lambda: RESULTS["select"]().selected,
    "dropped": lambda: RESULTS["select"]().dropped,
    **{
        f"distribution of {name}": lambda name=name: RESULTS[f"fit {name}"]().best.distribution
        for name in ("rounded", "mixture", "zero-inflated", "amounts with zeros", "table")
    },
}


def seen(thing):
    """As JSON holds it. Looking also fills every attribute that is worked out on first use."""
    if hasattr(thing, "to_dict"):
        plot = {"fits": seen(thing.fits), "picture": seen(thing.picture)} if hasattr(thing, "fits") else {}
        return {"dict": thing.to_dict(), "text": str(thing), **plot}
    if hasattr(thing, "distribution"):
        return {"params": thing.params, "code": thing.code, "distribution": seen(thing.distribution)}
    if hasattr(thing, "cdf"):
        return {"cdf": thing.cdf([0, 1, 2.5, 7]).tolist(), "median": float(thing.ppf(0.5))}
    if dataclasses.is_dataclass(thing):
        return {field.name: seen(getattr(thing, field.name)) for field in dataclasses.fields(thing)}
    if hasattr(thing, "_asdict"):
        return thing._asdict()
    return list(map(seen, thing)) if isinstance(thing, tuple) else thing


def selector_inputs():
    frame = table()[["noise", "x", "constant"]]
    return {"frame": frame, "array": frame.to_numpy()}, table()["y"]


def _selectors():
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    from infosift.sklearn import InformationSelector

    inputs, y = selector_inputs()
    for name, X in inputs.items():
        yield f"selector on {name}", InformationSelector(k=1).fit(X, y)
        yield f"pipeline on {name}", make_pipeline(InformationSelector(k=1), LogisticRegression()).fit(X, y)


def _write_archive():
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w") as archive:
        for name, make in (RESULTS | PARTS).items():
            thing = make()
            archive.writestr(f"{name}.fresh.pickle", pickle.dumps(thing))
            archive.writestr(f"{name}.json", json.dumps(seen(thing)))
            archive.writestr(f"{name}.used.pickle", pickle.dumps(thing))
        for name, model in _selectors():
            selector = model[0] if name.startswith("pipeline") else model
            archive.writestr(f"{name}.pickle", pickle.dumps(model))
            archive.writestr(f"{name}.json", json.dumps(seen(selector.selection_)))
    ARCHIVE.write_bytes(lzma.compress(written.getvalue()))


if __name__ == "__main__":
    _write_archive()
