"""Reports of several kinds, each analysed once for all the tests that read it."""

import html
import re
from functools import cache

import numpy as np
from support import EXAMPLES, FIXTURES, INPUTS, settings, simulate

import pcreport
from pcreport.document.authoring import author_content
from pcreport.document.report import compose
from pcreport.figures.plan import plan_figures
from pcreport.figures.render import render
from pcreport.outputs import run_record

LABELS = ["Größe λ₁", "cost $ per $100", "<b>", "=1+1", "{{ x }}"]
GIVEN = {
    "variables": {"frequency": {"mean": 0.2, "sd": 0.05}, "amount": {"mean": 1200, "sd": 300}},
    "eigenvectors": {"PC1": [0.6, 0.8], "PC2": [-0.8, 0.6]},
    "coefficients": {"Intercept": 0, "PC1": 1.2, "PC2": -0.5},
}
SCENARIOS = [
    {"name": "Higher", "change": {"a": {"by": 1}, "group": {"to": "west"}}, "baseline": {"age": 30.0}},
    {"name": "Following", "change": {"b": {"by_percent": -5}}, "others": "follow", "baseline": "observed"},
    {"name": "Along", "component": {"PC1": 1}},
]
CONFIGS = {
    "counts": settings(
        "poisson",
        covariates=["group", "age"],
        exposure="time",
        cluster="firm",
        top={
            "title": "<i>Visits</i> & {{ more }}",
            "variables": {name: {"label": label} for name, label in zip(INPUTS, LABELS, strict=True)},
            "scenarios": SCENARIOS,
            "report": {"date": "2026-03-31", "author": "Pricing team", "checklists": ["asop-56"]},
        },
    ),
    "peer": settings(
        "binomial",
        covariates=["group"],
        top={
            "validation": {"holdout": "firm < 12"},
            "report": {"kind": "peer", "blind": True, "author": "Study group", "style": {"paper": "Letter"}},
        },
    ),
    "one input": settings("gamma", k=1, columns=["a"], link="inverse"),
    "banknotes": {
        "data": str(EXAMPLES / "banknote.csv"),
        "pca": {
            "columns": ["Length", "Left", "Right", "Bottom", "Top", "Diagonal"],
            "scale": False,
            "components": 3,
            "orient": {"PC1": "Diagonal"},
            "supplementary": ["Status"],
        },
    },
    "gasoline": {"data": str(FIXTURES / "gasoline.csv"), "pca": {"columns": ["nm*"], "components": 30}},
    "given": {
        "given": GIVEN,
        "variables": {"amount": {"label": "average claim", "unit": "$"}},
        "model": {"family": "gamma"},
    },
    "given with covariance": {
        "given": GIVEN | {"covariance": (np.eye(3) * 0.01).tolist()},
        "model": {"family": "binomial"},
    },
}


@cache
def analysed(name):
    config = CONFIGS[name]
    return pcreport.analyze(config, None if "data" in config or "given" in config else simulate())


def document_of(results, private=False):
    jobs = plan_figures(results, color="#17456b", private=private)
    return compose(results, author_content(results), jobs, run_record(results), private), jobs


@cache
def composed(name):
    return document_of(analysed(name))[0]


@cache
def drawings(name):
    return {job.name: render(job, "svg") for job in plan_figures(analysed(name), color="#17456b")}


def words(markup):
    """The visible text, on one line."""
    markup = re.sub(r"</?(a|strong|span)\b[^>]*>", "", markup.rpartition("<body>")[2])
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())
