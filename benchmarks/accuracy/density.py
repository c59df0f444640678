"""`estimate.differential_entropy` against known values, over shapes, columns and rows."""

import numpy as np
from scipy import stats

from infosift import estimate

SIZES = ((100, 1), (2_000, 1), (200, 2), (2_000, 2), (200, 5), (2_000, 5), (2_000, 10), (20_000, 5))
"""Rows and columns."""
REPEATS = 5
NORMAL = stats.norm.entropy()


def independent(distribution):
    return lambda random, rows, columns: (
        distribution.rvs((rows, columns), random_state=random),
        columns * distribution.entropy(),
    )


def correlated(random, rows, columns):
    normal = stats.multivariate_normal(cov=0.1 * np.eye(columns) + 0.9)
    return normal.rvs(rows, random_state=random).reshape(rows, -1), normal.entropy()


def correlated_lognormal(random, rows, columns):
    logs, entropy = correlated(random, rows, columns)
    return np.exp(logs), entropy


def student(random, rows, columns):
    joint = stats.multivariate_t(shape=np.eye(columns), df=3)
    return joint.rvs(rows, random_state=random).reshape(rows, -1), joint.entropy()


def last_is(function, noise):
    def draw(random, rows, columns):
        x = random.exponential(size=(rows, columns)) - 1
        x[:, -1] = (function(x[:, :-1]) if columns > 1 else 0) + noise * random.normal(size=rows)
        return x, columns - 1 + NORMAL + np.log(noise)

    return draw


def clusters(count):
    def draw(random, rows, columns):
        centres = 100.0 * np.array([random.permutation(count) for _ in range(columns)]).T
        x = centres[random.integers(count, size=rows)] + random.normal(size=(rows, columns))
        return x, np.log(count) + columns * NORMAL

    return draw


def simplex(random, rows, columns):
    shares = stats.dirichlet(np.ones(columns + 1))
    return shares.rvs(rows, random_state=random)[:, 1:], shares.entropy()


def evenly_spaced(random, rows, columns):
    return np.array([random.permutation(np.linspace(0, 1, rows)) for _ in range(columns)]).T, 0.0


def rounded(random, rows, columns):
    x, entropy = correlated(random, rows, columns)
    return x.round(1), entropy


def resampled(random, rows, columns):
    x, entropy = correlated(random, rows, columns)
    return x[random.integers(rows, size=rows)], entropy


SHAPES = {
    "normal": independent(stats.norm()),
    "uniform": independent(stats.uniform()),
    "lognormal(0, 2)": independent(stats.lognorm(2)),
    "Cauchy": independent(stats.cauchy()),
    "gamma(0.3)": independent(stats.gamma(0.3)),
    "correlation 0.9": correlated,
    "the same, lognormal": correlated_lognormal,
    "the same, rounded": rounded,
    "the same, resampled": resampled,
    "joint t(3)": student,
    "nearly a sum": last_is(lambda x: x.sum(axis=1), 0.02),
    "a wave of one": last_is(lambda x: np.sin(4 * x[:, 0]), 0.1),
    "a product of two": last_is(lambda x: x[:, 0] * x[:, -1], 0.3),
    "3 clusters": clusters(3),
    "40 clusters": clusters(40),
    "simplex": simplex,
    "evenly spaced": evenly_spaced,
}


def errors(shape, rows, columns):
    samples = (shape(np.random.default_rng(seed), rows, columns) for seed in range(REPEATS))
    return np.array([estimate.differential_entropy(x) - truth for x, truth in samples])


def main():
    print(f"{'Mean error in nats':<22}" + "".join(f"{f'{rows} x {columns}':>11}" for rows, columns in SIZES))
    squares = []
    for name, shape in SHAPES.items():
        found = [errors(shape, *size) for size in SIZES]
        squares.append(np.square(found).mean(axis=1))
        print(f"{name:<22}" + "".join(f"{each.mean():>11.2f}" for each in found), flush=True)
    print(
        f"{'median RMS error':<22}" + "".join(f"{each:>11.3f}" for each in np.median(squares, axis=0) ** 0.5)
    )


if __name__ == "__main__":
    main()
