"""Arrow files, also known as Feather, by record batch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import pyarrow as pa

from infosift.errors import InputError
from infosift.sources import limits
from infosift.sources.files.contents import Contents
from infosift.sources.files.storage import DiskFile, Span

_USUAL_COMPRESSION = 3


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
            return opened_whole(pa.ipc.open_stream(file).read_all(), content.label, "Arrow")
        reader = pa.ipc.open_file(file)
        if not isinstance(content.store, DiskFile):
            return opened_whole(reader.read_all(), content.label, "Arrow")
        count, fields = reader.num_record_batches, {name: at for at, name in enumerate(reader.schema.names)}
    step = max(count * limits.TYPED_PARTITION // (_USUAL_COMPRESSION * len(content)), 1)
    partitions = [
        _Batches(content, fields, range(count)[start : start + step]) for start in range(0, count or 1, step)
    ]
    return Contents(names_of(reader.schema, content.label), partitions, ("Arrow",), typed=True)


def opened_whole(table: pa.Table, label: str, kind: str) -> Contents:
    return Contents(names_of(table.schema, label), [Held(table)], (kind,), typed=True)


def names_of(schema: pa.Schema, label: str) -> list[str]:
    """Without the row names that pandas stores."""
    if len(set(schema.names)) < len(schema.names):
        repeated = next(name for name in schema.names if schema.names.count(name) > 1)
        raise InputError(f'{label} has several columns named "{repeated}". Give each its own name.')
    return [name for name in schema.names if not name.startswith("__index_level_")]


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
        except (pa.ArrowException, OSError) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise InputError(
                f"{content.label} cannot be read as {kind} ({reason}). Is it cut short or damaged?"
            ) from None
