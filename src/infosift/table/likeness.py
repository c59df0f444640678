"""When two labels, or two column names, may be one thing spelled in two ways."""

import re
from collections import Counter
from unicodedata import normalize

_FILLER = re.compile(
    r"""
    [\s_'"()\[\]\N{LEFT SINGLE QUOTATION MARK}-\N{DOUBLE HIGH-REVERSED-9 QUOTATION MARK}]+
    | (?<=\d)\.0$                                    # as a whole number is written among floats
    | [.,:;/](?!\d)                                  # but not a decimal point
    | (?<=.)[-\N{EN DASH}\N{EM DASH}](?=\s*[^\W\d])  # nor a sign, a range, or the minus of a grade
    """,
    re.VERBOSE,
)
_MAY_BE_FILLER = b"0" + bytes(code for code in range(1, 128) if not chr(code).isalnum())


def caseless(label: str) -> str:
    """Without letter case or padding, and with accents composed."""
    return normalize("NFC", label).strip().lower()


def skeleton(label: str) -> str:
    """Also without the spacing and punctuation that carry no meaning. Like labels have the same one.

    >>> [skeleton(label) for label in ("New York", "new_york", "St. Jean-de-Luz", ">50K.", "1.5", "A-")]
    ['newyork', 'newyork', 'stjeandeluz', '>50k', '1.5', 'a-']
    """
    if label.isascii() and label.isalnum():
        return label.lower()
    plain = caseless(normalize("NFKC", label))
    return _FILLER.sub("", plain) or plain


def may_have_likes(labels: list[str]) -> list[str]:
    """All the labels that share a skeleton with another, and few others, at a fraction of the cost."""
    text = "\0".join(labels)
    keys = text.encode().translate(None, _MAY_BE_FILLER).lower().split(b"\0") if text.isascii() else []
    if len(keys) != len(labels):
        return labels
    if len(set(keys)) == len(keys):
        return []
    times = Counter(keys)
    return [label for label, key in zip(labels, keys, strict=True) if times[key] > 1]
