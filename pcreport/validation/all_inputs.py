"""What the reduction costs: the model on all inputs, and a test of the components that were dropped."""

from dataclasses import replace

import numpy as np

from pcreport.design.sampling import Sampling
from pcreport.fitting.fit import Fit, with_solution
from pcreport.fitting.glm import Solution
from pcreport.frames import Tables, stacked
from pcreport.inference.fixed_covariance import summarise
from pcreport.inference.jackknife import robust_factor
from pcreport.inference.wald import wald_test
from pcreport.interpretation.coefficients import coefficient_table
from pcreport.model.model import Model, Uncertainty


def on_all_inputs(
    fit: Fit, sampling: Sampling, everything: Solution | None, null: Solution | None, level: float
) -> tuple[Tables, Model | None]:
    """The model is None unless it has coefficients of its own, which exactly collinear inputs do not."""
    assert fit.solution is not None
    if everything is None or (summary := summarise(everything, sampling, with_inputs=False)) is None:
        return {}, None
    design, k = fit.model.design, fit.model.components.k
    if k == len(design.inputs) and fit.model.uncertainty:
        robust = fit.model.uncertainty.total
    else:
        robust = robust_factor(sampling, everything, summary)
    assert robust is not None
    model = replace(
        with_solution(fit.model, everything),
        uncertainty=Uncertainty(level, summary.df, summary.factor, robust),
    )
    tables, is_unique = {}, model.components.k == len(design.inputs)
    if is_unique:
        tables["all_inputs"] = coefficient_table(model)
    if (dropped := fit.spectrum.vectors[:, k:] * fit.spectrum.scale[:, None]).size:
        values, factor = (part[..., design.input_slice] @ dropped for part in (model.coefficients, robust))
        gain, explained = (
            max(fit.solution.deviance - summary.deviance, 0.0),
            null.deviance - summary.deviance if null else np.nan,
        )
        test = {
            "test": "wald",
            "components": len(values),
            **wald_test(values, factor, sampling, summary.residual_df),
        }
        tables["dropped_components"] = stacked(
            [test | {"deviance_share": gain / explained if explained > 0 else np.nan}]
        )
    return tables, model if is_unique else None
