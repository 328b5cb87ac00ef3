"""The sample's single rows, as the points of the figures."""

from functools import partial

import numpy as np
import pandas as pd

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.blocks.rows import in_pieces
from pcreport.design.matrix import QuadraticForm
from pcreport.design.variable import Variable
from pcreport.fitting.fit import Fit
from pcreport.fitting.glm import Solution
from pcreport.fitting.passes import View
from pcreport.frames import Tables
from pcreport.inference.fixed_covariance import FitSummary
from pcreport.interpretation.components import confirming_inputs, group_codes
from pcreport.interpretation.pattern import scores_of
from pcreport.model.model import Model

_PLOTTED_COMPONENTS = 6


def row_points(model: Model, sample: Block, group: Variable | None, shade: Variable | None) -> Tables:
    design, outcome = model.design, sample.observed
    scores = scores_of(model, sample)[:, :_PLOTTED_COMPONENTS]
    records = pd.DataFrame(scores, columns=model.components.ids[:_PLOTTED_COMPONENTS]).assign(
        count=sample.count
    )
    if group:
        codes, levels = group_codes(group, sample)
        records["group"] = pd.Categorical.from_codes(codes, levels)
    if shade:
        records["shade"] = sample.column(shade.name)
    if model.regression and design.response:
        records["response"] = outcome.y / outcome.scale
        records["fitted"] = in_pieces(model.rates, sample)
    inputs = {name: design.predictors[name].filled(sample.column(name)) for name in confirming_inputs(model)}
    return {"records": records, "inputs": pd.DataFrame(inputs)}


def residual_points(fit: Fit, summary: FitSummary, sample: Block) -> dict[str, object]:
    """Standardised Pearson residuals, which have mean 0 and variance 1 in any family."""
    assert fit.solution is not None
    return {
        "residual": in_pieces(partial(_residuals, fit.solution, summary, QuadraticForm(summary.root)), sample)
    }


def _residuals(solution: Solution, summary: FitSummary, form: QuadraticForm, block: Block) -> Array:
    problem, outcome = solution.problem, block.observed
    state = problem.state(View(block), solution.parameters)
    leverage = np.minimum(state.expected * state.terms.formed.quadratic(form), 1)
    room = summary.pearson_ratio * (1 - leverage)
    variance = problem.family.variance(state.mean) * np.where(
        room > 1e-9 * summary.pearson_ratio, room, np.inf
    )
    return np.asarray((outcome.y - state.mean) * np.sqrt(outcome.weight / variance))
