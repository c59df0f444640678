"""A 64-bit hash of each text, the same in every process."""

import numpy as np

from infosift.kernels.jit import lean_kernel


@lean_kernel
def hash_texts(edges: np.ndarray, text: np.ndarray, hashes: np.ndarray) -> None:
    """As FNV-1a, but with a dense multiplier and a shift, so that similar IDs do not collide."""
    for index in range(len(hashes)):
        state = np.uint64(0xCBF29CE484222325)
        for at in range(edges[index], edges[index + 1]):
            state = (state ^ np.uint64(text[at])) * np.uint64(0x9E3779B97F4A7C15)
            state ^= state >> np.uint64(29)
        hashes[index] = state
