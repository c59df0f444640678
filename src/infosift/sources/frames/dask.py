"""A Dask DataFrame or Series, a partition at a time."""

from dataclasses import replace
from typing import Any

from infosift.engines import Engine, default_client
from infosift.errors import InputError
from infosift.sources.names import distinct
from infosift.sources.partitioned import load_partitions
from infosift.sources.source import Request, Table


class DaskSource:
    label = "the table"
    paths: tuple[str, ...] = ()
    layout_notices: tuple[str, ...] = ()

    def __init__(self, data: Any) -> None:
        self._frame = data if data.ndim == 2 else data.to_frame("x0" if data.name is None else data.name)
        if not len(self._frame.columns):
            raise InputError("The table has no columns.")
        self.names, self._notices = distinct(list(map(str, self._frame.columns)))

    @property
    def client(self) -> Any:
        return default_client()

    def load(self, request: Request, engine: Engine) -> Table:
        frame, positions = self._frame, list(request.columns)
        if frame.columns.is_unique:
            chosen = frame[list(frame.columns[positions])]  # Dask then reads only these
        else:
            chosen = frame.map_partitions(_columns_at, positions)
        table = load_partitions(engine.partitions_of(chosen), self.names, request)
        return replace(table, notices=self._notices + table.notices)


def _columns_at(partition: Any, positions: list[int]) -> Any:
    return partition.iloc[:, positions]
