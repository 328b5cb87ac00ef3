"""Principal components from the inputs' moments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.design.design import Design, Frozen
from pcreport.fitting.moments import Moments
from pcreport.model.components import Components

_SIGN_TIE = 1e-9
_NEGLIGIBLE_EIGENVALUE = 1e-13


@dataclass(frozen=True)
class Spectrum:
    """All the components that have any variance."""

    moments: Moments
    scaled: bool
    scale: Array
    eigenvalues: Array
    """Zero beyond the rank."""
    vectors: Array
    frozen: Components | None = None
    """They are the retained ones. The vectors then start with their span, and go on with what it leaves."""

    @classmethod
    def of(cls, moments: Moments, design: Design, scaled: bool, most: int | None = None) -> Self:
        """`most` limits the eigenvectors, which are costly on wide data."""
        if design.frozen:
            return cls._beside(design.frozen, moments, design, scaled)
        sd = moments.sd
        # An input may vary in the whole table and yet not in a fold.
        varies = sd > 1e-10 * design.spread[design.input_slice]
        scale = np.where(varies & scaled, sd, 1.0)
        values, vectors = moments.scatter.eigen(varies / (scale * np.sqrt(max(moments.n - 1, 1))), most)
        values = values[: min(len(sd), max(int(moments.n) - 1, 1))]
        rank = int((values > _NEGLIGIBLE_EIGENVALUE * values[0]).sum())
        values[rank:] = 0
        return cls(moments, scaled, scale, values, vectors[:, :rank])

    @classmethod
    def _beside(cls, frozen: Frozen, moments: Moments, design: Design, scaled: bool) -> Self:
        scale = design.spread[design.input_slice] if scaled else np.ones(len(design.inputs))
        own, span = cls.of(moments, replace(design, frozen=None), scaled), np.linalg.qr(frozen.weights).Q
        root = own.vectors * np.sqrt(own.eigenvalues[: own.rank]) * (own.scale / scale)[:, None]
        rest, sizes, _ = np.linalg.svd(root - span @ (span.T @ root), full_matrices=False)
        kept = sizes**2 > _NEGLIGIBLE_EIGENVALUE * np.sum(root**2)
        values = np.append(np.sum((span.T @ root) ** 2, axis=1), sizes[kept] ** 2)
        components = Components(scaled, scale, frozen.weights, frozen.variances, rotated=frozen.rotated)
        return cls(moments, scaled, scale, values, np.hstack([span, rest[:, kept]]), components)

    @property
    def rank(self) -> int:
        return int(self.vectors.shape[1])

    def retain(self, k: int) -> Components:
        if self.frozen and k == self.frozen.k:
            return self.frozen
        return Components(self.scaled, self.scale, self.vectors[:, :k].copy(), self.eigenvalues[:k])

    def correlations(self, components: Components) -> Array:
        """Of the inputs with components of this spectrum."""
        sd = self.moments.sd / self.scale
        return components.loadings / np.where(sd > 0, sd, np.inf)[:, None]


def signs_of(ties: Array, inputs: Sequence[str], positive: Mapping[int, int]) -> Array:
    """They make each column's largest entry positive, or that of the input which `positive` gives it."""
    alphabetical = np.argsort(np.array(inputs, dtype=object), kind="stable")
    sizes = np.abs(ties[alphabetical])
    leaders = alphabetical[(sizes >= sizes.max(axis=0) - _SIGN_TIE).argmax(axis=0)]
    for component, j in positive.items():
        leaders[component] = j
    return np.where(ties[leaders, np.arange(len(leaders))] < 0, -1.0, 1.0)


def is_wide(rows: Rows, design: Design) -> bool:
    return len(design.inputs) > len(rows)


def _block_moments(design: Design, wide: bool, block: Block) -> Moments | None:
    inputs, origin = design.uncentred_inputs(block)
    return Moments.of(inputs, block.mass, wide, origin)


def input_moments(rows: Rows, design: Design) -> Moments:
    moments = rows.sum(partial(_block_moments, design, is_wide(rows, design)))
    assert moments is not None
    return moments
