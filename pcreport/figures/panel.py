"""A pair of axes on a sheet, drawn on in the data's own units."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pcreport.figures.fonts import text_width
from pcreport.figures.palette import GRID, MUTED, SOFT
from pcreport.figures.scale import Scale
from pcreport.figures.sheet import DASHES, LEADING, SMALL, TEXT, Box, Floats, Marker, Sheet, points
from pcreport.figures.text import shorten, wrap


def tick_room(scale: Scale) -> float:
    """The width that a vertical axis's labels need."""
    return max((text_width(label, SMALL) for label in scale.labels), default=0) + 5


def title_lines(titles: list[str], width: float) -> int:
    """How many lines to keep for the titles of panels that stand side by side."""
    return max(len(wrap(title, width, TEXT, bold=True)) for title in titles)


def _runs(places: Floats) -> list[NDArray[np.intp]]:
    """The indices of each unbroken stretch of known places."""
    at = np.flatnonzero(np.isfinite(places).all(axis=1))
    return [run for run in np.split(at, np.flatnonzero(np.diff(at) > 1) + 1) if len(run) > 1]


@dataclass(frozen=True)
class Panel:
    sheet: Sheet
    box: Box
    x: Scale
    y: Scale

    @classmethod
    def framed(
        cls, sheet: Sheet, cell: Box, x: Scale, y: Scale, title: str, x_title: str = "", *, lines: int = 1,
        foot: float = 13,
    ) -> "Panel":  # fmt: skip
        """Fills the cell, with its title (which names the vertical axis), ticks and grid."""
        top = cell.top + lines * TEXT * LEADING + 10
        box = Box(cell.left + tick_room(y), top, cell.right - 2, cell.bottom - foot - 12 * bool(x_title))
        for index, line in enumerate(wrap(title, cell.width, TEXT, lines, bold=True)):
            sheet.text(line, cell.left, cell.top + (index + 0.5) * TEXT * LEADING, bold=True)
        panel = cls(sheet, box, x, y)
        panel.y_axis()
        panel.x_axis(x_title)
        return panel

    def at(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Places on the sheet. What lies past an axis's end is held at that end."""
        across, up = np.clip(self.x.share(x), 0, 1), np.clip(self.y.share(y), 0, 1)
        return points(self.box.left + across * self.box.width, self.box.bottom - up * self.box.height)

    def y_axis(self, *, labelled: bool = True) -> None:
        starts = self.at(self.x.low, self.y.ticks)
        self.sheet.segments(starts, self.at(self.x.high, self.y.ticks), GRID, 0.5)
        for (x, y), label in zip(starts.tolist(), self.y.labels if labelled else (), strict=False):
            self.sheet.text(label, x - 4, y, size=SMALL, color=SOFT, align="right")

    def x_axis(self, title: str = "", *, labelled: bool = True) -> None:
        box, feet = self.box, self.at(self.x.ticks, self.y.low)
        self.sheet.segments((box.left, box.bottom), (box.right, box.bottom), MUTED, 0.6)
        self.sheet.segments(feet, feet + np.array([0, 2.5]), MUTED, 0.6)
        if labelled and self.x.labels:
            halves = np.array([text_width(label, SMALL) / 2 for label in self.x.labels])
            centres = np.clip(feet[:, 0], halves + 1, min(box.right + 6, self.sheet.width - 1) - halves)
            starts, ends = centres - halves, centres + halves + 4
            every = next(n for n in range(1, len(feet) + 1) if (starts[::n][1:] >= ends[::n][:-1]).all())
            for x, label in zip(centres.tolist()[::every], self.x.labels[::every], strict=True):
                self.sheet.text(label, x, box.bottom + 8.5, size=SMALL, color=SOFT, align="center")
        middle = (box.left + box.right) / 2
        self.sheet.text(shorten(title, box.width, TEXT), middle, box.bottom + 20, color=SOFT, align="center")

    def line(
        self, x: ArrayLike, y: ArrayLike, color: str, width: float = 1.3, *, dashed: bool = False
    ) -> None:
        """Broken where a value is missing."""
        places = self.at(x, y)
        for run in _runs(places):
            self.sheet.draw(places[run], color, width, dashes=DASHES if dashed else None)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, color: str) -> None:
        lower, upper = self.at(x, low), self.at(x, high)
        for run in _runs(lower + upper):
            self.sheet.draw(np.vstack([lower[run], upper[run][::-1]]), color, opacity=0.18)

    def dots(self, x: ArrayLike, y: ArrayLike, color: str, size: float = 4, marker: Marker = "dot") -> None:
        self.sheet.dots(self.at(x, y), color, size, marker)

    def whiskers(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, color: str) -> None:
        self.sheet.segments(self.at(x, low), self.at(x, high), color, 0.8)

    def columns(self, x: Floats, heights: ArrayLike, color: str, width: float = 0.7) -> None:
        self.sheet.rectangles(self.at(x - width / 2, 0), self.at(x + width / 2, heights), color)

    def level(self, y: float, *, dashed: bool = False) -> None:
        """A horizontal line of reference."""
        if self.y.low <= y <= self.y.high:
            self.line([self.x.low, self.x.high], y, SOFT, 0.6, dashed=dashed)

    def upright(self, x: float, label: str = "", *, dashed: bool = False) -> None:
        """A vertical line of reference, with its label at the top on the roomier side."""
        if self.x.low <= x <= self.x.high:
            self.line(x, [self.y.low, self.y.high], SOFT, 0.6, dashed=dashed)
            right = bool(self.x.share(x) <= 0.55)
            at = self.at(x, self.y.high)[0] + (2 if right else -2)
            self.sheet.text(
                label, at, self.box.top - 3.5, size=SMALL, color=SOFT, align="left" if right else "right"
            )


def small_multiples(titles: list[str], height: float, *, top: float = 0) -> tuple[Sheet, list[Box], int]:
    """A sheet with a cell per title, three abreast, and the lines that their titles need."""
    columns = 2 if len(titles) in (1, 2, 4) else 3
    rows = -(-len(titles) // columns)
    sheet = Sheet(top + rows * height)
    cells = Box(1, top + 1, sheet.width - 1, sheet.height - 1).cells(columns, rows)[: len(titles)]
    sheet.width = cells[0].right + 1 if len(titles) == 1 else sheet.width
    return sheet, cells, title_lines(titles, cells[0].width)


def row_labels(sheet: Sheet, labels: list[str], top: float, pitch: float, room: float) -> float:
    """Names the rows of a chart down its left side, and returns where the chart can begin."""
    wrapped = [wrap(label, room, TEXT, 2 if pitch >= 2 * TEXT * LEADING else 1) for label in labels]
    edge = 1 + max(text_width(line, TEXT) for lines in wrapped for line in lines)
    for index, lines in enumerate(wrapped):
        sheet.text(lines, edge, top + (index + 0.5) * pitch, align="right")
    return edge + 8


def row_pitch(labels: list[str], room: float) -> float:
    """The height of a row: two lines where a label needs them and the page allows."""
    if len(labels) <= 20 and any(text_width(label, TEXT) > room for label in labels):
        return 22
    return 14 if len(labels) <= 7 else 11
