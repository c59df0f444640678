"""The entropy of the even mixture of each pair of rows, which is all that JS needs of a pair."""

import numpy as np

from infosift.kernels.jit import lean_kernel
from infosift.kernels.logarithm import sum_of_own_logs


@lean_kernel
def mixture_entropies(p: np.ndarray, q: np.ndarray, entropies: np.ndarray, scratch: np.ndarray) -> None:
    """entropies[i, j] = H((p[i] + q[j]) / 2). `scratch` is two more such rows."""
    middle = scratch[1]
    for i in range(len(p)):
        for j in range(len(q)):
            for outcome in range(len(middle)):
                middle[outcome] = 0.5 * (p[i, outcome] + q[j, outcome])
            entropies[i, j] = -sum_of_own_logs(middle, scratch[0])[0]
