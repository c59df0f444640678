"""From what the user typed to the contents of files."""

import glob
import os
import re
import sys
from functools import partial
from pathlib import PurePath
from typing import Any

from infosift.errors import InputError, suggestion
from infosift.sources.files.folders import TABLE_NAME, Listing, files_in
from infosift.sources.files.storage import CHUNK, DiskFile, Span, Spool
from infosift.sources.names import listed

_UNFINISHED = "_temporary"


def names_files(data: Any) -> bool:
    """A list of strings is a column of labels, unless each is named like a table or is a file."""
    if isinstance(data, str | os.PathLike):
        return True
    if not isinstance(data, list | tuple) or not data:
        return False
    if not all(isinstance(item, str | os.PathLike) for item in data):
        return False
    return isinstance(data[0], os.PathLike) or (
        all(TABLE_NAME.fullmatch(str(item)) or os.path.isfile(item) for item in data)
        and len(set(data)) == len(data)
    )


def expand(data: Any) -> Listing:
    """The files that a path, glob or folder stands for, or a list of them."""
    given = data if isinstance(data, list | tuple) else [data]
    found = [_expand(os.path.expanduser(os.fsdecode(item))) for item in given]
    return Listing(
        [path for each in found for path in each.paths],
        tuple(notice for each in found for notice in each.notices),
    )


def _expand(path: str) -> Listing:
    if path != "-" and os.path.isdir(path):
        paths, notices = files_in(path)
        return Listing(_current_in_order(paths), notices)
    if path == "-" or os.path.exists(path):
        return Listing([path])
    if "://" in path:
        raise InputError(f'"{path}" is an address, but only local files are read. Download it first.')
    if any(wildcard in path for wildcard in "*?["):
        return _matching(path)
    folder, name = os.path.split(path)
    neighbours = glob.glob("*", root_dir=folder or ".") if "\0" not in path else []
    raise InputError(f'There is no file named "{path:.200}".{suggestion(name, neighbours)}')


def _matching(pattern: str) -> Listing:
    """Its files. A wildcard does not reach into a writer's unfinished output, unless the pattern names it."""
    matches = list(filter(os.path.isfile, glob.glob(pattern, recursive=True)))
    unfinished = [
        path for path in matches if _UNFINISHED in PurePath(path).parts and _UNFINISHED not in pattern
    ]
    paths = sorted(set(matches).difference(unfinished))
    if not paths:
        raise InputError(f'No file matches "{pattern}".')
    notice = (
        f"Files under {_UNFINISHED} are a writer's unfinished output, so {listed(unfinished)} went unread."
    )
    return Listing(_current_in_order(paths), (notice,) if unfinished else ())


def _current_in_order(paths: list[str]) -> list[str]:
    from infosift.sources.files.lakes import current_files

    return sorted(current_files(paths), key=_natural)


def _natural(path: str) -> list[Any]:
    """part.2 comes before part.10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", path))]


def content_of(path: str, label: str, spool: Spool) -> Span:
    try:
        if path == "-":
            return spool.add(label, iter(partial(sys.stdin.buffer.read, CHUNK), b""))
        if os.path.isfile(path):
            file = DiskFile.at(os.path.abspath(path))
            return Span(label, file, 0, file.size)
        with open(path, "rb") as pipe:
            return spool.add(label, iter(partial(pipe.read, CHUNK), b""))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
