"""The library's messages, with its keyword options spelled as the command's flags."""

import re

from infosift.pipeline.options import Options

_OWN_KEYWORDS = "alpha base bins column counts criterion families k method min_effect normalize order_by"
_KEYWORDS = "|".join(
    [
        *Options.__annotations__,
        *_OWN_KEYWORDS.split(),
        "by",
        "event",
        "every",
        "given",
        "keep",
        "quantiles",
        "monotone",
        "positive",
        "resolution",
        "target",
        "trials",
        "truncated_above",
        "truncated_below",
    ]
)
_RENAMED = {"families": "--family", "engine": "--scheduler", "k": "-k"}

_QUOTED = r""""[^"]*"|(?<!\w)'[^']*'(?!\w)"""
_VALUE = rf"\[(?:{_QUOTED}|[^\]])*\]|{_QUOTED}|-?\w+(?:\.\w+)*"
_MENTION = re.compile(
    rf"{_QUOTED}|(?<![\w.-])(?P<keyword>{_KEYWORDS})=(?P<value>{_VALUE})?"
    rf"|^(?P<subject>{_KEYWORDS})(?= is | holds )"
)


def as_flags(message: str) -> str:
    """Whatever stands in quotes is the user's, and stays.

    >>> as_flags('No column named "bins=3". Check columns=, or pass header=False.')
    'No column named "bins=3". Check --columns, or pass --no-header.'
    """
    return _MENTION.sub(_respelled, message)


def _respelled(mention: re.Match[str]) -> str:
    keyword, value = mention["keyword"] or mention["subject"], mention["value"]
    if keyword is None:
        return mention[0]
    flag = _RENAMED.get(keyword, f"--{keyword.replace('_', '-')}")
    if value in (None, "True"):
        return flag
    if value == "False":
        return f"--no-{flag.removeprefix('--')}"
    if value == "None":
        return f"no {flag}"
    if value.startswith("["):
        return " ".join([flag, *re.findall(rf"{_QUOTED}|[^\s,]+", value[1:-1])])
    return f"{flag} {value}"
