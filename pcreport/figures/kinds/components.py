"""Figures of the components: their variances, and their correlations with the inputs."""

import numpy as np

from pcreport.figures.fonts import text_width
from pcreport.figures.palette import MUTED, SOFT, Palette
from pcreport.figures.panel import Panel, row_labels, row_pitch, small_multiples
from pcreport.figures.scale import Scale, decimal
from pcreport.figures.sheet import LEADING, SMALL, TEXT, WIDTH, Box, Floats, Marker, Sheet, points
from pcreport.figures.text import shorten, wrap

_CORRELATION = Scale.between(-1, 1, ticks=4)
_NAME_ROOM = 84


def scree(palette: Palette, *, eigenvalues: Floats, cumulative: Floats, retained: int) -> Sheet:
    with_shares = bool(np.isfinite(cumulative).any())
    sheet = Sheet(120, WIDTH if with_shares else WIDTH / 2)
    cells = sheet.box.cells(1 + with_shares, gap=26)
    number = np.arange(1.0, len(eigenvalues) + 1)
    x = Scale.counting(1, len(number))
    panels = [Panel.framed(sheet, cells[0], x, Scale.of(0, eigenvalues), "Eigenvalue", "Component")]
    panels[0].columns(number[:retained], eigenvalues[:retained], palette.main)
    panels[0].columns(number[retained:], eigenvalues[retained:], MUTED)
    if with_shares:
        y = Scale.between(0, 1, ticks=5, percent=True)
        shares = Panel.framed(sheet, cells[1], x, y, "Cumulative share of the inputs’ variance", "Component")
        shares.line(number, cumulative, MUTED, 1)
        shares.dots(number[retained:], cumulative[retained:], MUTED, 3.5)
        shares.dots(number[:retained], cumulative[:retained], palette.main, 4.5)
        panels.append(shares)
        if np.isfinite(held := cumulative[retained - 1]):
            left, top = shares.at(retained, held)
            text = f"{min(held, 0.999) if retained < len(number) else held:.1%}"
            cut = shares.at(retained + 0.5, held)[0] + 3
            if cut + 26 < shares.box.right:
                sheet.text(text, cut, top + (7 if held > 0.15 else -20), color=palette.main, bold=True)
            else:
                sheet.text(text, left, top + 14, color=palette.main, bold=True, align="right")
    if retained < len(number):
        for panel in panels:
            panel.upright(retained + 0.5, f"{retained} retained" if panel is panels[0] else "", dashed=True)
    return sheet


def bars(palette: Palette, *, correlations: Floats, labels: list[str], roles: list[str], title: str) -> Sheet:
    """The circle's counterpart for a single component."""
    pitch = row_pitch(labels, 170)
    sheet = Sheet(len(labels) * pitch + 30, 400)
    left = row_labels(sheet, labels, 2, pitch, 170)
    rows = Scale(len(labels) - 0.5, -0.5)
    panel = Panel(sheet, Box(left + 4, 2, sheet.width - 8, sheet.height - 28), _CORRELATION, rows)
    panel.x_axis(title)
    for role, color in (("input", palette.main), ("supplementary", palette.contrast)):
        at = np.flatnonzero(np.array(roles) == role)
        sheet.rectangles(panel.at(0, at - 4 / pitch), panel.at(correlations[at], at + 4 / pitch), color)
    for row, value in enumerate(correlations.tolist()):
        x, y = panel.at(0, row)
        side = 1 if value < 0 else -1
        sheet.text(
            decimal(value, 2), x + 4 * side, y, size=SMALL, color=SOFT, align="left" if side > 0 else "right"
        )
    panel.upright(0)
    return sheet


def heatmap(palette: Palette, *, correlations: Floats, labels: list[str], titles: list[list[str]]) -> Sheet:
    """`titles` has, for each component, its number and its name if any."""
    pitch = row_pitch(labels, 150)
    sheet = Sheet(0)
    across = min((WIDTH - 161) / len(titles), 80)
    names = [wrap(" ".join(title[1:]), across - 4, SMALL) for title in titles]
    top = 14 + max(len(lines) * bool(lines[0]) for lines in names) * SMALL * LEADING
    left = row_labels(sheet, labels, top, pitch, 150)
    sheet.width, sheet.height = left + across * len(titles) + 1, top + pitch * len(labels) + 1
    xs, ys = left + (np.arange(len(titles)) + 0.5) * across, top + (np.arange(len(labels)) + 0.5) * pitch
    for x, title, name, values in zip(xs.tolist(), titles, names, correlations.T.tolist(), strict=True):
        sheet.text(title[0], x, 6, align="center", bold=True)
        sheet.text(name, x, 11.5 + len(name) * SMALL * LEADING / 2, size=SMALL, color=SOFT, align="center")
        for y, value in zip(ys.tolist(), values, strict=True):
            if np.isfinite(value):
                sheet.text(decimal(value, 2), x + 9, y, size=SMALL, align="right")
    _shade(sheet, palette, correlations, points(xs, ys[:, None]), (across, pitch))
    return sheet


def strips(palette: Palette, *, correlations: Floats, labels: list[str], titles: list[list[str]]) -> Sheet:
    """The heat map on its side, with a strip per component, so that more inputs make it no taller."""
    names = [shorten(label, _NAME_ROOM, SMALL) for label in labels]
    pitch, top, left = 11, 16, 24
    across, bottom = (WIDTH - left - 1) / len(labels), top + pitch * len(titles)
    sheet = Sheet(bottom + 5 + max(text_width(name, SMALL) for name in names))
    key: list[tuple[str, str, Marker]] = [
        (decimal(value, 1), palette.diverging(value), "swatch") for value in (-1, -0.5, 0.5, 1)
    ]
    sheet.key(key, left, 6, "Correlation")
    xs, ys = left + (np.arange(len(labels)) + 0.5) * across, top + (np.arange(len(titles)) + 0.5) * pitch
    for title, y in zip(titles, ys.tolist(), strict=True):
        sheet.text(title[0], left - 3, y, size=SMALL, align="right", bold=True)
    for name, x, values in zip(names, xs.tolist(), correlations.tolist(), strict=True):
        sheet.text(name, x, bottom + 3, size=SMALL, align="right", upright=True)
        for y, value in zip(ys.tolist(), values, strict=True):
            if abs(value) >= 0.5:
                sheet.text("+" if value > 0 else "−", x, y, size=SMALL, align="center")
    _shade(sheet, palette, correlations, points(xs[:, None], ys), (across, pitch))
    return sheet


def _shade(
    sheet: Sheet, palette: Palette, values: Floats, centres: Floats, size: tuple[float, float]
) -> None:
    """Cells of one shade make one shape."""
    shades, half = np.round(values * 20) / 20, np.array(size) / 2 - 0.5
    for shade in np.unique(shades[np.isfinite(shades)]).tolist():
        at = centres[shades == shade]
        sheet.rectangles(at - half, at + half, palette.diverging(shade))


def profile(palette: Palette, *, correlations: Floats, labels: list[str], titles: list[str]) -> Sheet:
    """The heat map's counterpart for many inputs, which are taken in their order."""
    sheet, cells, lines = small_multiples(titles, 84)
    ticks = (
        np.linspace(0, len(labels) - 1, 5 if cells[0].width > WIDTH / 3 else 3).round().astype(int).tolist()
    )
    x = Scale(0, len(labels) - 1, tuple(ticks), tuple(shorten(labels[at], 4 * TEXT, SMALL) for at in ticks))
    order = np.arange(len(labels))
    for cell, title, values in zip(cells, titles, correlations.T, strict=True):
        panel = Panel.framed(sheet, cell, x, _CORRELATION, title, lines=lines)
        panel.level(0)
        panel.line(order, values, palette.main, 0.9)
    return sheet
