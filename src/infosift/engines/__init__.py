"""Engines run a step on each partition and merge the answers. They know no statistics."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from typing import Any

from infosift.engines.local import LocalEngine
from infosift.engines.parts import Engine, Parts, PassEnded
from infosift.engines.progress import Progress
from infosift.engines.sizes import in_bytes
from infosift.errors import check_whole
from infosift.kernels.threads import limit_threads

__all__ = ["Engine", "Parts", "PassEnded", "default_client", "running"]


def default_client() -> Any:
    """The user's default Dask client, if there is one: where Dask itself would compute a table."""
    if "distributed" in sys.modules:
        with suppress(ValueError):
            return sys.modules["distributed"].default_client()
    return None


@contextmanager
def running(
    *,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    engine: Any = None,
    progress: bool | None = None,
) -> Iterator[Engine]:
    """The engine for one analysis. What it kept is released on the way out."""
    check_whole("threads", threads, 1)
    limit = None if memory_limit is None else in_bytes(memory_limit)
    with limit_threads(threads), closing(Progress(progress)) as bar:
        if engine is None:
            with closing(LocalEngine(limit, bar, threads)) as local:
                yield local
            return
        if find_spec("distributed") is None:
            raise ImportError(
                'A cluster needs Dask, which is not installed. Run: pip install "dask[dataframe,distributed]"'
            )
        from infosift.engines.cluster import ClusterEngine
        from infosift.engines.connection import Connection

        with closing(Connection(engine)) as connection:
            connection.check_versions()
            yield ClusterEngine(connection, limit, bar)
