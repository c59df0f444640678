"""Arrow files, also known as Feather, by record batch."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import pyarrow as pa

from infosift.errors import InputError
from infosift.sources import limits
from infosift.sources.files.contents import Contents
from infosift.sources.files.storage import DiskFile, Span

_USUAL_COMPRESSION = 3
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


@dataclass(frozen=True)
class Held:
    """A table that had to be read whole."""

    table: pa.Table

    def read(self, names: Sequence[str]) -> pa.Table:
        return self.table.select(names)


@dataclass(frozen=True)
class _Batches:
    content: Span
    fields: dict[str, int]
    batches: range

    def read(self, names: Sequence[str]) -> pa.Table:
        only = pa.ipc.IpcReadOptions(
            included_fields=sorted(map(self.fields.__getitem__, names)), use_threads=False
        )
        with reading(self.content, "Arrow") as file:
            reader = pa.ipc.open_file(file, options=only)
            return pa.Table.from_batches(list(map(reader.get_batch, self.batches)), reader.schema).select(
                names
            )


def open_arrow(content: Span) -> Contents:
    with reading(content, "Arrow") as file:
        if content[:6].read() != b"ARROW1":
            stream = pa.ipc.open_stream(file)
            return opened_whole(stream.schema, stream.read_all, content.label, "Arrow")
        reader = pa.ipc.open_file(file)
        if not isinstance(content.store, DiskFile):
            return opened_whole(reader.schema, reader.read_all, content.label, "Arrow")
        count, fields = reader.num_record_batches, {name: at for at, name in enumerate(reader.schema.names)}
    step = max(count * limits.TYPED_PARTITION // (_USUAL_COMPRESSION * len(content)), 1)
    partitions = [
        _Batches(content, fields, range(count)[start : start + step]) for start in range(0, count or 1, step)
    ]
    return Contents(names_of(reader.schema, content.label), partitions, ("Arrow",), typed=True)


def opened_whole(schema: pa.Schema, read: Callable[[], pa.Table], label: str, kind: str) -> Contents:
    names = names_of(schema, label)
    return Contents(names, [Held(read())], (kind,), typed=True)


def names_of(schema: pa.Schema, label: str) -> list[str]:
    """Without the row names that pandas and Dask store."""
    limits.check_columns(len(schema), label)
    if len(set(schema.names)) < len(schema):
        ((repeated, _),) = Counter(schema.names).most_common(1)
        raise InputError(f'{label} has several columns named "{repeated}". Give each its own name.')
    return [name for name in schema.names if not _UNNAMED_INDEX.fullmatch(name)]


@contextmanager
def reading(content: Span, kind: str) -> Iterator[pa.NativeFile]:
    """The open file, with whatever goes wrong in it turned into a message."""
    store = content.store
    with store.unchanged() if isinstance(store, DiskFile) else nullcontext():
        file = pa.OSFile(store.path) if isinstance(store, DiskFile) else pa.BufferReader(content.read())
        try:
            yield file
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, TypeError) as error:  # the last from an extension type
            reason = str(error).partition("\n")[0].rstrip(".")
            advice = (
                "Save it again with plainer types or encodings."
                if "implemented" in reason or isinstance(error, TypeError)
                else "Is it cut short or damaged?"
            )
            raise InputError(f"{content.label} cannot be read as {kind} ({reason}). {advice}") from None
