"""Where a result goes: stdout, stderr, a plot and a report."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from infosift.cli.messages import as_flags
from infosift.errors import InputError
from infosift.present.files import check_output, write
from infosift.present.summaries import FEW_ROWS, summarize
from infosift.present.terminal import notice_lines, render
from infosift.present.wording import printable
from infosift.results.result import Result

_STYLES: dict[str, dict[str, Any]] = {
    "good": {"bold": True, "fg": "green"},
    "wary": {"bold": True, "fg": "yellow"},
    "bad": {"bold": True, "fg": "red"},
    "heading": {"bold": True},
    "faint": {"dim": True},
}


@dataclass(frozen=True)
class Output:
    form: str = "table"
    whole: bool = False
    plot: str | None = None
    report: str | None = None
    save: str | None = None

    def check(self, inputs: Sequence[str]) -> None:
        """Refuses a bad path before the work starts."""
        wanted = (
            ("--plot", self.plot, (".png", ".svg", ".pdf")),
            ("--report", self.report, (".html", ".htm")),
            ("--save", self.save, (".json",)),
        )
        for flag, path, endings in wanted:
            if path is None:
                continue
            check_output(path, inputs)
            if Path(path).suffix.lower() not in endings:
                raise InputError(f'{flag} is "{path}", but must end in one of {", ".join(endings)}.')

    def show(self, result: Result) -> None:
        """Files come first, so that a failure prints no result. Notices come last, where the eye is."""
        self.check(result.inputs)
        spoken = replace(result, notices=tuple(map(as_flags, result.notices)))
        if self.save and hasattr(result, "save"):
            result.save(self.save)
        if self.plot:
            from infosift.present.figure import image

            write(self.plot, image(result, Path(self.plot).suffix[1:].lower()), result.inputs)
        if self.report:
            from infosift.present.page import report

            write(self.report, report(spoken, summarize(result).reworded(as_flags)).encode(), result.inputs)
        for reading in result.readings:
            click.echo(_paint(printable(reading), "faint"), err=True)
        click.echo(self._text(result))
        for notice in spoken.notices:
            click.echo(_paint("\n".join(["", *notice_lines(notice)]), "wary"), err=True)

    def _text(self, result: Result) -> str:
        if self.form == "table":
            rows = None if self.whole else FEW_ROWS
            return render(
                summarize(result).reworded(as_flags), rest="--all prints them", rows=rows, paint=_paint
            )
        from infosift.present.exports import to_csv, to_json

        return to_json(result) if self.form == "json" else to_csv(result)


def _paint(line: str, role: str) -> str:
    """click drops the colour where the stream is not a terminal."""
    return line if os.environ.get("NO_COLOR") else click.style(line, **_STYLES[role])
