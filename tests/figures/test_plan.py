"""Whole sets of figures, from real analyses."""

import io
import pickle
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import pcreport
from pcreport.figures import fonts
from pcreport.figures.plan import plan_figures
from pcreport.figures.render import KINDS, lay_out, render

ROOT = Path(__file__).parents[2]
LONG = "Average amount paid on the claims that were closed in the three years before renewal"
PLANTED = 987.654


def made_up(rows=300):
    random = np.random.default_rng(1)
    inputs = random.normal(size=(rows, 1)) + random.normal(size=(rows, 3))
    frame = pd.DataFrame(inputs * (1, 1e-7, 1e9), columns=["a", "b", "c"])
    return frame.assign(
        y=random.poisson(np.exp(inputs[:, 0] / 3)),
        event=random.random(rows) < 1 / (1 + np.exp(-inputs[:, 0])),
        region=random.choice([f"{LONG} {n}" for n in range(5)], rows),
    )


GIVEN = {"variables": {"x": {"mean": 0, "sd": 1}, "z": {"mean": 5, "sd": 2}}}
CASES = {
    "banknote": ("examples/data/banknote.csv", {
        "pca": {"columns": ["Length", "Left", "Right", "Bottom", "Top", "Diagonal"], "components": 3,
                "scale": False, "supplementary": ["Status"]},
    }),
    "wdbc": ("tests/data/wdbc.csv", {
        "pca": {"columns": ["mean_*", "*_error", "worst_*"], "components": 3},
        "model": {"response": "diagnosis", "event": "malignant", "family": "binomial"},
    }),
    "gasoline": ("tests/data/gasoline.csv", {
        "pca": {"columns": ["nm*"], "components": 4, "scale": False},
        "model": {"response": "octane", "family": "gaussian"},
    }),
    "long labels": (made_up(), {
        "variables": {name: {"label": f"{LONG} {name}", "unit": "$"} for name in "abcy"},
        "pca": {"columns": list("abc"), "components": 3, "names": {"PC1": LONG, "PC2": LONG},
                "supplementary": ["region"]},
        "model": {"response": "y", "family": "poisson", "covariates": ["region"]},
    }),
    "one component": (made_up(), {
        "pca": {"columns": list("abc"), "components": 1},
        "model": {"response": "event", "family": "binomial"},
    }),
    "many rows": (made_up(2500), {
        "variables": {"a": {"transform": "log(x + 10)"}},
        "pca": {"columns": list("abc"), "components": 2},
        "model": {"response": "y", "family": "poisson"},
    }),
    "eight rows": (made_up(8), {
        "pca": {"columns": list("abc"), "components": 2}, "model": {"response": "y", "family": "gaussian"},
    }),
    "given": (None, {
        "given": GIVEN | {"eigenvectors": {"PC1": [0.6, 0.8]}, "coefficients": {"Intercept": 0, "PC1": 2}},
        "model": {"family": "binomial"},
    }),
}  # fmt: skip


@cache
def analysed(case):
    data, config = CASES[case]
    return pcreport.analyze(config, pd.read_csv(ROOT / data) if isinstance(data, str) else data)


def planned(results, private=False):
    return {job.name: job for job in plan_figures(results, color="#17456b", private=private)}


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_every_figure_is_tidy_small_and_the_same_in_another_process(case, private, assert_tidy):
    jobs = planned(analysed(case), private)
    assert jobs
    for job in jobs.values():
        sheet = lay_out(job)
        assert_tidy(sheet)
        # A figure cannot break, so its height bounds the gap that it leaves on the page before.
        assert sheet.height < (255 if job.name == "circle_1_2" else 210), job.name
        text = " ".join(label.text for label in sheet.labels)
        assert not re.search(r"\b(nan|inf|None)\b|\de[-+]\d|(^| )-\d", text)
        assert not fonts.missing_glyphs(text)
        svg = render(job, "svg")
        assert len(svg) < 120_000
        assert svg == render(pickle.loads(pickle.dumps(job)), "svg")


def test_the_cases_reach_every_kind_of_figure():
    kinds = {job.kind for case in CASES for job in planned(analysed(case)).values()}
    modules = {KINDS[kind].__module__ for kind in kinds}
    assert kinds == {kind for kind, draw in KINDS.items() if draw.__module__ in modules}


@pytest.mark.parametrize(
    ("case", "inputs", "least"), [("banknote", 6, 6), ("wdbc", 30, 20), ("gasoline", 401, 10)]
)
def test_circle_labels_do_not_overlap_in_the_typeset_pdf(case, inputs, least, tmp_path):
    pdfplumber = pytest.importorskip("pdfplumber")
    try:
        import weasyprint
    except OSError:
        pytest.skip("WeasyPrint needs Pango.")
    job = planned(analysed(case))["circle_1_2"]
    (tmp_path / "circle.svg").write_bytes(render(job, "svg"))
    face = f"@font-face {{font-family: '{fonts.FAMILY}'; src: url({fonts.FILES[400, 'normal'].as_uri()})}}"
    page = f"<style>{face} @page {{margin: 0}}</style><img src=circle.svg>"
    pdf = weasyprint.HTML(string=page, base_url=f"{tmp_path}/").write_pdf()
    with pdfplumber.open(io.BytesIO(pdf)) as document:
        words = document.pages[0].extract_words(use_text_flow=True, y_tolerance=0.1)
    names = set(analysed(case).model.design.input_names)
    assert job.notes["inputs"] == inputs
    assert sum(word["text"] in names for word in words) == job.notes["labelled"] >= least
    left, top, right, bottom = np.array([[w[k] for k in ("x0", "top", "x1", "bottom")] for w in words]).T
    apart = (right[:, None] <= left) | (bottom[:, None] <= top)
    assert (apart | apart.T | np.eye(len(words), dtype=bool)).all()


def test_arrows_end_at_the_correlations_of_inputs_with_scores():
    inputs = pd.read_csv(ROOT / CASES["banknote"][0])[CASES["banknote"][1]["pca"]["columns"]]
    scores = inputs.to_numpy() @ analysed("banknote").model.components.weights[:, :2]
    expected = np.corrcoef(inputs.T, scores.T)[:6, 6:]
    sheet = lay_out(planned(analysed("banknote"))["circle_1_2"])
    rim = [shape.outlines[0] for shape in sheet.shapes if shape.outlines.shape[1] > 100][-1]
    centre, radius = (rim.max(axis=0) + rim.min(axis=0)) / 2, np.ptp(rim, axis=0) / 2
    heads = np.vstack([shape.outlines[:, 0] for shape in sheet.shapes if not shape.width])
    tips = (heads - centre) / radius * (1, -1)
    assert radius[0] == pytest.approx(radius[1])
    assert np.abs(expected[:, None] - tips).sum(axis=2).min(axis=1).max() < 1e-9


def test_figures_follow_what_there_is_to_show():
    assert set(planned(analysed("banknote"))) == {
        "scree", "circle_1_2", "circle_1_3", "heatmap", "scores", "pairs",
    }  # fmt: skip
    given = planned(analysed("given"))
    assert set(given) == {"coefficients", "curve_1", "curve_2"}
    assert given["curve_1"].notes["interval"] is None
    assert planned(analysed("many rows"))["scores"].notes["density"]
    assert not planned(analysed("wdbc"))["scores"].notes["density"]


def test_the_best_anchor_of_a_logged_input_is_its_geometric_mean():
    job = planned(analysed("many rows"))["anchors"]
    best = job.data["costs"][job.notes["variables"].index("a")]["best"]
    assert best == pytest.approx([np.exp(np.log(CASES["many rows"][0]["a"] + 10).mean()) - 10, 1], abs=0.01)


def test_a_png_has_the_printed_size_and_ink_on_white():
    image = Image.open(io.BytesIO(render(planned(analysed("wdbc"))["scree"], "png")))
    assert image.width / 200 * 25.4 == pytest.approx(160, abs=0.5)
    assert {(255, 255, 255), (0x17, 0x45, 0x6B)} <= {color for _, color in image.getcolors(10**6)}


def numbers_in(value):
    if isinstance(value, dict | list | tuple):
        parts = value.values() if isinstance(value, dict) else value
        return np.concatenate([np.empty(0), *map(numbers_in, parts)])
    return np.empty(0) if isinstance(value, str | None) else np.ravel(value).astype(float)


def test_private_figures_hold_no_value_of_any_row():
    frame = made_up()
    frame.loc[0, "a"] = PLANTED
    pca = {"columns": list("abc"), "components": 2, "supplementary": ["region"]}
    results = pcreport.analyze({"pca": pca, "model": {"response": "y", "family": "gaussian"}}, frame)
    records = results.points["records"][["PC1", "PC2", "fitted", "residual", "leverage"]]
    secrets = np.concatenate([records.to_numpy().ravel(), frame[list("abc")].to_numpy().ravel()])

    def leaks(jobs):
        return {
            name for name, job in jobs.items() if np.isin(numbers_in([job.data, job.notes]), secrets).any()
        }

    private = planned(results, private=True)
    assert leaks(planned(results)) >= {"scores", "pairs", "residuals"}
    assert not leaks(private)
    assert "influence" in set(planned(results)) - set(private)
    assert private["scores"].data["cloud"]["counts"].min() >= 5


def test_planning_does_not_import_matplotlib():
    code = "import sys, pcreport.figures.plan; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
