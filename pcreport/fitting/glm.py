"""Maximum likelihood for a GLM, by Newton's method on sums over blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np

from pcreport.arrays import Array
from pcreport.design.sandwich import Sandwich
from pcreport.fitting.inverse import solver
from pcreport.fitting.passes import NotEstimableError, Task, View
from pcreport.fitting.problem import Problem, full_offset

# The last step is taken once it would gain less than this, in units of chi-square. Newton's method
# squares the error, so the estimate is then far closer still.
EXACT = 1e-10
SIDE_FIT = 1e-5
MAX_STEPS = 100
MAX_THETA = 1e6
_MANY_ROWS, _SMALL_MOVE = 20_000, 0.005
COSTLY_ROWS = 200_000
"""From here, no pass is made only to confirm an estimate."""
_RUNAWAY_STEP = 0.01
_EDGE_MARGIN = 1e-10


class FitError(NotEstimableError):
    def __init__(self, cause: Literal["rank", "infinite", "convergence"], direction: Array) -> None:
        """`direction` tells, per SD of each term, how much that term has to do with the failure."""
        super().__init__(cause, direction)
        self.cause, self.direction = cause, direction


@dataclass(frozen=True)
class Solution:
    problem: Problem
    parameters: Array
    deviance: float
    """NaN for a refit, which does not need it."""

    @cached_property
    def coefficients(self) -> Array:
        return self.problem.coefficients(self.parameters)


def solve(problem: Problem, start: Array | None = None, tolerance: float = SIDE_FIT) -> Task[Solution]:
    """`start` holds the features' coefficients of a similar model. Theta, if any, stays as it is."""
    if start is not None:
        try:
            return (yield from _newton(problem, problem.nearest_parameters(start), tolerance))
        except FitError:
            pass  # The start may be to blame.
    found, errors = [], []
    for starting in (start_at_the_mean, _start_at_the_data):
        try:
            found.append((yield from _newton(problem, (yield from starting(problem)), tolerance)))
        except FitError as error:
            errors.append(error)
        if problem.family.has_one_maximum and (found or errors[0].cause != "convergence"):
            break
    if not found:
        raise errors[0]
    return min(found, key=lambda solution: solution.deviance)


def start_at_the_mean(problem: Problem) -> Task[Array]:
    parameters = np.zeros(problem.size)
    parameters[:1] = yield from mean_levels([problem])
    if not np.isfinite(parameters[0]):
        raise FitError("infinite", np.eye(problem.size)[0])
    return parameters


def mean_levels(problems: Sequence[Problem]) -> Task[Array]:
    """The constant that gives the mean response, for problems that differ in their rows."""
    weight, response, scale, offset = yield partial(_start_sums, problems)
    with np.errstate(all="ignore"):
        if problems[0].family.link == "log":
            return np.asarray(np.log(response / scale) - _usual_offset(problems[0]))
        return np.asarray(problems[0].family.curve.of_mean(response / weight) - offset / weight)


def _start_at_the_data(problem: Problem) -> Task[Array]:
    """As R does: one step of weighted least squares from means that all but equal the responses."""
    information, moments = yield partial(_working_sums, problem)
    if (step_for := solver(information)) is None:
        raise FitError("convergence", np.zeros(problem.size))
    return step_for(moments)


def estimate(problem: Problem, start: Array | None = None, tolerance: float = SIDE_FIT) -> Task[Solution]:
    """Like `solve`, but it estimates a negative binomial's theta too."""
    solution = yield from solve(problem, start, tolerance)
    if problem.family.name != "negative_binomial":
        return solution
    for _ in range(MAX_STEPS):
        theta = solution.problem.family.theta or 1.0
        slope, curvature = yield partial(_theta_sums, solution)
        step = np.clip(-slope / curvature if curvature < 0 else np.sign(slope), -1.5, 1.5)
        family = replace(problem.family, theta=min(float(theta * np.exp(step)), MAX_THETA))
        solution = yield from solve(replace(problem, family=family), solution.coefficients, tolerance)
        if abs(slope * step) < tolerance**1.5 or abs(step) < 1e-9 or theta == family.theta:
            break
    return solution


def _newton(problem: Problem, parameters: Array, tolerance: float) -> Task[Solution]:
    family, spread = problem.family, problem.term_spread
    is_linear = (family.name, family.link) == ("gaussian", "identity")
    step, first, previous, observed = np.zeros_like(parameters), None, np.inf, True
    met_edge, step_for, keeps_information, last_gain = False, None, False, 0.0
    for _ in range(MAX_STEPS):
        n, deviance, score, information = yield partial(
            _step_sums, problem, parameters, observed, keeps_information
        )
        if not deviance <= previous + 1e-9 * abs(previous):
            if first is None:
                break
            step, met_edge = step / 2, met_edge or (family.has_edge and bool(np.isnan(deviance)))
            parameters = parameters - step
            continue
        step_for = step_for if keeps_information else solver(information)
        if step_for is None and observed:
            observed = False  # Far from the estimate, the observed information need not be positive.
            continue
        if first is None and (step_for is None or n <= problem.size):
            raise FitError("rank", _weakest_direction(information.whole()))
        if step_for is None:
            break
        first = deviance if first is None else first
        step, previous, observed = step_for(score), deviance, True
        parameters, gain, stride = parameters + step, float(step @ score), np.abs(step * spread).max()
        is_fresh = n >= COSTLY_ROWS and not keeps_information
        left = _gain_left(gain, last_gain, stride, tolerance) if is_fresh else gain
        # The information hardly changes over a step that moves no row's linear predictor far.
        keeps_information, last_gain = n >= _MANY_ROWS and stride < _SMALL_MOVE, gain
        running = family.curve.saturates and stride > _RUNAWAY_STEP
        settled = left <= tolerance * deviance / n or stride <= 1e-10 * np.abs(parameters * spread).max()
        if (settled and not running) or (is_linear and tolerance == SIDE_FIT):
            if family.has_edge and (yield partial(_rows_at_edge, problem, parameters, step)):
                raise FitError("convergence", step * spread)
            return Solution(problem, parameters, max(deviance - gain, 0.0))
        if running and (gain <= EXACT * first / n or _separates(problem, deviance)):
            break
    is_infinite = family.curve.saturates and not met_edge and np.abs(step * spread).max() > _RUNAWAY_STEP
    raise FitError("infinite" if is_infinite else "convergence", step * spread)


def _separates(problem: Problem, deviance: float) -> bool:
    """A single row on the wrong side of one half would add 2 log 2."""
    design = problem.design
    is_plain = not (design.trials or design.weights or design.sampling_weights)
    return bool(design.event) and is_plain and not (design.offset or design.exposure) and deviance < 1


def _gain_left(gain: float, last_gain: float, stride: float, tolerance: float) -> float:
    """A cautious forecast of the next step's gain, since each step squares the error.

    A rare level hardly shows in the gain, so the stride must be short too.
    """
    is_short = stride**2 < np.sqrt(tolerance) / 100
    return min(gain, 10 * gain * (gain / last_gain) ** 2) if is_short and last_gain > 0 else gain


def _weakest_direction(information: Array) -> Array:
    size = np.sqrt(np.abs(np.diag(information)))
    size = np.where(size > 0, size, 1)
    direction: Array = np.linalg.eigh(np.nan_to_num(information / size / size[:, None]))[1][:, 0]
    return direction


def _start_sums(problems: Sequence[Problem], view: View) -> Array:
    outcome, design = view.block.observed, problems[0].design
    shift = np.exp(outcome.offset - _usual_offset(problems[0])) if design.offset else 1
    values = [np.ones(len(view.block)), outcome.y, outcome.scale * shift, full_offset(view.block, design)]
    weighted = np.array(values) * outcome.weight
    return np.transpose([weighted @ problem.counts(view) for problem in problems])


def _usual_offset(problem: Problem) -> float:
    return problem.design.offset.center if problem.design.offset else 0.0


def _working_sums(problem: Problem, view: View) -> tuple[Sandwich, Array]:
    block, family, outcome = view.block, problem.family, view.block.observed
    mean = outcome.y + 0.1 * (family.is_count or family.name == "tweedie")
    if family.is_proportion:
        mean = (outcome.weight * outcome.y + 0.5) / (outcome.weight + 1)
    eta, slope = family.curve.of_mean(mean), family.curve.slope
    weight = problem.counts(view) * outcome.weight * slope(eta, mean) ** 2 / family.variance(mean)
    working = eta + (outcome.y - mean) / slope(eta, mean) - full_offset(block, problem.design)
    # A Gaussian response may lie where the link has no value.
    usable, terms = np.isfinite(weight * working), problem.state(view, np.zeros(problem.size)).terms
    weight, working = np.where(usable, [weight, working], 0.0)
    return terms.sandwich(weight), terms.transposed_times(weight * working)


def _step_sums(
    problem: Problem, parameters: Array, observed: bool, keeps_information: bool, view: View
) -> tuple[float, float, Array, Sandwich | None]:
    state = problem.state(view, parameters, needs_scores=not keeps_information)
    deviance = problem.deviance(view.block, state)
    return (
        state.count.sum(),
        deviance,
        state.total_score(),
        None if keeps_information else state.information(observed),
    )


def _rows_at_edge(problem: Problem, parameters: Array, step: Array, view: View) -> int:
    """Rows whose mean has left the link's range, or would after a slight push along the last step."""
    push = step * (_EDGE_MARGIN * np.abs(parameters * problem.term_spread).max())
    push /= np.abs(step * problem.term_spread).max() or 1
    states = (problem.state(view, parameters + by * push, needs_scores=False) for by in (-1, 1))
    return sum(int(np.isnan(state.mean).sum()) for state in states)


def _theta_sums(solution: Solution, view: View) -> tuple[float, float]:
    """The first two derivatives of the log-likelihood in log(theta)."""
    from scipy.special import digamma, polygamma

    theta, y = solution.problem.family.theta or 1.0, view.block.observed.y
    state = solution.problem.state(view, solution.parameters, needs_scores=False)
    weight, total = state.count * view.block.observed.weight, theta + state.mean
    counts, which = np.unique(y, return_inverse=True)
    first = (digamma(theta + counts) - digamma(theta))[which] - np.log1p(state.mean / theta)
    second = (polygamma(1, theta + counts) - polygamma(1, theta))[which] + state.mean / (theta * total)
    slope = theta * (weight @ (first + (state.mean - y) / total))
    return slope, slope + theta**2 * (weight @ (second + (y - state.mean) / total**2))
