"""Columns that a partitioned folder stores in its paths, as in year=2024/part-0.parquet."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from infosift.sources.buffers import from_text_buffers, strings, text_buffers

_NULL = "__HIVE_DEFAULT_PARTITION__"
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


def keys_of(paths: Sequence[str], taken: Sequence[str]) -> dict[str, pa.Array]:
    """For each key that all paths have and that tells some apart, its value in each path."""
    found, keys = list(map(pairs_in, paths)), {}
    for key in found[0]:
        texts = [pairs[key] for pairs in found if key in pairs]
        if key not in taken and len(texts) == len(paths) and len(set(texts)) > 1:
            known = np.array(texts) != _NULL
            values = from_text_buffers(*text_buffers(strings(texts)), known)
            whole = all(text == _NULL or _WHOLE.fullmatch(text) for text in texts)
            keys[key] = values.cast(pa.int64()) if whole else values
    return keys


def pairs_in(path: str) -> dict[str, str]:
    parts = (folder.partition("=") for folder in PurePath(path).parts[:-1])
    return {unquote(key): unquote(value) for key, equals, value in parts if key and equals}


@dataclass(frozen=True)
class Keyed:
    """A partition of any format, with its file's keys as further columns."""

    partition: Any
    any_column: str
    """One that is in the file, for the number of rows."""
    keys: dict[str, pa.Scalar]
    typed: bool

    @property
    def size(self) -> int:
        return self.partition.size

    @property
    def types(self) -> object:
        return self.partition.types

    def read(self, names: Sequence[str]) -> pa.Table:
        table = self.partition.read([name for name in names if name not in self.keys] or [self.any_column])
        for name, value in self.keys.items():
            table = table.append_column(
                name, pa.repeat(value if self.typed else value.cast(pa.large_string()), len(table))
            )
        return table.select(names)

    def read_stored(self, names: Sequence[str]) -> pa.Table:
        return self.partition.read_stored(names)
