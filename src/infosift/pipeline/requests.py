"""From the options to what a source is asked for: which columns, read how."""

from collections.abc import Collection
from dataclasses import replace

from infosift.errors import InputError
from infosift.pipeline.arguments import Given
from infosift.pipeline.column_names import position_of
from infosift.pipeline.options import Options, listed
from infosift.sources.source import Request


def request_of(given: Given, options: Options) -> Request:
    source = given.source
    categorical, numeric = (_positions(given, options, kind) for kind in ("categorical", "numeric"))
    for position in categorical & numeric:
        raise InputError(f'"{source.names[position]}" is in both categorical= and numeric=. Choose one.')
    columns = chosen_columns(given, options)
    wanted = columns if isinstance(columns, range) else sorted({*columns, *given.named.values()})
    if not wanted:
        raise InputError(f"No column of {source.label} is left to use. Check columns= and ignore=.")
    local = [at for role, at in given.named.items() if given.is_local(role)]
    request = Request(wanted, categorical, numeric, local=range(len(source.names)) if given.local else local)
    return with_conventions(request, options)


def with_conventions(request: Request, options: Options) -> Request:
    return replace(
        request,
        missing_values=listed(options.get("missing_values")),
        decimal=options.get("decimal"),
        day_first=options.get("day_first"),
    )


def chosen_columns(given: Given, options: Options) -> Collection[int]:
    """By `columns=` and `ignore=`."""
    chosen: Collection[int] = range(len(given.source.names))
    if options.get("columns") is not None:
        chosen = _positions(given, options, "columns")
    return chosen if options.get("ignore") is None else set(chosen) - _positions(given, options, "ignore")


def _positions(given: Given, options: Options, option: str) -> frozenset[int]:
    """Of the columns that an option names. It may also call one by its role, such as "target"."""
    found = set()
    for name in listed(options.get(option)):
        if name not in (*given.named, *given.apart) or name in given.source.names:
            found.add(position_of(name, given.source))
        elif name in given.named:
            found.add(given.named[name])
    return frozenset(found)
