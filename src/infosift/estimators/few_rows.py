"""Relations that a row or two could make, such as one between two flags that are each set once."""

import numpy as np

_RARE_ROWS = 10
_RARE_SHARE = 0.05


def flag_entropy(share: np.ndarray | float) -> np.ndarray:
    """In nats, of a flag that is set in this share of the rows."""
    both = np.array([share, 1 - share])
    return -(both * np.log(both, out=np.zeros_like(both), where=both > 0)).sum(axis=0)


def rests_on_few_rows(information: np.ndarray, lesser_entropy: np.ndarray, rows: int) -> np.ndarray:
    """One of the two columns hardly ever varies, and they share no more than two rows can. All in nats."""
    slack = 1.001
    hardly_varies = lesser_entropy <= slack * flag_entropy(min(_RARE_ROWS / rows, _RARE_SHARE))
    return hardly_varies & (information > 0) & (information <= slack * flag_entropy(min(2 / rows, 0.5)))
