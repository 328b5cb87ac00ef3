"""A block's features, with the inputs left where they lie. Centring a copy costs more than most products."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.block import Block, block_property
from pcreport.design.design import Design
from pcreport.design.matrix import Matrix
from pcreport.design.sandwich import Sandwich


@dataclass(frozen=True)
class FeatureColumns:
    inputs: Array
    origin: Array
    """What is still to be subtracted from the inputs."""
    rest: Matrix
    """The constant and the covariates."""

    @classmethod
    def of(cls, design: Design, block: Block) -> Self:
        return cls(*design.uncentred_inputs(block), design.matrix(block, with_inputs=False))

    def times(self, coefficients: Array) -> Array:
        stop = 1 + len(self.origin)
        own = coefficients[..., 1:stop]
        level = coefficients[..., :1] - (own @ self.origin)[..., None]
        products: Array = own @ self.inputs.T
        others = coefficients[..., stop:]
        products += self.rest.times(np.concatenate([level, others], axis=-1)) if others.size else level
        return products

    def transposed_times(self, values: Array) -> Array:
        rest = self.rest.transposed_times(values)
        own = values @ self.inputs - rest[..., :1] * self.origin
        return np.concatenate([rest[..., :1], own, rest[..., 1:]], axis=-1)

    def crossed(self, other: Matrix, weights: Array) -> Array:
        """Σ w A xᵀ, for the other's columns A and the inputs x. The narrower of the two takes the weights."""
        if other.is_coded.any() or len(other.is_coded) > len(self.origin):
            return other.transposed_times((self.inputs - self.origin).T * weights).T
        weighted = other.numbers.T * weights
        return np.asarray(weighted @ self.inputs - np.outer(weighted.sum(axis=1), self.origin))

    def projected(self, projection: Array, with_covariates: bool = True) -> Matrix:
        """With scores in place of the inputs."""
        matrix, scores = self.rest.widened(projection.shape[1], with_covariates)
        np.matmul(projection.T, self.inputs.T, out=scores.T)
        scores -= self.origin @ projection
        return matrix

    def sandwich(self, weights: Array) -> Sandwich:
        return self._centred().sandwich(weights, is_spare=True)

    @block_property
    def whole(self) -> Matrix:
        return self._centred()

    def _centred(self) -> Matrix:
        matrix, centred = self.rest.widened(len(self.origin))
        np.subtract(self.inputs, self.origin, out=centred)
        return matrix
