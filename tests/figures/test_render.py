import io
import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

from pcreport.figures.job import FigureJob
from pcreport.figures.render import render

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
    data = {
        "correlations": np.linspace(-1, 1, len(labels)),
        "labels": labels,
        "roles": ["input"] * len(labels),
    }
    return FigureJob("circle_1", "bars", {"color": "#17456b", "title": "PC1", **data})


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall("{*}text")]


@pytest.mark.filterwarnings("error")
def test_labels_are_shown_as_typed_and_without_complaint(caplog):
    assert set(AWKWARD) <= set(texts(render(job(AWKWARD), "svg")))
    assert Image.open(io.BytesIO(render(job(AWKWARD), "png"))).info["dpi"] == pytest.approx(
        (200, 200), abs=0.1
    )
    assert not caplog.records


def test_control_characters_do_not_break_the_svg():
    assert "a b c" in texts(render(job(["a\x00b\nc", "d"]), "svg"))


def test_an_svg_can_be_inlined_beside_others():
    svg = render(job(["a", "b"]), "svg").decode()
    assert svg.startswith("<svg")
    assert not re.search(r"\bid=|<style|href=", svg)


@pytest.mark.parametrize("format", ["svg", "png"])
def test_bytes_ignore_the_users_matplotlib_settings_and_leave_them_alone(format):
    plain = render(job(["a", "b"]), format)
    own = {"font.size": 30, "font.style": "italic", "svg.fonttype": "path", "text.hinting": "force_autohint"}
    with matplotlib.rc_context(own):
        before = matplotlib.rcParams.copy()
        assert render(job(["a", "b"]), format) == plain
        assert dict.items(matplotlib.rcParams) == dict.items(before)
