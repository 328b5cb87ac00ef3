import io
from functools import partial
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from drawn import names
from matplotlib.figure import Figure
from PIL import Image

from pcreport import InputError
from pcreport.figures.circle import draw_bars
from pcreport.figures.job import FigureJob
from pcreport.figures.marks import draw_observed_expected
from pcreport.figures.render import plot, render

AWKWARD = [
    "年齢",
    "λ₁",
    "Größe",
    "cost $ per $100",
    "<b>",
    "_x",
    "=1+1",
    "{{ x }}",
    r"a\$b & c",
    "<defs></defs>",
]


def job(labels):
    values = np.linspace(-1, 1, len(labels))
    bars = partial(draw_bars, inputs=values, supplementary=values[:0], labels=labels, title="PC1")
    return FigureJob("circle_1", [bars], height=14 * len(labels))


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize("text", [*AWKWARD[3:6], "1.23456 $x^$"])
def test_titles_names_and_keys_are_shown_as_typed(text):
    panel = partial(
        draw_observed_expected, names=[text], observed=np.ones((3, 1)), expected=np.ones(1), ordered=False,
        title=text, key_title=text,
    )  # fmt: skip
    assert texts(render(FigureJob("any", [panel]), "svg")).count(text) == 3


def test_a_figure_can_be_drawn_on_the_users_axes():
    mine, other = Figure().subplots(2)
    place = mine.get_position().bounds
    assert plot(job(["$x^$", "b"]), mine) is mine
    mine.figure.savefig(io.BytesIO(), format="png")  # Outside our style, the $ must still not start maths.
    assert (names(mine.yaxis), mine.get_position().bounds) == (["$x^$", "b"], place)
    assert not other.has_data()
    with pytest.raises(InputError, match="needs 1 Axes, and was given 2"):
        plot(job(["a"]), [mine, other])


@pytest.mark.filterwarnings("error")
def test_labels_are_shown_as_typed_and_without_complaint(caplog):
    assert set(AWKWARD) <= set(texts(render(job(AWKWARD), "svg")))
    assert Image.open(io.BytesIO(render(job(AWKWARD), "png"))).info["dpi"] == pytest.approx(
        (300, 300), abs=0.1
    )
    assert not caplog.records


def test_control_characters_do_not_break_the_svg():
    assert "a b c" in texts(render(job(["a\x00b\nc", "d"]), "svg"))


@pytest.mark.parametrize("format", ["svg", "png"])
def test_bytes_ignore_the_users_matplotlib_settings_and_leave_them_alone(format):
    plain = render(job(["a", "b"]), format)
    own = {
        "lines.color": "red",
        "axes.xmargin": 0.4,
        "savefig.bbox": "tight",
        "font.size": 30,
        "font.style": "italic",
        "svg.fonttype": "path",
        "text.hinting": "force_autohint",
    }
    with matplotlib.rc_context(own):
        before = matplotlib.rcParams.copy()
        assert render(job(["a", "b"]), format) == plain
        assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_text_that_looks_like_markup_is_not_tidied_with_the_tags():
    labels = ['style="a: b"', "0.123456", ' transform="rotate(0 1)"']
    assert set(labels) <= set(texts(render(job(labels), "svg")))


def test_like_lines_are_one_path_and_keep_their_labels():
    def panel(ax, palette):
        ax.set(xticks=[], yticks=[1, 2, 3], ylim=(0, 4))
        return ax

    svg = render(FigureJob("any", [panel]), "svg")
    strokes = [path.get("d").count("M") for path in ElementTree.fromstring(svg).iterfind(".//{*}path")]
    assert sorted(strokes) == [1, 3]
    assert texts(svg) == ["1", "2", "3"]
