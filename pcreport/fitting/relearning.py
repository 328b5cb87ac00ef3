"""Learns the imputed means, the scaling and the PCA again, without some of the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate

import numpy as np

from pcreport.arrays import rows_of
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows, add
from pcreport.blocks.summary import Summary
from pcreport.design.design import Design
from pcreport.design.sampling import Fold, LeftOut, Sampling, Split, Window, remaining
from pcreport.design.units import Unit
from pcreport.fitting.moments import Moments
from pcreport.fitting.pca import Spectrum, is_wide
from pcreport.fitting.problem import Problem
from pcreport.model.families import Family

_BATCH_CELLS = 20_000_000


@dataclass(frozen=True)
class Relearned:
    left_out: LeftOut | None
    design: Design
    moments: Moments
    scaled: bool
    most: int | None = None
    """The number of components that will be asked for, if it is known."""

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum.of(self.moments, self.design, self.scaled, self.most)

    @property
    def split(self) -> Split:
        assert isinstance(self.left_out, Fold | Window)
        return self.left_out

    def problem(self, family: Family, k: int) -> Problem:
        return Problem(self.design, family, self.spectrum.retain(min(k, self.spectrum.rank)), self.left_out)


def relearn(
    rows: Rows, design: Design, scaled: bool, subsets: Sequence[LeftOut], most: int | None = None
) -> Iterator[list[Relearned]]:
    """In batches that fit in memory. No subset may hold all the rows."""
    wide, p = is_wide(rows, design), len(design.inputs)
    has_gaps = design.imputes and any(rows.each(_has_gaps))
    size = max(1, _BATCH_CELLS // (p * min(p, len(rows))))
    for start in range(0, len(subsets), size):
        batch = subsets[start : start + size]
        designs = _refilled(rows, design, batch) if has_gaps else [design] * len(batch)
        if has_gaps or wide or not all(map(_is_apart, batch)):
            moments = rows.sum(partial(_moments_one_by_one, designs, batch, wide))
        else:
            moments = _without_each(*rows.sum(partial(_moments_of_pieces, design, batch)))
        yield [Relearned(s, d, m, scaled, most) for s, d, m in zip(batch, designs, moments, strict=True) if m]


def relearn_folds(sampling: Sampling, scaled: bool, splits: Sequence[Split] = ()) -> list[Relearned]:
    """One for each fold without which some input still varies."""
    batches = relearn(sampling.rows, sampling.design, scaled, splits or sampling.splits())
    return [learned for batch in batches for learned in batch if learned.spectrum.rank]


def _is_apart(subset: LeftOut) -> bool:
    """Whether it shares no row with others of its kind."""
    return isinstance(subset, Fold) or (isinstance(subset, Unit) and not subset.growth)


def _has_gaps(block: Block) -> bool:
    return block.has_gaps


def _refilled(rows: Rows, design: Design, subsets: Sequence[LeftOut]) -> list[Design]:
    names = tuple(variable.name for variable in design.numeric)
    summaries = rows.sum(partial(_summaries, names, subsets))
    return [
        design.with_means({name: mean for name, mean, n in zip(names, s.mean, s.n, strict=True) if n})
        for s in summaries
    ]


def _summaries(names: tuple[str, ...], subsets: Sequence[LeftOut], block: Block) -> tuple[Summary, ...]:
    values, counts = (
        block.columns(names),
        [block.weighed(remaining(block, subset)) for subset in subsets],
    )
    return tuple(Summary.of(values[count > 0], count[count > 0]) for count in counts)


def _moments_one_by_one(
    designs: list[Design], subsets: Sequence[LeftOut], wide: bool, block: Block
) -> tuple[Moments | None, ...]:
    return tuple(
        Moments.of(design.centred_inputs(block), block.weighed(remaining(block, subset)), wide)
        for design, subset in zip(designs, subsets, strict=True)
    )


def _moments_of_pieces(
    design: Design, subsets: Sequence[LeftOut], block: Block
) -> tuple[Moments | None, ...]:
    """Of the rows that no subset holds, and then of each subset's."""
    removed, rest, masses = [subset.removed(block) for subset in subsets], block.mass.copy(), []
    for rows, count in removed:
        masses.append(count if block.sampling_weight is None else count * block.sampling_weight[rows])
        rest[rows] -= masses[-1]
    others = np.flatnonzero(rest)
    order, masses = np.concatenate([others, *(rows for rows, _ in removed)]), [rest[others], *masses]
    inputs, origin = design.uncentred_inputs(block)
    pieces = np.split(rows_of(inputs, order), np.cumsum(list(map(len, masses)))[:-1])
    return tuple(Moments.of(own, mass, False, origin) for own, mass in zip(pieces, masses, strict=True))


def _without_each(rest: Moments | None, *pieces: Moments | None) -> tuple[Moments | None, ...]:
    """Adds up the other subsets' moments. Subtracting from the total would let a left-out outlier leak in."""
    before = list(accumulate([rest, *pieces[:-1]], add))
    after = [*reversed(list(accumulate(reversed(pieces[1:]), add))), None]
    return tuple(map(add, before, after))
