"""Draws a planned figure under the one style: on given Axes, on its own, or as SVG or PNG."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import takewhile
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text

from pcreport.errors import InputError
from pcreport.figures import fonts, layout
from pcreport.figures.circle import draw_circle
from pcreport.figures.job import FigureJob
from pcreport.figures.palette import GRID, INK, MUTED, SOFT, Palette
from pcreport.figures.svg import svg_bytes
from pcreport.figures.text import SMALL, TEXT
from pcreport.figures.validation import draw_lift

DPI = 300
_GROUPS: dict[str, dict[str, Any]] = {
    "font": {"family": [fonts.FAMILY, "sans-serif"], "sans-serif": [fonts.FAMILY, "Arial"], "size": TEXT},
    "text": {"color": INK, "parse_math": False, "hinting": "none"},
    "svg": {"fonttype": "none", "hashsalt": "pcreport"},
    "axes": {"edgecolor": MUTED, "linewidth": 0.6, "facecolor": "none", "labelcolor": SOFT, "grid": True,
             "grid.axis": "y", "axisbelow": True, "titlesize": TEXT, "titleweight": 600, "titley": 1,
             "ymargin": 0.07},
    "axes.spines": {"left": False, "right": False, "top": False},
    "grid": {"color": GRID, "linewidth": 0.5},
    "xtick": {"color": MUTED, "labelcolor": SOFT, "labelsize": SMALL, "major.size": 2.5, "major.width": 0.6,
              "major.pad": 2.5},
    "ytick": {"left": False, "labelcolor": SOFT, "labelsize": SMALL, "major.size": 0, "major.pad": 4},
    "lines": {"linewidth": 1.3, "markersize": 4, "markeredgewidth": 0, "solid_capstyle": "butt",
              "scale_dashes": False, "dashed_pattern": (3, 2), "dotted_pattern": (0.8, 1.2)},
    "legend": {"frameon": False, "fontsize": SMALL, "borderpad": 0, "borderaxespad": 0, "handlelength": 1.5,
               "handletextpad": 0.4, "columnspacing": 1.5},
}  # fmt: skip
STYLE: dict[Any, Any] = {f"{group}.{key}": v for group, keys in _GROUPS.items() for key, v in keys.items()}
_PREPARED = (1, 2, 1, 2, 3, 1, 2, 3, 1, 2, 2, 1)
"""The numbers of panels of the figures that are made ahead."""
_blanks: list[Figure] = []


@cache
def _settings() -> dict[Any, Any]:
    """The style over matplotlib's defaults, so that a user's matplotlibrc changes nothing."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        return {key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key != "backend"}


@contextmanager
def styled() -> Iterator[None]:
    _register_fonts()
    changed = {key: value for key, value in _settings().items() if matplotlib.rcParams[key] != value}
    with matplotlib.rc_context(changed), warnings.catch_warnings():
        # The report has a finding for characters that the typeface lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def plot(job: FigureJob, ax: Axes | Sequence[Axes] | None = None, managed: bool = False) -> Any:
    """Draws on the given Axes, one per panel, or on a new figure. Returns the Axes, or an array of them.

    A `managed` figure is known to pyplot, and so shows in a notebook.
    """
    with styled():
        axes = _new_figure(job).axes if ax is None else _draw(job, np.ravel(np.array(ax, object)).tolist())
        if managed and ax is None:
            from matplotlib import pyplot

            pyplot.figure(axes[0].get_figure(root=True)).set_dpi(144)
        for each in axes:
            _add_fallback_fonts(each)
    return axes[0] if len(axes) == 1 else np.array(axes, object)


def render(job: FigureJob, format: Literal["svg", "png"]) -> bytes:
    with styled():
        figure = _new_figure(job)
        if format == "svg":
            return svg_bytes(figure)
        _add_fallback_fonts(figure)
        figure.savefig(stream := io.BytesIO(), format="png", dpi=DPI, pil_kwargs={"compress_level": 3})
        return stream.getvalue()


def rehearse() -> None:
    """Fills matplotlib's caches, which each fork would otherwise fill for itself."""
    pair = np.array([[0.5, 0.5]])
    trial = [
        partial(draw_circle, inputs=pair, supplementary=pair[:0], labels={0: "a"}, arrows=True, titles="ab"),
        partial(draw_lift, bins=np.arange(2.0), observed=pair[0], expected=pair[0]),
    ]
    render(FigureJob("trial", trial, height=180), "svg")


def prepare(until: Callable[[], bool] = bool) -> None:
    """Making Axes and ticks is half of a figure's cost and needs no data, so an idle core can do it ahead."""
    with styled():
        for panels in takewhile(lambda _: not until(), _PREPARED):
            _blanks.append(_blank(panels))
            for ax in _blanks[-1].axes:
                ax.xaxis.get_major_ticks(7)
                ax.yaxis.get_major_ticks(6 if panels > 1 else 10)


def _blank(panels: int) -> Figure:
    figure = FigureCanvasSVG(Figure(dpi=72)).figure
    for _ in range(panels):
        figure.add_axes((0, 0, 1, 1))
    return figure


def _new_figure(job: FigureJob) -> Figure:
    panels = len(list(filter(None, job.panels)))
    ready = [at for at, figure in enumerate(_blanks) if len(figure.axes) == panels]
    figure = _blanks.pop(ready[0]) if ready else _blank(panels)
    layout.place(figure, job)
    _draw(job, figure.axes)
    layout.fit_margins(figure, job)
    return figure


def _draw(job: FigureJob, axes: list[Axes]) -> list[Axes]:
    panels, palette = list(filter(None, job.panels)), Palette.of(job.color)
    if len(axes) != len(panels):
        raise InputError(f"The figure {job.name} needs {len(panels)} Axes, and was given {len(axes)}.")
    return [draw(ax, palette) for draw, ax in zip(panels, axes, strict=True)]


@cache
def _register_fonts() -> None:
    for weight in (400, 600):
        fontManager.addfont(fonts.FILES[weight, "normal"])
        fontManager.ttflist.insert(0, fontManager.ttflist.pop())  # Ahead of any installed version.


def _add_fallback_fonts(artist: Figure | Axes) -> None:
    """A browser finds other fonts for an SVG by itself; matplotlib needs their names."""
    for text in artist.findobj(Text):
        if families := {_family_with(c) for c in fonts.missing_glyphs(text.get_text())} - {""}:
            text.set(fontfamily=[fonts.FAMILY, *sorted(families)], fontweight=400)


@cache
def _family_with(character: str) -> str:
    regular = [f for f in fontManager.ttflist if (f.weight, f.style) == (400, "normal")]
    for font in sorted(regular, key=lambda font: ("Sans" not in font.name, font.name)):
        if "Last Resort" not in font.name and get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return ""
