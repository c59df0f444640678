"""Flags that take several values: `--ignore a b`, `--ignore a,b` and `--ignore a --ignore b` are one."""

import csv
import os
import re
from collections.abc import Collection, Iterable
from itertools import takewhile
from typing import Any

import click

from infosift.cli.flags import number_if_any
from infosift.errors import InputError
from infosift.pipeline.options import FILE_OPTIONS

_NAME_LISTS = ("columns", "ignore", "categorical", "numeric", "given", "keep")


class ListingCommand(click.Command):
    """Once the files have been given, a list flag takes all the words up to the next flag."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        needed = sum(isinstance(parameter, click.Argument) for parameter in self.params)
        if len(list(takewhile(_is_value, args))) >= needed:
            args = _repeated(args, {flag for each in self.params if each.multiple for flag in each.opts})
        return super().parse_args(ctx, args)


class TypedListsCommand(click.Command):
    """A typed list may start with a minus sign. A space in front keeps click from taking it for a flag."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lists = re.compile(r"-(\d|\.|inf).*,", re.IGNORECASE)
        return super().parse_args(ctx, [f" {word}" if lists.match(word) else word for word in args])


def _is_value(word: str) -> bool:
    return not re.match(r"--|-[A-Za-z]", word)


def _repeated(words: list[str], list_flags: Collection[str]) -> list[str]:
    """The same words, with a list flag before each of its values."""
    repeated: list[str] = []
    for word in words:
        if len(repeated) > 1 and repeated[-2] in list_flags and _is_value(word):
            repeated.append(repeated[-2])
        repeated.append(word)
    return repeated


def split_lists(options: dict[str, Any], files: Iterable[str]) -> dict[str, Any]:
    """The options, with each list flag's values split at their commas."""
    for typed in options.get("missing_values", ()):
        if re.fullmatch(r"-?\d+,\d+", typed):
            raise InputError(
                f'missing_values= has "{typed}", which could be one number or two. '
                f"Write {typed.replace(',', '.')} for one, or {typed.replace(',', ' ')} for two."
            )
    commas = any("," in typed for name in _NAME_LISTS for typed in options.get(name, ()))
    names = _column_names(files, options) if commas else set()
    split = {
        keyword: [item for typed in value for item in _items(typed, names)]
        if isinstance(value, tuple)
        else value
        for keyword, value in options.items()
    }
    if "quantiles" in split:
        split["quantiles"] = list(map(number_if_any, split["quantiles"]))
    return split


def _items(typed: str, names: Collection[str]) -> list[str]:
    """A comma inside a column's name, or inside double quotes, does not split."""
    if "," not in typed or typed.strip().casefold() in names:
        return [typed]
    return [item for row in csv.reader([typed], skipinitialspace=True) for item in row if item]


def _column_names(files: Iterable[str], options: dict[str, Any]) -> set[str]:
    """Those of the first file, unless it is a stream, which can be read only once."""
    from infosift.sources import open_source

    first = next(iter(files))
    if first == "-" or (os.path.exists(first) and not (os.path.isfile(first) or os.path.isdir(first))):
        return set()
    source = open_source(first, **{name: options[name] for name in FILE_OPTIONS if name in options})
    return {name.casefold() for name in source.names}
