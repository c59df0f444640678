"""Tables whose folders keep old versions beside the current one: Delta Lake, Iceberg and Hudi.

Delta Lake's log is replayed by its protocol (PROTOCOL.md in delta-io/delta). The other two are refused.
"""

from __future__ import annotations

import glob
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from infosift.errors import InputError
from infosift.sources.files.keys import pairs_in

_LOG = "_delta_log"
_COMMIT = re.compile(r"(\d{20})\.json")
_CHECKPOINT = re.compile(r"(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet")
_HARMLESS_FEATURES = {
    "timestampNtz",
    "vacuumProtocolCheck",
    "typeWidening",
    "variantType",
    # These are refused only where they are in use.
    "deletionVectors",
    "columnMapping",
}
_EXPORT = "Read it with its own library, and pass the result or export it as Parquet."


def current_files(paths: Sequence[str]) -> list[str]:
    """The paths, less those that are no longer, or not yet, part of the table whose folder they are in."""
    folders = {Path(os.path.abspath(path)).parent for path in paths}
    roots, live = set(), set()
    for folder in sorted({above for each in folders for above in (each, *each.parents)}):
        _refuse_other_lakes(folder)
        if (folder / _LOG).is_dir():
            roots.add(folder)
            live |= _live_files(folder)
    if not roots:
        return list(paths)
    absolute = {path: Path(os.path.abspath(path)) for path in paths}
    current = [path for path in paths if absolute[path] in live or roots.isdisjoint(absolute[path].parents)]
    if not current:
        raise InputError(f'None of these files is part of the Delta Lake table "{min(roots)}" as it is now.')
    return current


def _refuse_other_lakes(folder: Path) -> None:
    is_hudi = (folder / ".hoodie").is_dir()
    if is_hudi or glob.glob("metadata/[v0-9]*.metadata.json", root_dir=folder):
        raise InputError(
            f'"{folder}" is an Apache {"Hudi" if is_hudi else "Iceberg"} table, '
            f"whose files include old and deleted rows. {_EXPORT}"
        )


def _live_files(root: Path) -> set[Path]:
    try:
        added, latest = _replayed(root)
        reason = _beyond_plain_files(added, latest["protocol"], latest["metaData"])
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f'The log of the Delta Lake table "{root}" is damaged ({error!r:.200}).') from None
    live = {root / path for path in added}
    if not reason and (lost := sorted(path for path in live if not path.is_file())):
        reason = f"lists a file that is not there, {lost[0]}"
    if reason:
        raise InputError(f'The Delta Lake table "{root}" {reason}. {_EXPORT}')
    return live


def _replayed(root: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The "add" action of each live file by its path, and the last action of each other kind."""
    added: dict[tuple[str, str], Any] = {}
    latest = {}
    for action in _actions(root):
        for kind, details in action.items():
            if kind == "add":
                added[_identity(details)] = details
            elif kind == "remove":
                added.pop(_identity(details), None)
            else:
                latest[kind] = details
    return {path: details for (path, _), details in added.items()}, latest


def _identity(file: dict[str, Any]) -> tuple[str, str]:
    """One commit may remove a path and add it again with other rows marked as deleted."""
    marks = file.get("deletionVector") or {}
    return unquote(file["path"]), f"{marks.get('pathOrInlineDv')}@{marks.get('offset')}"


def _actions(root: Path) -> Iterator[dict[str, Any]]:
    """Those of the last complete checkpoint, and of every commit since."""
    log = root / _LOG
    names = os.listdir(log)
    version, parts = _last_checkpoint(names)
    commits = sorted(int(found[1]) for found in map(_COMMIT.fullmatch, names) if found)
    later = [commit for commit in commits if commit > version]
    if later != list(range(version + 1, version + 1 + len(later))):
        raise InputError(f'The log of the Delta Lake table "{root}" lacks some of its commits. {_EXPORT}')
    for part in parts:
        from pyarrow.parquet import ParquetFile

        wanted = ["add.path", "add.deletionVector", "metaData", "protocol"]
        for row in ParquetFile(log / part).read(wanted).to_pylist():
            yield {kind: details for kind, details in row.items() if details}
    for commit in later:
        yield from map(
            json.loads, filter(bytes.strip, (log / f"{commit:020}.json").read_bytes().splitlines())
        )


def _last_checkpoint(names: Sequence[str]) -> tuple[int, list[str]]:
    """Its version and its files, or -1 and none."""
    parts = defaultdict(list)
    for found in filter(None, map(_CHECKPOINT.fullmatch, names)):
        parts[int(found[1]), int(found[2] or 1)].append(found[0])
    complete = [(version, files) for (version, count), files in parts.items() if len(files) == count]
    return max(complete, default=(-1, []))


def _beyond_plain_files(added: dict[str, Any], protocol: dict[str, Any], table: dict[str, Any]) -> str | None:
    """Why the table is not simply the rows of its live files, if it is not."""
    if unknown := sorted(set(protocol.get("readerFeatures") or ()) - _HARMLESS_FEATURES):
        return f'needs the reader feature "{unknown[0]}"'
    if dict(table.get("configuration") or {}).get("delta.columnMapping.mode", "none") != "none":
        return "stores its columns under other names (column mapping)"
    if any(details.get("deletionVector") for details in added.values()):
        return "marks deleted rows inside its files (deletion vectors)"
    if any(":/" in path or os.path.isabs(path) or ".." in Path(path).parts for path in added):
        return "has files outside its folder"
    if any(key not in pairs_in(path) for path in added for key in table["partitionColumns"]):
        return "keeps the values of its partition columns only in its log"
    return None if added else "has no rows"
