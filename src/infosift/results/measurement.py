"""The result of `infosift measure`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from infosift.results.pickling import record
from infosift.results.result import Result


@record
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Measurement(Result):
    has_rows: ClassVar[bool] = False

    outcomes: tuple[str, ...]
    totals: Mapping[str, float]
    """By the name of the function that gives it."""
    terms: Mapping[str, tuple[float, ...]]
    """Each outcome's part of each total."""
    pointwise: bool
    """Whether the terms were asked for."""

    @property
    def main(self) -> str:
        return "kl_divergence" if "kl_divergence" in self.totals else "entropy"

    def content(self) -> dict[str, Any]:
        return {**self.totals, "outcomes": self.records()} if self.pointwise else dict(self.totals)

    def records(self) -> list[dict[str, Any]]:
        if not self.pointwise:
            return [dict(self.totals)]
        rows = zip(self.outcomes, *self.terms.values(), strict=True)
        return [dict(zip(("outcome", *self.terms), row, strict=True)) for row in rows]
