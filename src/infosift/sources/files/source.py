"""One table, in one file or in several with the same columns."""

from __future__ import annotations

import os
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from infosift.engines import Engine
from infosift.errors import InputError
from infosift.phrases import counted
from infosift.sources import limits
from infosift.sources.files.bundles import TextBundle, bundled
from infosift.sources.files.contents import Contents, FileOptions, cut_for
from infosift.sources.files.keys import Keyed, keys_of
from infosift.sources.files.paths import content_of, expand
from infosift.sources.files.storage import Span, Spool
from infosift.sources.files.stored import common_type, load_stored
from infosift.sources.files.unpacking import as_utf8, encoding_of, unpacked
from infosift.sources.names import listed, quoted_numbers_notice
from infosift.sources.source import Request, Table
from infosift.table.batch import Kind

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TAR_MARKS = (b"ustar\x0000", b"ustar  \0")  # of POSIX and of GNU
_MOST_FILES_NOTED = 3


class FileSource:
    def __init__(self, data: Any, options: FileOptions) -> None:
        (paths, self._notices), spool = expand(data), Spool()
        labels = ["standard input" if path == "-" else os.path.basename(path) for path in paths]
        if len(set(labels)) < len(labels):
            labels = paths
        self.label = labels[0] + (f" and {counted(len(paths) - 1, 'more file')}" if paths[1:] else "")
        self.paths = tuple(os.path.abspath(path) for path in paths if path != "-")
        self._options = options

        room = limits.HELD_RECORDS // len(paths)
        first = _open(content_of(paths[0], labels[0], spool), options, spool, room)
        self._files, self.names, self.layout_notices = [first], first.names, first.notices
        if not self.names:
            raise InputError(f"{labels[0]} has no columns.")
        limits.check_columns(len(self.names), labels[0])
        # A later file may be too short to show whether it has a header.
        later = replace(options, header=first.header)
        for path, label in zip(paths[1:], labels[1:], strict=True):
            self._files.append(_open(content_of(path, label, spool), later, spool, room, first))
            _check_alike(first, labels[0], self._files[-1], label)
        self._keys = keys_of(paths, first.names)
        self.names = [*first.names, *self._keys]

    def load(self, request: Request, engine: Engine) -> Table:
        first, partitions = self._files[0], self._partitions(request)
        engine.expect_columns(len(request.columns))
        if first.typed:
            from infosift.sources.files.columnar import load_typed

            table = load_typed(partitions, self.names, request, engine)
        else:
            types = self._stored_types()
            bundle = partial(TextBundle, stored=types)
            partitions = bundled(partitions, len(request.columns), limits.TEXT_PARTITION, bundle)
            as_text = partial(self._load_quoted, partitions, engine)
            table = load_stored(partitions, types, self.names, request, engine, as_text)
        if not table.rows:
            found = f" It has only the header {listed(self.names, most=3)}." if first.header else ""
            raise InputError(f"There are no rows in {self.label}.{found}")

        kinds = Counter(table.kinds)
        columns = [f"{kinds[kind]:,} {kind}" for kind in Kind if kinds[kind]]
        if unread := len(self.names) - len(table.names):
            columns.append(f"{unread:,} not read")
        reading = (
            f"{self.label}: {', '.join(filter(None, [*first.remarks, table.reading]))}; "
            f"{counted(table.rows, 'row')}, {counted(len(self.names), 'column')} "
            f"({', '.join(columns)})"
        )
        noted = list(dict.fromkeys(file.notices for file in self._files if file.notices))
        notices = [notice for each in noted[:_MOST_FILES_NOTED] for notice in each]
        if more := len(noted[_MOST_FILES_NOTED:]):
            notices.append(f"{counted(more, 'more file')} gave notices like these.")
        return replace(table, reading=reading, notices=(*self._notices, *table.notices, *notices))

    def _partitions(self, request: Request) -> list[Any]:
        first = self._files[0]
        if request.columns[-1] < len(first.names):
            return [part for file in self._files for part in file.partitions]
        stored = [first.names[at] for at in request.columns if at < len(first.names)] or first.names[:1]
        return [
            Keyed(part, stored[0], {key: values[index] for key, values in self._keys.items()}, first.typed)
            for index, file in enumerate(self._files)
            for part in cut_for(file.partitions, stored)
        ]

    def _stored_types(self) -> dict[str, pa.DataType]:
        """Of the columns that every file stores, and alike."""
        types = {
            name: common_type([file.stored.get(name) for file in self._files])
            for name in self._files[0].stored
        }
        return {name: kind for name, kind in types.items() if kind is not None}

    def _load_quoted(self, partitions: list[Any], engine: Engine, request: Request) -> Table:
        """As text, except that what the files state to be strings may be dates, but never numbers."""
        table = self._load_text(partitions, request, engine)
        quoted = frozenset.intersection(*(file.quoted for file in self._files))
        digits = [
            position
            for position, kind in zip(request.columns, table.kinds, strict=True)
            if kind == Kind.NUMERIC and self.names[position] in quoted and position not in request.numeric
        ]
        if not digits:
            return table
        table = self._load_text(
            partitions, replace(request, categorical=request.categorical.union(digits)), engine
        )
        notice = quoted_numbers_notice([self.names[position] for position in digits])
        return replace(table, notices=(*table.notices, notice))

    def _load_text(self, partitions: list[Any], request: Request, engine: Engine) -> Table:
        from infosift.sources.text.loading import load_text
        from infosift.sources.text.plans import Conventions

        first, options = self._files[0], self._options
        labels, numbers = (
            {position for position, name in enumerate(self.names) if first.declared.get(name) == kind}
            for kind in (Kind.CATEGORICAL, Kind.NUMERIC)
        )
        request = replace(
            request,
            categorical=request.categorical | (labels - request.numeric),
            numeric=request.numeric | (numbers - request.categorical),
        )
        conventions = Conventions(options.decimal, options.day_first, first.decimal, first.separator == ";")
        return load_text(engine.spread(partitions), self.names, request, conventions)


def _open(
    content: Span, options: FileOptions, spool: Spool, room: int, first: Contents | None = None
) -> Contents:
    """By its first bytes, whatever its name. Each format's module is imported only if it is needed."""
    content, compression = unpacked(content, spool)
    start, encoding = content[:8].read(), None
    if not start:
        raise InputError(f"{content.label} is empty.")
    if content[257:265].read() in _TAR_MARKS:
        raise InputError(f"{content.label} is a tar archive. Unpack it, and name the file or folder to read.")
    if options.sheet is not None and not start.startswith(_WORKBOOKS):
        raise InputError(f"sheet= is for workbooks, and {content.label} is not one. Leave it out.")
    if re.match(rb"PAR1[\0-\x1f]", start) or start == b"PAR1":
        from infosift.sources.files.parquet import open_parquet

        contents = open_parquet(content)
    elif start.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
        from infosift.sources.files.arrow import open_arrow

        contents = open_arrow(content)
    elif start.startswith(_WORKBOOKS):
        from infosift.sources.files.workbook import open_workbook

        contents = open_workbook(content, options)
    else:
        content, encoding = as_utf8(content, options.encoding or encoding_of(content), spool)
        contents = _open_text(content, options, room, first)
        if encoding and not (options.encoding or encoding.startswith("utf")):
            guess = (
                f"{content.label} is not UTF-8, and was read as {encoding}. "
                "If letters look wrong, name its encoding=."
            )
            contents = replace(contents, notices=(*contents.notices, guess))
    return replace(contents, remarks=tuple(filter(None, (compression, encoding, *contents.remarks))))


def _open_text(text: Span, options: FileOptions, room: int, first: Contents | None) -> Contents:
    from infosift.sources.files.arff import is_arff, open_arff
    from infosift.sources.files.delimited import open_delimited, open_sibling
    from infosift.sources.files.records import is_json, open_records

    if first and (sibling := open_sibling(text, first)):
        return sibling
    start = text[: 2**18].read()
    if re.match(rb"(?i)\s*<(!doctype|html|\?xml|table)", start):
        raise InputError(
            f"{text.label} is a web page or XML, not a table. Download the raw file, or export it as CSV."
        )
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{text.label} is only a Git LFS pointer to the data. Run git lfs pull.")
    if is_arff(start):
        return open_arff(text)
    if is_json(start) and not options.separator:
        return open_records(text, options, room)
    return open_delimited(text, options)


def _check_alike(first: Contents, first_label: str, other: Contents, label: str) -> None:
    if first.typed != other.typed:
        raise InputError(f"{first_label} and {label} are of different formats. Choose one kind with a glob.")
    if first.names == other.names:
        return
    lacking, extra = sorted(set(first.names) - set(other.names)), sorted(set(other.names) - set(first.names))
    if lacking or extra:
        differences = [f"lacks {listed(lacking)}"] * bool(lacking) + [f"has {listed(extra)}"] * bool(extra)
        raise InputError(
            f"{label} {' and '.join(differences)}, unlike {first_label}. "
            "Files that are read together must have the same columns."
        )
