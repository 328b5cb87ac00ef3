"""Small helpers for the tables of Results."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pcreport.arrays import Array

Tables = dict[str, pd.DataFrame]


def stacked(parts: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """One table from pieces with the same columns, where a scalar fills its piece's column."""
    columns: dict[str, list[Any]] = {}
    for part in parts:
        size = next((len(v) for v in part.values() if isinstance(v, list | tuple | np.ndarray)), 1)
        for name, value in part.items():
            values = value.tolist() if isinstance(value, np.ndarray) else value
            columns.setdefault(name, []).extend(
                values if isinstance(values, list | tuple) else [values] * size
            )
    return pd.DataFrame(columns)


def quantiles(values: Array, count: Array, probabilities: Iterable[float]) -> Array:
    """R's default quantiles, with each value repeated `count` times and NaN passed over."""
    shares, present = np.array(list(probabilities)), len(values) - np.count_nonzero(np.isnan(values))
    if not present:
        return np.full(len(shares), np.nan)
    if (count == 1).all():  # NaN sorts last.
        ordered, position = np.sort(values), shares * (present - 1)
        below, above = ordered[np.array([np.floor(position), np.ceil(position)], dtype=np.intp)]
    else:
        order = np.argsort(values)[:present]
        ends = np.cumsum(count[order])
        position = shares * (ends[-1] - 1)
        below, above = values[order[np.searchsorted(ends, [np.floor(position), np.ceil(position)], "right")]]
    return np.asarray(below + (position - np.floor(position)) * (above - below))


def rounded(value: float, spread: float | None) -> float:
    """To about a hundredth of the spread, which reads well and is no record's own value."""
    return round(float(value), 1 - math.floor(math.log10(spread))) + 0.0 if spread else float(value)


def largest_first(sizes: Array, names: Iterable[str]) -> list[int]:
    """Positions by absolute size. Ties go by name, so that the order of the columns changes nothing."""
    relative = np.round(np.abs(np.nan_to_num(sizes)) / (np.abs(np.nan_to_num(sizes)).max(initial=0) or 1), 9)
    return [j for _, _, j in sorted(zip(-relative, names, range(len(sizes)), strict=True))]
