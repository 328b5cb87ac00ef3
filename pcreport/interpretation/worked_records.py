"""Made-up records at stated quantiles, taken step by step from raw inputs to the prediction."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.design.variable import Variable
from pcreport.frames import Tables, quantiles, rounded, stacked
from pcreport.model.model import Model

QUANTILES = {"q25": 0.25, "median": 0.5, "q75": 0.75}
"""Without data, those of a normal distribution."""


def _values(variable: Variable, sample: Block | None, known: Mapping[Any, Array]) -> list[float]:
    if variable.name in known:
        exact = known[variable.name]
    elif sample is not None:
        exact = quantiles(variable.filled(sample.column(variable.name)), sample.mass, QUANTILES.values())
    elif variable.mean is not None and variable.sd:
        exact = np.array(
            [NormalDist(variable.mean, variable.sd).inv_cdf(share) for share in QUANTILES.values()]
        )
    else:
        exact = np.ones(len(QUANTILES))
    tidy = np.array([rounded(value, variable.sd) for value in exact])
    values: list[float] = np.where(np.isfinite(variable.transformed(tidy)), tidy, exact).tolist()
    return values


def known_quartiles(dictionary: pd.DataFrame) -> dict[Any, Array]:
    """Of the predictors that have no gaps to fill."""
    complete = dictionary[(dictionary["missing"] == 0) & dictionary["role"].isin(("input", "covariate"))]
    return dict(zip(complete["variable"], complete[list(QUANTILES)].to_numpy(float), strict=True))


def _levels(variable: Variable) -> list[str]:
    """The commonest levels, in turn."""
    by_share = np.argsort(np.negative(variable.shares), kind="stable")
    return [variable.levels[by_share[i % len(by_share)]] for i in range(len(QUANTILES))]


def worked_tables(model: Model, sample: Block | None, known: Mapping[Any, Array] | None = None) -> Tables:
    """`known` holds the quartiles that need not be worked out again."""
    design, names = model.design, list(QUANTILES)
    levels = {v.name: _levels(v) for v in design.covariates if v.kind == "category"}
    block = design.mean_record().take(np.zeros(len(names), dtype=np.intp))
    numeric = [design.changeable[name] for name in block.names]
    block = design.with_formulas(
        replace(
            block,
            numbers=np.array([_values(variable, sample, known or {}) for variable in numeric]).T,
            categories={
                name: design.predictors[name].coded(pd.Categorical(own)) for name, own in levels.items()
            },
        )
    )
    features = design.dense(block)
    if not np.isfinite(features).all():
        return {}
    transformed = np.array([v.transformed(block.column(v.name)) for v in numeric]).T
    standardized = np.full(transformed.shape, np.nan)
    standardized[:, : len(design.inputs)] = features[:, design.input_slice] / model.components.scale
    inputs: list[dict[str, Any]] = []
    for i, record in enumerate(names):
        numbers = {
            "value": block.numbers[i],
            "transformed_value": transformed[i],
            "standardized": standardized[i],
        }
        inputs.append({"record": record, "variable": block.names, "level": None, **numbers})
        chosen = {"variable": list(levels), "level": [each[i] for each in levels.values()]}
        inputs.append({"record": record, **chosen, **dict.fromkeys(numbers, np.nan)})
    values = model.term_values(features)
    return {
        "sample_inputs": stacked(inputs),
        "sample_steps": stacked(map(partial(_steps, model), names, values)),
    }


def _steps(model: Model, record: str, values: Any) -> dict[str, Any]:
    terms, coefficients = model.term_names, model.glm.terms
    if offset := model.design.offset:
        terms, values, coefficients = (
            [*terms, "Offset"],
            np.append(values, offset.center),
            np.append(coefficients, 1),
        )
    eta = np.array([values @ coefficients])
    return {
        "record": record,
        "term": [*terms, "Linear predictor", "Prediction"],
        "value": [*values, *eta, *model.family.mean(eta)],
        "coefficient": [*coefficients, np.nan, np.nan],
        "contribution": [*(values * coefficients), np.nan, np.nan],
    }
