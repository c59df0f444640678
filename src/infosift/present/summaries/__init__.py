"""What a result says, in words and tables. The terminal, the notebook and the report all show this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from infosift.present import module_for
from infosift.present.wording import printable
from infosift.results.result import Result

FEW_ROWS = 25
"""The limit in a terminal or a notebook."""

Tone = Literal["good", "wary", "bad"]


class Field(NamedTuple):
    """One column of a table."""

    heading: str
    text: Callable[[Any], str]
    numeric: bool = False
    bar: Callable[[Any], float] | None = None
    """The length of a bar behind the number, where there is room for one."""
    advice: bool = False
    """Whether the text may name an option. Users' text is then always quoted."""
    spare: bool = False
    """Whether a terminal may leave it out for want of room. The last such field goes first."""
    narrowest: int = 22
    """A terminal never squeezes its text into fewer cells."""


@dataclass(frozen=True)
class ResultTable:
    """Items are worded only when shown, so a table of 20,000 costs no more than its first rows."""

    fields: Sequence[Field]
    items: Any
    """Anything that has a length and can be sliced."""
    faint: Callable[[Any], bool] = lambda item: False
    """Whether an item is one to pass over: no better than chance, say."""
    brief: Sequence[Any] | None = None
    """What to show where room is short, if not simply the first items."""
    length: int | None = None
    """If only the first items belong to the table."""

    def __len__(self) -> int:
        return len(self.items) if self.length is None else self.length

    def head(self, limit: int | None) -> tuple[list[Field], Sequence[Any]]:
        """The first items, and the fields that have something to say about them."""
        cut = limit is not None and len(self) > limit + 5  # Hiding a few rows saves nothing.
        items = self.items[: limit if cut else len(self)]
        if limit == FEW_ROWS and self.brief is not None:
            items = self.brief
        return [field for field in self.fields if any(map(field.text, items))], items


class Section(NamedTuple):
    """One finding among several of its kind."""

    title: str
    aside: str
    sentence: str
    table: ResultTable
    strength: float
    """From 0 to 1."""


@dataclass(frozen=True)
class Summary:
    subject: str
    """What was looked at."""
    answer: str
    tone: Tone
    tables: Sequence[ResultTable]
    remarks: Sequence[str] = ()
    """Sentences, in which users' text is always quoted."""
    details: Sequence[str] = ()
    """Remarks on the rows that a brief table leaves out."""
    code: str = ""
    """A line of Python to take away."""
    key: str = ""
    """What the headings mean."""
    assumption: str = ""
    """About the rows."""
    question: str = ""
    """The title of a report."""
    warnings: Sequence[str] = ()
    """To be read before the findings."""
    sections: Sequence[Section] = ()
    """Most important first, so that where room is short the rest may be left out."""
    closing: Sequence[Section] = ()
    """These are always shown."""
    appendix: Sequence[ResultTable] = ()
    """For specialists, and only in a report."""
    template: str = "summary.html"

    def first_sections(self, limit: int | None) -> tuple[Sequence[Section], Sequence[Section]]:
        """And the others. Hiding one or two saves nothing."""
        shown = limit if limit and len(self.sections) > limit + 2 else len(self.sections)
        return self.sections[:shown], self.sections[shown:]

    def reworded(self, reword: Callable[[str], str]) -> "Summary":
        """With every text that may name an option passed through `reword`."""

        def field(old: Field) -> Field:
            return old._replace(text=lambda item: reword(old.text(item))) if old.advice else old

        return replace(
            self,
            tables=[replace(table, fields=list(map(field, table.fields))) for table in self.tables],
            remarks=list(map(reword, self.remarks)),
            details=list(map(reword, self.details)),
            assumption=reword(self.assumption),
        )


def cells(fields: Sequence[Field], item: Any) -> list[str]:
    return [printable(field.text(item)) for field in fields]


def summarize(result: Result) -> Summary:
    return replace(module_for(result, __name__).summarize(result), assumption=result.assumption)
