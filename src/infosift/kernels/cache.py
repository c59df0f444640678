"""Compiled kernels on disk. Whatever goes wrong here costs a compilation and nothing else."""

import pickle
import sys
import uuid
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba

_DIGEST_BYTES = sha256().digest_size


class KernelCache:
    """Stands in front of numba's own cache of one kernel, and gives way to it when a private name fails.

    numba's loader first imports its whole compiler, which takes a third of a second. It also runs whatever
    its files hold, and two processes that save at once can leave its index pointing at the wrong code.
    So here each signature has one file, with a digest and no index.
    """

    def __init__(self, numbas: Any) -> None:
        self._numbas = numbas
        self._has_given_way = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._numbas, name)

    def load_overload(self, *arguments: Any, **keywords: Any) -> Any:
        """The compiled kernel, or None, which makes numba compile it."""
        try:
            if compiled := self._load(*arguments, **keywords):
                return compiled
        except Exception:
            self._has_given_way = True
        try:
            if compiled := self._numbas.load_overload(*arguments, **keywords):
                return compiled
        except Exception:
            with suppress(Exception):
                self._numbas.flush()  # numba cannot save over a damaged index
        _announce_compiling()
        return None

    def save_overload(self, *arguments: Any, **keywords: Any) -> None:
        if not self._has_given_way:
            with suppress(Exception):
                self._save(*arguments, **keywords)
                return
        with suppress(Exception):
            self._numbas.save_overload(*arguments, **keywords)

    def _load(self, signature: Any, context: Any) -> Any:
        pickled = _read_intact(self._file(signature, context.codegen()))
        if pickled is None:
            return None
        _start_runtime(context)
        compiled = self._numbas._impl.rebuild(context, pickle.loads(pickled))
        if compiled.signature.args != signature:
            raise LookupError("The cached kernel takes other types.")
        return compiled

    def _save(self, signature: Any, compiled: Any) -> None:
        from numba.core.serialize import dumps

        if self._numbas._impl.check_cachable(compiled):
            pickled = dumps(self._numbas._impl.reduce(compiled))
            with suppress(OSError):
                _write_whole(self._file(signature, compiled.codegen), pickled)

    def _file(self, signature: Any, codegen: Any) -> Path:
        """numba's key covers the argument types, the processor and the bytecode."""
        key = repr((numba.__version__, self._numbas._index_key(signature, codegen)))
        name = f"{self._numbas._impl.filename_base}.{sha256(key.encode()).hexdigest()[:16]}.kernel"
        return Path(self._numbas.cache_path, name)


def _start_runtime(context: Any) -> None:
    """All that cached code needs of numba. Checked, because a missing symbol would abort the process."""
    from llvmlite.binding import address_of_symbol
    from numba.core.runtime import rtsys

    rtsys.initialize(context)
    if not address_of_symbol("NRT_MemInfo_call_dtor"):
        raise LookupError("numba's runtime has not started.")


def _digest(file: Path, content: bytes) -> bytes:
    return sha256(file.name.encode() + content).digest()


def _read_intact(file: Path) -> bytes | None:
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return content if digest == _digest(file, content) else None


def _write_whole(file: Path, content: bytes) -> None:
    """Under another name first, so that no other process sees a part of it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(_digest(file, content) + content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


@cache
def _announce_compiling() -> None:
    """Explains the pause of the first run, once, to someone at a terminal."""
    with suppress(AttributeError, OSError, ValueError):  # stderr may be absent or closed
        if sys.stderr.isatty():
            print("Compiling for this machine. Later runs skip this step.", file=sys.stderr)
