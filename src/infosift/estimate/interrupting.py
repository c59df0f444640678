"""Keeps Ctrl-C working. The main thread cannot answer it from inside a long sort, so long work leaves it."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from infosift.kernels.threads import in_order
from infosift.pipeline.observations import rows_in

P = ParamSpec("P")

_SHORT = 500_000


def interruptible(estimate: Callable[P, float]) -> Callable[P, float]:
    @wraps(estimate)
    def run(*samples: P.args, **options: P.kwargs) -> float:
        given = (*samples, options.get("x"), options.get("y"))
        if all(data is None or (rows_in(data) or _SHORT) < _SHORT for data in given):
            return estimate(*samples, **options)
        (found,) = in_order(lambda _: estimate(*samples, **options), [None])
        return found

    return run
