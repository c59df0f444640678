"""What many results of one kind say together. Each kind has a module of its own name here."""

from infosift.phrases import counted
from infosift.present import module_for
from infosift.present.summaries import Field, Summary
from infosift.present.wording import printable
from infosift.results.slices import Slices
from infosift.table.calendar import period_number


def summarize(result: Slices) -> Summary:
    return module_for(result.slices[0].result, __name__).summarize(result)


def noun(result: Slices) -> str:
    """What one slice is."""
    if result.every and period_number(result.slices[-1].label, result.every) is not None:
        return result.every
    return "column" if result.by is None else "slice"


def described(result: Slices) -> str:
    """As in "12 months of date"."""
    slices = counted(len(result), noun(result))
    if result.by not in (None, "by"):  # which a sequence without a name is called
        slices += f" {'of' if noun(result) == result.every else 'by'} {result.by}"
    return f"{slices} ({len(result.skipped):,} more skipped)" if result.skipped else slices


def label_field(result: Slices) -> Field:
    return Field(printable(result.every or result.by or "column"), lambda each: each.label)
