"""The model with other numbers of components."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.config.component_ids import component_ids
from pcreport.config.config import Config
from pcreport.config.schema import Rule, VarianceRule
from pcreport.design.sampling import Sampling
from pcreport.design.variable import Variable
from pcreport.fitting.fit import Fit
from pcreport.fitting.glm import Solution, solve
from pcreport.fitting.passes import View, or_none, run
from pcreport.fitting.retention import (
    MAX_CV_COMPONENTS,
    CvCurve,
    by_eigenvalues,
    cross_validate_components,
    null_eigenvalues,
    rule_name,
    solve_nested,
)
from pcreport.frames import Tables, stacked
from pcreport.interpretation.coefficients import leading_inputs

_DEFAULT_VARIANCE = VarianceRule(variance=0.9)
_CV_ROWS = 10_000
_CV_COMPONENTS = 12
_PATH_ROWS = 60_000
_PATH_SAMPLE = 20_000
_PATH_COMPONENTS = 60
_PATH_INPUTS = 500


@dataclass(frozen=True)
class RetentionFacts:
    rule: str
    variance: float
    """The share that the variance rule aims at."""
    sampled: int | None = None
    """The rows on which other numbers of components were fitted, unless that is all."""


def other_components(config: Config, fit: Fit, sampling: Sampling) -> tuple[Tables, RetentionFacts]:
    assert config.settings.pca is not None
    rule, cv = config.settings.pca.components, _cv_curve(fit, sampling) if fit.solution else None
    limits, sampled = null_eigenvalues(fit.spectrum, config.settings.seed), None
    tables = {
        "retention": _retention_table(config, fit, cv, limits),
        "parallel": pd.DataFrame({"component": component_ids(len(limits)), "limit": limits}),
    }
    if cv:
        paths, sampled = _path_tables(fit, sampling, cv[0])
        tables |= paths
    return tables, RetentionFacts(rule_name(rule), _variance_rule(rule).variance, sampled)


def _variance_rule(rule: Rule) -> VarianceRule:
    return rule if isinstance(rule, VarianceRule) else _DEFAULT_VARIANCE


def _thinned(fit: Fit, sampling: Sampling, most: int) -> tuple[Sampling, int | None]:
    """A sample may lack a rare level, so there the covariates keep their coefficients, as an offset."""
    thinned, sampled = sampling.thinned(most)
    if not (sampled and sampling.design.covariates):
        return thinned, sampled
    design, held = sampling.design, fit.model.coefficients.copy()
    held[: design.covariate_slice.start] = 0

    def with_offset(block: Block) -> Block:
        offset = block.observed.offset + design.matrix(block).times(held)
        return replace(block, outcome=replace(block.observed, offset=offset))

    offset = design.offset or Variable("covariates", "covariates")
    bare = replace(design, covariates=(), interactions=(), offset=offset)
    return replace(thinned, rows=thinned.rows.map(with_offset), design=bare), sampled


def _cv_curve(fit: Fit, sampling: Sampling) -> tuple[CvCurve, int | None]:
    """The curve, and the size of the sample that it ran on, if any."""
    if fit.cv_curve:
        return fit.cv_curve, None
    model, (thinned, sampled) = fit.model, _thinned(fit, sampling, _CV_ROWS)
    most = min(fit.spectrum.rank, max(_CV_COMPONENTS, min(model.components.k + 2, MAX_CV_COMPONENTS)))
    curve = cross_validate_components(thinned, model.family, model.components.scaled, most)
    return curve, sampled


def _retention_table(
    config: Config, fit: Fit, cv: tuple[CvCurve, int | None] | None, limits: Array
) -> pd.DataFrame:
    assert config.settings.pca is not None
    chosen, n = config.settings.pca.components, round(fit.spectrum.moments.n)
    rules: list[Rule] = [
        _variance_rule(chosen),
        "kaiser",
        "elbow",
        "parallel",
    ]
    found: dict[str, tuple[int | None, int]] = {
        rule_name(rule): (by_eigenvalues(rule, fit.spectrum, config.settings.seed, limits), n)
        for rule in rules
    }
    if cv:
        found["cv"] = (cv[0].choice, cv[1] or n)
    found[rule_name(chosen)] = (fit.model.components.k, n)
    return stacked(
        {
            "rule": rule,
            "components": np.nan if k is None else k,
            "rows": rows,
            "chosen": rule == rule_name(chosen),
        }
        for rule, (k, rows) in found.items()
    )


def _deviances(solutions: list[Solution | None], block: Block) -> Array:
    def deviance(own: Solution) -> float:
        return own.problem.deviance(block, own.problem.state(view, own.parameters, needs_scores=False))

    view = View(block)
    return np.array([deviance(own) if own else np.nan for own in solutions])


def _path_tables(fit: Fit, sampling: Sampling, cv: CvCurve) -> tuple[Tables, int | None]:
    """The fit and the coefficients for each number of components, and the size of the sample, if any."""
    assert fit.solution is not None
    model, design = fit.model, fit.model.design
    most = _PATH_ROWS if len(sampling.rows) <= _PATH_ROWS else _PATH_SAMPLE
    thinned, sampled = _thinned(fit, sampling, most)
    ks = np.arange(1, 1 + min(fit.spectrum.rank, max(_PATH_COMPONENTS, model.components.k)))
    base = replace(fit.solution.problem, design=thinned.design)
    problems = [replace(base, components=fit.spectrum.retain(int(k))) for k in ks]
    (solutions,) = run(thinned.rows, solve_nested(len(thinned.rows), [problems]))
    constant = replace(fit.solution.problem, components=fit.spectrum.retain(0), with_covariates=False)
    null = run(sampling.thinned(most)[0].rows, or_none(solve(constant, tolerance=1e-8)))
    shown = np.sort(leading_inputs(model)[:_PATH_INPUTS]) + 1
    deviance = thinned.rows.sum(partial(_deviances, solutions))
    padding = (0, len(ks) - len(cv.deviance))
    fits = {
        "components": ks,
        "deviance_explained": 1 - deviance / (null.deviance if null and null.deviance else np.nan),
        "cv_deviance": np.pad(cv.deviance, padding, constant_values=np.nan),
        "cv_std_error": np.pad(cv.std_error, padding, constant_values=np.nan),
    }
    terms = [design.columns[j] for j in shown]
    coefficients = stacked(
        {
            "components": k,
            "term": terms,
            "estimate": s.coefficients[shown] * design.spread[shown] if s else np.nan,
        }
        for k, s in zip(ks.tolist(), solutions, strict=True)
    )
    return {"components_path": pd.DataFrame(fits), "coefficients_path": coefficients}, sampled
