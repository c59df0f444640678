"""The threads under all parallel work.

Items that run side by side share out the caller's threads, so a pass over many partitions is parallel
across them, and a pass over one partition is parallel across its columns.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import pairwise
from typing import TypeVar

from infosift.forks import guard_forks

T = TypeVar("T")
R = TypeVar("R")

# Handing work to another thread costs about as much as this many simple steps.
_WORTH_A_THREAD = 200_000
# On items that take fewer steps than this, threads would only wait for the interpreter.
_OUTLASTS_PYTHON = 40_000
# Less than this is over before anybody could reach for Ctrl-C.
_NOTICEABLE = 5_000_000
# No slice is longer than this, so that Ctrl-C is noticed between slices.
_LONGEST_SLICE = 50_000_000
# After an error or Ctrl-C, work that cannot stop within these seconds finishes unwatched.
_GRACE = 0.4

_limit: ContextVar[int | None] = ContextVar("threads", default=None)
# What the work on this thread is part of. Each is a list that gains an item once its consumer has left.
_callers: ContextVar[tuple[list[bool], ...]] = ContextVar("callers", default=())
# Each thread has pools of its own, so that none waits for a pool that it occupies itself.
_pools = threading.local()

guard_forks()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: vars(_pools).clear())  # a child inherits no threads


def thread_count() -> int:
    """How many threads the caller may use: its limit, or else the cores that it may run on."""
    if limit := _limit.get():
        return limit
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def limit_threads(threads: int | None) -> Iterator[None]:
    token = _limit.set(threads or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


def in_order(
    step: Callable[[T], R], items: Sequence[T], *, at_once: int | None = None
) -> Generator[R, None, None]:
    """`map(step, items)` on the threads, running only a little ahead of the consumer.

    Even a single item leaves the main thread, which could not answer Ctrl-C from inside a long call.
    """
    threads = thread_count()
    lanes = min(threads, at_once or threads)
    if not items or (
        min(lanes, len(items)) == 1 and threading.current_thread() is not threading.main_thread()
    ):
        for item in items:
            _stop_if_abandoned()
            yield step(item)
        return

    left: list[bool] = []
    callers, share = (*_callers.get(), left), threads // min(lanes, len(items))

    def run(item: T) -> R:
        _limit.set(share)
        _callers.set(callers)
        _stop_if_abandoned()
        return step(item)

    pool, ahead = _pool(lanes), lanes + 1 if lanes > 1 else 0
    running: deque[Future[R]] = deque()
    try:
        for item in items:
            running.append(pool.submit(copy_context().run, run, item))
            if len(running) > ahead:
                yield running[0].result()
                running.popleft()
        while running:
            yield running[0].result()
            running.popleft()
    finally:
        if running:
            left.append(True)
            wait(running, _GRACE)


def in_slices(step: Callable[[int, int], R], length: int, cost: float) -> list[R]:
    """`step(start, stop)` over slices of `range(length)`; `cost` is the simple steps that all of it takes."""
    _stop_if_abandoned()
    if cost < 2 * _WORTH_A_THREAD:
        return [step(0, length)]
    slices = min(thread_count(), int(cost // _WORTH_A_THREAD))
    slices = min(slices * (1 + int(cost // (_LONGEST_SLICE * slices))), length)
    if slices <= 1 and cost < _NOTICEABLE:
        return [step(0, length)]
    slices = max(slices, 1)
    bounds = (length * index // slices for index in range(slices + 1))
    return list(in_order(lambda span: step(*span), list(pairwise(bounds))))


def for_each(step: Callable[[T], R], items: Sequence[T], cost: float) -> list[R]:
    """`map(step, items)`, on the threads if each item's `cost` in simple steps makes that worthwhile."""
    total = cost * len(items) if cost > _OUTLASTS_PYTHON else 0
    slices = in_slices(lambda start, stop: list(map(step, items[start:stop])), len(items), total)
    return [answer for answers in slices for answer in answers]


def _pool(threads: int) -> ThreadPoolExecutor:
    pools = vars(_pools).setdefault("by_size", {})
    if threads not in pools:
        pools[threads] = ThreadPoolExecutor(threads, "infosift")
    return pools[threads]


def _stop_if_abandoned() -> None:
    if any(_callers.get()):
        raise CancelledError
