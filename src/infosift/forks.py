"""Forking while another thread is inside an analysis.

A child inherits locks but no threads, so it waits for ever for a lock that was held at the fork. Our own
locks belong to one call. Two kinds are shared by all calls: Python's on a module that is being imported,
and numba's on its compiler. So a fork first waits until our threads hold neither.
"""

import _imp
import os
import sys
import time
from _thread import get_ident
from contextlib import ExitStack, suppress
from functools import cache
from types import FrameType

# Longer than any first compilation. After that, the other thread may well be waiting for the one that forks.
_PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.002
_CAN_FORK = hasattr(os, "register_at_fork")

_held: dict[int, ExitStack] = {}
"""The locks of each thread that is forking."""
_setting_up: set[int] = set()
"""The threads that are inside `guard_forks`."""


@cache
def guard_forks() -> None:
    """Call before the first heavy import. Done on `import infosift`, it would slow that by a third."""
    _setting_up.add(get_ident())
    # These lock at a fork too. The latest hook runs first, and ours must not wait while theirs hold a lock.
    import concurrent.futures.thread  # noqa: F401
    import logging  # noqa: F401

    if _CAN_FORK:
        os.register_at_fork(before=_take_locks, after_in_parent=_free_locks, after_in_child=_free_locks)
    _setting_up.discard(get_ident())


def _take_locks() -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while get_ident() not in _held and time.monotonic() < deadline:
        with ExitStack() as locks:
            if _stop_imports(locks) and _stop_compiling(locks):
                _held[get_ident()] = locks.pop_all()
                _start_arrow()
                return
        time.sleep(_POLL_SECONDS)


def _free_locks() -> None:
    if locks := _held.pop(get_ident(), None):
        locks.close()


def _stop_imports(locks: ExitStack) -> bool:
    """Lets no import begin. False if one of ours is under way."""
    _imp.acquire_lock()
    locks.callback(_imp.release_lock)
    others = (frame for thread, frame in sys._current_frames().items() if thread != get_ident())
    return not any(map(_imports_for_us, others))


def _imports_for_us(frame: FrameType | None) -> bool:
    """Whether, from this frame outwards, an import was called by this package or is running its code."""
    importing = False
    while frame is not None:
        importing |= frame.f_code.co_filename == "<frozen importlib._bootstrap>"
        is_ours = str(frame.f_globals.get("__name__")).partition(".")[0] == __package__
        if is_ours and (importing or frame.f_code.co_name == "<module>"):
            return True
        frame = frame.f_back
    return False


def _stop_compiling(locks: ExitStack) -> bool:
    """Lets no kernel be compiled or loaded. False if that is under way."""
    with suppress(KeyError, AttributeError, TypeError):  # numba is not in use, or has changed these names
        lock = sys.modules["numba.core.compiler_lock"].global_compiler_lock._lock
        if not lock.acquire(blocking=False):
            return False
        locks.callback(lock.release)
    return True


def _start_arrow() -> None:
    """Arrow's first allocation and computation hold locks, and follow the imports that were waited for."""
    with suppress(KeyError, AttributeError):
        arrow = sys.modules["pyarrow"]
        arrow.allocate_buffer(1)
        sys.modules["pyarrow.compute"].dictionary_encode(arrow.nulls(1, arrow.large_string()))


def _abandon_set_up() -> None:
    """Nothing waits for the imports of `guard_forks`. They are plain Python, so a child redoes them."""
    with suppress(AttributeError):
        module_locks = sys.modules["importlib._bootstrap"]._module_locks
        for name, reference in list(module_locks.items()):
            if (lock := reference()) and lock.owner in _setting_up:
                del module_locks[name]
                sys.modules.pop(name, None)
    _setting_up.clear()


if _CAN_FORK:
    os.register_at_fork(after_in_child=_abandon_set_up)
