"""Fitting labels into the room that they have."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from pcreport.figures.fonts import text_width

_LONGEST = 300


def printable(text: str) -> str:
    """One line, without the control characters that XML forbids."""
    kept = (" " if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" else c for c in text)
    return text if text.isprintable() else "".join(kept)


def shorten(text: str, width: float, size: float, *, bold: bool = False) -> str:
    """Cut in the middle, since names in a family often differ only at their ends."""
    if text_width(text, size, bold=bold) <= width:
        return text
    for kept in range(min(len(text) - 1, _LONGEST, int(4 * width / size)), 1, -1):
        tail = max(kept // 3, 1)
        short = f"{text[: kept - tail].rstrip()}…{text[-tail:].lstrip()}"
        if text_width(short, size, bold=bold) <= width:
            return short
    return "…"


def wrap(text: str, width: float, size: float, lines: int = 2, *, bold: bool = False) -> list[str]:
    """Broken after spaces or underscores; the last line is shortened if need be."""
    if lines > 1 and text_width(text, size, bold=bold) > width:
        breaks = [at + 1 for at, character in enumerate(text[:_LONGEST][:-1]) if character in " _" and at]
        fitting = [at for at in breaks if text_width(text[:at].rstrip(), size, bold=bold) <= width]
        if fitting:
            return [
                text[: fitting[-1]].rstrip(),
                *wrap(text[fitting[-1] :], width, size, lines - 1, bold=bold),
            ]
    return [shorten(text, width, size, bold=bold)]


def spread(wanted: Sequence[float], heights: Sequence[float], low: float, high: float) -> list[float]:
    """Centres for stacked labels: in the wanted order, never overlapping, and least moved.

    With the heights taken out this is isotonic regression, which pooling adjacent violators solves
    exactly. A stack taller than the limits starts at `low`.
    """
    order = np.argsort(wanted, kind="stable")
    sizes = np.asarray(heights, dtype=float)[order]
    offsets = np.cumsum(sizes) - sizes / 2
    pools: list[list[float]] = []
    for start in (np.asarray(wanted, dtype=float)[order] - offsets).tolist():
        pools.append([start])
        while len(pools) > 1 and sum(pools[-2]) / len(pools[-2]) > sum(pools[-1]) / len(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    starts = np.array([sum(pool) / len(pool) for pool in pools for _ in pool])
    centres = np.empty(len(order))
    centres[order] = np.maximum(np.minimum(starts, high - sizes.sum()), low) + offsets
    return list(centres.tolist())
