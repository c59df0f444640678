"""The ways in which people write dates and times, as microseconds since 1970 or since midnight."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from infosift.sources.buffers import values
from infosift.sources.text.fields import Fields
from infosift.sources.text.forms import Form, Readings, matching, only

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + "|sept)"
_ISO = r"[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?Z?)?"
_CLOCK = r"(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]\.?m\.?)?"
_DURATION = (
    r"(?P<sign>-?)(?:(?P<days>\d{1,7}) days?,? \+?)?"
    r"(?P<hour>\d{1,7}):(?P<minute>\d\d):(?P<second>\d\d(?:\.\d+)?)(?P<half>)"
)
_ZONE = r" ?(?:z|utc|gmt)?(?:(?P<side>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?"
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>\d{{1,2}}|\d{{4}}|{_MONTH})(?:st|nd|rd|th)?(?P<mark>[-/ ]|\. ?)"
    rf"(?P<b>\d{{1,2}}|{_MONTH})(?:st|nd|rd|th)?(?:[-/ ]|[.,] ?)(?P<c>\d{{1,2}}|\d{{4}})"
    rf"(?:(?:t|,? +){_CLOCK}{_ZONE})?"
)
_OFFSET = r"(?i)(:\d\d(?:\.\d+)?(?: ?[ap]\.?m\.?)?) ?(?:utc|gmt)?[-+]\d\d:?(?:\d\d)?( \d{4})?\s*$"
_RESPELLED_DATES = {
    r"^([12]\d{3})[-/](\d\d)$": r"\1-\2-01",
    rf"^({_MONTH})(?: (\d{{4}})|-(\d\d|\d{{4}}))$": r"1 \1 \2\3",
    rf"^(\d\d?)({_MONTH})(\d{{4}}|\d\d)(?:[: ]|$)": r"\1 \2 \3 ",  # as SAS and Stata write
    rf"^[a-z]{{3}} ({_MONTH}) +(\d\d?) ([\d:]{{8}})( [-+]\d{{4}}| utc| gmt|) (\d{{4}})$": r"\2 \1 \5 \3\4",
    r"^(\d{4})年(\d\d?)月(\d\d?)日": r"\1-\2-\3",
}
_RESPELLED_TIMES = {
    r"^(\d\d?) ?([ap]m)$": r"\1:00 \2",
    r"^(\d):(\d\d\.\d+)$": r"0:0\1:\2",  # a stopwatch's minutes and seconds
    r"^(\d\d):(\d\d\.\d+)$": r"0:\1:\2",
}
_CENTURY_TURNS = 69  # as in strptime: 68 is 2068, and 69 is 1969


def have_offsets(texts: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, _OFFSET)).as_py())


def without_offsets(texts: pa.Array) -> pa.Array:
    """Times as written, so that none is converted to UTC."""
    return pc.replace_substring_regex(texts, _OFFSET, r"\1\2")


def read_iso(texts: pa.Array) -> Readings:
    """The commonest spelling, which Arrow parses many times faster than a pattern does."""
    found, chosen = Readings.words(len(texts)), matching(texts, _ISO)
    if chosen.any():
        with suppress(pa.ArrowInvalid):  # a 30 February leaves them all to `read_dates`
            moments = values(pc.ascii_rtrim(only(texts, chosen), "Z").cast(pa.timestamp("us")), np.int64)
            found.put(chosen, Readings(np.array(Form.DATE), moments, moments))
    return found


def read_dates(texts: pa.Array) -> Readings:
    found, parts = Readings.words(len(texts)), Fields(_respelled(texts, _RESPELLED_DATES), _DATE)
    if not parts.matched.any():
        return found
    (a, a_digits), (b, b_digits), (c, c_digits) = (_date_part(parts, name) for name in "abc")
    named, year_first = (a_digits == 0) | (b_digits == 0), a_digits == 4
    dotted = parts.like("mark", r"\. ?")
    # 1.2.10 is a version, and 1 2 10 is three numbers.
    plausible = named | ~parts.like("mark", " ")
    plausible &= year_first | (c_digits == 4) | ((c_digits == 2) & ~(dotted & (a_digits + b_digits < 4)))
    year = np.where(c_digits == 2, c + np.where(c < _CENTURY_TURNS, 2000, 1900), c)

    by_day = np.where(year_first, _midnight(a, b, c), _midnight(year, b, a))
    by_day[~plausible | (a_digits == 0)] = np.nan
    by_month = _midnight(year, a, b)
    by_month[~plausible | (b_digits == 0) | year_first | (dotted & ~np.isnan(by_day))] = np.nan
    zone = (parts.number("zone_hour") * 60 + parts.number("zone_minute")) * 60e6
    clock = _clock(parts) - np.where(parts.like("side", "-"), -zone, zone)
    rules = {
        Form.WORD: (np.isnan(by_day) & np.isnan(by_month)) | np.isnan(clock),
        Form.DATE: named | year_first | (by_day == by_month),
        Form.DAY_FIRST: np.isnan(by_month),
        Form.MONTH_FIRST: np.isnan(by_day),
    }
    forms = np.select(list(rules.values()), list(rules), Form.EITHER_FIRST)
    first = np.where(np.isnan(by_day), by_month, by_day)
    found.put(
        parts.matched, Readings(forms, first + clock, np.where(np.isnan(by_month), first, by_month) + clock)
    )
    return found


def read_times(texts: pa.Array) -> Readings:
    found, parts = Readings.words(len(texts)), Fields(_respelled(texts, _RESPELLED_TIMES), _CLOCK)
    if parts.matched.any():
        clock = _clock(parts)
        found.put(parts.matched, Readings(np.where(np.isnan(clock), Form.WORD, Form.TIME), clock, clock))
    return found


def read_durations(texts: pa.Array) -> Readings:
    """Those that no clock shows, such as 125:00:00, -1:30:00 and 2 days 01:00:00."""
    found, parts = Readings.words(len(texts)), Fields(texts, _DURATION)
    if parts.matched.any():
        sign, clock = np.where(parts.like("sign", "-"), -1, 1), _clock(parts)
        # As Python and pandas write them, the sign is that of the days alone.
        elapsed = np.where(parts.length("days"), sign * parts.number("days") * 86400e6 + clock, sign * clock)
        found.put(
            parts.matched, Readings(np.where(np.isnan(elapsed), Form.WORD, Form.TIME), elapsed, elapsed)
        )
    return found


def _respelled(texts: pa.Array, rarer: dict[str, str]) -> pa.Array:
    """In lower case, with each rarer spelling turned into a usual one."""
    texts = pc.ascii_lower(texts)
    if matching(texts, f"(?:{'|'.join(rarer)}).*").any():
        for pattern, usual in rarer.items():
            texts = pc.replace_substring_regex(texts, pattern, usual)
    return pc.ascii_rtrim(texts, " ")


def _date_part(parts: Fields, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Its value, and how many digits it has: none for the name of a month."""
    value, numeric = parts.number(name).astype(np.int64), parts.like(name, r"\d+")
    for number, month in enumerate(() if numeric.all() else _MONTHS, 1):
        value[parts.like(name, f"{month[:3]}.*")] = number
    return value, parts.length(name) * numeric


def _midnight(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """NaN where the calendar has no such day."""
    months = np.clip(year * 12 + month - 1, 0, 10_000 * 12)
    first, last = months.min(), months.max()
    starts = (np.arange(first, last + 2) - 1970 * 12).astype("M8[M]").astype("M8[D]").view(np.int64)
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= np.diff(starts)[months - first])
    return np.where(real, (starts[months - first] + day - 1) * 86400e6, np.nan)


def _clock(parts: Fields) -> np.ndarray:
    """NaN where a clock shows no such minute or second."""
    hour, minute, second = map(parts.number, ("hour", "minute", "second"))
    hour = np.where(parts.like("half", ".+"), hour % 12 + 12 * parts.like("half", "p.*"), hour)
    return np.where(
        (minute < 60) & (second < 60), (hour * 60 + minute) * 60e6 + np.rint(second * 1e6), np.nan
    )
