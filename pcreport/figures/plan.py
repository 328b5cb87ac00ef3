"""Which figures a report gets. Planning imports no plotting library, and drawing does not import pandas."""

from dataclasses import replace
from itertools import islice

from pcreport.analysis.results import Results
from pcreport.figures import (
    circle,
    components,
    effects,
    exposures,
    factors,
    paths,
    residuals,
    scores,
    time,
    validation,
)
from pcreport.figures.job import FigureJob
from pcreport.figures.subject import Subject

_PLANS = (
    exposures.component_effects,
    components.scree,
    circle.circles,
    components.heatmap,
    time.weights,
    time.scores,
    scores.scores,
    scores.pairs,
    exposures.alternatives,
    effects.coefficients,
    factors.effects,
    paths.fans,
    paths.routes,
    effects.curves,
    time.history,
    time.coefficients,
    time.autocorrelation,
    validation.calibration,
    validation.lift,
    validation.observed_expected,
    residuals.residuals,
    residuals.influence,
    effects.path,
)
_TABULATED_INPUTS = 30
"""With more, the table of correlations keeps only its leading rows."""
_NOT_IN_A_PAPER = (
    components.heatmap, scores.pairs, effects.coefficients, validation.lift,
    validation.observed_expected, residuals.residuals, residuals.influence, effects.path,
)  # fmt: skip


def plan_figures(
    results: Results, *, color: str, private: bool = False, every: bool = False
) -> list[FigureJob]:
    """A figure with nothing to show is left out. Private jobs hold no row of data and no exact extreme.

    With `every`, also those that this kind of document does not print.
    """
    subject = Subject(results, private)
    plans = [plan for plan in _PLANS if every or _is_printed(plan, results)]
    jobs = [job for plan in plans for job in islice(plan(subject), None if every else _most(plan, results))]
    replaced = time.replaced(subject, jobs)
    return [replace(job, color=color) for job in jobs if job.name not in replaced]


def _is_printed(plan: object, results: Results) -> bool:
    """A report gives each number once, and one without a model looks longer at the components."""
    settings, design = results.config.settings, results.model.design
    if settings.report.kind == "peer":
        if plan is factors.effects:
            return bool(design.interactions) or any(variable.knots for variable in design.covariates)
        if plan is effects.curves:
            return settings.curves is not None or not settings.report.is_brief
        return plan not in _NOT_IN_A_PAPER and (plan is not circle.circles or settings.model is None)
    if plan is components.heatmap:
        return len(design.inputs) > _TABULATED_INPUTS
    rules: dict[object, bool] = {
        scores.pairs: False,
        residuals.influence: any(flag.code == "influential_rows" for flag in results.flags),
        validation.lift: "lorenz" in results.tables,
    }
    return settings.model is None or rules.get(plan, True)


def _most(plan: object, results: Results) -> int | None:
    settings = results.config.settings
    is_one_enough = plan is circle.circles or (plan is effects.curves and settings.curves is None)
    return 1 if settings.model and is_one_enough else None
