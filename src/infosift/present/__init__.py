"""Results as text, data, pictures and pages.

Each kind of result has a module of its own name in `summaries` (its words and tables) and in `panels`
(its plots). Everything else here serves all kinds alike, and is loaded only when it is asked for.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "to_text": "terminal",
    "to_pandas": "exports",
    "plot": "figure",
    "to_html": "page",
    "to_notebook": "page",
    "write": "files",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def module_for(result: object, package: str) -> Any:
    """The module of `package` that is named as the result's own module is."""
    return import_module(f"{package}.{type(result).__module__.rpartition('.')[2]}")
