"""The same terms fitted again to one period. It informs a refit, and plays no part in the status."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pcreport.analysis.tables import FIXED
from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.design.design import Design
from pcreport.design.sampling import Sampling
from pcreport.fitting.given import null_model
from pcreport.fitting.glm import estimate
from pcreport.fitting.passes import or_none, run
from pcreport.fitting.predictor import Predictor
from pcreport.fitting.problem import Problem
from pcreport.frames import Tables, stacked
from pcreport.inference.fixed_covariance import summarise
from pcreport.interpretation.side_models import SideFit
from pcreport.model.model import Model
from pcreport.validation.metrics import performance

_FEWEST_CLUSTERS = 3


def challenge(model: Model, sampling: Sampling, level: float) -> Tables:
    """Covariates that have no estimate, as when a level is absent, keep their frozen coefficients."""
    design = model.design
    fitted = _refit(model, design, sampling, level)
    holds = fitted is None and bool(design.covariates)
    held = model.coefficients[design.covariate_slice]
    if holds:
        rows = sampling.rows.map(partial(_covariates_as_offset, design, held))
        # The design only needs to name some offset for the rows' own to be used.
        bare = replace(design, covariates=(), offset=design.covariates[0])
        fitted = _refit(model, bare, replace(sampling, rows=rows), level)
    if fitted is None:
        return {}
    terms, coefficients = fitted
    coefficients = np.append(coefficients, held) if holds else coefficients
    null = null_model(sampling.rows, model)[0].get("constant")
    models = {"challenger": coefficients}
    predictor = Predictor.of(model, models | ({"constant": null.coefficients} if null else {}))
    explained = {
        row["model"]: row["estimate"]
        for row in performance(predictor, sampling, level)
        if row["metric"] == "deviance_explained"
    }
    inputs, spread = design.input_slice, design.spread[design.input_slice]
    per_sd = pd.DataFrame(
        {
            "term": design.input_names,
            "per": "sd",
            "frozen": model.coefficients[inputs] * spread,
            "estimate": coefficients[inputs] * spread,
        }
    )
    fit = {"frozen": explained["reported"], "estimate": explained["challenger"], "holds_covariates": holds}
    return {
        "challenger_terms": terms,
        "challenger_coefficients": per_sd,
        "challenger_fit": stacked([{"metric": "deviance_explained"} | fit]),
    }


def _refit(
    model: Model, design: Design, sampling: Sampling, level: float
) -> tuple[pd.DataFrame, Array] | None:
    rows, components = sampling.rows, model.components
    if components.eigenvalues is None:
        spread = design.spread[design.input_slice, None] * components.projection
        components = replace(components, eigenvalues=(spread**2).sum(axis=0))
    problem = Problem(design, model.family, components)
    solution = run(rows, or_none(estimate(problem, model.coefficients[: len(design.columns)], 1e-8)))
    summary = summarise(solution, sampling, with_inputs=False) if solution else None
    if not solution or not summary or (sampling.clusters or _FEWEST_CLUSTERS) < _FEWEST_CLUSTERS:
        return None
    terms = SideFit(solution, summary).estimates(level)
    if design is not model.design:
        terms.value[0] += model.glm.terms[0] - model.coefficients[0]
    frozen = model.glm.terms[: problem.size]
    frozen_error = np.linalg.norm(model.uncertainty.fixed, axis=0)[: problem.size] if model.uncertainty else 0
    differs = np.abs(terms.value - frozen) > terms.multiplier * np.hypot(terms.fixed, frozen_error)
    interval = {name: own for name, own in terms.columns().items() if name in ("estimate", *FIXED.split())}
    table = pd.DataFrame({"term": problem.term_names, "frozen": frozen, **interval, "differs": differs})
    return table, solution.coefficients


def _covariates_as_offset(design: Design, coefficients: Array, block: Block) -> Block:
    part = design.matrix(block).times(np.append(np.zeros(1 + len(design.inputs)), coefficients))
    return replace(block, outcome=replace(block.observed, offset=block.observed.offset + part))
