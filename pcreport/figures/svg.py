"""matplotlib's SVG, made quicker to write and to typeset. The picture is the same."""

import io
import re
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

from pcreport.figures.fonts import text_width

_TAG = re.compile("<[^>]*>")
_STYLE = re.compile(r'style="([^"]*)"')
_DECLARATION = re.compile(r"([\w-]+): ([^;]*);?")
_IDLE = re.compile(r'(?<=\.\d\d)\d+| transform="rotate\(-?0 [^"]*"')
"""Hundredths of a point are enough, and spare the bytes a processor's last digits."""
_ROOT = re.compile(r"(?s).*?(<svg[^>]*)>.*?</defs>")
_SEGMENTS = re.compile(
    r'<path d="M \S+ \S+ L \S+ \S+ "(?P<style>(?![^>]*opacity)[^>]*/>\n)'
    r'(?:(?: <text.*\n)* <path d="M \S+ \S+ L \S+ \S+ "(?P=style))+'
)
_PATH = re.compile(r' ?<path d="([^"]*)".*\n')
_CAPS = {
    np.asarray(shape.vertices).tobytes(): cap
    for shape, cap in ((Path.unit_circle(), "round"), (Path.unit_rectangle(), "projecting"))
}


class _LeanSVG(RendererSVG):
    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        """Text stays text, so the typeface's own widths serve, and no label need be shaped."""
        size = prop.get_size_in_points()
        return text_width(s, size, bold=prop.get_weight() == 600), size, size / 4

    def _get_font_height_metrics(self, prop: FontProperties) -> tuple[float, float, float]:
        return 0.75 * prop.get_size_in_points(), 0.25 * prop.get_size_in_points(), 0

    def draw_markers(self, gc: Any, marker: Any, scale: Any, path: Any, trans: Any, face: Any = None) -> Any:
        """WeasyPrint is slow with an element per point, so solid dots are the caps of one path's strokes."""
        cap = _CAPS.get(marker.vertices.tobytes())
        if cap is None or face is None or gc.get_linewidth():
            return RendererBase.draw_markers(self, gc, marker, scale, path, trans, face)
        centres = trans.transform(path.vertices)
        centres = centres[np.isfinite(centres).all(axis=1)]
        ends = (centres[:, None] + [(0, 0), (0.05, 0)]).reshape(-1, 2)
        strokes = Path(ends, [Path.MOVETO, Path.LINETO] * len(centres))
        strokes.should_simplify = False
        gc.set_foreground(face)
        gc.set_linewidth(np.ptp(scale.transform(marker.vertices)[:, 0]))
        gc.set_capstyle(cap)
        return self.draw_path(gc, strokes, IdentityTransform())  # type: ignore[no-untyped-call]

    def open_group(self, s: str, gid: str | None = None) -> None:
        """Nothing refers to the groups."""

    def close_group(self, s: str) -> None:
        pass


def _lean_tag(tag: re.Match[str]) -> str:
    """WeasyPrint reads attributes much faster than CSS."""
    return _STYLE.sub(lambda style: _DECLARATION.sub(r'\1="\2"', style[1]), _IDLE.sub("", tag[0]))


def _one_path(run: re.Match[str]) -> str:
    """Like lines, such as ticks, with the labels that stood between them."""
    return f'<path d="{"".join(_PATH.findall(run[0]))}"{run["style"]}{_PATH.sub("", run[0])}'


def svg_bytes(figure: Figure) -> bytes:
    """Without a prolog or a date. Nothing is clipped, since the limits hold all that is drawn."""
    figure.set_frameon(False)
    for ax in figure.axes:
        ax.patch.set_visible(False)
        for artist in ax.get_children() + ax.get_ygridlines():
            artist.set_clip_on(False)
        for tick in ax.xaxis.get_major_ticks() + ax.yaxis.get_major_ticks():
            tick.label1.set_in_layout(False)  # The margins are set, so it need not be measured.
    stream, undated = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    width, height = np.round(figure.bbox.size)
    renderer = _LeanSVG(width, height, stream, metadata=undated)  # type: ignore[no-untyped-call]
    figure.draw(renderer)
    renderer.finalize()  # type: ignore[no-untyped-call]
    svg = _ROOT.sub(r'\1 stroke-linejoin="round">', stream.getvalue().replace(" \n", " "), count=1)
    return _SEGMENTS.sub(_one_path, _TAG.sub(_lean_tag, svg)).encode()
