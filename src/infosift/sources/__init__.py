"""Sources turn whatever holds a table, in memory or in files, into typed batches of rows."""

from typing import Any

from infosift.sources.files.contents import FileOptions
from infosift.sources.files.paths import names_files
from infosift.sources.source import Request, Source, Table

__all__ = ["Request", "Source", "Table", "open_source"]

_NO_OPTIONS = FileOptions()


def open_source(data: Any, **options: Any) -> Source:
    """For data in memory, or for a path, glob, folder, list of paths or "-", with any `FileOptions`."""
    about_files = (
        FileOptions(**options) if any(each is not None for each in options.values()) else _NO_OPTIONS
    )
    if names_files(data):
        from infosift.sources.files.source import FileSource

        return FileSource(data, about_files)
    if type(data).__module__.startswith("dask.dataframe."):
        from infosift.sources.frames.dask import DaskSource

        return DaskSource(data)

    from infosift.sources.frames.containers import frame_of
    from infosift.sources.frames.source import MemorySource

    return MemorySource(frame_of(data))
