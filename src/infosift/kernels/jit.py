"""How every kernel is compiled."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba

from infosift.kernels.cache import KernelCache


def _if_known(**options: Any) -> dict[str, Any]:
    """Those that this numba knows, of options that it does not promise to keep. They only save time."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


_ALWAYS = {"error_model": "numpy", **_if_known(no_cfunc_wrapper=True)}


@cache
def _checksum(file: Path) -> int:
    """Of a module's source and of the kernel modules that it imports, this one and its options among them."""
    source = file.read_bytes()
    imported = re.findall(rb"^from infosift\.kernels\.(\w+) import", source, re.MULTILINE)
    inherited = sum(_checksum(Path(__file__).with_name(f"{name.decode()}.py")) for name in imported)
    return zlib.crc32(source, inherited & 0xFFFFFFFF)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile on first use, without the GIL, and cache the machine code where a folder is writable.

    Threads come from `kernels.threads`: numba's own layers die in a forked child or under two callers.
    """
    if function is None:
        return partial(kernel, **options)
    # numba's cache watches only a kernel's own file, so after an upgrade it would run stale subroutines.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename)):08x}"
    jit = partial(numba.njit, nogil=True, **_ALWAYS, **options)
    try:
        compiled: Any = jit(cache=True)(function)
    except (RuntimeError, OSError):  # nowhere to write
        return jit()(function)
    with suppress(AttributeError):
        compiled._cache = KernelCache(compiled._cache)
    return compiled


def subroutine(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """A function that only kernels call. Leaving out its Python wrapper shortens the first run."""
    if function is None:
        return partial(subroutine, **options)
    return numba.njit(**{**_ALWAYS, **_if_known(no_cpython_wrapper=True), **options})(function)


# Without reference counts, a call on a tiny table is several times cheaper, and compiles sooner.
# Such code cannot allocate, so its caller passes the scratch space.
lean_kernel = kernel(**_if_known(_nrt=False))
lean_subroutine = subroutine(**_if_known(_nrt=False))
inlined = lean_subroutine(**_if_known(forceinline=True))
