"""The step in which values were recorded, and signs that some of them were rounded more coarsely."""

import numpy as np

from infosift.families.sample import Sample

_DOUBLE = 4 * np.finfo(np.float64).eps
_SINGLE = float(np.finfo(np.float32).eps)
# A step is only believed where rounding error is at most this share of it.
_LOOSEST = 0.05
_GLANCE = 16


def detect_step(values: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
    """The step, or 0 if there is none, and the ascending values cleared of rounding error."""
    if is_whole(values):
        return _common_factor(values, counts), values
    if decimal := _decimal_grid(values):
        exponent, places = decimal
        step, cleared = (
            _times_ten_to(_common_factor(places, counts), exponent),
            _times_ten_to(places, exponent),
        )
        return float(step), cleared
    return _even_gaps(values), values


def is_whole(values: np.ndarray) -> bool:
    """Beyond 2^53 every float is whole, which says nothing about the data."""
    return bool((values == np.floor(values)).all() and np.abs(values).max() < 2**53)


def on_grid(values: np.ndarray, step: float) -> bool:
    places = (values - values[0]) / step
    slack = 1e-6 + min(_SINGLE * np.abs(values).max() / step, _LOOSEST / 50)
    return bool((np.abs(places - np.round(places)) <= slack).all())


def heaps(sample: Sample) -> np.ndarray:
    """The values far commoner than those a step away, the commonest first, if they hold many rows."""
    x, counts = sample.values, sample.counts
    if sample.labels or sample.averaged or len(x) < 3:
        return x[:0]
    adjacent = np.diff(x) < 1.5 * sample.step
    beside = np.maximum(np.append(0, counts[:-1] * adjacent), np.append(counts[1:] * adjacent, 0))
    heaped = (counts > 3 * beside + 3) & (x != 0)
    if sample.step:
        heaped[[0, -1]] = False  # many families of counts peak at an end
    if np.count_nonzero(heaped) < 2 or counts[heaped].sum() < 0.2 * sample.rows:
        return x[:0]
    return x[heaped][np.argsort(-counts[heaped], kind="stable")]


def _common_factor(places: np.ndarray, counts: np.ndarray) -> float:
    """The factor that all gaps share, unless chance would make them share it once in a thousand samples."""
    factor = np.gcd.reduce(np.diff(places.astype(np.int64)))
    believable = (
        len(places) > 2 and factor > 1 and (counts.sum() - counts.max()) * np.log(factor) > np.log(1000)
    )
    return float(factor) if believable else 1.0


def _times_ten_to(numbers: np.ndarray | float, exponent: int) -> np.ndarray:
    return np.multiply(numbers, 10.0**exponent) if exponent >= 0 else np.divide(numbers, 10.0**-exponent)


def _decimal_grid(values: np.ndarray) -> tuple[int, np.ndarray] | None:
    """The last decimal place in use, and the values as multiples of it."""
    largest = np.abs(values).max()
    if not 1e-290 < largest < 1e290:
        return None
    single = largest < 1e38 and (values == values.astype(np.float32)).all()
    for error in (_DOUBLE, _SINGLE)[: 1 + single]:
        finest = int(np.ceil(np.log10(largest * error / _LOOSEST)))
        for exponent in range(int(np.log10(values[-1] - values[0] or largest)) + 1, finest - 1, -1):
            for some in (values[:: 1 + len(values) // _GLANCE], values):
                places = _times_ten_to(some, -exponent)
                # The second term forgives a little arithmetic, such as the difference of two prices.
                slack = error * np.abs(places) + np.minimum(1e-11 * np.abs(places), 1e-6)
                if (np.abs(places - np.round(places)) > slack).any():
                    break
            else:
                return exponent, np.round(places) + 0.0
    return None


def _even_gaps(values: np.ndarray) -> float:
    """A step that is no decimal, as of seconds given in minutes: the smallest gap, or a small part of it."""
    span, noise = values[-1] - values[0], _DOUBLE * np.abs(values).max()
    gaps = np.diff(values)
    gaps = gaps[gaps > 10 * noise]
    if len(gaps) < 3:
        return 0.0
    steps = gaps.min() / np.arange(1, 101)
    steps = steps[(span < 1e6 * steps) & (noise < 1e-3 * steps)]
    steps = span / np.round(span / steps)
    for some in (values[:: 1 + len(values) // _GLANCE], values):
        places = (some - values[0]) / steps[:, None]
        steps = steps[(np.abs(places - np.round(places)) <= 1e-6 + noise / steps[:, None]).all(axis=1)][:3]
    return float(steps[0]) if len(steps) else 0.0
