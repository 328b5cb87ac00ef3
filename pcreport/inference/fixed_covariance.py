"""The GLM's own covariance, which takes the components as known, and its measures of fit."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from pcreport.arrays import Array, Indices
from pcreport.blocks.block import Block
from pcreport.design.matrix import QuadraticForm
from pcreport.design.sampling import Sampling
from pcreport.design.sandwich import Sandwich
from pcreport.design.units import Units, UnitValues, unit_starts
from pcreport.fitting.glm import Solution
from pcreport.fitting.inverse import inverse_root
from pcreport.fitting.moments import Gram
from pcreport.fitting.passes import View
from pcreport.fitting.problem import State

_ROWS_PER_TERM = 500
"""With more, leverages are too small to matter."""


InputSums = tuple[Sandwich | None, Array, Array]
"""The observed information unless it is the expected one, then Σ w A zᵀ and Σ u z for scaled inputs z."""


@dataclass(frozen=True)
class FitSummary:
    residual_df: float
    deviance: float
    pearson_ratio: float
    dispersion: float
    df: float | None
    """Of the t quantile; None for the normal."""
    root: Array
    """Of the inverse of the expected information."""
    factor: Array
    """Of the terms' covariance."""
    input_sums: InputSums | None
    """What the influences of units start from."""


def summarise(solution: Solution, sampling: Sampling, with_inputs: bool = True) -> FitSummary | None:
    """None if the information is singular."""
    with np.errstate(all="ignore"):
        deviance, pearson, information, input_sums = sampling.rows.sum(partial(_sums, solution, with_inputs))
    if (root := inverse_root(information.whole())) is None:
        return None
    n, family = sampling.observations, solution.problem.family
    residual_df = float(n - solution.problem.size)
    dispersion = 1.0 if family.has_known_dispersion else pearson / residual_df
    if sampling.units.df is None:
        factor = root * np.sqrt(dispersion)
    else:
        meats = [_meat(solution, units, (n - 1) / residual_df) for units in sampling.groupings]
        factor = sum(meats[1:], meats[0]).factor() @ root.T @ root
    df = sampling.df(None if family.has_known_dispersion else residual_df)
    factor = solution.problem.terms(factor)
    return FitSummary(residual_df, deviance, pearson / residual_df, dispersion, df, root, factor, input_sums)


def row_sandwich(solution: Solution, sampling: Sampling, summary: FitSummary) -> Array:
    """A factor of the parameters' covariance for independent rows that does not rely on the family: HC3."""
    is_small = sampling.observations < _ROWS_PER_TERM * solution.problem.size
    form = QuadraticForm(summary.root) if is_small else None
    meat = sampling.rows.sum(partial(_squared_scores, solution, form)).whole()
    return Gram(meat, wide=False).factor() @ summary.root.T @ summary.root


def _sums(
    solution: Solution, with_inputs: bool, block: Block
) -> tuple[float, float, Sandwich, InputSums | None]:
    problem, outcome = solution.problem, block.observed
    state = problem.state(View(block), solution.parameters)
    pearson = (state.count * outcome.weight) @ (
        (outcome.y - state.mean) ** 2 / problem.family.variance(state.mean)
    )
    input_sums = _input_sums(state) if with_inputs else None
    return problem.deviance(block, state), float(pearson), state.information(False), input_sums


def _input_sums(state: State) -> InputSums:
    problem, features = state.terms.problem, state.terms.features
    return (
        None if problem.family.is_canonical else state.information(True),
        features.crossed(state.terms.formed, state.count * state.observed) / problem.components.scale,
        features.transposed_times(state.count * state.score)[problem.design.input_slice]
        / problem.components.scale,
    )


def _squared_scores(solution: Solution, form: QuadraticForm | None, block: Block) -> Sandwich:
    state = solution.problem.state(View(block), solution.parameters)
    room = np.maximum(1 - state.expected * state.terms.formed.quadratic(form), 1e-6) if form else 1.0
    return state.terms.sandwich(state.count * (state.score / room) ** 2)


def _meat(solution: Solution, units: Units, growth: float) -> Gram:
    """A survey's is that of R's svyglm, and any other is HC1."""
    if units.kind == "run":
        meat = Gram.of(units.rows.sum(partial(_run_scores, solution, units.count)), wide=False)
    else:
        meat = units.rows.sum(partial(_products, units.centred(partial(_unit_scores, solution))))
    growth *= units.count / max(units.count - 1, 1)
    return Gram(meat.values * growth, wide=False) if units.strata is None else meat


def _scores_by(solution: Solution, block: Block, groups: Indices, size: int) -> Array:
    state = solution.problem.state(View(block), solution.parameters)
    return state.terms.formed.totals(state.count * state.score, groups, size)


def _run_scores(solution: Solution, runs: int, block: Block) -> Array:
    return _scores_by(solution, block, block.unit.astype(np.intp), runs)


def _unit_scores(solution: Solution, block: Block) -> tuple[Indices, Array]:
    starts = unit_starts(block)
    which = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(block)))
    return starts, _scores_by(solution, block, which, len(starts))


def _products(scores: UnitValues, block: Block) -> Gram:
    return Gram.of(scores(block)[1], wide=False)
