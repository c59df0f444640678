"""The quick way to read plain numbers. Each gets the form and value that `spell` would give it."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.sources.buffers import from_text_buffers, present, text_buffers, values
from infosift.sources.overrides import Missing
from infosift.sources.text.forms import FORMS, Form
from infosift.sources.text.numbers import EXACT

_SPACE, _PLUS, _COMMA, _POINT, _ZERO, _NINE = b" +,.09"
_ENDING = 4
"""The last bytes of a cell, which tell its form."""
_PLACES = np.arange(1, 40)
"""How far from the end of a cell its decimal mark may be."""


class Plain(NamedTuple):
    numbers: np.ndarray
    form_counts: np.ndarray
    others: pa.Array | None
    """The cells that are not plain numbers, if there are any, with null for the rest."""


def plain_numbers(
    cells: pa.Array, shape: tuple[int, int], missing: Missing, times: np.ndarray | None = None
) -> Plain | None:
    """None if only `spell` can tell them from the other cells."""
    edges, text = text_buffers(cells)
    if text.min(initial=_ZERO) <= _SPACE:
        edges, text = text_buffers(pc.ascii_trim_whitespace(cells))
    if not len(text):
        return None
    lengths, shifted = np.diff(edges), np.concatenate([np.zeros(_ENDING, np.uint8), text])

    @cache
    def from_end(place: int) -> np.ndarray:
        """A byte of each cell, where 1 is the last. A cell that is too short has an arbitrary one."""
        return shifted[_ENDING - place :].take(edges[1:], mode="clip")

    written, first = (lengths > 0) & present(cells), text.take(edges[:-1], mode="clip")
    plain = written & (first >= _PLUS) & (first <= _NINE) & _is_digit(from_end(1))
    leading_zero = np.flatnonzero(plain & (first == _ZERO) & (lengths > 1))
    if not plain.any() or _is_digit(text[edges[leading_zero] + 1]).any():
        return None

    lowest, highest = text.min(), text.max()
    mark = None if lowest > _POINT else next((each for each in (_POINT, _COMMA) if each in text), None)
    if lowest >= _ZERO and highest <= _NINE and (longest := lengths.max()) <= _ENDING:
        # Counts, flags and scales, in a third of the time that Arrow takes.
        digits = ((from_end(place + 1) - _ZERO) * (lengths > place) for place in range(longest))
        numbers = np.add.reduce([each * np.int16(10**place) for place, each in enumerate(digits)], dtype="i2")
    else:
        integers = mark is None and lowest > _COMMA and highest <= _NINE
        pointed = np.where(text == _COMMA, np.uint8(_POINT), text) if mark == _COMMA else text
        try:
            numbers = _cast(from_text_buffers(edges, pointed, plain), plain, "i8" if integers else "f8")
        except pa.ArrowInvalid:
            return None

    size = max(-float(numbers.min()), float(numbers.max()))
    if size >= EXACT:
        plain &= (numbers > -EXACT) & (numbers < EXACT)
    others = written & ~plain
    if missing.numbers:
        plain &= ~np.isin(numbers, missing.numbers)
    whole = plain if numbers.dtype.kind == "i" else plain & (numbers == np.rint(numbers))
    # Only `spell` can show that two spellings, such as 1E2 and 10E1 or 1.1 and 1.10, are one number.
    if highest > _NINE and _has_bare_exponent(text):
        return None
    if mark is not None and _is_padded_unevenly(
        edges, text, (plain & ~whole).reshape(shape), from_end(1), mark
    ):
        return None
    doubtful = np.zeros_like(plain) if mark is None else plain & (from_end(4) == mark)
    if doubtful.any():
        doubtful &= (lengths > 4) & (abs(numbers) >= 1) & (abs(numbers) < 1000) & _is_digit(from_end(2))
    # Each cell has the first of these forms that fits it.
    forms = {
        Form.COMMA_OR_THOUSANDS if mark == _COMMA else Form.POINT_OR_THOUSANDS: doubtful,
        Form.WHOLE: whole,
        Form.COMMA if mark == _COMMA else Form.POINT: plain,
    }

    narrowed = _narrowed(numbers, plain, size if np.array_equal(plain, whole) else np.inf)
    rest = from_text_buffers(edges, text, others) if others.any() else None
    return Plain(narrowed.reshape(shape), _count_forms(forms, plain, shape, times), rest)


def _has_bare_exponent(text: np.ndarray) -> bool:
    """One without a sign, which programs hardly write, but codes have."""
    letters = np.flatnonzero((text[:-1] | 32) == ord("e"))
    return bool(_is_digit(text[letters + 1]).any())


def _is_padded_unevenly(
    edges: np.ndarray, text: np.ndarray, fractions: np.ndarray, last_bytes: np.ndarray, mark: int
) -> bool:
    """Whether a column has a fraction that ends in 0, and another with more or fewer places."""
    padded = fractions & (last_bytes == _ZERO).reshape(fractions.shape)
    if not (columns := padded.any(axis=1)).any():
        return False
    ends = edges[1:].reshape(fractions.shape)
    first_ends = ends[np.arange(len(ends)), padded.argmax(axis=1), None]
    places = (text.take(first_ends - _PLACES, mode="clip") == mark).argmax(axis=1)
    aligned = text.take(ends - _PLACES[places, None], mode="clip") == mark
    return bool((fractions & ~aligned)[columns].any())


def _cast(cells: pa.Array, chosen: np.ndarray, dtype: str) -> np.ndarray:
    # A cast is slow for each cell that fails, so a few go first.
    cells.slice(int(chosen.argmax()), 16).cast(pa.from_numpy_dtype(dtype))
    return values(cells.cast(pa.from_numpy_dtype(dtype)), dtype)


def _is_digit(characters: np.ndarray) -> np.ndarray:
    return characters - np.uint8(_ZERO) < 10


def _count_forms(
    forms: dict[Form, np.ndarray], untold: np.ndarray, shape: tuple[int, int], times: np.ndarray | None
) -> np.ndarray:
    form_counts = np.zeros((shape[0], FORMS), np.int64)
    for form, fits in forms.items():
        own = (untold & fits).reshape(shape)
        if times is None:
            form_counts[:, form] = np.count_nonzero(own, axis=1 if shape[0] > 1 else None)
        else:
            form_counts[:, form] = own @ times
        untold = untold & ~fits
    return form_counts


def _narrowed(numbers: np.ndarray, plain: np.ndarray, size: float) -> np.ndarray:
    """Whole numbers up to a small `size` take little room, so that more of a file stays in memory."""
    if plain.all():
        return numbers.astype(np.min_scalar_type(-int(size) - 1) if size < 2**31 else np.float64, copy=False)
    return np.where(plain, numbers, np.nan).astype(np.float32 if size < 2**24 else np.float64, copy=False)
