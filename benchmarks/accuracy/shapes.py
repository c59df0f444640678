"""Relations whose densities are known, and with them the information that an estimate should find.

The estimator's constants were set on the TUNED shapes. The others were written down first, and only report.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, ndtri, softmax
from scipy.stats import laplace, norm


class Sample(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    oracle: float
    """The mean of the rows' true pointwise information."""


Shape = Callable[[np.random.Generator, int], Sample]


def _normal_quantiles(count: int) -> np.ndarray:
    return ndtri((np.arange(count) + 0.5) / count)


def classes(shares: Callable[[np.ndarray], np.ndarray]) -> Shape:
    """From each class's probability at a standard normal x, as classes x rows."""
    overall = shares(_normal_quantiles(200_000)).mean(axis=1)

    def draw(rng: np.random.Generator, rows: int) -> Sample:
        x = rng.normal(size=rows)
        own = shares(x)
        y = (own.cumsum(axis=0)[:-1] < rng.random(rows)).sum(axis=0)
        return Sample(x, y, np.log(own[y, np.arange(rows)] / overall[y]).mean())

    return draw


def event(rate: Callable[[np.ndarray], np.ndarray]) -> Shape:
    return classes(lambda x: np.array([1 - rate(x), rate(x)]))


def number(centre: Callable, spread: Callable, noise=norm) -> Shape:
    """y = centre(x) + spread(x) noise, for a standard normal x."""
    causes = _normal_quantiles(4000)[:, None]
    places = np.sinh(np.linspace(-4, 4, 3000))
    overall = logsumexp(noise.logpdf(places, centre(causes), spread(causes)), axis=0) - np.log(len(causes))

    def draw(rng: np.random.Generator, rows: int) -> Sample:
        x = rng.normal(size=rows)
        y = centre(x) + spread(x) * noise.rvs(size=rows, random_state=rng)
        return Sample(x, y, (noise.logpdf(y, centre(x), spread(x)) - np.interp(y, places, overall)).mean())

    return draw


def normals(correlation: float) -> Shape:
    return number(lambda x: correlation * x, lambda _: np.sqrt(1 - correlation**2))


def labels_and_event(levels: int, centre: float, spread: float, skew: float = 0) -> Shape:
    """Each label has its own log odds. With `skew`, their frequencies follow Zipf's law."""
    rates = expit(centre + spread * np.random.default_rng(0).permutation(_normal_quantiles(levels)))
    shares = softmax(-skew * np.log(np.arange(1, levels + 1)))
    overall = shares @ rates

    def draw(rng: np.random.Generator, rows: int) -> Sample:
        x = rng.choice(levels, rows, p=shares)
        y = rng.random(rows) < rates[x]
        ratios = np.where(y, rates[x] / overall, (1 - rates[x]) / (1 - overall))
        return Sample(x.astype(str), y, np.log(ratios).mean())

    return draw


def labels_and_number(levels: int, spread: float) -> Shape:
    """Each label has its own mean."""
    means, places = spread * _normal_quantiles(levels), np.linspace(-30, 30, 3000)
    overall = logsumexp(norm.logpdf(places, means[:, None]), axis=0) - np.log(levels)

    def draw(rng: np.random.Generator, rows: int) -> Sample:
        x, noise = rng.integers(levels, size=rows), rng.normal(size=rows)
        y = means[x] + noise
        return Sample(x.astype(str), y, (norm.logpdf(noise) - np.interp(y, places, overall)).mean())

    return draw


def _bump(x: np.ndarray, centre: float, width: float) -> np.ndarray:
    return np.exp(-(((x - centre) / width) ** 2) / 2)


TUNED_CLASSES = {
    "smooth": event(lambda x: expit(2 * x)),
    "weak": event(lambda x: expit(x / 2)),
    "U-shaped": event(lambda x: expit(2 * (x**2 - 1))),
    "oscillating": event(lambda x: 0.5 + 0.4 * np.sin(6 * x)),
    "step": event(lambda x: np.where(x > 0.3, 0.85, 0.2)),
    "tail": event(lambda x: np.where(x > 1.9, 0.95, 0.1)),
    "rare": event(lambda x: expit(1.5 * x - 4)),
    "3 classes": classes(lambda x: softmax([2 * x, 0 * x + 0.5, -x], axis=0)),
    "8 classes": classes(lambda x: softmax([-((x - mean) ** 2) for mean in np.linspace(-2, 2, 8)], axis=0)),
    "noise": event(lambda x: np.full_like(x, 0.4)),
}
OTHER_CLASSES = {
    "V-shaped": event(lambda x: 0.15 + 0.7 * np.minimum(abs(x) / 1.5, 1)),
    "staircase": event(lambda x: np.array([0.1, 0.3, 0.6, 0.9])[np.digitize(x, [-0.9, 0.1, 1.2])]),
    "chirp": event(lambda x: 0.5 + 0.35 * np.sin(2 * x**2)),
    "two bumps": event(lambda x: 0.1 + 0.7 * _bump(x, -0.8, 0.25) + 0.5 * _bump(x, 1, 0.4)),
    "rare, low end": event(lambda x: expit(-5 - 2 * x)),
    "hinge": event(lambda x: expit(2.5 * np.maximum(x, 0) - 1.5)),
    "sawtooth": event(lambda x: 0.15 + 0.7 * (x / 1.3 % 1)),
    "steep": event(lambda x: expit(8 * x - 3)),
    "weak bend": event(lambda x: expit(0.3 * (x**2 - 1))),
    "4 spreads": classes(lambda x: softmax([norm.logpdf(x, 0, sd) for sd in (0.3, 0.6, 1, 2)], axis=0)),
    "noise": event(lambda x: np.full_like(x, 0.2)),
}
TUNED_NUMBERS = {
    **{f"r = {correlation}": normals(correlation) for correlation in (0, 0.3, 0.6, 0.8, 0.95, 0.99)},
    "parabola": number(np.square, lambda _: 1),
    "jump": number(lambda x: 2.0 * (x > 0.4), lambda _: 1),
}
OTHER_NUMBERS = {
    "wave": number(lambda x: np.sin(2 * x), lambda _: 0.5),
    "funnel": number(lambda x: 0 * x, lambda x: np.exp(x / 2)),
    "saturating": number(lambda x: np.tanh(2 * x), lambda _: 0.4),
    "heavy noise": number(lambda x: x, lambda _: 0.7, laplace),
    "fold": number(np.abs, lambda _: 0.3),
    "faint slope": number(lambda x: np.maximum(x, 0) / 2, lambda _: 1),
}
LABELS = {
    "5 labels": labels_and_event(5, 0, 0.7),
    "50 labels, rare class": labels_and_event(50, -4, 1.2),
    "100 labels": labels_and_event(100, 0, 1),
    "100 labels, strong": labels_and_event(100, 0, 5),
    "1,000 labels": labels_and_event(1000, -1, 1),
    "1,000 labels, skewed": labels_and_event(1000, -1, 1.5, skew=1),
    "4 labels, a number": labels_and_number(4, 1),
    "30 labels, a number": labels_and_number(30, 2),
    "300 labels, a number": labels_and_number(300, 0.7),
}


def true_information(shape: Shape) -> float:
    return float(np.mean([shape(np.random.default_rng(seed), 1_000_000).oracle for seed in range(4)]))
