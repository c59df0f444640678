"""The result of `profile`."""

from collections import defaultdict
from dataclasses import dataclass
from os import PathLike
from typing import Any

from infosift.results import profile_file
from infosift.results.deferred import DeferredField
from infosift.results.pickling import record
from infosift.results.result import Result, presentation

KEY, COPY = "a key", "a copy of"
"""How the notes on such columns start."""
MAYBE_KEY = "no value repeats: it may be a key"


@record
@dataclass(frozen=True)
class CommonValue:
    value: str
    share: float
    """Of all rows, the missing ones included."""


@record
@dataclass(frozen=True)
class ProfiledColumn:
    name: str
    kind: str
    missing: float
    """A share of the rows."""
    distinct: int
    """Missing apart."""
    entropy: float
    """Of the observed shares of the values, with missing as one more."""
    commonest: tuple[CommonValue, ...]
    """Never an ID, nor a value that only a few rows have."""
    notes: tuple[str, ...]


@record
@dataclass(frozen=True)
class Dependency:
    """Rows with one value of `column` have one value of `determines`, wherever they have both."""

    column: str
    determines: str
    share: float
    """Of the errors in guessing the second, those that the first prevents. 1 if there is no exception."""
    exceptions: int
    """The rows that break the rule."""


@record
@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Profile(Result):
    rows: int
    columns: tuple[ProfiledColumn, ...]
    """In the table's order."""
    dependencies: tuple[Dependency, ...]
    """The exact ones first."""
    counts: DeferredField[dict[str, Any]] = DeferredField()
    """What `compare` needs of a reference, as plain data."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the counts as JSON, whole or not at all. The file holds no rows, and no text IDs."""
        presentation().write(path, profile_file.text_of(self.counts), self.inputs)

    def content(self) -> dict[str, Any]:
        return {"rows": self.rows, "columns": self.columns, "dependencies": self.dependencies}

    def records(self) -> list[dict[str, Any]]:
        determined = defaultdict(list)
        for each in self.dependencies:
            determined[each.column].append(each.determines)
        return [
            {
                **vars(column),
                "commonest": "; ".join(f"{each.value} ({each.share:.1%})" for each in column.commonest),
                "notes": "; ".join(column.notes),
                "determines": "; ".join(determined[column.name]),
            }
            for column in self.columns
        ]
