"""Figures of the rows themselves, as points or as densities."""

import numpy as np

from pcreport.figures.cloud import Cloud, extent, hexagons
from pcreport.figures.palette import SOFT, Palette, tint
from pcreport.figures.panel import Panel, row_labels, tick_room
from pcreport.figures.scale import Scale, decimal
from pcreport.figures.sheet import SMALL, TEXT, WIDTH, Box, Floats, Marker, Sheet
from pcreport.figures.text import shorten, wrap


def _colors(palette: Palette, classes: list[str], ordered: bool) -> list[str]:
    return (
        palette.sequence(max(len(classes), 1)) if ordered or not classes else palette.categories(len(classes))
    )


def _marker(index: int, ordered: bool) -> Marker:
    return "square" if index % 2 and not ordered else "dot"


def _draw_key(
    sheet: Sheet, colors: list[str], classes: list[str], ordered: bool, title: str, cloud: Cloud
) -> None:
    entries: list[tuple[str, str, Marker]] = [
        (name, color, "swatch" if "pitch" in cloud else _marker(index, ordered))
        for index, (name, color) in enumerate(zip(classes, colors, strict=False))
    ]
    if entries:
        sheet.key(entries, 1, sheet.height - 6, title)


def _draw_cloud(
    panel: Panel, cloud: Cloud, colors: list[str], ordered: bool = True, size: float = 3.2
) -> None:
    classes = cloud["classes"]
    if "pitch" not in cloud:
        size *= 1.2 if len(classes) <= 100 else 1 if len(classes) <= 700 else 0.75
        for index, color in enumerate(colors):
            places = panel.at(*cloud["places"][classes == index].T)
            panel.sheet.dots(places, color, size, _marker(index, ordered), opacity=0.8)
    elif len(classes):
        outlines, depth = hexagons(cloud)
        for layer, index in sorted(set(zip(depth.tolist(), classes.tolist(), strict=True))):
            chosen = outlines[(depth == layer) & (classes == index)]
            panel.sheet.draw(panel.at(chosen[..., 0], chosen[..., 1]), colors[index])


def scores(
    palette: Palette,
    *,
    cloud: Cloud,
    titles: list[str],
    classes: list[str],
    ordered: bool,
    key_title: str,
    remark: str,
) -> Sheet:
    sheet = Sheet(165 + 16 * bool(classes))
    sheet.text(remark, sheet.width - 1, 6, size=SMALL, color=SOFT, align="right")
    x, y = (Scale.between(*extent((cloud, axis)), ticks=8 - 2 * axis) for axis in (0, 1))
    panel = Panel.framed(
        sheet, Box(1, 1, sheet.width - 1, 164), x, y, shorten(titles[1], 320, TEXT, bold=True), titles[0]
    )
    panel.level(0)
    panel.upright(0)
    colors = _colors(palette, classes, ordered)
    _draw_cloud(panel, cloud, colors, ordered)
    _draw_key(sheet, colors, classes, ordered, key_title, cloud)
    return sheet


def _draw_histogram(panel: Panel, edges: Floats, counts: Floats, colors: list[str]) -> None:
    """One outline per class, each from zero, so that none hides another."""
    x = np.repeat(edges, 2)
    for heights, color in zip(counts, colors, strict=False):
        y = np.concatenate([[0], np.repeat(heights, 2), [0]])
        panel.band(x, np.zeros_like(y), y, color)
        panel.line(x, y, color, 0.9)


def histogram(
    palette: Palette, *, edges: Floats, counts: Floats, title: str, classes: list[str], key_title: str
) -> Sheet:
    """The score plot's counterpart for a single component."""
    sheet = Sheet(124 + 16 * bool(classes), 380)
    x, y = Scale.between(edges[0], edges[-1], ticks=8), Scale.of(0, counts, 5, ticks=5)
    panel = Panel.framed(sheet, Box(1, 1, sheet.width - 1, 123), x, y, "Rows", title)
    colors = palette.categories(len(counts))
    _draw_histogram(panel, edges, counts, colors)
    if classes:
        sheet.key(
            [(name, color, "bar") for name, color in zip(classes, colors, strict=True)],
            1,
            sheet.height - 6,
            key_title,
        )
    return sheet


def pairs(
    palette: Palette,
    *,
    clouds: dict[tuple[int, int], Cloud],
    titles: list[str],
    classes: list[str],
    key_title: str,
    remark: str,
) -> Sheet:
    """The lower triangle of a scatterplot matrix; a cloud's key is the places of its x and y."""
    side = len(titles) - 1
    uses = [
        [(cloud, pair.index(at)) for pair, cloud in clouds.items() if at in pair] for at in range(side + 1)
    ]
    scales = [Scale.between(*extent(*axes), ticks=5) for axes in uses]
    left = 24 + max(map(tick_room, scales[1:]))
    across = min((WIDTH - left) / side, 185)
    down = min(across * 0.78, 140 / side)
    sheet = Sheet(side * down + 42 + 14 * bool(classes), min(max(left + side * across + 4, 380), WIDTH))
    sheet.text(remark, sheet.width - 1, 6, size=SMALL, color=SOFT, align="right")
    colors = palette.categories(len(classes))
    for row in range(side):
        for column in range(row + 1):
            x, y = left + column * across, 5 + row * down
            panel = Panel(sheet, Box(x, y, x + across - 14, y + down - 10), scales[column], scales[row + 1])
            panel.y_axis(labelled=column == 0)
            panel.x_axis(labelled=row == side - 1)
            _draw_cloud(panel, clouds[column, row + 1], colors, False, 2.4)
        middle = 5 + row * down + (down - 10) / 2
        sheet.text(wrap(titles[row + 1], down - 10, TEXT), 11, middle, align="center", upright=True)
        at = (left + row * across + (across - 14) / 2, side * down + 20)
        sheet.text(wrap(titles[row], across - 14, TEXT), *at, align="center")
    _draw_key(sheet, colors, classes, False, key_title, clouds[0, 1])
    return sheet


def residuals(
    palette: Palette, *, clouds: list[Cloud], title: str, x_titles: list[str], trend: Floats
) -> Sheet:
    """`trend` has the rows fitted value and mean residual, and belongs to the first panel."""
    sheet = Sheet(135)
    y = Scale.between(*extent(*((cloud, 1) for cloud in clouds)))
    panels = []
    for cell, cloud, x_title in zip(sheet.box.cells(len(clouds), gap=26), clouds, x_titles, strict=True):
        panel = Panel.framed(sheet, cell, Scale.between(*extent((cloud, 0))), y, title, x_title)
        _draw_cloud(panel, cloud, [tint(palette.main, 0.7)], size=2.6)
        panel.level(0)
        panels.append(panel)
    if trend.size:
        panels[0].line(trend[0], trend[1], palette.contrast, 1.5)
        box = panels[0].box
        sheet.key([("Mean by bin", palette.contrast, "line")], box.right - 56, 6)
    return sheet


def influence(palette: Palette, *, shares: Floats, labels: list[str], threshold: float) -> Sheet:
    pitch = 11
    sheet = Sheet(len(labels) * pitch + 30)
    left = row_labels(sheet, labels, 2, pitch, 190)
    x = Scale.of(0, shares, threshold, percent=True)
    panel = Panel(sheet, Box(left, 2, sheet.width - 32, sheet.height - 28), x, Scale(len(labels) - 0.5, -0.5))
    panel.x_axis("Share of that coefficient’s variance")
    rows = np.arange(len(labels))
    sheet.rectangles(panel.at(0, rows - 0.3), panel.at(shares, rows + 0.3), palette.main)
    panel.upright(threshold, dashed=True)
    for share, (_, y) in zip(shares.tolist(), panel.at(shares, rows).tolist(), strict=True):
        sheet.text(f"{decimal(100 * share, 1)}%", sheet.width - 1, y, size=SMALL, color=SOFT, align="right")
    return sheet
