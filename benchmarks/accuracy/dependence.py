"""False alarms and power on rows that are grouped, serial or weighted, with default settings."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.signal import lfilter

import infosift

TABLES = 200
COLUMNS = 6

Table = dict[str, np.ndarray]
Maker = Callable[[np.random.Generator], Table]


def with_target(columns: np.ndarray, rng: np.random.Generator) -> Table:
    """The last column is the target, as a class or a number. Two of the others are labels."""
    table = {f"x{index}": column for index, column in enumerate(columns[:-1])}
    table["x0"] = np.array(list("abc"))[np.digitize(table["x0"], np.quantile(table["x0"], [0.3, 0.7]))]
    table["x1"] = table["x1"] > np.median(table["x1"])
    return table | {"y": columns[-1] > np.median(columns[-1]) if rng.random() < 0.5 else columns[-1]}


def panel(rng: np.random.Generator, people: int, visits: int, *, shuffled: bool, noise: float = 0) -> Table:
    """Half of the columns belong to the person. The rest, and the target, vary by `noise`."""
    person = np.arange(people).repeat(visits)
    columns = rng.normal(size=(COLUMNS + 1, people))[:, person]
    columns[COLUMNS // 2 :] += noise * rng.normal(size=columns[COLUMNS // 2 :].shape)
    table = with_target(columns, rng)
    if not shuffled:
        return table
    order = rng.permutation(len(person))
    return {name: values[order] for name, values in ({"id": person} | table).items()}


def schools(rng: np.random.Generator, count: int, pupils: int) -> Table:
    """Stored one after another, under a number that makes the table look merely sorted."""
    return {"id": np.arange(count).repeat(pupils)} | panel(rng, count, pupils, shuffled=False, noise=1)


def series(rng: np.random.Generator, rows: int, memory: float) -> Table:
    steps = rng.normal(size=(COLUMNS + 1, rows + 200))
    return {"day": np.arange(rows)} | with_target(lfilter([1], [1, -memory], steps)[:, 200:], rng)


def weighted(rng: np.random.Generator, rows: int, skew: float) -> Table:
    return with_target(rng.normal(size=(COLUMNS + 1, rows)), rng) | {"w": rng.lognormal(0, skew, rows)}


def noise_tables() -> Iterator[tuple[str, Maker]]:
    for people, visits in ((500, 2), (200, 8), (40, 50), (400, 50)):
        for shuffled, noise in ((False, 0), (False, 1), (True, 0), (True, 1)):
            how = f"{'shuffled' if shuffled else 'in order'}{', varying' * noise}"
            yield (
                f"{people} people x {visits}, {how}",
                partial(panel, people=people, visits=visits, shuffled=shuffled, noise=noise),
            )
    for count, pupils in ((20, 200), (65, 80)):
        yield f"{count} schools x {pupils}, numbered", partial(schools, count=count, pupils=pupils)
    for rows in (100, 500, 3_000, 20_000):
        for memory in (0.9, 0.97, 0.995, 1):
            yield f"AR({memory}), {rows:,} rows", partial(series, rows=rows, memory=memory)
    for rows, skew in ((300, 1), (2_000, 1), (2_000, 2)):
        yield f"lognormal({skew}) weights, {rows:,} rows", partial(weighted, rows=rows, skew=skew)


def alarms(make: Maker, rng: np.random.Generator) -> tuple[bool, bool, bool]:
    """Of rank, of select, and of compare with a second table from the same source."""
    table = make(rng)
    options = {"weights": "w"} if "w" in table else {}
    return (
        min(column.p_adjusted for column in infosift.rank(table, "y", **options).columns) < 0.05,
        bool(infosift.select(table, "y", **options).selected),
        infosift.compare(table, make(rng), ignore="y", **options).changed,
    )


def is_found(rng: np.random.Generator, visits: int, *, shuffled: bool) -> bool:
    """Treated people are 0.6 standard deviations higher."""
    table = panel(rng, 300, visits, shuffled=False)
    table["y"] = (rng.random(300) < 0.5).repeat(visits)
    table["x2"] = table["x2"] + 0.6 * table["y"]
    if shuffled:
        order = rng.permutation(300 * visits)
        table = {
            name: values[order] for name, values in ({"id": np.arange(300).repeat(visits)} | table).items()
        }
    return any(
        column.name == "x2" and column.p_adjusted < 0.05 for column in infosift.rank(table, "y").columns
    )


def main() -> None:
    rng = np.random.default_rng(0)
    print(f"The share of {TABLES} tables of noise with a finding")
    print(f"{'':<44}{'rank':>8}{'select':>8}{'compare':>8}")
    for name, make in noise_tables():
        shares = np.mean([alarms(make, rng) for _ in range(TABLES)], axis=0)
        print(f"{name:<44}" + "".join(f"{share:>8.1%}" for share in shares), flush=True)
    print("\nThe share in which rank finds an effect of 0.6 standard deviations among 300 people")
    for visits in (2, 10, 50):
        for shuffled in (False, True):
            found = np.mean([is_found(rng, visits, shuffled=shuffled) for _ in range(TABLES)])
            print(f"{visits} rows each, {'shuffled' if shuffled else 'in order':<32}{found:>8.1%}")
