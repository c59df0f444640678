"""What `select` keeps, and the total that it reports, where the truth is known."""

from collections.abc import Callable

import numpy as np
from scipy import special, stats

import infosift

TABLES = 100
ROWS, SAMPLES = 20_000, 10
EFFECTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "curves and a product": lambda x: (
        x[0] + np.sin(2 * x[1]) + abs(x[2]) + (x[3] > 0) + x[4] / 2 + x[5] * x[6]
    ),
    "slopes and an XOR": lambda x: 0.6 * x[:5].sum(axis=0) + 1.2 * np.sign(x[5] * x[6]),
    "slopes and their product": lambda x: x[:5].sum(axis=0) + x[0] * x[1],
}


def picks() -> None:
    rng = np.random.default_rng(0)

    def planted(numeric: bool) -> bool:
        true = rng.normal(size=(3000, 5))
        y = true @ [1.2, 1, 1, 0.8, 0.7] + rng.normal(size=3000)
        x = np.hstack(
            [true, true[:, :3], true + rng.normal(size=(3000, 5)) / 2, rng.normal(size=(3000, 100))]
        )
        return set(infosift.select(x, y if numeric else y > 0).names) == {f"x{index}" for index in range(5)}

    def nothing(make: Callable[[], np.ndarray], y: np.ndarray) -> float:
        return np.mean([not infosift.select(make(), rng.permutation(y)).selected for _ in range(4 * TABLES)])

    classes = np.arange(1000) % 2
    shares = {
        "noise floats: keeps nothing": nothing(lambda: rng.normal(size=(1000, 50)), classes),
        "noise integers: keeps nothing": nothing(lambda: rng.integers(5, size=(1000, 50)), classes),
        "noise, numeric target: keeps nothing": nothing(
            lambda: rng.normal(size=(1000, 50)), rng.random(1000)
        ),
        "planted, class target: exactly the 5": np.mean([planted(False) for _ in range(TABLES)]),
        "planted, numeric target: exactly the 5": np.mean([planted(True) for _ in range(TABLES)]),
    }
    for name, share in shares.items():
        print(f"{name:<44}{share:>6.0%}", flush=True)


def totals() -> None:
    """Five additive effects and one pair, among 20 columns. The truth is from a million rows."""
    rng = np.random.default_rng(0)

    def observed(effect: np.ndarray, noise: float | None) -> np.ndarray:
        return rng.logistic(effect) > 1 if noise is None else rng.normal(effect, noise)

    def truth(effect: np.ndarray, noise: float | None) -> float:
        if noise is not None:
            return stats.differential_entropy(observed(effect, noise)) - stats.norm(0, noise).entropy()
        rates = special.expit(effect - 1)
        return (
            stats.bernoulli(rates.mean()).entropy() - (special.entr(rates) + special.entr(1 - rates)).mean()
        )

    print(f"\n{'total over the truth':<48}{'truth':>6}{'least':>8}{'mean':>8}{'most':>8}")
    for name, effect in EFFECTS.items():
        for noise in (None, 3, 1, 0.3):
            true = truth(effect(rng.normal(size=(7, 1_000_000))), noise)
            tables = rng.normal(size=(SAMPLES, 20, ROWS))
            found = np.array([infosift.select(x.T, observed(effect(x), noise)).total for x in tables]) / true
            design = f"{name}, {'two classes' if noise is None else f'noise of {noise}'}"
            print(
                f"{design:<48}{true:>6.2f}{found.min():>8.2f}{found.mean():>8.2f}{found.max():>8.2f}",
                flush=True,
            )


def main() -> None:
    picks()
    totals()
