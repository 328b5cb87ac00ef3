"""Checks of the model against something else: its other form, statsmodels, and production predictions."""

import warnings
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.design.sampling import Sampling
from pcreport.errors import ReportError
from pcreport.fitting.fit import Fit
from pcreport.fitting.glm import EXACT, solve
from pcreport.fitting.passes import or_none, run
from pcreport.fitting.problem import full_offset
from pcreport.frames import Tables, stacked
from pcreport.model.families import Family
from pcreport.model.model import Model

REPLICATION_ROWS = 60_000
RECONCILIATION_TOLERANCE = 1e-3
_STATSMODELS_LINKS = {
    "identity": "Identity", "log": "Log", "logit": "Logit", "probit": "Probit", "cloglog": "CLogLog",
    "inverse": "InversePower", "inverse_squared": "InverseSquared", "sqrt": "Sqrt",
}  # fmt: skip


@dataclass(frozen=True)
class ReplicationFacts:
    sampled: int | None
    largest_difference: float | None = None
    largest_in_std_errors: float | None = None


def check_forms_agree(model: Model, block: Block) -> None:
    """The linear predictor must be the same on the scores and in original units."""
    features = model.design.dense(block)
    values, equation = features + model.design.center, model.to_original(model.coefficients)
    gap = np.abs(model.term_values(features) @ model.glm.terms - values @ equation)
    if (gap > 1e-9 * (1 + np.abs(values) @ np.abs(equation))).any():
        raise ReportError(
            "The two forms of the model disagree. This is a fault in pcreport; please report it."
        )


def _statsmodels_family(family: Family) -> Any:
    from statsmodels.genmod import families

    link = getattr(families.links, _STATSMODELS_LINKS[family.link])()
    if family.name == "negative_binomial":
        return families.NegativeBinomial(link, alpha=1 / (family.theta or 1), check_link=False)
    if family.name == "tweedie":
        return families.Tweedie(link, var_power=family.power, check_link=False)
    name = "Poisson" if family.is_count else family.name.removeprefix("quasi").title().replace("_", "")
    return getattr(families, name)(link, check_link=False)


def statsmodels_glm(model: Model, block: Block, index: "pd.Index[Any] | None" = None) -> Any:
    """The same GLM on the same scores, not yet fitted."""
    from statsmodels.genmod.generalized_linear_model import GLM

    return GLM(
        pd.Series(block.observed.y, index, name=model.design.response and model.design.response.name),
        pd.DataFrame(model.term_values(model.design.dense(block)), index, model.term_names),
        _statsmodels_family(model.family),
        offset=full_offset(block, model.design),
        freq_weights=block.count,
        var_weights=block.observed.weight,
    )


@dataclass(frozen=True)
class Replication:
    """A refit of the GLM on the same scores with statsmodels. On a sample, both sides are fitted on it."""

    model: Model
    block: Block
    ours: Array | None
    sampled: int | None

    @classmethod
    def of(cls, fit: Fit, sampling: Sampling) -> Self:
        assert fit.solution is not None
        model, (thinned, sampled) = fit.model, sampling.thinned(min(REPLICATION_ROWS, len(sampling.sample)))
        ours = (
            run(thinned.rows, or_none(solve(fit.solution.problem, model.coefficients, EXACT)))
            if sampled
            else fit.solution
        )
        return cls(model, thinned.sample, ours.problem.terms(ours.parameters) if ours else None, sampled)

    @property
    def has_run(self) -> bool:
        return "theirs" in vars(self)

    @cached_property
    def theirs(self) -> Array | None:
        if self.ours is None:
            return None
        with warnings.catch_warnings(action="ignore"):
            glm = statsmodels_glm(self.model, self.block)
            try:
                # Starting away from our estimate makes statsmodels find it for itself.
                fitted = glm.fit(0.99 * self.ours, maxiter=200, tol=1e-11, tol_criterion="params", rtol=1e-10)
            except (ValueError, np.linalg.LinAlgError):
                return None
        return None if np.isnan(fitted.params).any() else np.asarray(fitted.params)

    def against(self, theirs: Array | None) -> tuple[Tables, ReplicationFacts]:
        if (terms := self.ours) is None or theirs is None:
            return {}, ReplicationFacts(self.sampled)
        assert self.model.uncertainty is not None
        gaps, errors = np.abs(theirs - terms), np.linalg.norm(self.model.uncertainty.fixed, axis=0)
        in_errors = (gaps / np.maximum(errors, 1e-6 * np.abs(terms) + 1e-12)).max()
        table = pd.DataFrame(
            {
                "term": self.model.term_names,
                "estimate": terms,
                "replicated": theirs,
                "difference": theirs - terms,
            }
        )
        return {"replication": table}, ReplicationFacts(self.sampled, float(gaps.max()), float(in_errors))


def reconcile(rows: Rows, model: Model, column: str) -> Tables:
    """Against production predictions, which are for each row's own exposure."""
    parts = np.array(list(rows.each(partial(_differences, model, column))))
    n, total, mismatched = parts[:, :3].sum(axis=0)
    measures = {
        "rows": n,
        "largest_difference": parts[:, 3].max(),
        "mean_difference": total / n if n else np.nan,
        "mismatched_rows": mismatched,
    }
    return {"reconciliation": stacked([{"measure": list(measures), "value": list(measures.values())}])}


def _differences(model: Model, column: str, block: Block) -> tuple[float, float, float, float]:
    block = block.take(~np.isnan(block.column(column)))
    ours = model.rates(block)
    theirs = block.column(column)
    gap = ours * (block.observed.size if model.design.exposure else 1) - theirs
    mismatched = ~(np.abs(gap) <= RECONCILIATION_TOLERANCE * np.abs(theirs) + 1e-9)
    return (
        block.count.sum(),
        np.nansum(block.count * gap),
        block.count[mismatched].sum(),
        np.fmax.reduce(np.abs(gap), initial=0),
    )
