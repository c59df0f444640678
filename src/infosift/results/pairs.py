"""The result of `pairwise`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from infosift.results.pickling import record
from infosift.results.result import Result


@record
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Pairs(Result):
    rows: int
    method: str
    names: tuple[str, ...]
    matrix: np.ndarray
    """Symmetric mutual information, with each column's entropy on the diagonal."""

    def __post_init__(self) -> None:
        self.matrix.flags.writeable = False

    @property
    def entropy(self) -> np.ndarray:
        return self.matrix.diagonal()

    @property
    def normalized(self) -> np.ndarray:
        """2 I(X;Y) / (H(X) + H(Y)), the symmetric uncertainty: 0 if unrelated, 1 for one variable twice."""
        mean = np.add.outer(self.entropy, self.entropy) / 2
        return np.divide(self.matrix, mean, out=np.zeros_like(mean), where=mean > 0).clip(0, 1)

    def content(self) -> dict[str, Any]:
        keys = ("rows", "method", "names", "entropy", "matrix", "normalized")
        return {key: getattr(self, key) for key in keys}

    def records(self) -> list[dict[str, Any]]:
        """One row for each column; the key "" holds its name, which no column can have."""
        rows = zip(self.names, self.matrix.tolist(), strict=True)
        return [{"": name, **dict(zip(self.names, row, strict=True))} for name, row in rows]
