"""Figures of the model: coefficients, curves and anchors."""

import numpy as np

from pcreport.figures.palette import GRID, MUTED, SOFT, Palette, for_text, tint
from pcreport.figures.panel import Panel, row_labels, row_pitch, small_multiples, title_lines
from pcreport.figures.scale import Scale, brief, finite
from pcreport.figures.sheet import LEADING, SMALL, Box, Floats, Marker, Sheet
from pcreport.figures.text import spread, wrap

_SHARED_SCALE_RATIO = 3


def forest(
    palette: Palette, *, labels: list[str], total: Floats, fixed: Floats, all_inputs: Floats, title: str,
    x_title: str, level: str,
) -> Sheet:  # fmt: skip
    """Each array has the rows estimate, low and high."""
    beside = bool(finite(all_inputs).size)
    entries: list[tuple[str, str, Marker]] = [("Estimate", palette.main, "dot")]
    if finite(total[1:]).size:
        entries.append((f"{level} total interval", palette.main, "line"))
    if finite(fixed[1:]).size:
        entries.append((f"{level} fixed-component interval", tint(palette.main, 0.35), "bar"))
    pitch, top = row_pitch(labels, 140), 16
    bottom = top + pitch * len(labels)
    sheet = Sheet(bottom + (44 if len(entries) > 1 else 28))
    left = row_labels(sheet, labels, top, pitch, 140)
    cells = Box(left, top, sheet.width - 4, bottom).cells(1 + beside)
    scales = [Scale.of(0, total, fixed, ticks=5), Scale.of(0, total, fixed, all_inputs, ticks=5)]
    shared = np.ptp([scales[1].low, scales[1].high]) <= _SHARED_SCALE_RATIO * (scales[0].high - scales[0].low)
    titles = [title, "Model on all inputs" + ("" if shared else " (wider scale)")]
    rows, panels = np.arange(len(labels)), []
    for cell, scale, heading in zip(cells, scales[1:] * 2 if shared else scales, titles, strict=False):
        room = (scale.high - scale.low) * 0.03
        x = Scale(scale.low - room, scale.high + room, scale.ticks, scale.labels)
        panel = Panel(sheet, cell, x, Scale(len(labels) - 0.5, -0.5))
        sheet.text(heading, cell.left, 6, bold=True)
        sheet.segments(panel.at(x.low, rows), panel.at(x.high, rows), GRID, 0.4)
        panel.x_axis(x_title)
        panel.upright(0)
        panels.append(panel)
    ours = panels[0]
    sheet.segments(ours.at(fixed[1], rows), ours.at(fixed[2], rows), tint(palette.main, 0.35), 4)
    for panel, values, color in zip(panels, (total, all_inputs), (palette.main, SOFT), strict=False):
        sheet.segments(panel.at(values[1], rows), panel.at(values[2], rows), color, 0.9)
        panel.dots(values[0], rows, color, 4, "dot" if panel is ours else "square")
    if len(entries) > 1:
        sheet.key(entries, left, sheet.height - 6)
    return sheet


def curve(
    palette: Palette, *, values: Floats, prediction: Floats, contrast: Floats, anchor: float, ratio: bool,
    titles: list[str], x_title: str,
) -> Sheet:  # fmt: skip
    """The anchored band has its own panel, because it covers a contrast and not the prediction."""
    sheet = Sheet(124)
    cells = sheet.box.cells(2, gap=26)
    lines = title_lines(titles, cells[0].width)
    x = Scale.of(values, anchor, margin=0.02)
    scales = Scale.of(prediction, margin=0.1), Scale.ratios(contrast) if ratio else Scale.of(0, contrast)
    for cell, title, band, y in zip(cells, titles, (prediction, contrast), scales, strict=True):
        panel = Panel.framed(sheet, cell, x, y, title + " (log scale)" * y.log, x_title, lines=lines)
        if band is contrast:
            panel.level(1 if ratio else 0)
        panel.upright(anchor, f"Anchor {brief(anchor)}" if band is contrast else "", dashed=True)
        if len(values) > 1:
            panel.band(values, band[1], band[2], palette.main)
            panel.line(values, band[0], palette.main)
        else:
            panel.whiskers(values, band[1], band[2], palette.main)
        if len(values) <= 8:
            panel.dots(values, band[0], palette.main, 3.5)
    return sheet


def anchors(palette: Palette, *, titles: list[str], costs: list[dict[str, Floats]]) -> Sheet:
    """Each of `costs` has values and variance factors for the `curve`, `others`, `chosen` and `best`."""
    sheet, cells, lines = small_multiples(titles, 88, top=16)
    sheet.width = max(sheet.width, 290)
    key: list[tuple[str, str, Marker]] = [
        ("Chosen", palette.contrast, "dot"), ("Best", palette.main, "square"), ("Others", SOFT, "ring"),
    ]  # fmt: skip
    sheet.key(key, 1, 6, "Variance factor at each anchor")
    for cell, title, cost in zip(cells, titles, costs, strict=True):
        values, factors = cost["curve"]
        x, y = Scale.of(values, ticks=5), Scale.of(0, factors, cost["others"][1], ticks=5)
        panel = Panel.framed(sheet, cell, x, y, title, lines=lines)
        panel.line(values, factors, MUTED, 1)
        sheet.dots(panel.at(*cost["others"]), SOFT, 4, "ring")
        sheet.dots(panel.at(*cost["chosen"]), palette.contrast, 7.5)
        sheet.dots(panel.at(*cost["best"]), palette.main, 4, "square")
    return sheet


def path(
    palette: Palette, *, components: Floats, estimates: Floats, labels: list[str], retained: int,
    deviance: Floats, deviance_title: str, percent: bool,
) -> Sheet:  # fmt: skip
    """`estimates` has a row per label; `deviance` has the rows estimate, low and high."""
    sheet = Sheet(150)
    x, x_title = Scale.counting(int(components[0]), int(components[-1])), "Components"
    left = 1
    if finite(deviance).size:
        y = Scale.of(deviance, margin=0.1, percent=percent)
        fit = Panel.framed(sheet, Box(1, 1, 150, sheet.height - 1), x, y, deviance_title, x_title)
        fit.upright(retained, dashed=True)
        fit.band(components, deviance[1], deviance[2], palette.main)
        fit.line(components, deviance[0], palette.main)
        fit.dots(components, deviance[0], palette.main, 3)
        left = 172
    cell = Box(left, 1, sheet.width - 104, sheet.height - 1)
    panel = Panel.framed(sheet, cell, x, Scale.of(0, estimates, margin=0.1), "Coefficient per SD", x_title)
    panel.level(0)
    panel.upright(retained, "Retained", dashed=True)
    lasts = [np.flatnonzero(np.isfinite(row))[-1] for row in estimates]
    ends = panel.at(components[lasts], estimates[np.arange(len(labels)), lasts])
    edge = panel.box.right + 8
    names = [wrap(label, sheet.width - edge - 1, SMALL) for label in labels]
    heights = [len(name) * SMALL * LEADING + 1 for name in names]
    levels = spread(ends[:, 1].tolist(), heights, panel.box.top, panel.box.bottom)
    for row, name, color, end, level in zip(
        estimates, names, palette.categories(len(labels)), ends, levels, strict=True
    ):
        panel.line(components, row, color, 1.1)
        panel.dots(components[components == retained], row[components == retained], color, 3.5)
        sheet.segments(end, (edge - 2, level), color, 0.5, (0.8, 1.2))
        sheet.text(name, edge, level, size=SMALL, color=for_text(color))
    return sheet
