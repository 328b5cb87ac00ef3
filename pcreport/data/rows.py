"""A table as blocks, and the only ways in which a statistic may visit them.

A function passed here must be picklable and must return something small.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from pcreport.data.block import Block, concatenate

T = TypeVar("T")
U = TypeVar("U")

BLOCK_CELLS = 600_000
MAX_BLOCK_ROWS = 16_384
MIN_BLOCK_ROWS = 256


def block_rows(columns: int) -> int:
    """Rows to a block, so that it stays in the processor's cache."""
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


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> Any:
    """Blocks are the parallel unit; BLAS threads would compete with them and change the last digits."""
    return _thread_pools().limit(limits=1, user_api="blas")


def in_threads(function: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
    if len(items) <= 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Rows:
    """Blocks held in memory and visited by threads. Results merge in block order, so they are repeatable."""

    blocks: Sequence[Block]

    def each(self, function: Callable[[Block], T]) -> Iterable[T]:
        return in_threads(function, self.blocks)

    def sum(self, function: Callable[[Block], T]) -> T:
        return reduce(add, self.each(function))

    def map(self, function: Callable[..., Block], *per_block: Sequence[Any]) -> "Rows":
        jobs = list(zip(self.blocks, *per_block, strict=True))
        return Rows([block for block in in_threads(lambda job: function(*job), jobs) if len(block)])

    def gather(self, function: Callable[[Block], Block]) -> Block:
        return concatenate(list(self.each(function)))

    def by_cluster(self) -> "Rows":
        """The same rows, with each cluster whole and in one run within a block."""
        buckets = len(self.blocks)
        pieces = list(self.each(lambda block: split_by_cluster(block, buckets)))
        joined = in_threads(join_clusters, list(zip(*pieces, strict=True)))
        return Rows([block for block in joined if len(block)])


def split_by_cluster(block: Block, buckets: int) -> list[Block]:
    bucket = block.unit % np.uint64(buckets)
    order = np.argsort(bucket, kind="stable")
    ordered, edges = (
        block.take(order),
        np.searchsorted(bucket[order], np.arange(buckets + 1, dtype=np.uint64)),
    )
    return [ordered.take(slice(edges[i], edges[i + 1])) for i in range(buckets)]


def join_clusters(pieces: Sequence[Block]) -> Block:
    block = concatenate(pieces)
    return block.take(np.argsort(block.unit, kind="stable"))
