"""The engine on a Dask cluster. A pass is one graph, and what is kept stays on the worker that made it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

from dask.task_spec import List, Task, TaskRef

from infosift.engines import tasks
from infosift.engines.connection import Connection, new_name
from infosift.engines.parts import Parts
from infosift.engines.progress import Progress
from infosift.engines.sizes import DEFAULT_LIMIT, WORTH_HOLDING

T = TypeVar("T")
U = TypeVar("U")

_FAN_IN = 8
_TASKS_PER_THREAD = 4
"""Enough to even out the load. Past this, neighbours share a task, since each costs milliseconds."""
_LARGEST_BUNDLE = 8
_LONGEST_CHAIN = 16


class ClusterEngine:
    def __init__(self, connection: Connection, memory_limit: int | None, progress: Progress) -> None:
        self.connection, self.progress = connection, progress
        self.memory_limit = memory_limit or DEFAULT_LIMIT
        self.worker_threads = connection.worker_threads()

    def expect_columns(self, count: int) -> None:
        """Dask decides how many tasks run at once."""

    def spread(self, partitions: Sequence[T]) -> Parts[T]:
        tasks_wanted = _TASKS_PER_THREAD * sum(self.worker_threads) or len(partitions)
        size = min(max(len(partitions) // tasks_wanted, 1), _LARGEST_BUNDLE)
        runs = _neighbours(partitions, size)
        return ClusterParts(self, [_Bundle(len(run), self.connection.argument(run)) for run in runs])

    def partitions_of(self, collection: Any) -> Parts[Any]:
        optimized = collection.optimize()
        graph = optimized.__dask_graph__()
        return ClusterParts(
            self, [_Bundle(1, List(TaskRef(key)), graph) for key in optimized.__dask_keys__()]
        )


@dataclass(frozen=True)
class _Bundle:
    """Neighbouring partitions that share a task in every pass."""

    size: int
    values: Any
    """A future or an inline task that gives an iterable. Steps nest as lazy `map`s."""
    graph: Mapping[Any, Any] | None = None
    """The user's own tasks, while the values still have to come from them."""

    def then(self, step: Any, *more: Any) -> _Bundle:
        return replace(self, values=Task(None, map, step, self.values, *more))


@dataclass(frozen=True)
class ClusterParts(Parts[T]):
    engine: ClusterEngine
    bundles: list[_Bundle]

    def map(self, step: Callable[[T], U]) -> ClusterParts[U]:
        sent = self.engine.connection.argument(step)
        return ClusterParts(self.engine, [bundle.then(sent) for bundle in self.bundles])

    def zip(self, step: Callable[[T, U], object], values: Sequence[U]) -> Parts:
        assert len(values) == sum(bundle.size for bundle in self.bundles)
        argument, rest = self.engine.connection.argument, iter(values)
        sent = argument(step)
        return ClusterParts(
            self.engine,
            [bundle.then(sent, argument(list(islice(rest, bundle.size)))) for bundle in self.bundles],
        )

    def head(self) -> Parts[T]:
        return ClusterParts(self.engine, self.bundles[:1])

    def keep(self, *, spill: bool = False, costly: bool = False) -> Parts[T]:
        """Workers spill by their own memory limits, so only what can be made again needs a budget here."""
        count = len(self.bundles) if spill else self._bundles_that_fit()
        futures = self.engine.connection.submit(*_graph(self.bundles[:count], "keep", tasks.Held))
        kept = [_Bundle(bundle.size, future) for bundle, future in zip(self.bundles, futures, strict=False)]
        return ClusterParts(self.engine, kept + self.bundles[count:])

    def fold(self, step: Callable[[T], U], merge: Callable[[U, U], U], doing: str) -> U:
        connection, progress = self.engine.connection, self.engine.progress
        merging = connection.argument(merge)
        graph, leaves = _graph(self.map(step).bundles, doing, tasks.merged, merging)
        level = leaves
        while len(level) > 1:
            name = new_name("merge")
            runs = [level[start : start + _FAN_IN] for start in range(0, len(level), _FAN_IN)]
            level = [(name, index) for index in range(len(runs))]
            for key, run in zip(level, runs, strict=True):
                graph[key] = Task(key, tasks.merged, List(*map(TaskRef, run)), merging)

        progress.begin(doing, len(leaves))
        final, *pending = connection.submit(graph, level + leaves)
        while not connection.has_finished(final):
            pending = [future for future in pending if not future.done()]  # a merged answer is freed
            progress.done = len(leaves) - len(pending)
        return tasks.unless_ended(connection.result(final))

    def _bundles_that_fit(self) -> int:
        """Going by the size of the first partition."""
        if len(self.bundles) == 1:
            return 1
        engine, first = self.engine, self.bundles[0]
        (probe,) = engine.connection.submit(*_graph([first], "weigh", tasks.first_size))
        budget = engine.memory_limit * max(len(engine.worker_threads), 1)
        fitting = budget // max(engine.connection.result(probe) * first.size, 1)
        return fitting if fitting >= WORTH_HOLDING * len(self.bundles) else 0


def _graph(
    bundles: Sequence[_Bundle], label: str, function: Callable[..., Any], *more: Any
) -> tuple[dict, list]:
    """A task for each bundle, with whatever they need, and their keys."""
    graph: dict[Any, Any] = {}
    for needed in {id(bundle.graph): bundle.graph for bundle in bundles}.values():
        graph.update(needed or {})
    name = new_name(label)
    keys = [(name, index) for index in range(len(bundles))]
    for key, bundle in zip(keys, bundles, strict=True):
        graph[key] = Task(key, function, bundle.values, *more)
    return graph, keys


def _neighbours(partitions: Sequence[T], size: int) -> list[list[T]]:
    """In runs of up to `size`, or longer where partitions continue one another."""
    chains: list[list[T]] = []
    for partition in partitions:
        if not (chains and getattr(partition, "continues", False) and len(chains[-1]) < _LONGEST_CHAIN):
            chains.append([])
        chains[-1].append(partition)
    runs = chains[:1]
    for chain in chains[1:]:
        if len(runs[-1]) + len(chain) <= size:
            runs[-1] += chain
        else:
            runs.append(chain)
    return runs
