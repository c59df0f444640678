"""The flags that several commands share. Each is named for the library's keyword."""

from collections.abc import Callable, Iterable
from typing import Any

import click

Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def choice(names: Iterable[str]) -> click.Choice:
    return click.Choice(list(names), case_sensitive=False)


def _names(flag: str, purpose: str) -> Decorator:
    return click.option(flag, multiple=True, metavar="NAME...", help=purpose)


def number_or_name(flag: str, purpose: str) -> Decorator:
    return click.option(flag, type=number_if_any, metavar="NUMBER|NAME", help=purpose)


def number_if_any(typed: str) -> float | str:
    try:
        number = float(typed)
    except ValueError:
        return typed
    return int(number) if number.is_integer() else number


def scoring(methods: Iterable[str]) -> Decorator:
    return together(
        click.option(
            "--method",
            type=choice(methods),
            help="auto (the default) corrects for chance; plugin is the textbook value.",
        ),
        bins,
    )


bins = click.option("--bins", type=int, metavar="N", help="Cut numbers into N bins of equal counts.")
files = click.argument("files", nargs=-1, required=True, metavar="FILE...")
target = click.option("--target", required=True, metavar="NAME", help="The column to be explained.")
counts = click.option("--counts", metavar="NAME", help="A column that says how many each row stands for.")

slicing = together(
    click.option("--by", metavar="NAME", help="Give a result for each value of this column."),
    click.option(
        "--every",
        type=str.lower,
        metavar="PERIOD",
        help="If --by holds dates, give one for each day, week, month, quarter or year.",
    ),
)

typing = together(
    _names("--columns", "Use only these columns."),
    _names("--ignore", "Leave these columns out."),
    _names("--categorical", "Treat these columns as unordered labels."),
    _names("--numeric", "Treat these columns as numbers."),
    click.option(
        "--missing-values", multiple=True, metavar="VALUE...", help="More values that mean missing."
    ),
)

evidence = together(
    click.option(
        "--groups",
        metavar="NAME",
        help='A column that says which rows belong together, or "row order" if neighbouring rows do.',
    ),
    click.option("--no-groups", is_flag=True, default=None, help="Take the rows as independent."),
    click.option("--weights", metavar="NAME", help="A column of sampling weights."),
)

reading = together(
    click.option("--separator", metavar="CHARACTER", help=r"What divides the fields, such as ; or \t."),
    click.option("--decimal", metavar="CHARACTER", help="The decimal mark: . or ,"),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as latin-1."),
    click.option("--header/--no-header", default=None, help="Whether the first row holds the names."),
    click.option("--skip-rows", type=int, metavar="N", help="Skip this many lines at the top."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--day-first/--no-day-first", default=None, help="Whether 03/04/2020 is the 3rd of April."),
    click.option("--fold-case", is_flag=True, default=None, help="Merge labels that differ only in case."),
)

running = together(
    click.option("--threads", type=int, metavar="N", help="Use at most N threads."),
    click.option("--memory-limit", metavar="SIZE", help="Keep at most this much in memory, such as 2GB."),
    click.option("--scheduler", "engine", metavar="ADDRESS", help="Run on this Dask cluster."),
    click.option("--progress/--no-progress", default=None, help="A progress bar; by default, on a terminal."),
)

showing = together(
    click.option("--base", type=float, metavar="BASE", help="2 gives bits. The default is nats."),
    click.option("--format", "form", type=choice(["table", "json", "csv"]), help="What to print."),
    click.option("--all", "whole", is_flag=True, help="Print every row of a long table."),
    click.option("--plot", metavar="FILE", help="Also draw the result, as .png, .svg or .pdf."),
    click.option("--report", metavar="FILE", help="Also write a self-contained .html page."),
)

shared = together(evidence, showing, typing, reading, running)
