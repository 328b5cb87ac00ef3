"""What the units of the data are. The jackknife, the degrees of freedom and the validation all follow."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise, zip_longest
from typing import Self

import numpy as np

from pcreport.arrays import Array, Indices, Mask
from pcreport.blocks.block import FEWEST_CODED, Block
from pcreport.blocks.rows import Rows
from pcreport.design.design import Design
from pcreport.design.hashing import sample, slot_count, with_slots
from pcreport.design.reading import cut
from pcreport.design.units import Removed, Unit, Units

SAMPLE_ROWS = 100_000
FEWEST_RUNS = 6
_MOST_WINDOWS = 100
_USUAL_STEPS = 12
_ORIGINS, _REFITTED_ROWS = (10, 200), 20_000_000
_SAMPLE_CELLS = 6_000_000
_MIN_SAMPLE_ROWS = 5_000


@dataclass(frozen=True)
class Fold:
    index: int
    folds: int

    def held(self, block: Block) -> Mask:
        """The rows that the fold's model predicts."""
        return np.asarray(block.fold(self.folds) == self.index)

    def removed(self, block: Block) -> Removed:
        rows = np.flatnonzero(self.held(block))
        return rows, block.count[rows]


class Holdout(Fold):
    def held(self, block: Block) -> Mask:
        assert block.held is not None
        return block.held


@dataclass(frozen=True)
class Window:
    """Periods that are predicted from the earlier ones alone."""

    start: float
    stop: float

    def held(self, block: Block) -> Mask:
        assert block.time is not None
        return (block.time >= self.start) & (block.time < self.stop)

    def removed(self, block: Block) -> Removed:
        assert block.time is not None
        rows = np.flatnonzero(block.time >= self.start)
        return rows, block.count[rows]


Split = Fold | Window
LeftOut = Split | Unit


def remaining(block: Block, left_out: LeftOut) -> Array:
    """How many times each row still counts."""
    return without(block, left_out.removed(block))


def without(block: Block, removed: Removed) -> Array:
    count = block.count.copy()
    count[removed[0]] -= removed[1]
    return count


def run_count(periods: int) -> int:
    return min(periods, max(FEWEST_RUNS, int(periods ** (1 / 3) + 1e-9)))


@dataclass(frozen=True)
class Sampling:
    rows: Rows
    """Each with its hash and slot, and each cluster's together."""
    design: Design
    folds: int
    slots: int
    periods: Array | None = None
    """The distinct times, in order."""
    horizon: int | None = None
    rolls: bool = False
    """Whether the windows overlap, with one from every origin."""

    @classmethod
    def of(cls, rows: Rows, design: Design, seed: int, folds: int, horizon: int | None = None) -> Self:
        rows, slots = with_slots(rows, design, seed, folds), slot_count(folds)
        if design.is_survey and design.has_codes and not design.cluster:
            rows = rows.narrowed()
        if design.time is None:
            return cls(rows, design, folds, slots)
        periods = np.unique(np.concatenate(list(rows.each(_times))))
        if len(periods) > 2:
            # Forward validation predicts the later half, which thus has as many slots as there are runs.
            slots = min(len(periods), 2 * run_count(len(periods)))
            rows = rows.map(partial(_with_runs_as_slots, _run_starts(periods, slots)))
        return cls(rows, design, folds, slots, periods, horizon)

    @cached_property
    def observations(self) -> float:
        return self.rows.sum(_observations)

    @cached_property
    def groupings(self) -> tuple[Units, ...]:
        """Their covariances add up. Only time beside clusters or a survey makes two."""
        design = self.design
        drawn = Units.drawn(self.rows, design.is_survey)
        if self.periods is None:
            return (drawn,)
        runs = run_count(len(self.periods))
        in_time = Units(
            "run", self.rows.map(partial(_with_runs_as_clusters, _run_starts(self.periods, runs))), runs
        )
        return (in_time, drawn) if design.cluster or design.is_survey else (in_time,)

    @property
    def units(self) -> Units:
        """The scarcest."""
        return min(self.groupings, key=lambda units: units.df or np.inf)

    @property
    def clusters(self) -> int | None:
        return self.groupings[-1].count if self.design.cluster else None

    def df(self, otherwise: float | None) -> float | None:
        """Of the t quantile. With independent rows it is the model's own."""
        return otherwise if self.units.df is None else self.units.df

    def splits(self) -> list[Split]:
        """The folds that have rows, or windows that tile the later half of the periods."""
        if (periods := self.periods) is None:
            filled = sorted(set().union(*self.rows.each(partial(_folds_in, self.folds))))
            return [Fold(index, self.folds) for index in filled] if len(filled) > 1 else []
        later = periods[(len(periods) + 1) // 2 :]
        width = max(-(-len(later) // self.folds), 1)
        if self.rolls:
            stops = np.append(later, np.inf)[self.horizon or min(width, _USUAL_STEPS) :]
            most = int(np.clip(_REFITTED_ROWS // len(self.rows), *_ORIGINS))
            pairs = list(zip_longest(later.tolist(), stops.tolist(), fillvalue=np.inf))
            return [Window(*pair) for pair in pairs[:: -(-len(later) // most)]]
        starts = later[:: self.horizon or width][-_MOST_WINDOWS:]
        return [Window(start, stop) for start, stop in pairwise([*starts.tolist(), np.inf])]

    def mapped(self, function: Callable[[Block], Block]) -> Self:
        """With the same sample and units, whatever rows the function drops."""
        mapped = replace(self, rows=self.rows.map(function))
        vars(mapped).update(sample=function(self.sample), groupings=self.groupings)
        return mapped

    def without(self, split: Split) -> Rows:
        return self.rows.map(partial(_without, split))

    @cached_property
    def sample(self) -> Block:
        """The one hashed sample that rank statistics and plots use."""
        width = 1 + sum(min(len(term.features), FEWEST_CODED) for term in self.design.terms)
        return sample(self.rows, max(_MIN_SAMPLE_ROWS, min(SAMPLE_ROWS, _SAMPLE_CELLS // width)))

    @property
    def sampled(self) -> int | None:
        """The sample's size, unless it holds every row."""
        return len(self.sample) if len(self.sample) < len(self.rows) else None

    def thinned(self, most: int) -> tuple[Self, int | None]:
        """For costly side analyses: all rows if there are at most this many, and otherwise a sample."""
        if len(self.rows) <= most:
            return self, None
        block = self.sample.take(slice(most))
        rows = Rows.of(cut(block, np.ones(len(block), dtype=np.bool_)))
        return replace(self, rows=rows), round(block.count.sum())


def _run_starts(periods: Array, runs: int) -> Array:
    """Period i of T is in run floor(i * runs / T)."""
    return periods[-(-np.arange(1, runs) * len(periods) // runs)]


def _runs(starts: Array, block: Block) -> Indices:
    assert block.time is not None
    return np.searchsorted(starts, block.time, side="right")


def _with_runs_as_slots(starts: Array, block: Block) -> Block:
    return replace(block, slot=_runs(starts, block))


def _with_runs_as_clusters(starts: Array, block: Block) -> Block:
    return replace(block, cluster=_runs(starts, block).astype(np.uint64), stratum=None)


def _without(split: Split, block: Block) -> Block:
    return block.take(remaining(block, split) > 0)


def _times(block: Block) -> Array:
    assert block.time is not None
    return np.unique(block.time)


def _observations(block: Block) -> float:
    return float(block.count.sum())


def _folds_in(folds: int, block: Block) -> set[int]:
    return set(np.flatnonzero(np.bincount(block.fold(folds))).tolist())
