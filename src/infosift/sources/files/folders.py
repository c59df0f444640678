"""Which of a folder's files hold its rows, and a notice on the others."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from infosift.errors import InputError
from infosift.sources.names import listed

TABLE_NAME = re.compile(
    r".*\.(csv|tsv|tab|psv|txt|dat|data|arff|jsonl?|ndjson|parquet|parq|pq|arrow|feather|ipc|xls[xmb]?|ods"
    r"|gz|zst|bz2|xz|zip)",
    re.IGNORECASE | re.DOTALL,
)
# Writers such as Hive and Athena give their files no suffix, or only a number.
_WITHOUT_SUFFIX = re.compile(r"[^.]*(\.[0-9]+)*")
_COMPRESSED = re.compile(r"(?i)\.(gz|zst|bz2|xz|zip)$")
_UNREAD_FORMAT = re.compile(r"(?i).*\.(orc|avro|snappy|lz4|lzo|deflate)")
_HOLDS_NO_ROWS = re.compile(
    r"_SUCCESS|_(common_)?metadata|_delta_log|_change_data|.*\.(crc|md5|sha\d+)|\.DS_Store|Thumbs\.db|desktop\.ini"
)
# As in Hadoop, whose unfinished output is in _temporary, but _year=2024 is a partition.
_SET_ASIDE = re.compile(r"(?i)_[^=]*|\..*|~\$.*|readme.*|licen[sc]e(\.txt)?")


class Listing(NamedTuple):
    paths: list[str]
    notices: tuple[str, ...] = ()


def files_in(folder: str) -> Listing:
    paths, passed_over = [], []
    for path, is_table in _entries(folder, set()):
        if is_table:
            paths.append(path)
        else:
            passed_over.append(os.path.relpath(path, folder))
    _check_none_twice(paths)
    others = listed(sorted(passed_over))
    if not paths:
        found = f", only {others}" if passed_over else ""
        raise InputError(f'The folder "{folder}" holds no file named like a table{found}. Name the files.')
    notice = (
        f'In the folder "{folder}", {others} {"was" if len(passed_over) == 1 else "were"} passed over as '
        "empty, temporary or not named like a table. To choose the files, pass a glob or a list."
    )
    return Listing(paths, (notice,) if passed_over else ())


def _entries(folder: str, visited: set[str]) -> Iterator[tuple[str, bool]]:
    """Each file that may hold rows, or folder that is not entered, and whether to read it."""
    visited.add(os.path.realpath(folder))
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        raise InputError(f'The folder "{folder}" cannot be read: {error.strerror}.') from None
    for name in names:
        path = os.path.join(folder, name)
        if _HOLDS_NO_ROWS.fullmatch(name):
            continue
        if _SET_ASIDE.fullmatch(name):
            if not os.path.isdir(path) or _holds_a_file(path):
                yield path, False
        elif not os.path.isdir(path):
            yield path, _is_table(path)
        elif os.path.realpath(path) in visited:
            yield path, False
        else:
            yield from _entries(path, visited)


def _check_none_twice(paths: list[str]) -> None:
    """A link such as latest.csv, or a.csv.gz beside a.csv, would count the same rows again."""
    seen: dict[str, str] = {}
    for path in paths:
        original = seen.setdefault(_COMPRESSED.sub("", os.path.realpath(path)), path)
        if original != path:
            _refuse(path, f"and {original} seem to be one file, linked or compressed. Remove one")


def _holds_a_file(folder: str) -> bool:
    return any(files for _, _, files in os.walk(folder))


def _is_table(path: str) -> bool:
    name = os.path.basename(path)
    if _UNREAD_FORMAT.fullmatch(name):
        _refuse(path, "is in a format that is not read. Export the table as Parquet")
    if not (TABLE_NAME.fullmatch(name) or _WITHOUT_SUFFIX.fullmatch(name)):
        return False
    if not os.path.exists(path):
        _refuse(path, "is a link to nothing. Mend or remove it")
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _refuse(path: str, problem: str) -> NoReturn:
    raise InputError(f"The folder cannot be read whole: {path} {problem}, or choose files with a glob.")
