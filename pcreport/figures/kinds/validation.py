"""Figures that set what was observed against what the model expected."""

from dataclasses import dataclass

import numpy as np

from pcreport.figures.fonts import text_width
from pcreport.figures.palette import SOFT, Palette, tint
from pcreport.figures.panel import Panel, tick_room, title_lines
from pcreport.figures.scale import Scale
from pcreport.figures.sheet import LEADING, SMALL, WIDTH, Align, Box, Floats, Marker, Sheet
from pcreport.figures.text import shorten, wrap

_UPRIGHT_ROOM = 64


def calibration(palette: Palette, *, expected: Floats, observed: Floats, title: str, x_title: str) -> Sheet:
    """`observed` has the rows estimate, low and high."""
    scale = Scale.of(expected, observed)
    lines = title_lines([title], 190)
    sheet = Sheet(140 + 10 * lines, 190 + tick_room(scale))
    panel = Panel.framed(sheet, sheet.box, scale, scale, title, x_title, lines=lines)
    panel.line([scale.low, scale.high], [scale.low, scale.high], SOFT, 0.6, dashed=True)
    panel.whiskers(expected, observed[1], observed[2], palette.main)
    panel.dots(expected, observed[0], palette.main)
    return sheet


def lift(
    palette: Palette, *, bins: Floats, observed: Floats, expected: Floats, lorenz: Floats, weight: str,
    response: str,
) -> Sheet:  # fmt: skip
    """`lorenz` has the rows share of exposure and share of the response, and may be empty."""
    sheet = Sheet(136, WIDTH if lorenz.size else 290)
    cell = Box(1, 1, 262 if lorenz.size else sheet.width - 1, sheet.height - 15)
    x, y = Scale.counting(int(bins[0]), int(bins[-1])), Scale.of(0, 1, observed, expected)
    panel = Panel.framed(
        sheet, cell, x, y, "Ratio to the overall mean", "Bin, from the lowest predictions to the highest"
    )
    panel.columns(bins, observed, tint(palette.main, 0.75))
    panel.level(1, dashed=True)
    panel.line(bins, expected, palette.contrast, 1.1)
    panel.dots(bins, expected, palette.contrast)
    key: list[tuple[str, str, Marker]] = [
        ("Observed", tint(palette.main, 0.75), "swatch"), ("Expected", palette.contrast, "dot"),
    ]  # fmt: skip
    sheet.key(key, panel.box.left, sheet.height - 6)
    if lorenz.size:
        shares = Scale.between(0, 1, ticks=5, percent=True)
        cell = Box(288, 1, sheet.width - 5, cell.bottom)
        panel = Panel.framed(
            sheet, cell, shares, shares, f"Share of {response}", f"Share of {weight}, by prediction"
        )
        panel.line([0, 1], [0, 1], SOFT, 0.6, dashed=True)
        panel.line(lorenz[0], lorenz[1], palette.main)
    return sheet


def observed_expected(
    palette: Palette,
    *,
    titles: list[str],
    bins: list[list[str]],
    ordered: list[bool],
    expected: list[Floats],
    observed: list[Floats],
    response: str,
    reach: Floats,
    abreast: int,
) -> Sheet:
    """A row of panels, one per variable. Only ordered bins are joined by a line.

    Rows share the values in `reach`, and so their scale. The first row has a `response`, and the key.
    """
    top = 16 * bool(response)
    sheet = Sheet(top + 84)
    cells = Box(1, top + 1, sheet.width - 1, sheet.height - 1).cells(abreast)[: len(titles)]
    lines = title_lines(titles, cells[0].width)
    if response:
        sheet.key([("Observed", palette.main, "dot"), ("Expected", palette.contrast, "line")], 1, 6, response)
    y = Scale.of(reach, ticks=5)
    name_rows = [_NameRow.of(names, cells[0].width - tick_room(y)) for names in bins]
    foot = max(name_row.height for name_row in name_rows)
    sheet.height += foot + 4
    for cell, title, name_row, joined, model, seen in zip(
        cells, titles, name_rows, ordered, expected, observed, strict=True
    ):
        cell, at = Box(cell.left, cell.top, cell.right, cell.bottom + foot), np.arange(len(model))
        panel = Panel.framed(sheet, cell, Scale(-0.5, len(at) - 0.5), y, title, lines=lines, foot=foot)
        name_row.draw(panel)
        if joined:
            panel.line(at, model, palette.contrast)
        else:
            sheet.segments(panel.at(at - 0.3, model), panel.at(at + 0.3, model), palette.contrast, 1.3)
        panel.whiskers(at, seen[1], seen[2], palette.main)
        panel.dots(at, seen[0], palette.main, 3.2)
    return sheet


@dataclass(frozen=True)
class _NameRow:
    """The names under a panel. None may be skipped, so they stand upright if they crowd."""

    names: list[list[str]]
    upright: bool
    height: float

    @classmethod
    def of(cls, names: list[str], width: float) -> "_NameRow":
        room, widest = width / len(names) - 2, max(text_width(name, SMALL) for name in names)
        wrapped = [wrap(name, room, SMALL) for name in names]
        cut = any("…" in lines[-1] for lines in wrapped)
        if cut and (room < _UPRIGHT_ROOM / 2 or widest <= _UPRIGHT_ROOM):
            return cls(
                [[shorten(name, _UPRIGHT_ROOM, SMALL)] for name in names],
                True,
                5 + min(widest, _UPRIGHT_ROOM),
            )
        return cls(wrapped, False, 5 + max(map(len, wrapped)) * SMALL * LEADING)

    def draw(self, panel: Panel) -> None:
        align: Align = "right" if self.upright else "center"
        for index, lines in enumerate(self.names):
            x, y = panel.at(index, panel.y.low)
            y += 4 if self.upright else 4 + len(lines) * SMALL * LEADING / 2
            panel.sheet.text(lines, x, y, size=SMALL, color=SOFT, align=align, upright=self.upright)
