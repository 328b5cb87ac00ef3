"""The correlation circle.

Labels stand outside the rim in the order of their arrows, one stack on each side, so that they can
cover neither each other nor an arrow.
"""

import math
from typing import NamedTuple

import numpy as np

from pcreport.figures.fonts import text_width
from pcreport.figures.palette import GRID, INK, MUTED, SOFT, Palette, for_text
from pcreport.figures.scale import decimal
from pcreport.figures.sheet import DASHES, LEADING, SMALL, TEXT, WIDTH, Floats, Sheet, points
from pcreport.figures.text import shorten, spread, wrap

_RADIUS = 66
_ORBIT = _RADIUS + 16
"""Labels keep outside this radius."""
_ROOM = WIDTH - 2 * _ORBIT - 4
"""The width that the two stacks share."""
_TITLE_ROOM = 170
_SIZE = 8
_LINE = _SIZE * LEADING


class _Placed(NamedTuple):
    """A label, with its inner edge and middle measured from the centre."""

    at: int
    lines: list[str]
    x: float
    y: float
    height: float


def circle(
    palette: Palette, *, correlations: Floats, labels: list[str], roles: list[str], arrows: bool,
    titles: list[str],
) -> Sheet:  # fmt: skip
    """`roles` are `input`, `muted` or `supplementary`; an empty label is not drawn."""
    tips = correlations * (_RADIUS, -_RADIUS)
    angles = np.arctan2(tips[:, 1], tips[:, 0])
    rims = points(np.cos(angles), np.sin(angles)) * _RADIUS
    left = {at: label for at, label in enumerate(labels) if label and tips[at, 0] < 0}
    right = {at: label for at, label in enumerate(labels) if label and at not in left}
    room = _left_room(left, right)
    placed = _stack(left, rims, room, -1) + _stack(right, rims, _ROOM - room, 1)
    top = min([-_RADIUS - 3, *(each.y - each.height / 2 for each in placed)])
    bottom = max([_RADIUS + 3, *(each.y + each.height / 2 for each in placed)])

    sheet = Sheet(bottom - top + 28)
    centre = np.array([room + _ORBIT + 2, 14 - top])
    _draw_frame(sheet, centre)
    for title, arrow, y in zip(titles, "→↑", (sheet.height - 6, 6), strict=True):
        sheet.text(
            f"{shorten(title, _TITLE_ROOM, TEXT, bold=True)} {arrow}", centre[0], y, align="center", bold=True
        )
    colors = {
        "muted": (MUTED, SOFT),
        "input": (palette.main, INK),
        "supplementary": (palette.contrast, for_text(palette.contrast)),
    }
    leaders = [(tips[at], rims[at] * 1.03, (x - math.copysign(2, x), y)) for at, _, x, y, _ in placed]
    sheet.draw(np.reshape(leaders, (-1, 3, 2)) + centre, MUTED, 0.6, dashes=(0.8, 1.2))
    for at, lines, x, y, _ in placed:
        color = colors[roles[at]][1]
        sheet.text(
            lines, centre[0] + x, centre[1] + y, size=_SIZE, color=color, align="left" if x > 0 else "right"
        )
    for role, (color, _) in colors.items():
        chosen = tips[np.array(roles) == role]
        if arrows or role == "supplementary":
            _draw_arrows(sheet, centre, chosen, color, dashed=role == "supplementary")
        else:
            sheet.dots(centre + chosen, color, 2.4, opacity=0.8)
    return sheet


def _left_room(*sides: dict[int, str]) -> float:
    """The circle leaves the middle only to lend one side the room that the other does not need."""
    left, right = (max((text_width(text, _SIZE) + 1 for text in side.values()), default=0) for side in sides)
    half = _ROOM / 2
    return (
        half + min(max(left - half, 0), max(half - right, 0)) - min(max(right - half, 0), max(half - left, 0))
    )


def _stack(labels: dict[int, str], rims: Floats, room: float, side: int) -> list[_Placed]:
    lines = [wrap(label, room, _SIZE, 2 if len(labels) <= 12 else 1) for label in labels.values()]
    heights = [len(each) * _LINE + 1 for each in lines]
    reach = max(_RADIUS + 3, sum(heights) / 2)
    levels = spread([rims[at, 1] * (_ORBIT + _LINE / 2) / _RADIUS for at in labels], heights, -reach, reach)
    placed = []
    for at, text, y, height in zip(labels, lines, levels, heights, strict=True):
        nearest = max(abs(y) - height / 2, 0)
        placed.append(_Placed(at, text, side * math.sqrt(max(_ORBIT**2 - nearest**2, 25)), y, height))
    return placed


def _draw_frame(sheet: Sheet, centre: Floats) -> None:
    turn = np.linspace(0, 2 * np.pi, 121)
    ring = points(np.cos(turn), np.sin(turn)) * _RADIUS
    ends = np.eye(2) * _RADIUS
    sheet.draw(centre + ring * math.sqrt(0.5), GRID, 0.6)
    sheet.segments(centre - ends, centre + ends, GRID, 0.8)
    sheet.draw(centre + ring, SOFT, 0.7)
    for end in (-1, 1):
        inside = end * (_RADIUS - 7)
        for at in ((inside, 6), (-6, -inside)):
            sheet.text(decimal(end, 0), *(centre + at), size=SMALL, color=SOFT, align="center")


def _draw_arrows(sheet: Sheet, centre: Floats, tips: Floats, color: str, *, dashed: bool) -> None:
    lengths = np.maximum(np.hypot(*tips.T), 1e-9)[:, None]
    along = tips / lengths * np.minimum(lengths, 5)
    across, necks = along[:, ::-1] * (0.36, -0.36), centre + tips - along
    sheet.segments(centre, necks, color, 0.9, DASHES if dashed else None)
    sheet.draw(np.stack([centre + tips, necks + across, necks - across], axis=1), color)
