"""The correlation circle.

Labels stand outside the rim in the order of their arrows, one stack on each side, so that they can
cover neither each other nor an arrow.
"""

import math

import numpy as np

from pcreport.figures.fonts import text_width
from pcreport.figures.palette import GRID, INK, MUTED, SOFT, Palette
from pcreport.figures.scale import decimal
from pcreport.figures.sheet import DASHES, LEADING, SMALL, TEXT, WIDTH, Floats, Sheet, points
from pcreport.figures.text import shorten, spread, wrap

_RADIUS = 100
_ORBIT = _RADIUS + 16
"""Labels keep outside this radius."""
_LEFT = 18
_SIZE = 8
_LINE = _SIZE * LEADING


def circle(
    palette: Palette, *, correlations: Floats, labels: list[str], roles: list[str], arrows: bool,
    titles: list[str],
) -> Sheet:  # fmt: skip
    """`roles` are `input`, `muted` or `supplementary`; an empty label is not drawn."""
    tips = correlations * (_RADIUS, -_RADIUS)
    angles = np.arctan2(tips[:, 1], tips[:, 0])
    rims = points(np.cos(angles), np.sin(angles)) * _RADIUS
    sides = {
        side: [i for i, label in enumerate(labels) if label and (tips[i, 0] >= 0) == (side > 0)]
        for side in (-1, 1)
    }
    rooms = _rooms({side: [labels[i] for i in members] for side, members in sides.items()})
    lines = {
        i: wrap(labels[i], rooms[side], _SIZE, 2 if len(sides[side]) <= 12 else 1)
        for side in sides
        for i in sides[side]
    }
    heights = {side: [len(lines[i]) * _LINE + 1 for i in members] for side, members in sides.items()}
    reach = max(_ORBIT + 2 * _LINE, *(sum(stack) / 2 for stack in heights.values()))
    levels = {
        side: spread(
            [rims[i, 1] * (_ORBIT + _LINE / 2) / _RADIUS for i in members], heights[side], -reach, reach
        )
        for side, members in sides.items()
    }
    edges = [
        y + end * h / 2
        for side in sides
        for y, h in zip(levels[side], heights[side], strict=True)
        for end in (-1, 1)
    ]
    top, bottom = min([-_RADIUS - 3, *edges]), max([_RADIUS + 3, *edges])

    sheet = Sheet(bottom - top + 20)
    centre = np.array([_LEFT + rooms[-1] + _ORBIT + 2, 2 - top])
    _draw_frame(sheet, centre)
    leftmost = centre[0] - _RADIUS
    colors = {"muted": (MUTED, SOFT), "input": (palette.main, INK)}
    colors["supplementary"] = (palette.contrast, palette.contrast_text)
    leaders = []
    for side, members in sides.items():
        for i, y, height in zip(members, levels[side], heights[side], strict=True):
            x = side * max(math.sqrt(max(_ORBIT**2 - max(abs(y) - height / 2, 0) ** 2, 0)), 5)
            leaders.append(centre + np.array([tips[i], rims[i] * 1.03, (x - 2 * side, y)]))
            at = centre + np.array([x, y])
            sheet.text(
                lines[i], *at, size=_SIZE, color=colors[roles[i]][1], align="left" if side > 0 else "right"
            )
    sheet.draw(leaders, MUTED, 0.5, dashes=(0.8, 1.2))
    for role, (color, _) in colors.items():
        chosen = tips[np.array(roles) == role]
        if arrows or role == "supplementary":
            _draw_arrows(sheet, centre, chosen, color, dashed=role == "supplementary")
        else:
            sheet.dots(centre + chosen, color, 2.4, opacity=0.8)

    leftmost = min([leftmost, *(label.box.left for label in sheet.labels)])
    sheet.text(
        shorten(titles[0], 2 * _ORBIT, TEXT, bold=True),
        centre[0],
        sheet.height - 7,
        align="center",
        bold=True,
    )
    title = shorten(titles[1], 2 * _RADIUS, TEXT, bold=True)
    sheet.text(title, leftmost - 11, centre[1], align="center", bold=True, upright=True)
    return sheet


def _rooms(labels: dict[int, list[str]]) -> dict[int, float]:
    """The width for each side's labels. The circle leaves the middle only if that helps one side."""
    total = WIDTH - _LEFT - 2 * _ORBIT - 4
    need = {
        side: max((text_width(text, _SIZE) + 1 for text in texts), default=0)
        for side, texts in labels.items()
    }
    left = min(max(total / 2 - _LEFT / 2, need[-1]), total - need[1]) if sum(need.values()) <= total else None
    if left is None:
        left = min(need[-1], max(total / 2, total - need[1]))
    return {-1: left, 1: total - left}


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
