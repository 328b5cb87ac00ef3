"""Each unit's influence on the coefficients, through the scaling, the PCA and the GLM, without refitting.

The symbols are those of docs/methods.md.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from pcreport.arrays import Array, Indices
from pcreport.blocks.block import Block
from pcreport.design.units import unit_starts, unit_sums
from pcreport.fitting.glm import Solution
from pcreport.fitting.inverse import inverse_root
from pcreport.fitting.passes import View
from pcreport.fitting.pca import Spectrum
from pcreport.fitting.problem import State
from pcreport.inference.component_influence import ComponentInfluence, RowTurn
from pcreport.inference.fixed_covariance import FitSummary
from pcreport.model.components import Components

_ALONE = 1e-7
"""A unit whose leverage is this close to 1 carries some term alone."""
_SMALL_LEVERAGE = 0.05
_SERIES_TERMS = 9
_ROWS_PER_CAUSE = 10


@dataclass(frozen=True)
class PcaInfluence:
    """How a row moves the scaling and turns the eigenvectors: E_i, contracted with γ and with Qᵀg."""

    n: float
    scaled: bool
    retained: Array
    dropped: Array
    b_z: Array
    g: Array
    gamma_over_gaps: Array
    g_over_gaps: Array
    squares_to_dropped: Array
    squares_to_e: Array
    gamma: Array
    sd: Array
    basis: Array
    """Takes the principal scores to the reported ones, which `gamma` and `sd` belong to."""
    turn: RowTurn

    @classmethod
    def of(cls, spectrum: Spectrum, components: Components, reported: Array, g: Array) -> Self:
        assert components.eigenvalues is not None
        own, k, n = ComponentInfluence(spectrum, components), components.k, spectrum.moments.n
        gamma = own.basis @ reported
        retained, dropped = own.retained, spectrum.vectors[:, k:]
        kept, lost = spectrum.eigenvalues[:k], spectrum.eigenvalues[k : spectrum.rank, None]
        over_gaps = 1 / (n * np.maximum(kept - lost, 1e-12 * kept))
        sums_over_gaps, h = over_gaps * (kept + lost) / 2, g @ dropped
        return cls(
            n,
            spectrum.scaled,
            retained,
            dropped,
            b_z=retained @ gamma,
            g=g,
            gamma_over_gaps=over_gaps * gamma,
            g_over_gaps=over_gaps * h[:, None],
            squares_to_dropped=dropped * (retained @ (sums_over_gaps * gamma).T),
            squares_to_e=retained * (dropped @ (sums_over_gaps * h[:, None])),
            gamma=reported,
            sd=np.sqrt(components.eigenvalues),
            basis=own.basis,
            turn=own.turn_of_rows(reported),
        )

    @cached_property
    def _edges(self) -> list[int]:
        p, k = self.retained.shape
        return list(accumulate([self.dropped.shape[1], k, 2 * k, p * self.scaled]))

    @property
    def size(self) -> int:
        return self._edges[-1] + 1

    def products(self, z: Array, out: Array) -> None:
        """What the pulls are linear in. The data's rows are columns, so that products run along memory."""
        across, t, turns, squares, one = np.split(out, self._edges)
        np.matmul(np.hstack([self.dropped, self.retained]).T, z, out=out[: len(across) + len(t)])
        turns[:], one[:] = self.turn(z, t), 1
        along = self.gamma_over_gaps @ t
        t *= self.g_over_gaps.T @ across
        across *= along
        np.square(z[: len(squares)], out=squares)

    def pulls(self, products: Array) -> Array:
        """v, e, and then the change in γ and in each score's SD as the retained components turn together."""
        across, e, turns, squares, one = np.split(products, self._edges)
        offsets, changes = self.turn.offsets, turns.copy()
        changes[: len(offsets)] -= offsets @ squares if self.scaled else offsets.sum(axis=1)[:, None] * one
        if not self.scaled:
            return np.vstack([self.dropped @ across, self.basis.T @ e, changes])
        half_b, r = self.b_z[:, None] / (2 * self.n), squares - one
        v = self.dropped @ (across - self.squares_to_dropped.T @ squares) - r * half_b
        e = e - self.squares_to_e.T @ squares - (self.retained.T * (self.g / (2 * self.n))) @ r
        if self.retained.shape[1] + self.dropped.shape[1] < len(squares):
            null = squares * half_b
            v -= null - self.retained @ (self.retained.T @ null) - self.dropped @ (self.dropped.T @ null)
        return np.vstack([v, self.basis.T @ e, changes])


@dataclass(frozen=True)
class Influence:
    solution: Solution
    pca: PcaInfluence
    root: Array
    """Of the inverse of H, the observed information."""
    cross: Array
    """Σ w A zᵀ."""

    @classmethod
    def of(cls, solution: Solution, spectrum: Spectrum, summary: FitSummary) -> Self:
        assert summary.input_sums is not None
        information, cross, g = summary.input_sums
        root = None if information is None else inverse_root(information.whole())
        components = solution.problem.components
        pca = PcaInfluence.of(spectrum, components, solution.parameters[1 : 1 + components.k], g)
        return cls(solution, pca, summary.root if root is None else root, cross)

    def of_units(self, block: Block) -> tuple[Indices, Array, Array]:
        """Each unit's first row; its influence on the jackknife's quantities; and the directions of the
        parameters that rest on one unit alone, each one standard error long at dispersion 1."""
        view, starts = View(block), unit_starts(block)
        state, size = self.solution.problem.state(view, self.solution.parameters), len(self.root)
        whitened, causes = state.terms.formed.times(self.root).T, self._products(view, size)
        if block.cluster is None:
            own, alone = _own_step_of_rows(whitened, state)
        else:
            causes = unit_sums(starts, block.count, causes.T).T
            own, alone = _own_step_of_clusters(whitened, state, starts)
        causes[:size] = own.T
        is_long = self.pca.n > _ROWS_PER_CAUSE * len(causes)
        return starts, (self._composed @ causes if is_long else self._of_causes(causes)).T, alone @ self.root

    def pulls(self, view: View) -> Array:
        return self.pca.pulls(self._products(view, 0))

    def _products(self, view: View, spare: int) -> Array:
        """After some spare rows."""
        products = np.empty((spare + self.pca.size, len(view.block)))
        products[:spare] = 0
        self.pca.products(_standardized(self.solution, view).T, own := products[spare:])
        if self.solution.problem.design.frozen:
            own[:] = 0
        elif view.block.sampling_weight is not None:
            own *= view.block.sampling_weight
        return products

    def _of_causes(self, causes: Array) -> Array:
        return self.quantities(causes[: len(self.root)], self.pca.pulls(causes[len(self.root) :]))

    @cached_property
    def _composed(self) -> Array:
        """All the linear steps as one matrix."""
        return self._of_causes(np.eye(len(self.root) + self.pca.size))

    def quantities(self, own: Array, pulls: Array) -> Array:
        """It is linear in both. The units are columns."""
        problem, pca = self.solution.problem, self.pca
        p, k = pca.retained.shape
        v, e, turned, growth = np.split(pulls, [p, p + k, p + 2 * k])
        whitened = own - self._cross_whitened @ v + self.root[:, 1 : 1 + k] @ e
        gamma = self.root[:, 1 : 1 + k].T @ whitened + turned
        influence = np.empty((len(problem.design.columns) + 2 * k, own.shape[1]))
        np.matmul(self._to_features, whitened, out=influence[: -2 * k])
        influence[problem.design.input_slice] += v / problem.components.scale[:, None]
        influence[-2 * k : -k] = gamma
        influence[-k:] = gamma * pca.sd[:, None] + pca.gamma[:, None] * growth
        return influence

    @cached_property
    def _cross_whitened(self) -> Array:
        return self.root @ self.cross

    @cached_property
    def _to_features(self) -> Array:
        return self.solution.problem.coefficients(self.root).T


def _standardized(solution: Solution, view: View) -> Array:
    features = view.features(solution.problem.design)
    z: Array = features.inputs - features.origin
    z *= 1 / solution.problem.components.scale
    return z


def scaled_scores(length: Array, state: State) -> Array:
    """u_i / (1 - leverage), and 0 for a row that carries a term alone."""
    room = 1 - state.observed * length
    return state.score / np.where(np.abs(room) < _ALONE, np.inf, room)


def _own_step_of_rows(whitened: Array, state: State) -> tuple[Array, Array]:
    """(H - H_i)⁻¹ A_i u_i, in coordinates where H is the identity."""
    length = np.einsum("ij,ij->i", whitened, whitened)
    alone = np.abs(1 - state.observed * length) < _ALONE
    steps = whitened * scaled_scores(length, state)[:, None]
    return steps, whitened[alone] * np.sqrt(np.abs(state.observed[alone]))[:, None]


def _own_step_of_clusters(whitened: Array, state: State, starts: Indices) -> tuple[Array, Array]:
    weight, sizes = state.count * state.observed, np.diff(starts, append=len(whitened))
    scores = unit_sums(starts, state.count * state.score, whitened)
    leverage = np.add.reduceat(np.abs(weight) * np.einsum("ij,ij->i", whitened, whitened), starts)
    # With little leverage, a short power series inverts I - H_i without forming a matrix per cluster.
    small = leverage <= _SMALL_LEVERAGE
    steps, series_weight = scores, weight * np.repeat(small, sizes)
    largest = leverage[small].max(initial=1e-12)
    for _ in range(min(_SERIES_TERMS, int(np.log(1e-12) / np.log(max(largest, 1e-12))))):
        along = series_weight * np.einsum("ij,ij->i", whitened, np.repeat(steps, sizes, axis=0))
        steps = scores + unit_sums(starts, along, whitened)
    steps, alone = steps.copy(), [whitened[:0]]
    for i in np.flatnonzero(~small):
        rows = slice(starts[i], starts[i] + sizes[i])
        basis = np.linalg.qr(whitened[rows].T)[0]
        within = whitened[rows] @ basis
        values, vectors = np.linalg.eigh((within.T * weight[rows]) @ within)
        vectors, is_alone = basis @ vectors, np.abs(1 - values) < _ALONE
        steps[i] = vectors @ (scores[i] @ vectors / np.where(is_alone, np.inf, 1 - values))
        alone.append(vectors[:, is_alone].T)
    return steps, np.vstack(alone)
