"""The methods of estimation, as values. Light, so that `--help` can list them."""

from collections.abc import Collection
from typing import NamedTuple

from infosift.errors import InputError, check_choice, check_whole

MOST_BINS = 1000


class Method(NamedTuple):
    name: str
    counted: bool
    """It works from count tables alone, and so on any number of rows."""
    corrected: bool
    """It takes off what chance would give, at the resolution that the rows support."""
    bins: int | None = None
    """The user's, in place of the method's own choice."""


AUTO = Method("auto", counted=True, corrected=True)
PLUGIN = Method("plugin", counted=True, corrected=False)
KNN = Method("knn", counted=False, corrected=True)
MDL = Method("mdl", counted=False, corrected=True)
"""Both score numbers their own way, and count the rest as AUTO does."""

METHODS = {method.name: method for method in (AUTO, PLUGIN, KNN, MDL)}
COUNTED_METHODS = tuple(name for name, method in METHODS.items() if method.counted)


def method_named(name: str, offered: Collection[str], bins: int | None = None) -> Method:
    check_choice("method", name, offered)
    if bins is None:
        return METHODS[name]
    if not METHODS[name].counted:
        raise InputError(f'method="{name}" does not take bins=. Leave it out, or use method="auto".')
    check_whole("bins", bins, 2, MOST_BINS)
    return METHODS[name]._replace(bins=int(bins))
