"""One analysis's use of a Dask client: connecting, sending, waiting and leaving nothing behind."""

from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

import cloudpickle
from dask.task_spec import Task
from distributed import Client, Future, KilledWorker

from infosift.engines.versions import VersionCheck
from infosift.errors import InputError

_CONNECT_SECONDS = 5
_POLL_SECONDS = 0.2
_SENT_ONCE = 20_000
"""Bytes. A larger argument travels once to each worker, not with every task."""


class Connection:
    """To the user's own client, which stays open, or by a new one to a scheduler's address."""

    def __init__(self, engine: Any) -> None:
        self._borrowed = isinstance(engine, Client)
        self._client = engine if self._borrowed else _connect(engine)
        if self._client.asynchronous or self._client.status != "running":
            state = "asynchronous" if self._client.asynchronous else "not connected to a scheduler"
            raise InputError(f"engine is a Dask client that is {state}. Pass a new distributed.Client.")
        self._futures: WeakValueDictionary[int, Future] = WeakValueDictionary()
        self._versions = VersionCheck(self._client)

    def check_versions(self) -> None:
        with _while_connected():
            self._versions.all_processes()

    def worker_threads(self) -> list[int]:
        return list(self._client.nthreads().values())

    def argument(self, value: object) -> Any:
        """The value, for tasks. A large one is a task's result, since scattered data dies with its worker."""
        pickled = cloudpickle.dumps(value)
        if len(pickled) < _SENT_ONCE:
            return Task(None, cloudpickle.loads, pickled)
        key = new_name("argument")
        return self.submit({key: Task(key, cloudpickle.loads, pickled)}, [key])[0]

    def submit(self, graph: Mapping[Any, Any], keys: list[Any]) -> list[Future]:
        self._check()
        futures = self._client.get(graph, keys, sync=False) if keys else []
        self._futures.update((id(future), future) for future in futures)
        return futures

    def has_finished(self, future: Future) -> bool:
        """Waits a moment for it."""
        self._check()
        with suppress(TimeoutError, CancelledError):
            future.exception(_POLL_SECONDS)
        self._check()
        finished = future.done()
        with _while_connected():
            self._versions.new_workers()  # an adaptive cluster starts them only once it has work
        return finished

    def result(self, future: Future) -> Any:
        while not self.has_finished(future):
            pass
        try:
            return future.result()
        except KilledWorker as error:
            raise OSError("One worker after another died on the same task. Give them more memory.") from error
        except (CancelledError, OSError):
            if future.status == "error":
                raise
            raise _lost() from None

    def close(self) -> None:
        for future in list(self._futures.values()):
            future.release()
        if not self._borrowed:
            self._client.close()

    def _check(self) -> None:
        if self._client.status != "running":
            raise _lost()


def new_name(label: str) -> str:
    """Dask learns how long tasks take by the part before the hash."""
    return f"infosift_{label.lower().replace(' ', '_')}-{uuid4().hex}"


def _connect(engine: Any) -> Client:
    address = getattr(engine, "scheduler_address", engine)
    if not isinstance(address, str) or ":" not in address:
        raise InputError(
            f'engine is {engine!r:.60}, but must be a Dask client or an address such as "tcp://host:8786".'
        )
    try:
        return Client(engine, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f'engine is "{address}", but no Dask scheduler answers there. Check that one is running.'
        ) from error


@contextmanager
def _while_connected() -> Iterator[None]:
    try:
        yield
    except (CancelledError, OSError):
        raise _lost() from None


def _lost() -> ConnectionError:
    return ConnectionError(
        "The Dask scheduler was lost, or cancelled the work, so there is no result. "
        "Check the cluster and run again, or leave out engine= to run on this machine."
    )
