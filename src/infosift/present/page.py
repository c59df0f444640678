"""A summary as HTML: a fragment for a notebook, and around it a page that needs no network."""

from base64 import b64encode
from functools import cache, partial
from os import PathLike
from typing import Any, NamedTuple

import jinja2

from infosift import __version__
from infosift.present.files import check_output, write
from infosift.present.summaries import FEW_ROWS, Field, ResultTable, Summary, cells, summarize
from infosift.present.wording import printable
from infosift.results.result import Result

_REPORT_ROWS = 500
_WIDE_INCHES, _HALF_INCHES = 8.6, 4.6


class Picture(NamedTuple):
    title: str
    source: str
    narrow: str | None
    """The same, drawn again for a phone, if it takes a whole row."""


class ShownTable(NamedTuple):
    fields: list[Field]
    rows: list[dict[str, Any]]
    hidden: int


def to_notebook(result: Result) -> str:
    summary = summarize(result)
    return _render(summary.template, result, summary, FEW_ROWS, [])


def to_html(result: Result, path: str | PathLike[str] | None) -> str:
    if path is not None:
        check_output(path, result.inputs)
    page = report(result, summarize(result))
    if path is not None:
        write(path, page.encode(), result.inputs)
    return page


def report(result: Result, summary: Summary) -> str:
    return _render(
        "report.html",
        result,
        summary,
        _REPORT_ROWS,
        _pictures(result, beside_text=bool(summary.sections or summary.closing)),
    )


def _render(template: str, result: Result, summary: Summary, rows: int, pictures: list[Picture]) -> str:
    tables = [_shown(table, rows) for table in summary.tables if table]
    parts = {"result": result, "summary": summary, "tables": tables, "pictures": pictures}
    return (
        _templates()
        .get_template(template)
        .render(parts, shown=partial(_shown, limit=rows), version=__version__)
    )


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=lambda value: printable(value) if isinstance(value, str) else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _shown(table: ResultTable, limit: int) -> ShownTable:
    fields, items = table.head(limit)
    length = next((field.bar for field in fields if field.bar), lambda item: 0)
    longest = max(map(length, items)) or 1
    rows = [
        {"cells": cells(fields, item), "faint": table.faint(item), "bar": max(length(item), 0) / longest}
        for item in items
    ]
    return ShownTable(fields, rows, len(table) - len(items))


def _pictures(result: Result, *, beside_text: bool) -> list[Picture]:
    from infosift.present.figure import panel_image
    from infosift.present.panels import Panel, panels_of

    def source(panel: Panel, inches: float) -> str:
        return f"data:image/svg+xml;base64,{b64encode(panel_image(panel, inches)).decode()}"

    panels = panels_of(result)
    whole_rows = 0 if beside_text else 1 if len(panels) > 2 else 2
    return [
        Picture(panel.title, source(panel, _WIDE_INCHES), source(panel, _HALF_INCHES))
        if place < whole_rows
        else Picture(panel.title, source(panel, _HALF_INCHES), None)
        for place, panel in enumerate(panels)
    ]
