"""An axis's range, its ticks and their labels."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pcreport.figures.sheet import Floats

_WIDE_RATIO = 8
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def decimal(value: float, places: int) -> str:
    return f"{round(value, places):z,.{max(places, 0)}f}".replace("-", "−")


def brief(value: float, digits: int = 3) -> str:
    """To significant digits, but whole numbers stay whole."""
    if value == 0:
        return "0"
    power = math.floor(math.log10(abs(value)))
    if not -10 <= power < 12:
        return f"{brief(value / 10.0**power, digits)}×10{str(power).translate(_SUPERSCRIPTS)}"
    text = decimal(value, max(digits - 1 - power, 0))
    return text.rstrip("0").rstrip(".") if "." in text else text


def finite(*values: ArrayLike) -> Floats:
    joined: Floats = np.concatenate([np.ravel(np.asarray(part, dtype=float)) for part in values])
    return joined[np.isfinite(joined)]


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, ... times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))


def _extent(*values: ArrayLike) -> tuple[float, float]:
    known = finite(*values)
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    if high - low <= 1e-12 * abs(high):
        margin = abs(high) / 10 or 1
        return low - margin, high + margin
    return low, high


def _tick_labels(ticks: list[float], step: float) -> list[str]:
    places, largest = -math.floor(math.log10(step) + 1e-9), max(map(abs, ticks))
    if largest < 1e-10 or (places < -9 and largest >= 1e12):
        return [brief(tick, 14) for tick in ticks]
    for power, suffix in ((9, "bn"), (6, "M")):
        if largest >= 10**power and power + places <= 1:
            return [decimal(t / 10**power, max(power + places, 0)) + suffix if t else "0" for t in ticks]
    if places <= 0 and ticks[0] >= 1700 and largest <= 2200:
        return [f"{tick:.0f}" for tick in ticks]  # Years take no separator.
    return [decimal(tick, places) for tick in ticks]


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    log: bool = False

    @classmethod
    def between(cls, low: float, high: float, *, ticks: int = 6, percent: bool = False) -> "Scale":
        step = round_step((high - low) / ticks)
        at = [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
        if len(at) < 2:
            return cls.between(low, high, ticks=ticks + 2, percent=percent)
        if percent:
            return cls(
                low, high, tuple(at), tuple(f"{t}%" for t in _tick_labels([100 * t for t in at], 100 * step))
            )
        return cls(low, high, tuple(at), tuple(_tick_labels(at, step)))

    @classmethod
    def of(cls, *values: ArrayLike, ticks: int = 6, margin: float = 0.05, percent: bool = False) -> "Scale":
        """Covers the values with a margin, except beyond an end that is zero."""
        low, high = _extent(*values)
        room = (high - low) * margin
        return cls.between(low and low - room, high and high + room, ticks=ticks, percent=percent)

    @classmethod
    def outward(cls, *values: ArrayLike, ticks: int = 6) -> "Scale":
        """Ends on round numbers past the values, so that the ends disclose none of them."""
        low, high = _extent(*values)
        step = round_step((high - low) / 16)
        return cls.between(
            math.floor(low / step - 0.4) * step, math.ceil(high / step + 0.4) * step, ticks=ticks
        )

    @classmethod
    def ratios(cls, values: Floats) -> "Scale":
        """Logarithmic where ratios span a wide range, so that halving and doubling look alike."""
        low, high = _extent(values, 1)
        if low <= 0 or high / low < _WIDE_RATIO:
            return cls.of(values, 1, margin=0.1)
        ends = math.log10(low), math.log10(high)
        decades = ends[1] - ends[0]
        factors, stride = (1, 2, 5) if decades < 2.4 else (1,), int(round_step(max(decades / 6, 1)))
        powers = [n for n in range(math.floor(ends[0]), math.ceil(ends[1]) + 1) if n % stride == 0]
        at = [tick for n in powers for factor in factors if low <= (tick := factor * 10.0**n) <= high]
        return cls(low, high, tuple(at), tuple(map(brief, at)), log=True)

    @classmethod
    def counting(cls, first: int, last: int) -> "Scale":
        step = int(round_step(max((last - first + 1) / 12, 1)))
        at = [n for n in range(first, last + 1) if n % step == 0 or (n == first and step > 2)]
        return cls(first - 0.6, last + 0.6, tuple(at), tuple(map(str, at)))

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis each value lies."""
        if self.log:
            return np.asarray(np.log(np.divide(values, self.low)) / math.log(self.high / self.low))
        return np.asarray(np.subtract(values, self.low) / (self.high - self.low))
