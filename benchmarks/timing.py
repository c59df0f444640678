"""Timing us beside a peer, in one run."""

import gc
import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

from infosift.results.result import Result
from infosift.results.slices import Slices


class Absent(Exception):
    """A peer that is not installed. The message is its name."""


def peer(module: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise Absent(module) from None


def read_whole(answer: object) -> None:
    """Do the work that a result put off, as reading its rows would."""
    if isinstance(answer, Slices):
        for each in answer.slices:
            read_whole(each.result)
    if isinstance(answer, Result):
        answer.content()


def seconds(work: Callable[[], object], patience: float = 1.0) -> float:
    """The best of the runs that fit in `patience` seconds, each with its result read.

    A quick first run only warms up.
    """
    times: list[float] = []
    gc.collect()
    while sum(times[1:]) < patience and len(times) < 2000 and not (len(times) == 1 and times[0] > 20):
        start = time.perf_counter()
        read_whole(work())
        times.append(time.perf_counter() - start)
    return min(times)


@dataclass(frozen=True)
class Race:
    """One line of the report. Each side returns its seconds, and a peer may raise `Absent`."""

    work: str
    ours: Callable[[], float]
    peer: str
    theirs: Callable[[], float]
    target: float = 1.0
    """The least ratio of their time to ours that we aim for."""
