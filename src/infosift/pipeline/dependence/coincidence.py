"""Whether two columns follow each other more closely than independent ones with their memory could.

Folds ask that a relation shows again and again, which it cannot if a class is stored in a few runs, or a
column is constant in each batch. This asks instead how much else wanders as slowly as the relation does.

The cosine coefficients X_k and Y_k of two series are nearly uncorrelated, those of random walks too. If S_k
is the spectrum of what is left of x once y is known, then

    t = sum of X_k Y_k / root of the sum of S_k Y_k^2

If S is flat, as in a table that is only stored by y, this is the ordinary t of a correlation. If the rest
drifts, a few slow waves hold all of S, and t is small and has few degrees of freedom. Where the blocks
of rows show a larger variance than the spectrum does, theirs is taken.
"""

from typing import NamedTuple

import numpy as np

from infosift.pipeline.dependence.correlation import even_starts
from infosift.pipeline.dependence.excerpt import Excerpt
from infosift.table.folds import block_count

_WORTH_TESTING = 3.5
"""Standard errors of independent rows. A looser agreement would hardly pass, and the test takes time."""
_MOST_LABELS = 8
_SLOWEST = 8
"""Waves that share the lowest estimate of a spectrum."""
_SHARED_BORDERS = 1.5
"""Batches of m rows that both columns share multiply a variance by m, and spectra show only 2m / 3."""
_TINY = 1e-12
_RIDGE = 1e-6
"""The flags of all labels add up to a constant, so least squares has no one solution."""


class _Rest(NamedTuple):
    waves: np.ndarray
    spectrum: np.ndarray


def chance_of_coincidence(
    excerpt: Excerpt, columns: np.ndarray, target: int, drifts: np.ndarray
) -> np.ndarray:
    """A p-value for each column: that of the two contrasts that agree best, times the number of choices.

    Where a pair `drifts`, straight lines are taken out first, since any two trends agree.
    """
    targets = {detrend: _centred(excerpt, target, detrend) for detrend in set(drifts.tolist())}
    found = np.ones(len(columns))
    for place, (column, detrend) in enumerate(zip(columns.tolist(), drifts.tolist(), strict=True)):
        xs, ys = _centred(excerpt, column, detrend), targets[detrend]
        agreement = (xs @ ys.T) ** 2 / (np.outer((xs * xs).sum(axis=1), (ys * ys).sum(axis=1)) + _TINY)
        if agreement.max() * xs.shape[1] < _WORTH_TESTING**2:
            continue
        x, y = divmod(int(agreement.argmax()), len(ys))
        xs, ys = _waves(xs), _waves(ys)
        either_way = 2 * min(_p_value(xs[x], ys, y), _p_value(ys[y], xs, x))
        found[place] = min(either_way * agreement.size, 1.0)
    return found


def _centred(excerpt: Excerpt, column: int, detrend: bool) -> np.ndarray:
    contrasts = _contrasts(excerpt.values(np.array([column]))[0], excerpt.schema.ordered[column])
    if detrend:
        line = np.arange(contrasts.shape[1]) - (contrasts.shape[1] - 1) / 2
        contrasts -= np.outer(contrasts @ line / (line @ line), line)
    return contrasts - contrasts.mean(axis=1, keepdims=True)


def _waves(contrasts: np.ndarray) -> np.ndarray:
    from scipy.fft import dct

    return dct(contrasts, norm="ortho")


def _contrasts(values: np.ndarray, ordered: bool) -> np.ndarray:
    """The ranks of a number, or a flag for each of the commonest labels."""
    from infosift.estimators.ranks import Ranked

    ranked = Ranked.of(values)
    if ordered or len(ranked.counts) <= 2:
        return ranked.shares_below[None, ranked.ranks]
    return 1.0 * (ranked.ranks == np.argsort(-ranked.counts, kind="stable")[:_MOST_LABELS, None])


def _p_value(x: np.ndarray, ys: np.ndarray, chosen: int) -> float:
    """Against the chosen contrast of the other column. The rest is what all of them leave."""
    from scipy.fft import idct
    from scipy.special import stdtr

    # Waves in which the rest is loud count for less. Whitening in full would leave only the jumps.
    spectrum = _rest(x, ys).spectrum
    weights = (spectrum.min() / spectrum) ** 0.25
    x, ys = x * weights, ys * weights
    rest, y = _rest(x, ys), ys[chosen]
    by_row, blocks = idct(rest.waves, norm="ortho"), even_starts(len(x), block_count(len(x)))
    by_block = np.add.reduceat(by_row * idct(y, norm="ortho"), blocks)
    variance = _SHARED_BORDERS * max(y**2 @ rest.spectrum, by_block @ by_block)
    freedom = min(_effective_count(rest.waves**2) / 2, _effective_count(np.add.reduceat(by_row**2, blocks)))
    return float(2 * stdtr(freedom, -abs(x @ y) / np.sqrt(variance + _TINY)))


def _rest(x: np.ndarray, ys: np.ndarray) -> _Rest:
    """What least squares leaves of x. Its spectrum allows for the part of each wave that the fit absorbed."""
    solver = np.linalg.inv(ys @ ys.T + _RIDGE * np.eye(len(ys))) @ ys
    waves, leverage = x - solver @ x @ ys, (solver * ys).sum(axis=0)
    return _Rest(waves, (_band_sums(waves**2) + _TINY) / (_band_sums(1 - leverage) + _TINY))


def _effective_count(parts: np.ndarray) -> float:
    """How many equal parts would be as even (Satterthwaite 1946)."""
    parts = parts + _TINY
    return float(parts.sum() ** 2 / (parts @ parts))


def _band_sums(power: np.ndarray) -> np.ndarray:
    """From an octave below each wave to an octave above."""
    waves, sums = np.arange(len(power)), np.append(0, power.cumsum())
    return sums[np.minimum(2 * waves + _SLOWEST, len(waves))] - sums[(waves + 1) // 2]
