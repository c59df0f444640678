"""Families and distributions of the user's own, which no line of Python could import by name."""

from itertools import count
from typing import Any
from weakref import WeakValueDictionary

from infosift.errors import InputError

_GIVEN: WeakValueDictionary[str, Any] = WeakValueDictionary()


def own(name: str) -> Any:
    """What was given to `fit` in `families=` under this name, while it or its result is still in use."""
    if (given := _GIVEN.get(name)) is None:
        raise InputError(
            f'No family of your own called "{name}" was fitted here. Write it in place of own().'
        )
    return given


def code_for(given: Any, name: str) -> str:
    """An expression for it. Another that is in use under the same name keeps that name."""
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return (
        f"infosift.families.own({next(each for each in names if _GIVEN.setdefault(each, given) is given)!r})"
    )


def is_scipys(generator: Any) -> bool:
    from scipy import stats

    namesake = getattr(stats, str(getattr(generator, "name", None)), None)
    return namesake is not None and type(namesake) is type(generator)
