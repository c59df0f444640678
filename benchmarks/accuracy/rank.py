"""`rank` against known mutual information, and its false alarms on pure noise."""

from collections.abc import Callable

import numpy as np

import infosift
from benchmarks.accuracy import shapes
from benchmarks.timing import Absent, peer

ROWS = (300, 1_000, 3_000, 10_000, 30_000)
REPEATS = 100
NOISE_TABLES = 400
_WORTH_COVERING = 0.01

GROUPS = {
    "Class target, tuned shapes": shapes.TUNED_CLASSES,
    "Class target, other shapes": shapes.OTHER_CLASSES,
    "Numeric target, tuned shapes": shapes.TUNED_NUMBERS,
    "Numeric target, other shapes": shapes.OTHER_NUMBERS,
    "Labels": shapes.LABELS,
}


def _samples(shape: shapes.Shape, rows: int, rng: np.random.Generator) -> np.ndarray:
    """The oracle's estimate, our score, and the ends of its interval, as four rows."""
    found = []
    for _ in range(REPEATS):
        x, y, oracle = shape(rng, rows)
        (column,) = infosift.rank({"x": x}, y).columns
        found.append((oracle, column.score, column.low, column.high))
    return np.array(found).T


def _line(name: str, cells: list[str]) -> None:
    print(f"{name:<24}" + "".join(f"{cell:>15}" for cell in cells), flush=True)


def against_the_oracle(rng: np.random.Generator) -> None:
    print(f"Our mean absolute error over the oracle's, and the coverage of intervals, in {REPEATS} samples")
    for title, group in GROUPS.items():
        print(f"\n{title}")
        _line("rows", [f"{rows:,}" for rows in ROWS])
        total = np.zeros((2, len(ROWS)))
        for name, shape in group.items():
            truth = shapes.true_information(shape)
            oracle, score, low, high = np.stack([_samples(shape, rows, rng) for rows in ROWS], axis=1)
            errors = np.abs(np.array([score, oracle]) - truth).mean(axis=2)
            total += errors
            if truth > _WORTH_COVERING:
                covered = ((low <= truth) & (truth <= high)).mean(axis=1)
                _line(name, list(map("{:.2f} {:>4.0%}".format, errors[0] / errors[1], covered)))
        _line("all, with noise", [f"{ratio:.2f}     " for ratio in total[0] / total[1]])


def scikit_learn(rng: np.random.Generator) -> None:
    try:
        theirs: Callable[..., np.ndarray] = peer("sklearn.feature_selection").mutual_info_classif
    except Absent as absent:
        print(f"\nscikit-learn skipped: {absent} is not installed")
        return
    total = np.zeros((len(ROWS), 2))
    for shape in shapes.OTHER_CLASSES.values():
        truth = shapes.true_information(shape)
        for size, _ in np.ndindex(len(ROWS), REPEATS // 5):
            x, y, oracle = shape(rng, ROWS[size])
            total[size] += abs(theirs(x[:, None], y, random_state=0)[0] - truth), abs(oracle - truth)
    print(f"\nscikit-learn on the other shapes of a class target, in {REPEATS // 5} samples")
    _line("all, with noise", [f"{error / oracle:.2f}     " for error, oracle in total])


def false_alarms(rng: np.random.Generator) -> None:
    def classes(rows: int, *shares: float) -> np.ndarray:
        return rng.choice(len(shares), rows, p=shares)

    def labels(rows: int, levels: int) -> dict[str, np.ndarray]:
        return {f"c{index}": rng.integers(levels, size=rows).astype(str) for index in range(50)}

    def equal_levels() -> dict[str, np.ndarray]:
        return {f"c{index}": rng.permutation(np.arange(1000) // 5).astype(str) for index in range(50)}

    tables = {
        "50 floats, 2 classes, 1,000 rows": lambda: (rng.normal(size=(1000, 50)), classes(1000, 0.5, 0.5)),
        "50 floats, numeric target": lambda: (rng.normal(size=(1000, 50)), rng.normal(size=1000)),
        "500 floats, 60 rows": lambda: (rng.normal(size=(60, 500)), classes(60, 0.35, 0.65)),
        "50 columns of 300 labels": lambda: (labels(1000, 300), classes(1000, 0.5, 0.5)),
        "50 columns of 200 labels, 5 rows each": lambda: (equal_levels(), classes(1000, 0.5, 0.5)),
        "the same, a class of 2%": lambda: (equal_levels(), classes(1000, 0.98, 0.02)),
        "50 columns of 10 labels, a class of 1%": lambda: (labels(1000, 10), classes(1000, 0.69, 0.3, 0.01)),
        "50 floats, a class of 1%": lambda: (rng.normal(size=(1000, 50)), classes(1000, 0.99, 0.01)),
        "50 floats, 100 classes": lambda: (
            rng.normal(size=(1000, 50)),
            rng.integers(100, size=1000).astype(str),
        ),
        "1,000 rare flags, a class of 1%": lambda: (
            rng.random((2000, 1000)) < 0.003,
            classes(2000, 0.99, 0.01),
        ),
        "1,000 rare flags, 20 classes": lambda: (
            rng.random((2000, 1000)) < 0.003,
            rng.integers(20, size=2000),
        ),
    }
    print(f"\nPure noise: the share of {NOISE_TABLES} tables in which some adjusted p is below 0.05")
    for name, make in tables.items():
        least = [
            min(column.p_adjusted for column in infosift.rank(*make()).columns) for _ in range(NOISE_TABLES)
        ]
        print(f"{name:<44}{np.mean(np.array(least) < 0.05):>7.1%}", flush=True)


def main() -> None:
    for simulation in (against_the_oracle, scikit_learn, false_alarms):
        simulation(np.random.default_rng(0))
