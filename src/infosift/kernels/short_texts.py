"""The distinct texts of a column whose cells each fit in a machine word."""

import numpy as np

from infosift.kernels.jit import lean_kernel
from infosift.kernels.values import scramble

LONGEST = 7
"""Bytes, which leaves one for the length."""
_SLOT_BITS = 15
SLOTS = 1 << _SLOT_BITS
MOST_TEXTS = SLOTS // 4


@lean_kernel
def tally_texts(
    edges: np.ndarray,
    words: np.ndarray,
    slots: np.ndarray,
    keys: np.ndarray,
    firsts: np.ndarray,
    times: np.ndarray,
    indexes: np.ndarray,
) -> int:
    """Number the texts in order of appearance, and say how many there are, or 0 if too many or too long.

    `words` holds the eight bytes from each position of the text, lowest first. `slots` starts as -1.
    """
    count, last = 0, len(words) - 1
    for row in range(len(indexes)):
        start = edges[row]
        length = edges[row + 1] - start
        if length > LONGEST:
            return 0
        at = min(start, last)
        word = words[np.uint64(at)] >> np.uint64(8 * min(start - at, LONGEST))
        end = np.uint64(1) << np.uint64(8 * length)
        key = (word & (end - np.uint64(1))) | end
        slot = scramble(key) >> np.uint64(64 - _SLOT_BITS)
        while slots[slot] >= 0 and keys[np.uint64(slots[slot])] != key:
            slot = (slot + np.uint64(1)) & np.uint64(SLOTS - 1)
        if slots[slot] < 0:
            if count == MOST_TEXTS:
                return 0
            slots[slot], keys[count], firsts[count], times[count] = count, key, row, 0
            count += 1
        index = np.uint64(slots[slot])
        indexes[row] = index
        times[index] += 1
    return count
