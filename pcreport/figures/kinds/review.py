"""Figures of a periodic review: what moved, and the trend."""

from typing import Any

import numpy as np

from pcreport.figures.palette import GRID, INK, MUTED, SOFT, Palette
from pcreport.figures.panel import Panel, row_labels, row_pitch, small_multiples
from pcreport.figures.scale import Scale, brief, decimal
from pcreport.figures.sheet import SMALL, Box, Floats, Marker, Sheet
from pcreport.figures.text import shorten

_AMBER, _RED = "#d98e04", "#b3261e"


def waterfall(palette: Palette, *, labels: list[str], parts: Floats, x_title: str) -> Sheet:
    """Each bar starts where the one above ends, and the last is their sum."""
    labels, ends = [*labels, "Total"], np.cumsum(parts)
    starts, ends, parts = np.append(ends - parts, 0), np.append(ends, ends[-1]), np.append(parts, ends[-1])
    pitch, top, rows = row_pitch(labels, 150), 2, np.arange(len(labels))
    bottom = top + pitch * len(labels)
    sheet = Sheet(bottom + 28)
    box = Box(row_labels(sheet, labels, top, pitch, 150), top, sheet.width - 50, bottom)
    x = Scale.of(0, ends)
    panel = Panel(sheet, box, x, Scale(len(labels) - 0.5, -0.5))
    sheet.segments(panel.at(x.low, rows), panel.at(x.high, rows), GRID, 0.4)
    panel.x_axis(x_title)
    panel.upright(0)
    sheet.segments(panel.at(ends[:-1], rows[:-1]), panel.at(ends[:-1], rows[1:]), MUTED, 0.5)
    is_part = rows < rows[-1]
    for chosen, color in (
        (is_part & (parts >= 0), palette.main),
        (is_part & (parts < 0), palette.contrast),
        (~is_part, SOFT),
    ):
        sheet.rectangles(panel.at(starts, rows - 0.32)[chosen], panel.at(ends, rows + 0.32)[chosen], color)
    largest = float(np.abs(parts).max()) or 1.0
    places = max(2 - int(np.floor(np.log10(largest))), 0)
    for part, (_, y), bold in zip(
        parts.tolist(), panel.at(0, rows).tolist(), (~is_part).tolist(), strict=True
    ):
        text = decimal(part, places) if places <= 7 and largest < 1e8 else brief(part, 2)
        sheet.text(
            "+" * (round(part, places) > 0) + text, sheet.width - 2, y, color=INK, align="right", bold=bold
        )
    return sheet


def distributions(palette: Palette, *, titles: list[str], panels: list[dict[str, Any]], period: str) -> Sheet:
    """A panel has `shares` at development and in the period, and the `names` of its levels or edges."""
    sheet, cells, lines = small_multiples(titles, 100, top=16)
    sheet.width = max(sheet.width, 290)
    sheet.key([("Development", MUTED, "swatch"), (period, palette.main, "swatch")], 1, 6, "Share of rows")
    for cell, title, drawn in zip(cells, titles, panels, strict=True):
        shares, names = drawn["shares"], drawn["names"]
        at = np.arange(shares.shape[1], dtype=np.float64)
        if len(names) == len(at):
            ticks, names = (
                at,
                [shorten(name, max((cell.width - 26) / len(at) - 4, 12), SMALL) for name in names],
            )
        else:
            ticks = at[:-1] + 0.5
        x = Scale(-0.6, len(at) - 0.4, tuple(ticks.tolist()), tuple(names))
        panel = Panel.framed(sheet, cell, x, Scale.of(0, shares, ticks=4, percent=True), title, lines=lines)
        panel.columns(at - 0.19, shares[0], MUTED, 0.38)
        panel.columns(at + 0.19, shares[1], palette.main, 0.38)
    return sheet


def trend(
    palette: Palette, *, titles: list[str], panels: list[dict[str, Any]], periods: list[str], current: int
) -> Sheet:
    """A panel has `values` by period, a `reference` level, and the levels of its `amber` and `red` limits."""
    sheet, cells, lines = small_multiples(titles, 104, top=16)
    sheet.width = max(sheet.width, 290)
    key: list[tuple[str, str, Marker]] = [
        ("This period", palette.main, "dot"), ("Other periods", palette.main, "ring"),
        ("Development", SOFT, "line"), ("Amber limit", _AMBER, "dashes"), ("Red limit", _RED, "line"),
    ]  # fmt: skip
    sheet.key(key, 1, 6)
    at = np.arange(len(periods), dtype=np.float64)
    x = Scale(
        -0.5, len(at) - 0.5, tuple(at.tolist()), tuple(shorten(period, 50, SMALL) for period in periods)
    )
    for cell, title, drawn in zip(cells, titles, panels, strict=True):
        values, reference = drawn["values"], [] if drawn["reference"] is None else [drawn["reference"]]
        y = Scale.of(
            values, reference, drawn["amber"], drawn["red"], ticks=4, margin=0.1, percent=drawn["percent"]
        )
        panel = Panel.framed(sheet, cell, x, y, title, lines=lines)
        for color, levels in (
            (SOFT, filter(None, reference)),
            (_AMBER, drawn["amber"]),
            (_RED, drawn["red"]),
        ):
            for level in levels:
                panel.line([x.low, x.high], level, color, 0.7, dashed=color == _AMBER)
        panel.line(at, values, palette.main, 1.1)
        panel.dots(at, values, palette.main, 4 if len(at) <= 24 else 2, "ring" if len(at) <= 24 else "dot")
        panel.dots([current], [values[current]], palette.main, 5.5)
    return sheet
