"""The total covariance: the jackknife of scaling, PCA and GLM together.

Its quantities are the features' coefficients, then the components' own, and then those per SD of the score.
The weights and correlations come last, and only their variances are kept.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from pcreport.arrays import Array, Indices
from pcreport.blocks.block import Block
from pcreport.design.sampling import Sampling
from pcreport.design.units import UnitKind, Units, UnitValues, strata_of, unit_copies
from pcreport.fitting.fit import Fit
from pcreport.fitting.glm import Solution
from pcreport.fitting.moments import Gram
from pcreport.fitting.passes import run
from pcreport.fitting.pca import Spectrum
from pcreport.fitting.refits import STRICT, is_large, refits
from pcreport.fitting.relearning import relearn
from pcreport.fitting.rotation import rotated
from pcreport.inference.coded_influence import CodedInfluence
from pcreport.inference.component_influence import ComponentInfluence
from pcreport.inference.fixed_covariance import FitSummary, row_sandwich
from pcreport.inference.influence import Influence
from pcreport.model.components import Components
from pcreport.model.model import Model, Uncertainty

MAX_EXACT_UNITS = 200
REFITTED_SHARE = 0.02
MAX_REFITS = 20
MAX_LOADING_INPUTS = 200
MAX_LOADINGS = 2_000
_LOADING_CELLS = 3_000_000


@dataclass(frozen=True)
class Leaders:
    """Units that may hold a large share of some coefficient's variance."""

    ids: list[int]
    rows: list[int]
    strata: list[int]
    copies: Array
    influence: Array

    @classmethod
    def of(cls, block: Block, starts: Indices, copies: Array, influence: Array) -> "Leaders":
        columns = (block.unit, block.row, strata_of(block))
        return cls(*(column[starts].tolist() for column in columns), copies=copies, influence=influence)  # type: ignore[misc]

    def take(self, chosen: Sequence[int]) -> "Leaders":
        chosen = list(chosen)
        ids, rows, strata = ([own[i] for i in chosen] for own in (self.ids, self.rows, self.strata))
        return Leaders(ids, rows, strata, self.copies[chosen], self.influence[chosen])

    def __add__(self, other: "Leaders") -> "Leaders":
        copies, influence = np.append(self.copies, other.copies), np.vstack([self.influence, other.influence])
        return Leaders(
            self.ids + other.ids, self.rows + other.rows, self.strata + other.strata, copies, influence
        )

    def largest_shares(self, variances: Array) -> Array:
        squares = self.influence[:, : len(variances)] ** 2
        return np.asarray((squares / np.where(variances > 0, variances, np.inf)).max(axis=1, initial=0))

    @property
    def weighted(self) -> Array:
        return self.influence * np.sqrt(self.copies)[:, None]


@dataclass(frozen=True)
class Jackknife:
    method: Literal["exact", "influence"]
    total: Gram
    unsupported: Array | None
    leaders: Leaders
    refits: int
    loadings: Array | None = None
    """The variances of the weights and correlations, where refits gave them."""


def with_intervals(
    sampling: Sampling, fit: Fit, summary: FitSummary, level: float
) -> tuple[Model, Jackknife, Array | None]:
    """The model with both covariances, the jackknife of the scarcest units, and the `loading_errors`."""
    wide, size = fit.spectrum.moments.scatter.wide, _size(fit)
    found = {
        units.kind: _exact(units, partial(_refit_without, units, fit), wide, size)
        or _from_influences(units, fit, summary)
        for units in sampling.groupings
    }
    main, m = found[sampling.units.kind], len(fit.model.coefficients)
    factor = sum((own.total for own in found.values() if own is not main), main.total).factor()
    lone = [own.unsupported for own in found.values() if own.unsupported is not None]
    unsupported = np.vstack(lone)[:, :m] if lone else None
    uncertainty = Uncertainty(
        level,
        summary.df,
        summary.factor,
        factor[:, :m],
        unsupported,
        max(own.method for own in found.values()),
        factor[:, m:],
    )
    return replace(fit.model, uncertainty=uncertainty), main, loading_errors(sampling, fit, found)


def loading_errors(
    sampling: Sampling, fit: Fit, found: dict[UnitKind, Jackknife] | None = None
) -> Array | None:
    """Of the weights and of the correlations, each inputs by components. None if they are too many."""
    if not _has_loading_errors(fit):
        return None
    total = np.zeros(2 * fit.model.components.weights.size)
    for units in sampling.groupings:
        own = found[units.kind] if found else _exact(units, partial(_refit_without, units, fit), False, 0)
        total += own.loadings if own and own.loadings is not None else _loading_variances(units, fit)
    return np.sqrt(total).reshape(2, *fit.model.components.weights.shape)


def _has_loading_errors(fit: Fit) -> bool:
    weights = fit.model.components.weights
    return not fit.spectrum.frozen and len(weights) <= MAX_LOADING_INPUTS and weights.size <= MAX_LOADINGS


def _size(fit: Fit) -> int:
    """The number of quantities before the weights and correlations."""
    return len(fit.model.coefficients) + 2 * fit.model.components.k


def robust_factor(sampling: Sampling, solution: Solution, summary: FitSummary) -> Array:
    """Of the features' coefficients, for a model on all the inputs, in which the PCA plays no part."""
    problem = solution.problem
    if sampling.units.df is None:
        return problem.coefficients(row_sandwich(solution, sampling, summary))

    def refit(units: Units, chosen: Leaders) -> Array:
        problems = [replace(problem, left_out=unit) for unit in map(units.unit, chosen.ids, chosen.strata)]
        solutions = run(units.rows, refits(problems, solution, is_large(units.rows), STRICT))
        return np.array([solution.coefficients - (s.coefficients if s else np.nan) for s in solutions])

    exact = [_exact(units, partial(refit, units), False) for units in sampling.groupings]
    factors = [own.total.factor() for own in exact if own]
    if len(factors) < len(exact):
        # The sandwich serves many units, and also those without which there is no estimate.
        centred = summary.factor.copy()
        centred[:, 0] += (
            centred[:, 1 + problem.components.k :] @ problem.design.center[problem.design.covariate_slice]
        )
        return problem.coefficients(centred)
    return np.vstack(factors)


def _matched(fit: Fit, refit: Spectrum) -> Components:
    """Each of the full fit's components takes the refit's that correlates with it most, with its sign."""
    ours, spectrum = fit.model.components, fit.spectrum
    if spectrum.frozen:
        return ours
    theirs = rotated(refit.retain(ours.k), ours) if ours.rotated else refit.retain(ours.k)
    assert theirs.eigenvalues is not None
    weights = theirs.projection * ours.scale[:, None]
    spreads = np.sqrt(spectrum.eigenvalues[: spectrum.rank] @ (spectrum.vectors.T @ weights) ** 2)
    correlations = ours.loadings.T @ weights / spreads
    match = np.abs(correlations).argmax(axis=1)
    if ours.rotated and len(set(match)) < ours.k:
        # Rotated directions need every component, so here the best pairing decides.
        from scipy.optimize import linear_sum_assignment

        match = linear_sum_assignment(np.abs(correlations), maximize=True)[1]
    signs = np.where(correlations[np.arange(ours.k), match] < 0, -1, 1)
    return replace(theirs, weights=theirs.weights[:, match] * signs, eigenvalues=theirs.eigenvalues[match])


def _quantities(fit: Fit, spectrum: Spectrum, components: Components, solution: Solution | None) -> Array:
    parts = [components.weights, spectrum.correlations(components)] if _has_loading_errors(fit) else []
    if solution:
        standardized = solution.coefficients[fit.model.design.input_slice] * components.scale
        parts[:0] = (
            solution.coefficients,
            standardized @ components.directions,
            standardized @ components.loadings,
        )
    return np.concatenate(parts, axis=None)


def _refit_without(units: Units, fit: Fit, chosen: Leaders) -> Array:
    """How far each unit moves the quantities; NaN where the rest have no finite estimate."""
    model, moves = fit.model, []
    full = _quantities(fit, fit.spectrum, model.components, fit.solution)
    left_out, k = list(map(units.unit, chosen.ids, chosen.strata)), model.components.k
    for batch in relearn(units.rows, model.design, model.components.scaled, left_out, k):
        solutions: list[Solution | None] = [None] * len(batch)
        if fit.solution:
            # Rotation changes no prediction, so it can wait until the GLM is fitted.
            problems = [learned.problem(model.family, k) for learned in batch]
            solutions = run(units.rows, refits(problems, fit.solution, is_large(units.rows), STRICT))
        for spectrum, solution in zip((own.spectrum for own in batch), solutions, strict=True):
            # A component that vanishes with one unit rests on that unit alone.
            is_whole = spectrum.rank >= k and (solution or not fit.solution)
            moves.append(
                full - (_quantities(fit, spectrum, _matched(fit, spectrum), solution) if is_whole else np.nan)
            )
    return np.array(moves).reshape(len(left_out), len(full))


def _every_unit(block: Block) -> Leaders:
    starts = np.unique(block.unit, return_index=True)[1]
    return Leaders.of(block, starts, unit_copies(block, starts), np.empty((len(starts), 0)))


def _exact(
    units: Units, refit: Callable[[Leaders], Array], wide: bool, size: int | None = None
) -> Jackknife | None:
    """The quantities from `size` on are the weights and correlations."""
    if units.count > MAX_EXACT_UNITS:
        return None
    every = units.rows.sum(_every_unit)
    every = every.take(np.unique(np.array(every.ids, dtype=np.uint64), return_index=True)[1].tolist())
    moves = refit(every)
    if np.isnan(moves).any():
        return None
    fellows = np.equal.outer(every.strata, every.strata) * every.copies
    sizes = fellows.sum(axis=1, keepdims=True)
    moves = (moves - fellows @ moves / sizes) * np.sqrt((sizes - 1) / sizes)
    every, loadings = replace(every, influence=moves[:, :size]), every.copies @ moves[:, size:] ** 2
    return Jackknife("exact", Gram.of(every.weighted, wide), None, every, units.count, loadings)


def _loading_variances(units: Units, fit: Fit) -> Array:
    """In one pass. Of very many units, a hashed share stands for them all, without regard to strata."""
    design, components = fit.model.design, fit.model.components
    units = units.in_one_piece()
    step = -(-min(units.count, len(units.rows)) * components.weights.size // _LOADING_CELLS)
    values: UnitValues = partial(ComponentInfluence(fit.spectrum, components).of_units, design)
    squares, count = units.rows.sum(partial(_squares, values if step > 1 else units.centred(values), step))
    return np.asarray(squares * units.count / count)


def _squares(values: UnitValues, step: int, block: Block) -> tuple[Array | float, float]:
    block = block.take((block.unit >> np.uint64(20)) % np.uint64(step) == 0)
    if not len(block):
        return 0.0, 0.0
    starts, moves = values(block)
    copies = unit_copies(block, starts)
    return copies @ moves**2, float(copies.sum())


@dataclass(frozen=True)
class _Pass:
    total: Gram
    variances: Array
    """Of the centred features' coefficients, so that the origin of an input's scale picks no unit."""
    alone: Gram
    leaders: Leaders

    def __add__(self, other: "_Pass") -> "_Pass":
        variances, leaders = self.variances + other.variances, self.leaders + other.leaders
        still_leading = leaders.largest_shares(variances) > REFITTED_SHARE
        kept = leaders.take(np.flatnonzero(still_leading).tolist())
        return _Pass(self.total + other.total, variances, self.alone + other.alone, kept)


def _plain_values(influence: Influence, block: Block) -> tuple[Indices, Array]:
    return influence.of_units(block)[:2]


def _one_pass(
    influence: Influence, centred: UnitValues | None, wide: bool, replaced: dict[int, float], block: Block
) -> _Pass:
    starts, moves, alone = influence.of_units(block)
    moves = centred(block)[1] if centred else moves
    ids, copies = block.unit[starts], unit_copies(block, starts)
    for unit, count in replaced.items():
        copies[ids == np.uint64(unit)] -= count
    total = Gram.of(moves if (copies == 1).all() else moves * np.sqrt(copies)[:, None], wide)
    own = moves[:, : len(influence.solution.coefficients)]
    variances = total.diagonal[: own.shape[1]]
    # A unit that leads overall must lead within its own block.
    limits = np.sqrt(REFITTED_SHARE * variances)
    led = np.maximum(own.max(axis=0), -own.min(axis=0)) > limits
    leading = np.flatnonzero((np.abs(own[:, led]) > limits[led]).any(axis=1) & (copies > 0))
    leaders = Leaders.of(block, starts[leading], copies[leading], moves[leading])
    return _Pass(total, variances, Gram.of(alone, wide=False), leaders)


def _coded_pass(units: Units, influence: Influence) -> _Pass:
    coded, m = CodedInfluence.of(influence), len(influence.solution.coefficients)
    total = Gram(coded.covariance(units.rows), wide=False)
    keep = coded.leaders(total.diagonal[:m], REFITTED_SHARE, MAX_REFITS)
    suspects = keep(units.rows.gather(keep))
    starts, moves, alone = influence.of_units(suspects)
    leaders = Leaders.of(suspects, starts, suspects.count, moves)
    leading = np.flatnonzero(leaders.largest_shares(total.diagonal[:m]) > REFITTED_SHARE)
    return _Pass(total, total.diagonal[:m], Gram.of(alone, wide=False), leaders.take(leading.tolist()))


def _from_influences(units: Units, fit: Fit, summary: FitSummary) -> Jackknife:
    assert fit.solution is not None
    units, wide = units.in_one_piece(), fit.spectrum.moments.scatter.wide
    influence = Influence.of(fit.solution, fit.spectrum, summary)
    centred = None if units.strata is None else units.centred(partial(_plain_values, influence))
    one_pass, width = partial(_one_pass, influence, centred, wide), influence.pca.size + 2 * _size(fit)
    is_coded = units.df is None and fit.model.design.has_codes and not wide
    first = _coded_pass(units, influence) if is_coded else units.sum(partial(one_pass, {}), width)
    leaders = _most_influential(first)
    moves = _refit_without(units, fit, leaders)[:, : _size(fit)]
    if units.strata is not None:
        moves *= np.sqrt(1 - 1 / units.strata[leaders.strata])[:, None]
    refitted = np.isfinite(moves.sum(axis=1))
    total, exact = (
        first.total,
        replace(leaders, influence=np.where(refitted[:, None], moves, leaders.influence)),
    )
    if refitted.any():
        replaced = dict(zip(leaders.ids, leaders.copies, strict=True))
        total = total.without(leaders.weighted) or units.sum(partial(one_pass, replaced), width).total
        total += Gram.of(exact.weighted, wide)
    unsupported = None
    if first.alone.diagonal.any():
        lone = first.alone.factor() * np.sqrt(summary.dispersion)
        gamma = lone[:, 1 : 1 + fit.model.components.k]
        per_sd = gamma * influence.pca.sd
        unsupported = np.hstack([fit.solution.problem.coefficients(lone), gamma, per_sd])
        total += Gram.of(unsupported, wide)
    return Jackknife("influence", total, unsupported, exact, int(leaders.copies[refitted].sum()))


def _most_influential(first: _Pass) -> Leaders:
    shares = first.leaders.largest_shares(first.variances)
    ranked = first.leaders.take(np.argsort(-shares, kind="stable").tolist())
    # Each copy of a row takes a place, as it would if the row were repeated.
    copies = np.diff(np.minimum(np.cumsum(ranked.copies), MAX_REFITS), prepend=0)
    return replace(ranked, copies=copies).take(np.flatnonzero(copies).tolist())
