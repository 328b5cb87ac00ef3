"""Predictions for rows that the predicting models never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pcreport.blocks.rows import Rows
from pcreport.config.config import Config
from pcreport.design.sampling import Sampling, Split
from pcreport.fitting.fit import Fit, choose_components
from pcreport.fitting.glm import COSTLY_ROWS, SIDE_FIT, Solution, estimate, solve
from pcreport.fitting.passes import Task, or_none, run, together
from pcreport.fitting.pca import Spectrum
from pcreport.fitting.predictor import Predictor
from pcreport.fitting.problem import Problem
from pcreport.fitting.refits import STRICT, is_large, refits
from pcreport.fitting.relearning import Relearned, relearn_folds
from pcreport.model.model import Model

_INNER_FOLDS = 5
"""Of the cv rule within each fold. A fixed number keeps the time linear in the folds."""
Solutions = dict[str, Solution | None]
"""By model: reported, constant, covariates and all_inputs."""


def rival_problems(problem: Problem, learned: Relearned) -> dict[str, Problem]:
    """The simpler and fuller models that are shown beside the reported one."""
    design, none = problem.design, learned.spectrum.retain(0)
    rivals = {"constant": replace(problem, components=none, with_covariates=False)}
    if design.covariates:
        rivals["covariates"] = replace(problem, components=none)
    # Scaled components span the inputs even where their units differ by many powers of ten.
    every = learned.spectrum if learned.scaled else Spectrum.of(learned.moments, design, True)
    if every.rank + len(design.covariate_columns) + 1 < learned.moments.n:
        rivals["all_inputs"] = replace(problem, components=every.retain(every.rank))
    return rivals


def fit_rivals(rows: Rows, fit: Fit) -> Solutions:
    assert fit.solution is not None
    model = fit.model
    learned = Relearned(None, model.design, fit.spectrum.moments, model.components.scaled)
    problems = rival_problems(fit.solution.problem, learned)
    starts = {name: None if name == "constant" else model.coefficients for name in problems}
    solutions = run(rows, together([or_none(solve(problems[name], starts[name], 1e-8)) for name in problems]))
    return {"reported": fit.solution, "all_inputs": None} | dict(zip(problems, solutions, strict=True))


@dataclass(frozen=True)
class CrossValidation:
    predictor: Predictor | None
    """None when fewer than half of the folds have an estimate."""
    folds: int
    components: list[int]
    """The number retained in each fold that has an estimate."""


def cross_validate(
    config: Config, sampling: Sampling, model: Model, full: Solutions, splits: Sequence[Split] = ()
) -> CrossValidation:
    rows, learned = sampling.rows, relearn_folds(sampling, model.components.scaled, splits)
    problems = [fold.problem(model.family, _components_in(config, sampling, fold)) for fold in learned]
    fitted = _fit_folds(rows, problems, learned, full)
    usable = {own.split: s for own, s in zip(learned, fitted, strict=True) if s["reported"]}
    if not usable or len(usable) < len(learned) / 2:
        return CrossValidation(None, len(learned), [])
    names = tuple(name for name in full if all(solutions.get(name) for solutions in usable.values()))
    chosen = {fold: [s for name in names if (s := solutions[name])] for fold, solutions in usable.items()}
    predictor = Predictor(
        model.design,
        model.family,
        names,
        {
            fold: (own[0].problem.design, np.array([s.coefficients for s in own]))
            for fold, own in chosen.items()
        },
    )
    return CrossValidation(predictor, len(learned), [s[0].problem.components.k for s in chosen.values()])


def _components_in(config: Config, sampling: Sampling, learned: Relearned) -> int:
    training = partial(sampling.without, learned.split)
    return choose_components(config, training, learned.design, learned.spectrum, _INNER_FOLDS)[0]


def _fit_folds(
    rows: Rows, problems: list[Problem], learned: list[Relearned], full: Solutions
) -> list[Solutions]:
    assert full["reported"] is not None
    fitted: list[Solutions] = [{"reported": None} for _ in problems]
    posed = [{"reported": p} | rival_problems(p, fold) for p, fold in zip(problems, learned, strict=True)]
    if full["reported"].problem.family.name == "negative_binomial":
        # The rivals share the theta of their fold.
        tasks = [or_none(estimate(problem, full["reported"].coefficients)) for problem in problems]
        for i, solution in enumerate(run(rows, together(tasks))):
            fitted[i]["reported"] = solution
            posed[i] = rival_problems(solution.problem, learned[i]) if solution else {}

    tolerance = STRICT if is_large(rows) and full["reported"].problem.design.time else SIDE_FIT

    is_costly = len(rows) >= COSTLY_ROWS and not full["reported"].problem.design.time

    def refit(name: str, start: Solution) -> Task[None]:
        folds = [i for i, own in enumerate(posed) if name in own]
        solutions = yield from refits(
            [posed[i][name] for i in folds], start, is_large(rows), tolerance, is_costly
        )
        for i, solution in zip(folds, solutions, strict=True):
            fitted[i][name] = solution

    run(rows, together([refit(name, start) for name, start in full.items() if start]))
    return fitted
