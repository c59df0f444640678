"""Units of information. Everything is computed in nats and converted once, in the result."""

import math
from numbers import Real
from typing import NamedTuple

from infosift.errors import InputError

_NAMES = {math.e: "nats", 2.0: "bits", 10.0: "hartleys"}


class Unit(NamedTuple):
    name: str
    nats: float
    """How many nats make one of this unit: divide by it to convert."""


NATS = Unit("nats", 1.0)


def unit_of(base: float | None) -> Unit:
    if base is None:
        return NATS
    if not isinstance(base, Real) or not 1 < base < math.inf:
        raise InputError(f"base is {base!r}, but must be a number above 1: 2 gives bits, the default nats.")
    return Unit(_NAMES.get(float(base), f"base-{base:g} units"), math.log(base))


def unit_named(name: str) -> Unit:
    """That of a result. The name holds an unusual base to six digits."""
    known = {word: base for base, word in _NAMES.items()}
    return unit_of(known.get(name) or float(name.removeprefix("base-").removesuffix(" units")))
