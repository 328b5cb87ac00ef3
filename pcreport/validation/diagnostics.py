"""Measures of the fitted GLM that the findings and the report draw on."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.design.dataset import Account
from pcreport.design.terms import level_name
from pcreport.fitting.failures import count_events
from pcreport.fitting.glm import Solution
from pcreport.frames import stacked
from pcreport.inference.fixed_covariance import FitSummary
from pcreport.inference.jackknife import REFITTED_SHARE, Jackknife
from pcreport.interpretation.moves import Move, averages
from pcreport.model.model import Model
from pcreport.validation.likelihood import aic

_LISTED_UNITS = 10


def fit_table(model: Model, summary: FitSummary, null: Solution | None, rows: Rows) -> pd.DataFrame:
    null_deviance = null.deviance if null else np.nan
    measures = {
        "deviance": summary.deviance,
        "null_deviance": null_deviance,
        "deviance_explained": 1 - summary.deviance / (null_deviance or np.nan),
        "dispersion": summary.dispersion,
        "pearson_ratio": summary.pearson_ratio,
        "residual_df": summary.residual_df,
        **({"theta": model.family.theta} if model.family.theta else {}),
        **aic(model, rows, summary.deviance),
    }
    return pd.DataFrame({"measure": list(measures), "value": list(measures.values())})


def influence_points(model: Model, jackknife: Jackknife, account: Account) -> pd.DataFrame:
    """The units that hold the largest share of some coefficient's variance, with their rows in the file."""
    assert model.uncertainty is not None
    assert model.uncertainty.total is not None
    variances = (model.to_original(model.uncertainty.total) ** 2).sum(axis=0)
    shares = model.to_original(jackknife.leaders.influence[:, : len(variances)]) ** 2 / np.where(
        variances > 0, variances, np.inf
    )
    largest = shares.max(axis=1, initial=0)
    ranked = [i for i in np.argsort(-largest, kind="stable")[:_LISTED_UNITS] if largest[i] > REFITTED_SHARE]
    terms = np.array(model.design.columns, dtype=object)
    return stacked(
        {
            "rank": rank,
            "row": account.row_number(jackknife.leaders.rows[i]) + 1,
            # Inputs that share one component tie, and then the name decides.
            "term": min(terms[shares[i] >= largest[i] * (1 - 1e-6)]),
            "share": largest[i],
        }
        for rank, i in enumerate(ranked, start=1)
    )


@dataclass(frozen=True)
class EventFacts:
    """For a binomial model, the scarcer of the two outcomes counts."""

    total: float
    by_level: dict[str, float]


def event_facts(rows: Rows, model: Model) -> EventFacts | None:
    if not (events := count_events(rows, model.design, model.family)):
        return None
    total, factors = events.pop(""), model.design.factors
    by_level = {
        level_name(name, level): float(n)
        for name, counted in events.items()
        for level, n, has_rows in zip(factors[name].levels, counted.scarcer, counted.has_rows, strict=True)
        if has_rows
    }
    return EventFacts(float(total.scarcer[0]), by_level)


def association_table(model: Model, sample: Block, units: float) -> pd.DataFrame:
    """Each input's correlation with the response, signed as a coefficient would be under the link."""
    design, weight = model.design, sample.volume / sample.volume.sum()
    y = sample.observed.y / sample.observed.scale
    x = design.centred_inputs(sample)
    x -= weight @ x
    y = y - weight @ y
    size = np.sqrt(np.einsum("i,ij,ij->j", weight, x, x) * (weight @ y**2))
    r = (
        (weight * y)
        @ x
        / np.where(size > 0, size, np.nan)
        * (-1 if model.family.link.startswith("inverse") else 1)
    )
    statistic = r * np.sqrt(max(min(units, sample.count.sum()) - 2, 0) / np.maximum(1 - r**2, 1e-12))
    return pd.DataFrame({"variable": design.input_names, "correlation": r, "statistic": statistic})


def _rate_sums(model: Model, block: Block) -> Array:
    """Predicted, observed, and the exposure."""
    rates = model.rates(block), block.observed.y / block.observed.scale
    return np.array([*(block.volume @ own for own in rates), block.volume.sum()])


def baseline_table(model: Model, rows: Rows) -> pd.DataFrame:
    """The prediction at the means, the average prediction, and the average response."""
    eta = averages(model, Rows.of([model.design.mean_record()]), [Move()])[0].eta
    *totals, exposure = rows.sum(partial(_rate_sums, model))
    estimates = [*model.family.mean(np.array([eta])), *np.divide(totals, exposure)]
    return pd.DataFrame({"baseline": ["means", "observed", "sample"], "estimate": estimates})
