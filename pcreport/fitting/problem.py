"""One GLM to be fitted: its terms, its rows, and what a block contributes to its likelihood."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.design.design import Design
from pcreport.design.features import FeatureColumns
from pcreport.design.matrix import Matrix
from pcreport.design.sampling import LeftOut, without
from pcreport.design.sandwich import Sandwich, with_scores
from pcreport.fitting.passes import View
from pcreport.model.components import Components
from pcreport.model.families import Family

_FEW_INPUTS = 24
_WELL_CONDITIONED = 1e-3


def full_offset(block: Block, design: Design) -> Array:
    return block.observed.with_exposure if design.exposure else block.observed.offset


@dataclass(frozen=True)
class TermColumns:
    """A problem's columns. Scores stand in place of the inputs, but are worked out only where that pays."""

    problem: "Problem"
    view: View
    needs_scores: bool
    """Whether they will be worked out anyway, for the information or for leverages."""

    @property
    def features(self) -> FeatureColumns:
        return self.view.features(self.problem.design)

    @property
    def formed(self) -> Matrix:
        own = self.problem
        return self.view.projected(own.design, own.components.projection, own.with_covariates)

    @property
    def _is_formed(self) -> bool:
        problem, is_wide = self.problem, len(self.view.block) < len(self.problem.design.inputs)
        return problem.forms_scores or is_wide or (self.needs_scores and not problem.spans_most_inputs)

    def times(self, parameters: Array) -> Array:
        if self._is_formed:
            return self.formed.times(parameters)
        return self.features.times(self.problem.coefficients(parameters))

    def transposed_times(self, values: Array) -> Array:
        if self._is_formed:
            return self.formed.transposed_times(values)
        return self.problem.from_features(self.features.transposed_times(values))

    def sandwich(self, weights: Array) -> Sandwich:
        if self.problem.spans_most_inputs:
            return self.features.sandwich(weights).projected(self.problem.components.projection)
        return self.formed.sandwich(weights)


@dataclass(frozen=True)
class State:
    """A block's rows at some parameters. Score and information are of one copy of each row."""

    terms: TermColumns
    count: Array
    eta: Array
    mean: Array
    score: Array
    expected: Array
    observed: Array

    def information(self, observed: bool) -> Sandwich:
        return self.terms.sandwich(self.count * (self.observed if observed else self.expected))

    def total_score(self) -> Array:
        return self.terms.transposed_times(self.count * self.score)


@dataclass(frozen=True)
class Problem:
    """The parameters are the level at the design's centre, then the scores' and covariates' coefficients."""

    design: Design
    family: Family
    components: Components
    left_out: LeftOut | None = None
    with_covariates: bool = True

    @property
    def size(self) -> int:
        return 1 + self.components.k + len(self.design.covariate_columns) * self.with_covariates

    @cached_property
    def forms_scores(self) -> bool:
        """Whether products with the terms are quicker from the scores than from the inputs."""
        is_cheap = len(self.design.inputs) <= _FEW_INPUTS and not self.spans_most_inputs
        return is_cheap or not (self.components.k and self.with_covariates)

    @cached_property
    def spans_most_inputs(self) -> bool:
        """And has no component so small that sums over the inputs would blur it."""
        variances, (p, k) = self.components.eigenvalues, self.components.weights.shape
        assert variances is not None
        return self.with_covariates and 2 * k > p and variances.min() > _WELL_CONDITIONED * variances.max()

    @property
    def term_names(self) -> list[str]:
        return ["Intercept", *self.components.ids, *self.design.covariate_columns][: self.size]

    @property
    def term_spread(self) -> Array:
        assert self.components.eigenvalues is not None
        covariates = self.design.spread[self.design.covariate_slice]
        return np.concatenate([[1.0], np.sqrt(self.components.eigenvalues), covariates])[: self.size]

    def coefficients(self, parameters: Array) -> Array:
        """The coefficient of each feature. It also maps each row of a matrix, as it is linear."""
        k = self.components.k
        inputs = parameters[..., 1 : 1 + k] @ self.components.projection.T
        covariates = parameters[..., 1 + k :]
        if not self.with_covariates:
            covariates = np.zeros((*inputs.shape[:-1], len(self.design.covariate_columns)))
        return np.concatenate([parameters[..., :1], inputs, covariates], axis=-1)

    def terms(self, parameters: Array) -> Array:
        """The parameters as they are reported, with the intercept for covariates that are not centred."""
        terms = parameters.copy()
        terms[..., 0] -= terms[..., 1 + self.components.k :] @ self.design.center[self.design.covariate_slice]
        return terms

    def nearest_parameters(self, coefficients: Array) -> Array:
        design, components = self.design, self.components
        scores = (coefficients[design.input_slice] * components.scale) @ components.directions
        return np.concatenate([coefficients[:1], scores, coefficients[design.covariate_slice]])[: self.size]

    def counts(self, view: View) -> Array:
        return view.block.count if self.left_out is None else without(view.block, view.removed(self.left_out))

    def from_features(self, sums: Array) -> Array:
        """Sums over the features as sums over the parameters' terms: the transpose of `coefficients`."""
        return with_scores(sums, self.components.projection)[..., : self.size]

    def state(self, view: View, parameters: Array, needs_scores: bool = True) -> State:
        block, terms = view.block, TermColumns(self, view, needs_scores)
        eta = terms.times(parameters) + full_offset(block, self.design)
        count = self.counts(view)
        if self.left_out is not None:
            # A row that is left out must not be able to overflow or to leave the link's range.
            eta[count == 0] = self.family.curve.of_mean(0.5)
        mean, weight = self.family.inside(self.family.mean(eta)), block.observed.weight
        derivatives = self.family.derivatives(block.observed.y, eta, mean)
        return State(
            terms,
            count,
            eta,
            mean,
            *(own * weight if block.observed.is_weighted else own for own in derivatives),
        )

    def deviance(self, block: Block, state: State) -> float:
        return float(
            (state.count * block.observed.weight)
            @ self.family.exact_deviance(block.observed.y, state.eta, state.mean)
        )
