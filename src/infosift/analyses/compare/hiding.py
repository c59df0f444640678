"""Labels that a profile does not spell out, since they could identify someone.

Each is counted under an alias: a digest so short that many labels share it, and that still shows a change.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from infosift.analyses.disclosure import fewest_to_name
from infosift.kernels.text_hashes import hash_texts
from infosift.kernels.views import read_only
from infosift.sources.buffers import strings, text_buffers, to_arrow
from infosift.table.blocks import starts_of

if TYPE_CHECKING:
    import pyarrow as pa

ALIASES = 1024
ALIAS_START = "(rare label "
_MEANINGFUL = np.array([code > 127 or chr(code).isalnum() for code in range(256)])


def may_be_named(counts: np.ndarray) -> np.ndarray:
    """Of one column's labels."""
    return counts >= fewest_to_name(int(counts.sum()), int(np.count_nonzero(counts)))


def alias_numbers(labels: pa.Array) -> np.ndarray:
    """Letter case, spacing and punctuation make no difference. Saved profiles depend on these numbers."""
    import pyarrow.compute as pc

    hashes = np.empty(len(labels), np.uint64)
    if len(labels):
        edges, text = text_buffers(pc.utf8_lower(labels))
        kept = _MEANINGFUL[text]
        hash_texts(read_only(starts_of(kept)[edges]), read_only(text[kept]), hashes)
    return (hashes % ALIASES).astype(np.int64)


def aliases(labels: pa.Array) -> pa.Array:
    return strings(f"{ALIAS_START}{number})" for number in range(ALIASES)).take(
        to_arrow(alias_numbers(labels))
    )
