"""One way of cutting the rows into independent units: rows, clusters or runs of time, perhaps in strata."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise
from typing import Literal, Self, TypeVar

import numpy as np

from pcreport.arrays import Array, Indices, totals_by
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows, add, block_rows

T = TypeVar("T")
UnitKind = Literal["row", "cluster", "run"]
UnitValues = Callable[[Block], tuple[Indices, Array]]
"""Gives each unit's first row in the block, and a row of values for the unit."""
Removed = tuple[Indices, Array]
"""The rows of a block that a refit counts less often, and by how much."""


@dataclass(frozen=True)
class Unit:
    """A cluster, a run of time, or one copy of a row."""

    id: int
    stratum: int = 0
    growth: float = 0.0
    """In a survey, the rest of the stratum grows by this share to make up for the unit."""

    def removed(self, block: Block) -> Removed:
        is_own = block.unit == np.uint64(self.id)
        rows = np.flatnonzero(is_own | (strata_of(block) == self.stratum) if self.growth else is_own)
        count = block.count[rows]
        return rows, np.where(is_own[rows], 1.0 if block.cluster is None else count, -self.growth * count)


@dataclass(frozen=True)
class Units:
    kind: UnitKind
    rows: Rows
    """A block's `unit` tells the units apart. A cluster lies in one piece; a run may span blocks."""
    count: int
    strata: Array | None = None
    """The number of units in each stratum of a survey."""

    @classmethod
    def drawn(cls, rows: Rows, is_survey: bool) -> Self:
        """The rows' own clusters, or else the rows."""
        by_stratum, clustered = rows.sum(_count_units)
        sizes = np.array([by_stratum.get(h, 0.0) for h in range(max(by_stratum) + 1)])
        return cls("cluster" if clustered else "row", rows, round(sizes.sum()), sizes if is_survey else None)

    @property
    def df(self) -> float | None:
        """None for a simple sample of rows, where the model has its own."""
        if self.strata is not None:
            return float(self.count - np.count_nonzero(self.strata))
        return None if self.kind == "row" else float(self.count - 1)

    def unit(self, id: int, stratum: int) -> Unit:
        return Unit(id) if self.strata is None else Unit(id, stratum, 1 / (self.strata[stratum] - 1))

    def in_one_piece(self) -> Self:
        return replace(self, rows=self.rows.by_cluster()) if self.kind == "run" else self

    def sum(self, function: Callable[[Block], T], width: int) -> T:
        """For work on `width` numbers a row, in slices of whole units that fit the processor's cache."""
        return self.rows.sum(partial(_by_slices, function, block_rows(width)))

    def centred(self, values: UnitValues) -> UnitValues:
        """In a survey, only a unit's distance from its stratum's mean adds to a variance."""
        if self.strata is None:
            return values
        sizes = np.maximum(self.strata, 2)[:, None]
        means = self.rows.sum(partial(_stratum_totals, values, len(sizes))) / sizes
        return partial(_centred, values, means, np.sqrt(sizes / (sizes - 1)))


def strata_of(block: Block) -> Indices:
    return np.zeros(len(block), dtype=np.intp) if block.stratum is None else block.stratum


def unit_starts(block: Block) -> Indices:
    if block.cluster is None:
        return np.arange(len(block))
    return np.flatnonzero(np.append(True, block.cluster[1:] != block.cluster[:-1]))


def unit_sums(starts: Indices, weights: Array, values: Array) -> Array:
    """Each unit's weighted sum of the rows of `values`. NumPy's reduceat takes several times as long."""
    if len(starts) == len(values):
        return values * weights[:, None]
    from scipy.sparse import csr_array

    return np.asarray(csr_array((weights, np.arange(len(values)), np.append(starts, len(values)))) @ values)


def unit_copies(block: Block, starts: Indices) -> Array:
    """A row with a frequency is that many units."""
    return block.count[starts] if block.cluster is None else np.ones(len(starts))


def _by_slices(function: Callable[[Block], T], step: int, block: Block) -> T:
    starts = unit_starts(block)
    edges = [*starts[np.diff(starts // step, prepend=-1) > 0].tolist(), len(block)]
    return reduce(add, (function(block.take(slice(*ends))) for ends in pairwise(edges)))


def _count_units(block: Block) -> tuple[dict[int, float], bool]:
    starts = unit_starts(block) if block.cluster is None else np.unique(block.cluster, return_index=True)[1]
    sizes = np.bincount(strata_of(block)[starts], unit_copies(block, starts))
    return dict(enumerate(sizes.tolist())), block.cluster is not None


def _stratum_totals(values: UnitValues, strata: int, block: Block) -> Array:
    starts, own = values(block)
    return np.array([totals_by(strata_of(block)[starts], column, strata) for column in own.T]).T


def _centred(values: UnitValues, means: Array, factors: Array, block: Block) -> tuple[Indices, Array]:
    starts, own = values(block)
    stratum = strata_of(block)[starts]
    return starts, (own - means[stratum]) * factors[stratum]
