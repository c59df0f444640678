"""Arrays as kernels take them. Light, so that code which runs no kernel need not import numba."""

import numpy as np


def read_only(array: np.ndarray) -> np.ndarray:
    """A read-only view, so that writable and read-only inputs share one compilation."""
    view = array.view()
    view.flags.writeable = False
    return view
