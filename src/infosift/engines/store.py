"""What the local engine holds between passes, within a budget of memory."""

from __future__ import annotations

import sys
from contextlib import suppress
from threading import RLock
from typing import TYPE_CHECKING, Any

from infosift.errors import InputError

if TYPE_CHECKING:
    from infosift.engines.spill import Spilled, SpillFile


class Store:
    """Values that can be made again give way to those that cannot, and the rest of these go to disk."""

    def __init__(self, limit: int) -> None:
        self.limit = self.free = limit
        self._held: dict[object, tuple[Any, int]] = {}
        self._dispensable: list[object] = []
        self._spilled: dict[object, Spilled] = {}
        self._file: SpillFile | None = None
        self._closed = False
        self._lock = RLock()  # the garbage collector may call `drop` at any moment

    def get(self, key: object) -> Any:
        """The value, or None."""
        if held := self._held.get(key):
            return held[0]
        spilled = self._spilled.get(key)
        return spilled and spilled.load()

    def put(self, key: object, value: Any, *, spill: bool) -> None:
        size = value.nbytes
        with self._lock:
            if self._closed or key in self._held:  # a thread of an abandoned pass may come late
                return
            full = size > self.free and bool(self._dispensable)
            # The oldest go first: a pass runs in order, so it is done with them.
            while spill and size > self.free and self._dispensable:
                self.drop(self._dispensable.pop(0))
            if full:
                return_unused_memory()
            if size <= self.free:
                self.free -= size
                self._held[key] = value, size
                if not spill:
                    self._dispensable.append(key)
                return
            if not spill:
                return
            file = self._own_file()
        self._spilled[key] = file.save(value)

    def put_if_roomy(self, key: object, value: Any, all_bytes: int) -> None:
        """On disk, which only saves time, and so must neither crowd the disk nor fail."""
        with self._lock:
            if self._closed:
                return
            file = self._own_file()
        with suppress(InputError, OSError):
            if file.has_room_to_spare(all_bytes):
                self._spilled[key] = file.save(value)

    def _own_file(self) -> SpillFile:
        from infosift.engines.spill import SpillFile

        self._file = self._file or SpillFile()
        return self._file

    def drop(self, key: object) -> None:
        with self._lock:
            _, size = self._held.pop(key, (None, 0))
            self.free += size
            self._spilled.pop(key, None)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._file is not None:
            self._file.close()
        self._held.clear()
        self._spilled.clear()


def return_unused_memory() -> None:
    """Arrow's allocator otherwise sits on as much again as the batches that it holds, even once they go."""
    if pa := sys.modules.get("pyarrow"):
        pa.default_memory_pool().release_unused()
