"""A figure as a list of marks, in points from its top left corner.

Laying figures out by font metrics spares matplotlib's axes and layout passes, which cost many times
more than the drawing, and lets tests check every label's box.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pcreport.figures.fonts import text_width
from pcreport.figures.palette import INK, SOFT, WHITE
from pcreport.figures.text import printable, shorten

Floats = NDArray[np.float64]
Align = Literal["left", "center", "right"]
Marker = Literal["dot", "square", "ring", "line", "bar", "dashes", "swatch"]

WIDTH = 453
"""160 mm, the width of the text."""
TEXT = 8.5
SMALL = 7.5
LEADING = 1.18
DASHES = (3.0, 2.0)
SHARE_BEFORE_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def cells(self, columns: int, rows: int = 1, gap: float = 18) -> list["Box"]:
        """Equal parts, row by row."""
        across, down = (self.width + gap) / columns, (self.height + gap / 2) / rows
        corners = [(self.left + j * across, self.top + i * down) for i in range(rows) for j in range(columns)]
        return [Box(x, y, x + across - gap, y + down - gap / 2) for x, y in corners]


@dataclass(frozen=True)
class Label:
    """One line of text, centred on `y`. An upright one reads upwards."""

    text: str
    x: float
    y: float
    size: float
    color: str
    align: Align
    bold: bool
    upright: bool

    @property
    def box(self) -> Box:
        length, half = text_width(self.text, self.size, bold=self.bold), self.size / 2
        before = length * SHARE_BEFORE_ANCHOR[self.align]
        if self.upright:
            return Box(self.x - half, self.y + before - length, self.x + half, self.y + before)
        return Box(self.x - before, self.y - half, self.x - before + length, self.y + half)


@dataclass(frozen=True)
class Shape:
    """Outlines of equal length, as (outline, vertex, xy). They are filled if `width` is 0."""

    outlines: Floats
    color: str
    width: float = 0
    dashes: tuple[float, float] | None = None
    cap: Literal["butt", "round", "projecting"] = "butt"
    opacity: float = 1


def points(x: ArrayLike, y: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float)), axis=-1)


@dataclass
class Sheet:
    """Labels lie above shapes. Whatever has a missing coordinate is left out."""

    height: float
    width: float = WIDTH
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    @property
    def box(self) -> Box:
        return Box(1, 1, self.width - 1, self.height - 1)

    def text(
        self, text: str | Sequence[str], x: float, y: float, *, size: float = TEXT, color: str = INK,
        align: Align = "left", bold: bool = False, upright: bool = False,
    ) -> None:  # fmt: skip
        """A line, or several centred on the point."""
        lines = [text] if isinstance(text, str) else text
        for index, line in enumerate(lines):
            shift = (index - (len(lines) - 1) / 2) * size * LEADING
            at = (x + shift, y) if upright else (x, y + shift)
            if line:
                self.labels.append(Label(printable(line), *at, size, color, align, bold, upright))

    def draw(
        self, outlines: ArrayLike, color: str, width: float = 0, *, dashes: tuple[float, float] | None = None,
        cap: Literal["butt", "round", "projecting"] = "butt", opacity: float = 1,
    ) -> None:  # fmt: skip
        """Strokes one outline or several, or fills them if no width is given."""
        array = np.asarray(outlines, dtype=float)
        if array.size:
            array = array.reshape(-1, *array.shape[-2:])
            array = array[np.isfinite(array).all(axis=(1, 2))]
        if array.size:
            self.shapes.append(Shape(array, color, width, dashes, cap, opacity))

    def segments(
        self, start: ArrayLike, end: ArrayLike, color: str, width: float,
        dashes: tuple[float, float] | None = None,
    ) -> None:  # fmt: skip
        self.draw(np.stack(np.broadcast_arrays(start, end), axis=-2), color, width, dashes=dashes)

    def rectangles(self, corner: ArrayLike, opposite: ArrayLike, color: str) -> None:
        a, b = np.broadcast_arrays(corner, opposite)
        corners = [a, points(b[..., 0], a[..., 1]), b, points(a[..., 0], b[..., 1])]
        self.draw(np.stack(corners, axis=-2), color)

    def dots(
        self, centres: ArrayLike, color: str, size: float = 4, marker: Marker = "dot", opacity: float = 1
    ) -> None:
        """A dot is the cap of a very short stroke, so that any number of them make one small path."""
        strokes = np.asarray(centres, dtype=float).reshape(-1, 1, 2) + np.array([[0, 0], [0.1, 0]])
        if marker == "square":
            self.draw(strokes, color, size * 0.88, cap="projecting", opacity=opacity)
        else:
            self.draw(strokes, color, size, cap="round", opacity=opacity)
        if marker == "ring":
            self.draw(strokes, WHITE, size - 1.8, cap="round")

    def key(self, entries: Sequence[tuple[str, str, Marker]], x: float, y: float, title: str = "") -> None:
        """A legend on one line, of (text, colour, marker)."""
        texts = [title, *(text for text, _, _ in entries)]
        room = self.width - x - 26 * len(entries) - 12
        widths = sorted(text_width(text, SMALL) for text in texts)
        longest = max((room - sum(widths[:n])) / (len(widths) - n) for n in range(len(widths)))
        title, *texts = (shorten(text, longest, SMALL) for text in texts)
        self.text(title, x, y, size=SMALL)
        x += text_width(title, SMALL) + 10 * bool(title)
        for text, (_, color, marker) in zip(texts, entries, strict=True):
            if marker in ("dot", "square", "ring"):
                self.dots((x + 7, y), color, 4.5, marker)
            else:
                width = {"bar": 3, "swatch": 7}.get(marker, 1)
                self.segments((x, y), (x + 11, y), color, width, DASHES if marker == "dashes" else None)
            self.text(text, x + 14, y, size=SMALL, color=SOFT)
            x += text_width(text, SMALL) + 26
