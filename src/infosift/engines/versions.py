"""Whether a cluster runs the infosift that runs here. Steps travel by name, so other code would run them."""

from collections.abc import Callable, Iterator
from typing import Any

from infosift.errors import InputError

Build = tuple[str, str]
"""The version, and a checksum of the source: installs from two commits may share a version."""


class VersionCheck:
    """Asks each process of a cluster once."""

    def __init__(self, client: Any) -> None:
        self._client, self._ask = client, _question()
        self._own = self._ask()
        self._asked: set[str] = set()

    def all_processes(self) -> None:
        """The scheduler unpickles each task, and so needs infosift too."""
        self.new_workers()
        self._compare("The Dask scheduler", self._client.run_on_scheduler(self._ask))

    def new_workers(self) -> None:
        if joined := sorted(self._client.nthreads().keys() - self._asked):
            self._asked.update(joined)
            # A worker that has died since gives no answer, and will give no result either.
            for address, build in self._client.run(self._ask, workers=joined, on_error="ignore").items():
                self._compare(f"The Dask worker at {address}", build)

    def _compare(self, process: str, build: Build | None) -> None:
        assert self._own is not None
        if build == self._own:
            return
        ours, theirs = self._own[0], "no infosift" if build is None else f"infosift {build[0]}"
        if build is not None and build[0] == ours:
            ours, theirs = f"{ours} (build {self._own[1]})", f"{theirs} (build {build[1]})"
        raise InputError(
            f"{process} has {theirs}, but this machine has version {ours}. "
            "Install the same infosift on the scheduler and on every worker, and restart them."
        )


def _question() -> Callable[[], Build | None]:
    """A nested function is pickled whole and not by name, so it runs where infosift is older or absent."""

    def installed_build() -> tuple[str, str] | None:
        from importlib.resources import files
        from zlib import crc32

        def sources(folder: Any) -> Iterator[str]:
            for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
                if entry.name.endswith(".py"):
                    yield entry.read_text(encoding="utf-8")
                elif entry.name != "__pycache__" and entry.is_dir():
                    yield from sources(entry)

        try:
            from infosift import __version__
        except ImportError:
            return None
        return __version__, f"{crc32(''.join(sources(files('infosift'))).encode()):08x}"

    return installed_build
