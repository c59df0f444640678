"""A saved profile: JSON that names its format and version, and carries a checksum of its counts."""

import json
import os
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from infosift.errors import InputError

FORMAT, VERSION = "infosift profile", 1
"""Raise the version when the counts change their layout or meaning, and convert older ones in `read`."""
_SIGNATURE = re.compile(rb'"format"\s*:\s*"infosift profile"|^\W*\{\s*"checksum"\s*:\s*"sha256:')


def text_of(counts: dict[str, Any]) -> bytes:
    document = {"format": FORMAT, "version": VERSION, "checksum": _checksum(counts), "reference": counts}
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def is_profile(path: Any) -> bool:
    """By how the file starts, whatever it is called. A pipe could not be read again."""
    if isinstance(path, str | os.PathLike) and os.path.isfile(path := os.path.expanduser(path)):
        with suppress(OSError), open(path, "rb") as file:
            return bool(_SIGNATURE.search(file.read(256)))
    return False


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Its counts."""
    name, remedy = Path(path).name, "Restore it, or make it again with profile and save."
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
        if document["version"] > VERSION:
            raise InputError(
                f"{name} is a profile of version {document['version']}, from a newer release of infosift. "
                "Upgrade to open it: pip install --upgrade infosift"
            )
        is_whole = document["version"] == VERSION and document["checksum"] == _checksum(document["reference"])
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{name} is a damaged profile: it is cut short, or lacks a part. {remedy}") from None
    if not is_whole:
        raise InputError(f"{name} is a damaged profile: it has changed since it was saved. {remedy}")
    return document["reference"]


def _checksum(counts: Any) -> str:
    """Of the content, so that a formatter may lay the file out anew. To one, 1 and 1.0 are the same."""
    canonical = json.loads(json.dumps(counts), parse_int=float)
    return "sha256:" + sha256(json.dumps(canonical, sort_keys=True).encode()).hexdigest()
