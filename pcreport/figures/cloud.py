"""Rows as a figure shows them: as points, or counted in hexagonal cells."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcreport.figures.scale import Scale
from pcreport.figures.sheet import Floats, points

Cloud = dict[str, Any]
"""`places` (row, xy) and `classes`; for cells also their `counts` and `pitch`; and the rows `hidden`."""
Ints = NDArray[np.int64]

MOST_POINTS = 2_000
SMALLEST_CELL = 5
"""A private figure shows nothing that rests on fewer rows."""
_ROW_PITCH = math.sqrt(3) / 2
_SHARE_TO_SHOW = 0.85


def limits(values: Floats, *, density: bool) -> tuple[float, float]:
    """For a density these are round numbers around the bulk, to which no single extreme row matters."""
    if not density:
        scale = Scale.of(values)
        room = (scale.high - scale.low) * 0.02
        return scale.low - room, scale.high + room
    ordered = np.sort(values)
    skipped = min(max(SMALLEST_CELL - 1, len(values) // 500), (len(values) - 1) // 2)
    scale = Scale.outward(ordered[skipped], ordered[-1 - skipped])
    return scale.low, scale.high


def scatter(places: Floats, classes: Ints) -> Cloud:
    return {"places": places, "classes": classes, "hidden": 0}


def cells(
    places: Floats, classes: Ints, counts: Floats, ranges: list[tuple[float, float]], *, across: int,
    aspect: float, private: bool, values: Floats | None = None,
) -> Cloud:  # fmt: skip
    """Counts each class in cells that are regular in a panel `aspect` times as wide as high.

    A private figure takes the finest grid that leaves most rows in cells large enough to show.
    With `values`, each cell also has their mean.
    """
    low, high = np.array(ranges).T
    inside = np.flatnonzero(((places >= low) & (places <= high)).all(axis=1))
    while True:
        pitch = (high - low) / across * (1, aspect)
        keys = np.column_stack([_nearest_centres((places[inside] - low) / pitch), classes[inside]])
        codes = np.ravel_multi_index(tuple(keys.T + 1), tuple(keys.max(axis=0, initial=0) + 2))
        _, first, cell, rows = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
        shown = rows >= (SMALLEST_CELL if private else 1)
        if rows[shown].sum() >= _SHARE_TO_SHOW * len(inside) or across <= 6:
            break
        across = int(across * 0.8)
    keys, totals = keys[first[shown]], np.bincount(cell, counts[inside])[shown]
    cloud = {
        "places": low + keys[:, :2] * (0.5, _ROW_PITCH) * pitch,
        "classes": keys[:, 2],
        "counts": totals,
        "pitch": pitch,
        "hidden": len(places) - int(rows[shown].sum()),
    }
    if values is not None:
        cloud["means"] = np.bincount(cell, (counts * values)[inside])[shown] / totals
    return cloud


def _nearest_centres(places: Floats) -> Ints:
    """In half columns and whole rows. The centres are two rectangular lattices, one shifted."""
    unit = np.array([0.5, _ROW_PITCH])
    even, odd = 2 * np.round(places / unit / 2), 2 * np.floor(places / unit / 2) + 1
    to_even, to_odd = (((lattice * unit - places) ** 2).sum(axis=1) for lattice in (even, odd))
    return np.where((to_even <= to_odd)[:, None], even, odd).astype(np.int64)


def hexagons(cloud: Cloud, largest: float) -> Floats:
    """Outlines whose size grows with the count, up to a full cell."""
    turn = np.pi / 6 + np.arange(6) * np.pi / 3
    corners = points(np.cos(turn), np.sin(turn)) / math.sqrt(3) * cloud["pitch"]
    sizes = 0.16 + 0.8 * (cloud["counts"] / largest) ** 0.4
    return np.asarray(cloud["places"][:, None] + sizes[:, None, None] * corners)
