"""Results as data for other programs."""

from __future__ import annotations

import csv
import io
import json
import re
from typing import TYPE_CHECKING, Any

from infosift.present.wording import printable
from infosift.results.result import Result

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"(?![+-][\d.]+$)\s*[=+\-@]")


def to_json(result: Result) -> str:
    """A line for each key, and for each item of a list. Python's own indenting is several times slower."""
    dump = json.JSONEncoder(allow_nan=False).encode

    def laid_out(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n    " + ",\n    ".join(map(dump, value)) + "\n  ]"
        return dump(value)

    lines = (f"  {dump(key)}: {laid_out(value)}" for key, value in result.to_dict().items())
    return "{\n" + ",\n".join(lines) + "\n}"


def to_csv(result: Result) -> str:
    records = result.records()
    rows = [_headings(result, records), *(record.values() for record in records)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_inert(value) for value in row] for row in rows)
    return text.getvalue().removesuffix("\n")


def to_pandas(result: Result) -> pd.DataFrame:
    try:
        import pandas as pd
    except ImportError as error:
        raise ImportError("to_pandas() needs pandas: pip install pandas. to_dict() needs nothing.") from error
    records = result.records()
    frame = pd.DataFrame(records, columns=_headings(result, records))
    return frame.set_index("").rename_axis(None) if "" in frame else frame


def _headings(result: Result, records: list[dict[str, Any]]) -> list[str]:
    return list(records[0]) if records else result.headings()


def _inert(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    return printable(f"'{value}" if _FORMULA.match(value) else value)
