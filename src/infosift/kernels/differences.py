"""How often two rows differ, in every column at once."""

import numpy as np

from infosift.kernels.jit import lean_kernel


@lean_kernel
def count_differences(codes: np.ndarray, first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> None:
    """Add to `counts[0]` the pairs of rows that both have a value, and to `counts[1]` those that differ.

    `codes` is rows x columns, with 0 for missing.
    """
    for pair in range(len(first)):
        one, other = np.uint64(first[pair]), np.uint64(second[pair])
        for column in range(codes.shape[1]):
            a, b = codes[one, column], codes[other, column]
            present = (a > 0) & (b > 0)
            counts[0, column] += present
            counts[1, column] += present & (a != b)
