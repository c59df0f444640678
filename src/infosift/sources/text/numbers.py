"""The ways in which people write numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.sources.buffers import filled, flags, text_buffers, to_arrow
from infosift.sources.text.fields import Fields, shapes_of
from infosift.sources.text.forms import WITH_UNIT, Form, Readings, matching, only

EXACT = 2.0**53
"""Below this, float64 holds every whole number."""
_INT64 = 9.223372036854775e18

_EXPONENT = r"(?:[eE][-+]?\d+)?"
_GROUPED = r"[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}"  # by thousands, or by lakhs
_WITH_POINT = rf"[-+]?(?:(?:\d+\.?\d*|\.\d+){_EXPONENT}|(?:{_GROUPED})(?:\.\d*)?)"
_WITH_COMMA = rf"[-+]?(?:(?:\d+,?\d*|,\d+){_EXPONENT}|[1-9]\d{{0,2}}(?:[.' ]\d{{3}})+(?:,\d*)?)"
_DIGITS = rf"[.,]?\d(?:[\d.,' ]*\d)?{_EXPONENT}"
_DRESSED = (
    r"(?P<open>\(?)(?P<sign>[-+]?)(?P<currency>[A-Z]{0,2}[$€£¥₹₩₽]|(?:USD|EUR|GBP|CHF|JPY|INR|CNY) |) *"
    rf"(?P<inner_open>\(?)(?P<digits>-?{_DIGITS})"
    r"(?: ?(?P<unit>[%‰$€£¥₹₩₽℃]|[°µμ]?[a-zA-Z°Ωłč]{1,8}(?:/[a-zA-Z]{1,4})?[²³]?))?(?P<close>[-)]?)"
)
_LOOKALIKES = {"-": "[\u2212\u2013]", " ": "[\u00a0\u2009\u202f]", "'": "\u2019"}
_FULL_WIDTH = ".*[\uff10-\uff19].*"


def in_plain_type(texts: pa.Array) -> pa.Array:
    """With the keyboard's minus, space, apostrophe and digits in place of typographic ones."""
    if flags(pc.string_is_ascii(texts)).all():
        return texts
    for plain, pattern in _LOOKALIKES.items():
        texts = pc.replace_substring_regex(texts, pattern, plain)
    wide = matching(texts, _FULL_WIDTH)
    return pc.if_else(to_arrow(wide), pc.utf8_normalize(texts, "NFKC"), texts) if wide.any() else texts


def read_bare(texts: pa.Array) -> Readings:
    """Digits with a sign, a decimal mark, thousands separators and an exponent."""
    by_point, by_comma = _parsed(texts, _WITH_POINT, "."), _parsed(texts, _WITH_COMMA, ",")
    pointed, commaed = ~np.isnan(by_point), ~np.isnan(by_comma)
    if not (pointed | commaed).any():
        return Readings.words(len(texts))
    values = np.where(commaed & ~(np.abs(by_point) <= np.abs(by_comma)), by_comma, by_point)
    doubtful = pointed & commaed & (by_point != by_comma)
    digits, size = matching(texts, r"-?\d+"), np.abs(values)
    grouped = matching(texts, r".*[.,].*[.,].*")
    rules = {
        Form.WORD: ~pointed & ~commaed,
        Form.CODE: matching(texts, r"0\d+") | (digits & (size >= _INT64)),
        Form.LONG: digits & (size >= EXACT),
        Form.POINT_OR_THOUSANDS: doubtful & (values == by_point),
        Form.COMMA_OR_THOUSANDS: doubtful,
        Form.WHOLE: (values == np.rint(values)) & (size < EXACT) & ~grouped,
        Form.POINT: pointed,
    }
    forms = np.select(list(rules.values()), list(rules), Form.COMMA).astype(np.uint8)
    return Readings(
        forms, values, np.where(doubtful, np.where(values == by_point, by_comma, by_point), values)
    )


def _parsed(texts: pa.Array, pattern: str, mark: str) -> np.ndarray:
    numbers, chosen = np.full(len(texts), np.nan), matching(texts, pattern)
    if chosen.any():
        digits = only(texts, chosen)
        for separator in " '" + ",.".replace(mark, ""):
            digits = _replaced(digits, separator, "")
        numbers[chosen] = filled(_replaced(digits, mark, ".").cast(pa.float64()), np.float64, np.nan)
    return numbers


def _replaced(texts: pa.Array, old: str, new: str) -> pa.Array:
    occurs = old != new and (text_buffers(texts)[1] == ord(old)).any()
    return pc.replace_substring(texts, old, new) if occurs else texts


def read_dressed(texts: pa.Array) -> Readings:
    """Numbers with a unit, a currency or a percent sign, or negative as accountants write: (5) and 5-."""
    found, parts = Readings.words(len(texts)), Fields(texts, _DRESSED)
    if not parts.matched.any():
        return found
    bare = read_bare(parts.text("digits"))
    balanced = parts.length("open") + parts.length("inner_open") == parts.like("close", r"\)")
    scale = np.where(parts.like("sign", "-") | parts.like("close", ".+"), -1.0, 1.0)
    percent = parts.like("unit", "%")
    values, others = (_hundredths(each, percent) * scale for each in (bare.values, bare.others))
    forms = bare.forms + WITH_UNIT * (parts.like("unit", ".+") | parts.like("currency", ".+"))
    trailing = parts.like("close", "-") & parts.like("digits", r"\d+") & (forms == Form.WHOLE)
    forms[trailing] = Form.TRAILING_MINUS
    refused = ~balanced | np.isin(bare.forms, (Form.WORD, Form.CODE, Form.LONG))
    found.put(parts.matched, Readings(np.where(refused, Form.WORD, forms), values, others))
    return found


def _hundredths(numbers: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Of the chosen numbers. Plain division would miss the nearest float: 1.1 / 100 is not 0.011."""
    if not chosen.any():
        return numbers
    # Whole numbers and powers of ten are exact, so their quotient is correctly rounded.
    digits = np.rint(np.clip(numbers, -1e6, 1e6) * 1e9)
    return np.where(chosen, np.where(digits / 1e9 == numbers, digits / 1e11, numbers / 100), numbers)


def units_of(texts: pa.Array) -> pa.Array:
    """What stands beside the digits of numbers that have a unit, in the singular."""
    units = pc.replace_substring_regex(
        shapes_of(in_plain_type(texts)).levels, rf"[-+(]*{_DIGITS}|[-+() ]", ""
    )
    return pc.replace_substring_regex(units, "^([A-Za-z][a-z]+)s$", r"\1")
