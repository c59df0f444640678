"""Round numbers, dates and durations: finding one between two values, and writing it."""

from __future__ import annotations

import datetime
from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

_DECADES = 6
"""Below the spread of the values nearby. An edge that needs more digits is taken as it is."""
_MULTIPLES = np.tile([5.0, 1.0], _DECADES + 1)[:, None]
_POWERS = (1 - np.arange(_DECADES + 1).repeat(2))[:, None]
_CLOCK = [(6, "h"), (1, "h"), (15, "m"), (5, "m"), (1, "m"), (10, "s"), (1, "s")]
_CLOCK += [(multiple, unit) for unit in ("ms", "us", "ns") for multiple in (100, 10, 1)]
_CALENDAR = [(10, "Y"), (5, "Y"), (1, "Y"), (3, "M"), (1, "M"), (1, "D"), *_CLOCK]
_ELAPSED = [(1000, "D"), (100, "D"), (10, "D"), (1, "D"), *_CLOCK]
_SECONDS = {"Y": 31_556_952, "M": 2_629_746, "W": 604_800, "D": 86_400, "h": 3600, "m": 60, "s": 1}
_TICK_SECONDS = _SECONDS | {
    unit: 1e-3**power for power, unit in enumerate(("ms", "us", "ns", "ps", "fs", "as"), 1)
}


@dataclass(frozen=True)
class Scale(ABC):
    """For one column. Edges are float64 or int64, as in the codebook, whatever the column's own type is."""

    dtype: np.dtype

    def roundest(
        self, low: np.ndarray, high: np.ndarray, spread: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The roundest edge above each `low` and up to its `high`, and its digits beyond `spread`'s."""
        with np.errstate(all="ignore"):
            floors, steps = self._floors(high, spread)
            fits = (floors > low) & (floors <= high)
            best = fits.argmax(axis=0), np.arange(len(high))
            digits = np.fmax(np.log10(spread / np.broadcast_to(steps, fits.shape)[best]), 0)
        return np.where(fits[best], floors[best], high), np.where(
            fits[best], digits.clip(max=_DECADES), _DECADES
        )

    @abstractmethod
    def held(self, edges: np.ndarray) -> np.ndarray:
        """As the column's own type would hold them."""

    def beside(self, edges: np.ndarray, side: int) -> np.ndarray:
        """The next value above each edge, or with a `side` of -1 below it."""
        return edges + side * (side * edges < np.iinfo(np.int64).max)

    @abstractmethod
    def _floors(self, high: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Steps x edges: each rounded down to ever finer steps, and the size of those."""

    @abstractmethod
    def spelled(self, edge: float) -> str:
        """With every digit, so that reading it back gives the edge."""

    @abstractmethod
    def stored(self, edge: float) -> float | str:
        """As a result holds it."""


@dataclass(frozen=True)
class Numbers(Scale):
    whole: bool = False

    def held(self, edges: np.ndarray) -> np.ndarray:
        return edges.astype(np.float32).astype(float) if self.dtype == np.float32 else edges

    def beside(self, edges: np.ndarray, side: int) -> np.ndarray:
        if edges.dtype.kind == "i":
            return super().beside(edges, side)
        own = edges.astype(np.float32) if self.dtype == np.float32 else edges
        return np.nextafter(own, own.dtype.type(side * np.inf)).astype(float)

    def _floors(self, high: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        powers = np.floor(np.log10(spread)) + _POWERS
        multiples = np.where(self.whole & (powers < 0), 1, _MULTIPLES)
        powers = powers.clip(min=0) if self.whole else powers
        # Whole numbers divided by a power of ten give the float that the decimal is read as.
        up, down = 10 ** powers.clip(min=0), 10 ** (-powers).clip(min=0)
        steps = multiples * up / down

        def multiple(times: np.ndarray) -> np.ndarray:
            return self.held(times * multiples * up / down + 0.0)

        nearest = np.rint(high / steps)
        floors = multiple(nearest)
        return np.where(floors <= high, floors, multiple(nearest - 1)).astype(high.dtype), steps

    def spelled(self, edge: float) -> str:
        """
        >>> [Numbers(np.dtype(float)).spelled(edge) for edge in (1950.0, 25000.0, 0.00005, 2.5e-12)]
        ['1950', '25,000', '0.00005', '2.5e-12']
        """
        shortest = str(np.float32(edge)) if self.dtype == np.float32 else repr(edge)
        if edge and not 1e-7 <= abs(edge) < 1e19:
            return shortest
        return format(Decimal(shortest).normalize() + 0, ",f" if abs(edge) >= 10_000 else "f")

    def stored(self, edge: float) -> float:
        return edge


class Times(Scale):
    """Dates, durations and times of day. An edge counts the ticks of the column's unit."""

    def held(self, edges: np.ndarray) -> np.ndarray:
        return np.floor(edges) if edges.dtype.kind == "f" else edges

    def _floors(self, high: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        unit, ticks = np.datetime_data(self.dtype)
        tick = _TICK_SECONDS[unit] * ticks
        ladder = _CALENDAR if self.dtype.kind == "M" else _ELAPSED
        floors, steps = [high.astype(np.int64)], [1.0]
        for multiple, unit in reversed(ladder):
            if _TICK_SECONDS[unit] >= tick:
                coarse = f"{self.dtype.kind}8[{unit}]"
                counted = floors[0].view(self.dtype).astype(coarse).view(np.int64) // multiple * multiple
                floors.append(counted.view(coarse).astype(self.dtype).view(np.int64))
                steps.append(multiple * _TICK_SECONDS[unit] / tick)
        return np.array(floors[::-1], high.dtype), np.array(steps[::-1])[:, None]

    def spelled(self, edge: float) -> str:
        if self.dtype.kind == "M":
            return str(self.stored(edge)).replace("T", " ")
        seconds = float(self.stored(edge))
        elapsed = str(datetime.timedelta(seconds=abs(seconds))).removesuffix(", 0:00:00").replace(",", "")
        if seconds >= 0:
            return elapsed
        return f"-({elapsed})" if "day" in elapsed else f"-{elapsed}"

    def stored(self, edge: float) -> float | str:
        moment = np.array([edge], np.int64).view(self.dtype)
        if self.dtype.kind == "M":
            return str(np.datetime_as_string(moment, "auto")[0])
        return float(moment[0] / np.timedelta64(1, "s"))


def scale_of(dtype: np.dtype, edges: np.ndarray) -> Scale:
    if dtype.kind in "Mm":
        return Times(dtype)
    # The edge that fences off a value lies just above it.
    return Numbers(dtype, whole=bool(((edges == np.floor(edges)) | _just_above_whole(edges)).all()))


def _just_above_whole(edges: np.ndarray) -> np.ndarray:
    return edges == np.nextafter(np.floor(edges), np.inf)
