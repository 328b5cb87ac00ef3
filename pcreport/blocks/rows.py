"""A table as partitions of blocks, and the only ways in which a statistic may visit them.

A function passed here must be picklable and must return something small. Results merge in block order,
so they are the same wherever the blocks are kept.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, chain, pairwise
from typing import Any, Self, TypeVar

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.backend import LOCAL, Backend, Handle, Job, Maker, in_threads
from pcreport.blocks.block import Block, concatenate

T = TypeVar("T")

BLOCK_CELLS = 1_500_000
MAX_BLOCK_ROWS = 50_000
MIN_BLOCK_ROWS = 1_024
_PARTITIONS_PER_BUCKET = 3


def block_rows(columns: int) -> int:
    """Threads wait for one another on shorter blocks, and longer ones cost memory."""
    return min(MAX_BLOCK_ROWS, max(MIN_BLOCK_ROWS, BLOCK_CELLS // max(columns, 1)))


def add(a: Any, b: Any) -> Any:
    """Merges two blocks' results: tuples and dicts item by item, None as nothing, the rest with +."""
    if a is None or b is None:
        return b if a is None else a
    if type(a) is tuple:
        return tuple(map(add, a, b))
    if type(a) is dict:
        return {key: add(a.get(key), b.get(key)) for key in a | b}
    return a + b


@dataclass(frozen=True)
class Rows:
    backend: Backend
    partitions: Sequence[Handle]
    lengths: Sequence[Sequence[int]]
    """Of each partition's blocks."""

    @classmethod
    def of(cls, blocks: Sequence[Block]) -> Self:
        return cls(LOCAL, [[block] for block in blocks], [[len(block)] for block in blocks])

    @classmethod
    def holding(cls, backend: Backend, partitions: Iterable[tuple[Handle, Sequence[int]]]) -> Self:
        filled = [(handle, lengths) for handle, lengths in partitions if lengths]
        return cls(backend, [handle for handle, _ in filled], [lengths for _, lengths in filled])

    def __len__(self) -> int:
        return sum(map(sum, self.lengths))

    def head(self) -> "Rows":
        return Rows(self.backend, self.partitions[:1], self.lengths[:1])

    def each(self, function: Callable[[Block], T]) -> Iterable[T]:
        return chain.from_iterable(self.backend.apply(function, list, self.partitions))

    def sum(self, function: Callable[[Block], T]) -> T:
        return _total(self.backend.apply(function, _total, self.partitions))

    def gather(self, function: Callable[[Block], Block]) -> Block:
        return concatenate(list(self.each(function)))

    def map(self, function: Callable[..., Block], *per_block: Sequence[Any]) -> "Rows":
        """Each of `per_block` supplies one more argument for every block."""
        edges = pairwise(accumulate(map(len, self.lengths), initial=0))
        jobs: list[Job] = [
            ([handle], (function, *(values[start:stop] for values in per_block)))
            for handle, (start, stop) in zip(self.partitions, edges, strict=True)
        ]
        return self._made(_map, jobs)

    def by_cluster(self) -> "Rows":
        """The same rows, with each cluster whole and in one run within a block."""
        step = _PARTITIONS_PER_BUCKET
        groups = [self.partitions[start : start + step] for start in range(0, len(self.partitions), step)]
        split = self.backend.make(_split_by_cluster, [(group, (len(groups),)) for group in groups])
        buckets = [
            [self.backend.pick(handle, slice(i, i + 1)) for handle, _ in split] for i in range(len(groups))
        ]
        return self._made(_join_clusters, [(bucket, ()) for bucket in buckets])

    def narrowed(self) -> "Rows":
        """The same rows, in blocks that are short enough to take a column for every level."""
        return self._made(_narrow, [([handle], ()) for handle in self.partitions])

    def _made(self, maker: Maker[list[int]], jobs: Sequence[Job]) -> "Rows":
        return Rows.holding(self.backend, self.backend.make(maker, jobs))


def pieces_of(sample: Block) -> list[Block]:
    """So that a long sample is shared among the cores."""
    step = block_rows(sample.width)
    return [sample.take(slice(at, at + step)) for at in range(0, len(sample), step)] or [sample]


def in_pieces(function: Callable[[Block], Array], sample: Block) -> Array:
    """Values of each row, along the last axis."""
    return np.concatenate(list(in_threads(function, pieces_of(sample))), axis=-1)


def _total(results: Iterable[T]) -> T:
    return reduce(add, results)


def _with_lengths(blocks: Iterable[Block]) -> tuple[list[Block], list[int]]:
    filled = [block for block in blocks if len(block)]
    return filled, [len(block) for block in filled]


def _map(
    blocks: list[Block], function: Callable[..., Block], *per_block: Sequence[Any]
) -> tuple[list[Block], list[int]]:
    return _with_lengths(map(function, blocks, *per_block))


def _narrow(blocks: list[Block]) -> tuple[list[Block], list[int]]:
    step = block_rows(blocks[0].dense_width)
    return _with_lengths(own.take(slice(at, at + step)) for own in blocks for at in range(0, len(own), step))


def _split_by_cluster(blocks: list[Block], buckets: int) -> tuple[list[Block], None]:
    whole = concatenate(blocks)
    bucket = whole.unit % np.uint64(buckets)
    return [whole.take(bucket == i) for i in range(buckets)], None


def _join_clusters(pieces: list[Block]) -> tuple[list[Block], list[int]]:
    whole = concatenate(pieces)
    order = np.argsort(whole.unit, kind="stable")
    clusters = whole.unit[order]
    starts = np.unique(np.searchsorted(clusters, clusters[:: block_rows(whole.dense_width)]))
    return _with_lengths(whole.take(rows) for rows in np.split(order, starts[1:]))
