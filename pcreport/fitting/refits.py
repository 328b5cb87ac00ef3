"""Refits of one model without a fold or a unit, each of which lies close to the full fit.

On many rows, the information barely changes on the way to such an estimate. It is then summed once for all
the refits, and each step needs only their scores, which take two matrix products between them.
"""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from pcreport.arrays import Array, Indices
from pcreport.blocks.rows import Rows, add
from pcreport.design.matrix import Matrix
from pcreport.design.sampling import LeftOut
from pcreport.design.sandwich import Sandwich
from pcreport.fitting.glm import SIDE_FIT, Solution, mean_levels, solve
from pcreport.fitting.inverse import solver
from pcreport.fitting.passes import Task, View, or_none, together
from pcreport.fitting.problem import Problem, full_offset

_MANY_ROWS = 20_000
STRICT = 1e-7
"""The tolerance of refits that must equal an outside fit, or that must keep no trace of later periods."""
_MAX_CELLS = 25_000_000
_MAX_STEPS = 15
_SLOWEST_SHRINKING = 0.2
_COVARIATE_ERROR = 1e-5
_SLIGHT_MOVE = 0.01
"""The root mean square over the rows."""
_AT_ONCE = 10
_Sums = tuple[Sandwich, Array]
"""Information and score."""


def is_large(rows: Rows) -> bool:
    return len(rows) >= _MANY_ROWS


def refits(
    problems: Sequence[Problem],
    full: Solution,
    shares_steps: bool,
    tolerance: float = SIDE_FIT,
    is_costly: bool = False,
) -> Task[list[Solution | None]]:
    """None where a refit has no estimate. The full fit is only a start, which leaves no trace in the end.

    Where passes are costly, a refit that hardly moves takes one step.
    """
    design, family = full.problem.design, full.problem.family
    is_poisson = family.name in ("poisson", "quasipoisson") and family.link == "log"
    if problems and full.problem.size == 1 and (is_poisson or not (design.offset or design.exposure)):
        # For a Poisson model, or without an offset, the estimate of a constant is the weighted mean.
        levels = zip(problems, (yield from mean_levels(problems)), strict=True)
        return [Solution(own, np.array([at]), np.nan) if np.isfinite(at) else None for own, at in levels]
    alike = all(p.design is design and p.family == family and p.with_covariates for p in problems)
    size, widest = len(design.columns), max(len(term.features) for term in design.terms)
    fits_memory = len(problems) * size * (size - widest) <= _MAX_CELLS
    found: dict[int, Solution | None] = {}
    if problems and alike and fits_memory and shares_steps:
        found |= yield from _by_shared_steps(problems, full, tolerance, is_costly)
    rest = [i for i in range(len(problems)) if i not in found]
    tasks = [or_none(solve(problems[i], full.coefficients, tolerance)) for i in rest]
    found |= zip(rest, (yield from together(tasks)), strict=True)
    return [found[i] for i in range(len(problems))]


def _by_shared_steps(
    problems: Sequence[Problem], full: Solution, tolerance: float, is_costly: bool
) -> Task[dict[int, Solution]]:
    """Those that settle quickly. The rest may have no estimate, which Newton's method will tell."""
    left_out = list(dict.fromkeys(problem.left_out for problem in problems))
    kept, *sums = yield partial(_sums, full, left_out)
    total = reduce(add, sums, kept)
    rest = {
        key: (total[0] - own[0], total[1] - own[1]) if own else total
        for key, own in zip(left_out, sums, strict=True)
    }
    solvers, parameters, scores = {}, {}, []
    for i, problem in enumerate(problems):
        information, score = rest[problem.left_out]
        if step_for := solver(information.projected(problem.components.projection)):
            solvers[i], parameters[i] = step_for, problem.nearest_parameters(full.coefficients)
            # The score at this start follows from the full fit's without a pass.
            moved = (problem.coefficients(parameters[i]) - full.coefficients)[problem.design.input_slice]
            scores.append(score - information.times_inputs(moved))
    gains, settled, small = dict.fromkeys(solvers, np.inf), {}, 0.02 * tolerance**2 * full.deviance
    for taken in range(_MAX_STEPS):
        for i, of_features in zip(list(gains), scores, strict=True):
            step = solvers[i](score := problems[i].from_features(of_features))
            parameters[i] = parameters[i] + step
            gain, last = float(step @ score), gains.pop(i)
            # The first score was only a linear guess, so the second step may be the longer.
            is_shrinking = gain <= max(_SLOWEST_SHRINKING * last, small) or (taken == 1 and np.isfinite(gain))
            if np.isfinite(last):
                is_close = gain**2 <= small * max(last, gain)
            else:
                is_close = is_costly and _is_slight(problems[i], parameters[i], full, total[0])
            if is_shrinking and is_close and _covariates_settled(problems[i], parameters[i], step, full):
                settled[i] = Solution(problems[i], parameters[i], deviance=np.nan)
            elif is_shrinking:
                gains[i] = gain
        if not gains:
            break
        coefficients = np.array([problems[i].coefficients(parameters[i]) for i in gains])
        scores = list((yield partial(_scores, [problems[i] for i in gains], coefficients)))
    return settled


def _is_slight(problem: Problem, parameters: Array, full: Solution, information: Sandwich) -> bool:
    """Whether the linear predictor has moved so little that the likelihood is all but quadratic."""
    moved, (plain, *_) = problem.coefficients(parameters) - full.coefficients, information.pieces
    if information.layout or not problem.family.curve.saturates:
        return False
    return bool(moved @ plain @ moved <= _SLIGHT_MOVE**2 * plain[0, 0])


def _covariates_settled(problem: Problem, parameters: Array, step: Array, full: Solution) -> bool:
    """A rare level hardly shows in the gain. Its information is off by about as much as it has moved."""
    own, first = problem.design.covariate_slice, 1 + problem.components.k
    errors = step[first:] * (parameters[first:] - full.coefficients[own]) * problem.design.spread[own] ** 2
    return bool((np.abs(errors) <= _COVARIATE_ERROR).all())


def _sums(full: Solution, left_out: Sequence[LeftOut | None], view: View) -> tuple[_Sums | None, ...]:
    """In terms of the features: of the rows that no refit leaves out, and of those that each does."""
    design, state = full.problem.design, full.problem.state(view, full.parameters, needs_scores=False)

    slopes = np.array([state.observed, state.score])

    def sums(matrix: Matrix, rows: Indices, count: Array) -> _Sums:
        observed, score = count * slopes.take(rows, axis=1)
        return matrix.sandwich(observed), matrix.transposed_times(score)

    removed, rest = [], view.block.count.copy()
    for piece, (rows, count) in zip(view.pieces(design, left_out), map(view.removed, left_out), strict=True):
        removed.append(sums(piece, rows, count) if len(rows) else None)
        rest[rows] -= count
    others = np.flatnonzero(rest)
    kept = sums(view.features(design).whole.take(others), others, rest[others]) if len(others) else None
    return kept, *removed


def _scores(problems: list[Problem], coefficients: Array, view: View) -> Array:
    design, family, block = problems[0].design, problems[0].family, view.block
    matrix, weight, totals = view.features(design), block.count * block.observed.weight, []
    is_weighted = (weight != 1).any()
    for start in range(0, len(problems), _AT_ONCE):
        etas = matrix.times(coefficients[start : start + _AT_ONCE])
        if design.offset or design.exposure:
            etas += full_offset(block, design)
        scores = family.score(block.observed.y, etas)
        if is_weighted:
            scores *= weight
        for problem, score in zip(problems[start:], scores, strict=False):
            rows, count = view.removed(problem.left_out)
            score[rows] *= 1 - count / block.count[rows]
        totals.append(matrix.transposed_times(scores))
    return np.vstack(totals)
