"""Draws a planned figure and has matplotlib's renderers write it as SVG or PNG."""

import io
import math
import re
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

from pcreport.figures import fonts
from pcreport.figures.job import FigureJob
from pcreport.figures.kinds import circle, components, effects, records, review, validation
from pcreport.figures.palette import Palette
from pcreport.figures.sheet import SHARE_BEFORE_ANCHOR, Label, Shape, Sheet

KINDS: dict[str, Callable[..., Sheet]] = {
    "scree": components.scree,
    "circle": circle.circle,
    "bars": components.bars,
    "heatmap": components.heatmap,
    "strips": components.strips,
    "profile": components.profile,
    "scores": records.scores,
    "histogram": records.histogram,
    "pairs": records.pairs,
    "residuals": records.residuals,
    "influence": records.influence,
    "forest": effects.forest,
    "curve": effects.curve,
    "anchors": effects.anchors,
    "path": effects.path,
    "calibration": validation.calibration,
    "lift": validation.lift,
    "observed_expected": validation.observed_expected,
    "waterfall": review.waterfall,
    "distributions": review.distributions,
    "trend": review.trend,
}
"""Each takes the palette and the job's data, less its `color`."""

DPI = 200
_BASELINE_DROP = 0.3
# Every setting that the renderers read, so that a user's matplotlibrc changes nothing.
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.id": None,
    "font.sans-serif": ["Arial"],
    "text.hinting": "none",
    "text.usetex": False,
    "path.simplify": False,
    "agg.path.chunksize": 0,
}


def lay_out(job: FigureJob) -> Sheet:
    data = dict(job.data)
    return KINDS[job.kind](Palette.of(data.pop("color")), **data)


def render(job: FigureJob, format: Literal["svg", "png"]) -> bytes:
    sheet = lay_out(job)
    with matplotlib.rc_context(_SETTINGS):
        return _svg(sheet) if format == "svg" else _png(sheet)


def _svg(sheet: Sheet) -> bytes:
    """Without a prolog, ids or a style sheet, so that any number can be inlined in one page."""
    height, stream = math.ceil(sheet.height), io.StringIO()
    renderer = RendererSVG(  # type: ignore[no-untyped-call]
        math.ceil(sheet.width), height, stream, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    for shape in sheet.shapes:
        _paint(renderer, shape, height, 1)
    for label in sheet.labels:
        x, y = _baseline(label)
        anchor = Text(x, height - y, ha=label.align, rotation_mode="anchor", transform=IdentityTransform())
        _write(renderer, label, x, y, _font(label.size, label.bold, ("sans-serif",)), anchor)
    renderer.finalize()  # type: ignore[no-untyped-call]
    svg = re.sub(r"<defs>.*?</defs>", "", stream.getvalue(), count=1, flags=re.DOTALL)
    svg = svg[svg.index("<svg") :].replace("<svg", '<svg stroke-linejoin="round"', 1)
    return re.sub(r' transform="rotate\(-0 [^"<>]*"(?=>)', "", svg).replace(" \n", " ").encode()


def _png(sheet: Sheet) -> bytes:
    from matplotlib.backends.backend_agg import RendererAgg
    from PIL import Image

    zoom = DPI / 72
    renderer = RendererAgg(math.ceil(sheet.width * zoom), math.ceil(sheet.height * zoom), DPI)  # type: ignore[no-untyped-call]
    _register_fonts()
    for shape in sheet.shapes:
        _paint(renderer, shape, renderer.height, zoom)
    with warnings.catch_warnings():
        # The report has a finding for characters that the typeface lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for label in sheet.labels:
            font = _font(label.size, label.bold, _fallbacks(label.text))
            x, y = (zoom * value for value in _baseline(label))
            before = SHARE_BEFORE_ANCHOR[label.align]
            before *= before and renderer.get_text_width_height_descent(label.text, font, False)[0]  # type: ignore[no-untyped-call]
            _write(renderer, label, *((x, y + before) if label.upright else (x - before, y)), font, None)
    marks = Image.fromarray(np.asarray(renderer.buffer_rgba()))  # type: ignore[no-untyped-call]
    page, stream = Image.new("RGB", marks.size, "white"), io.BytesIO()
    page.paste(marks, mask=marks)
    page.save(stream, "png", dpi=(DPI, DPI), compress_level=3)
    return stream.getvalue()


def _paint(renderer: RendererBase, shape: Shape, height: float, zoom: float) -> None:
    outlines = np.round(shape.outlines, 1) * (zoom, -zoom) + (0, height)
    codes = np.full(outlines.shape[:2], Path.LINETO)
    codes[:, 0] = Path.MOVETO
    color = to_rgba(shape.color, shape.opacity)
    pen = renderer.new_gc()
    pen.set_foreground(color)
    pen.set_linewidth(shape.width)
    pen.set_capstyle(shape.cap)
    pen.set_snap(False)
    if shape.dashes:
        pen.set_dashes(0, shape.dashes)
    path = Path(outlines.reshape(-1, 2), codes.ravel())
    renderer.draw_path(pen, path, IdentityTransform(), None if shape.width else color)


def _baseline(label: Label) -> tuple[float, float]:
    drop = label.size * _BASELINE_DROP
    x, y = (label.x + drop, label.y) if label.upright else (label.x, label.y + drop)
    return round(x, 1), round(y, 1)


def _write(
    renderer: RendererBase, label: Label, x: float, y: float, font: FontProperties, anchor: Text | None
) -> None:
    pen = renderer.new_gc()
    pen.set_foreground(label.color)
    renderer.draw_text(pen, x, y, label.text, font, 90 if label.upright else 0, ismath=False, mtext=anchor)


@cache
def _font(size: float, bold: bool, fallbacks: tuple[str, ...]) -> FontProperties:
    weight = 600 if bold and set(fallbacks) <= {"sans-serif"} else 400
    return FontProperties(
        family=[fonts.FAMILY, *fallbacks],
        style="normal",
        variant="normal",
        weight=weight,
        stretch="normal",
        size=size,
    )


@cache
def _register_fonts() -> None:
    for weight in (400, 600):
        fontManager.addfont(fonts.FILES[weight, "normal"])


def _fallbacks(text: str) -> tuple[str, ...]:
    """A browser finds other fonts for an SVG by itself; for a PNG they must be named."""
    return tuple(sorted({family for c in fonts.missing_glyphs(text) if (family := _family_with(c))}))


@cache
def _family_with(character: str) -> str | None:
    regular = [f for f in fontManager.ttflist if (f.weight, f.style) == (400, "normal")]
    for font in sorted(regular, key=lambda font: ("Sans" not in font.name, font.name)):
        if "Last Resort" not in font.name and get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return None
