"""The minimum over parameters that are whole numbers."""

from collections.abc import Callable
from functools import cache, partial

# A loss that still falls at the last of this many whole numbers is taken to fall for ever.
_ENDLESS = 1000


def best_wholes(loss: Callable[..., float], ranges: list[range]) -> list[int]:
    """One whole number at a time, the others held, until none moves."""
    wholes = [choices[0] for choices in ranges]

    def loss_of_one(place: int, value: int) -> float:
        return loss(*wholes[:place], value, *wholes[place + 1 :])

    for _ in range(10):
        before = wholes.copy()
        for place, choices in enumerate(ranges):
            wholes[place] = minimize_whole(partial(loss_of_one, place), choices)
        if wholes == before:
            break
    return wholes


def minimize_whole(loss: Callable[[int], float], choices: range) -> int:
    """The best choice, for a loss that falls and then rises: ever longer strides, then golden cuts."""
    at = cache(lambda index: loss(choices[index]))
    low, best, high, last = 0, 0, 0, len(choices) - 1
    while best < last and at(high := min(3 * best + 1, last)) <= at(best):
        low, best = best, high
    if best == last:
        if last > _ENDLESS:
            return choices[last]
        high = last + 1
    while max(high - best, best - low) > 1:
        room = high - best if high - best > best - low else low - best
        probe = best + round(0.38 * room)
        if at(probe) < at(best):
            low, best, high = (best, probe, high) if room > 0 else (low, probe, best)
        else:
            low, high = (low, probe) if room > 0 else (probe, high)
    return choices[best]
