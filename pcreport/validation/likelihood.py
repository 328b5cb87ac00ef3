"""Akaike's criterion, as R's glm and glm.nb give it."""

from functools import partial

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.model.model import Model

_WITH_LIKELIHOOD = ("gaussian", "binomial", "poisson", "negative_binomial", "gamma", "inverse_gaussian")


def aic(model: Model, rows: Rows, deviance: float) -> dict[str, float]:
    """Nothing for a quasi-likelihood or a survey. An estimated dispersion or theta counts as a parameter."""
    from scipy.special import gammaln

    name = model.family.name
    if name not in _WITH_LIKELIHOOD or model.design.is_survey or not deviance > 0:
        return {}
    n, weight, own = rows.sum(partial(_sums, model))
    if name == "gaussian":
        misfit = n * (np.log(2 * np.pi * deviance / n) + 1) - own
    elif name == "gamma":
        shape = weight / deviance
        misfit = weight * (1 + 2 * (shape + gammaln(shape) - shape * np.log(shape))) + 2 * own
    elif name == "inverse_gaussian":
        misfit = weight * (np.log(2 * np.pi * deviance / weight) + 1) + 3 * own
    else:
        misfit = deviance - 2 * own
    return {"aic": float(misfit + 2 * (len(model.term_names) + (name not in ("binomial", "poisson"))))}


def _sums(model: Model, block: Block) -> Array:
    """The rows, their weight, and the part of the likelihood that the deviance leaves out."""
    from scipy.special import gammaln, xlogy

    name, y, theta = model.family.name, block.observed.y, model.family.theta or 1
    weight = block.count * block.observed.weight
    if name == "gaussian":
        own = block.count @ np.log(block.observed.weight)
    elif name == "binomial":
        mixed = (y > 0) & (y < 1)  # The other rows add nothing.
        m, y, weight_of = block.observed.size[mixed] if model.design.trials else 1, y[mixed], weight[mixed]
        ways = gammaln(m + 1) - gammaln(m * y + 1) - gammaln(m * (1 - y) + 1)
        own = weight_of @ (ways / m + xlogy(y, y) + xlogy(1 - y, 1 - y))
    elif model.family.is_count:
        weight_of, y = weight[y > 0], y[y > 0]
        spread = -y if name == "poisson" else (
            gammaln(y + theta) - gammaln(theta) - theta * np.log1p(y / theta) - y * np.log(theta + y)
        )  # fmt: skip
        own = weight_of @ (spread + y * np.log(y) - gammaln(y + 1))
    else:
        own = weight @ np.log(y)
    return np.array([block.count.sum(), weight.sum(), own])
