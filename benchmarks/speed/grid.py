"""The analyses through every door and on awkward tables, each beside the fastest peer that does that work."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

import infosift
from benchmarks import praznik
from benchmarks.tables import floats, integers
from benchmarks.timing import Race, peer, seconds
from infosift.criteria import CRITERIA

ROWS, COLUMNS = 200_000, 40
Table = tuple[Any, np.ndarray]

DOORS: dict[str, tuple[Callable[..., Table], Callable[[np.ndarray], Any]]] = {
    "column-major": (floats, np.asfortranarray),
    "float32": (floats, lambda x: x.astype(np.float32)),
    "int64": (integers, np.asarray),
    "int8": (integers, lambda x: x.astype(np.int8)),
    "pandas floats": (floats, lambda x: peer("pandas").DataFrame(x)),
    "pandas categories": (integers, lambda x: peer("pandas").DataFrame(x).astype("category")),
    "polars floats": (floats, lambda x: peer("polars").DataFrame(x)),
    "polars integers": (integers, lambda x: peer("polars").DataFrame(x)),
}
TEXT_DOORS: dict[str, Callable[[np.ndarray], Any]] = {
    "pandas objects": lambda x: peer("pandas").DataFrame(x, dtype=object),
    "pandas strings": lambda x: peer("pandas").DataFrame(x, dtype="string[pyarrow]"),
    "polars strings": lambda x: peer("polars").DataFrame(x),
}
AWKWARD: dict[str, Callable[[np.ndarray, np.ndarray, np.random.Generator], Table]] = {
    "skewed": lambda x, y, rng: (np.exp(3 * x), y),
    "heavy ties": lambda x, y, rng: (np.maximum(x, 1.3), y),
    "sorted rows": lambda x, y, rng: (np.sort(x, axis=0), np.sort(y)),
    "numeric target": lambda x, y, rng: (x, x[:, :5].sum(axis=1) + rng.normal(size=len(y))),
    "1,000 classes": lambda x, y, rng: (x, rng.integers(500, size=len(y)) + 500 * y),
    "tiny": lambda x, y, rng: (x[:100, :10].copy(), y[:100]),
}


def timed(function: Callable[..., object], make: Callable[[], tuple], **options: Any) -> Callable[[], float]:
    def run() -> float:
        arguments = make()
        return seconds(lambda: function(*arguments, **options), patience=0.5)

    return run


def both(name: str, ours: Callable[[], Table], theirs: Callable[[], Table], **options: Any) -> Iterator[Race]:
    for job, function, call, more in (
        ("rank", infosift.rank, "miScores(X, y)", {}),
        ("select k=5", infosift.select, "JMI(X, y, 5)", {"k": 5, "criterion": "jmi"}),
    ):
        run = timed(function, ours, **more, **options)
        yield Race(f"{job}, {name}", run, "praznik", lambda call=call: praznik.seconds(call, *theirs()))


def doors() -> Iterator[Race]:
    for name, (make, convert) in DOORS.items():

        def plain(make: Callable[..., Table] = make) -> Table:
            return make(ROWS, COLUMNS)

        yield from both(name, lambda plain=plain, convert=convert: (convert(plain()[0]), plain()[1]), plain)


def text() -> Iterator[Race]:
    def words() -> Table:
        x, y = integers(ROWS, COLUMNS)
        return np.array([f"label {level}" for level in range(10)])[x], y

    def factorized(frame: Any, y: np.ndarray) -> list[float]:
        score = peer("sklearn.metrics").mutual_info_score
        counts = (np.bincount(frame[name].factorize()[0] * 2 + y).reshape(-1, 2) for name in frame)
        return [score(None, None, contingency=table) for table in counts]

    for name, convert in TEXT_DOORS.items():
        as_pandas = TEXT_DOORS[name.replace("polars", "pandas")]
        yield Race(
            f"rank, {name}",
            timed(infosift.rank, lambda convert=convert: (convert(words()[0]), words()[1])),
            "factorize, sklearn",
            timed(factorized, lambda convert=as_pandas: (convert(words()[0]), words()[1])),
        )


def awkward() -> Iterator[Race]:
    for name, change in AWKWARD.items():

        def table(change: Callable[..., Table] = change) -> Table:
            return change(*floats(ROWS, COLUMNS), np.random.default_rng(3))

        yield from both(name, table, table, categorical="target" if "classes" in name else None)

    def gappy(filling: float) -> Table:  # praznik takes no missing values
        x, y = floats(ROWS, COLUMNS)
        return np.where(np.random.default_rng(3).random(x.shape) < 0.5, filling, x), y

    yield from both("half missing", lambda: gappy(np.nan), lambda: gappy(-9))

    def many_levels() -> Table:
        return np.random.default_rng(3).integers(100_000, size=(ROWS, 5)), floats(ROWS, COLUMNS)[1]

    def as_categories() -> Table:
        return DOORS["pandas categories"][1](many_levels()[0]), many_levels()[1]

    yield from both("100,000 levels", as_categories, many_levels)


def picks(*arguments: Any, **options: Any) -> list[str]:
    """All that praznik gives. Reading more of a selection fits the joint model."""
    return infosift.select(*arguments, **options).names


def criteria() -> Iterator[Race]:
    for shape in ((ROWS, COLUMNS), (100, 5_000)):
        for criterion, totals in product(CRITERIA, (False, True)):
            function = infosift.select if totals else picks
            yield Race(
                f"select {criterion}, k=10, {shape[0]:,} x {shape[1]:,}{', with totals' * totals}",
                timed(function, lambda shape=shape: integers(*shape), k=10, criterion=criterion),
                "praznik",
                lambda shape=shape, name=criterion: praznik.seconds(
                    f"{name.upper()}(X, y, 10)", *integers(*shape)
                ),
            )
    for make, shape in ((floats, (ROWS, COLUMNS)), (floats, (2_000, 200)), (integers, (100, 1_000))):
        yield Race(
            f"pairwise, {shape[0]:,} x {shape[1]:,} {make.__name__}",
            timed(infosift.pairwise, lambda make=make, shape=shape: make(*shape)[:1]),
            "praznik",
            lambda make=make, shape=shape: praznik.seconds("miMatrix(X)", *make(*shape)),
        )


@lru_cache(maxsize=1)
def word_counts() -> Table:
    rng = np.random.default_rng(4)
    rows, words = rng.integers(20_000, size=1_000_000), rng.zipf(1.2, 1_000_000) % 5_000
    return sparse.csr_matrix((np.ones(len(rows), np.int64), (rows, words))), rng.integers(20, size=20_000)


def in_scikit_learn() -> Iterator[Race]:
    def their_scores(x: Any, y: np.ndarray) -> np.ndarray:
        return peer("sklearn.feature_selection").mutual_info_classif(x, y, n_jobs=2)

    def their_selector(x: Any, y: np.ndarray) -> Any:
        return peer("sklearn.feature_selection").SelectKBest(their_scores, k=5).fit_transform(x, y)

    def our_selector(x: Any, y: np.ndarray) -> Any:
        return peer("infosift.sklearn").InformationSelector(k=5).fit_transform(x, y)

    def their_labels(x: np.ndarray, y: np.ndarray) -> float:
        return peer("sklearn.metrics").mutual_info_score(x, y)

    def one(make: Callable[..., Table], rows: int) -> Callable[[], Table]:
        return lambda: (make(rows, 5)[0][:, 0].copy(), make(rows, 5)[1])

    information = infosift.estimate.mutual_information
    for work, ours, theirs, make in (
        ("rank, sparse 20,000 x 5,000", infosift.rank, their_scores, word_counts),
        ("selector, sparse 20,000 x 5,000", our_selector, their_selector, word_counts),
        (
            "rank by knn, 400 x 500",
            partial(infosift.rank, method="knn"),
            their_scores,
            lambda: floats(400, 500),
        ),
        ("selector, 20,000 x 20", our_selector, their_selector, lambda: floats(20_000, 20)),
        ("selector, 100 x 10", our_selector, their_selector, lambda: floats(100, 10)),
        (
            "estimate.mutual_information, 1,000,000 labels",
            information,
            their_labels,
            one(integers, 1_000_000),
        ),
        ("estimate.mutual_information, 100 labels", information, their_labels, one(integers, 100)),
        (
            "estimate.mutual_information, 100,000 floats",
            information,
            lambda x, y: their_scores(x[:, None], y),
            one(floats, 100_000),
        ),
    ):
        yield Race(work, timed(ours, make), "scikit-learn", timed(theirs, make))


def growth() -> Iterator[Race]:
    """Ten times the cells may take twelve times as long."""
    for job, function, options in (("rank", infosift.rank, {}), ("select k=5", infosift.select, {"k": 5})):
        for more, shape in (("rows", (2_000_000, 20)), ("columns", (200_000, 200))):
            small = timed(function, lambda: floats(200_000, 20), **options)
            large = timed(function, lambda shape=shape: floats(*shape), **options)
            yield Race(
                f"{job}, ten times the {more}", large, "12 x the smaller", lambda small=small: 12 * small()
            )


def races() -> Iterator[Race]:
    for part in (doors, text, awkward, criteria, in_scikit_learn, growth):
        yield from part()
