"""Where partitions of blocks are kept and worked on; by default, in threads, memory and a scratch file."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import islice
from typing import Any, Protocol, TypeVar

from threadpoolctl import ThreadpoolController

from pcreport import console
from pcreport.blocks.block import Block
from pcreport.blocks.spill import BlockStore, SpilledBlocks
from pcreport.processes import cores

T = TypeVar("T")
U = TypeVar("U")
Handle = Any
"""A backend's reference to a partition, which is a sequence of blocks."""
Maker = Callable[..., tuple[list[Block], T]]
Merge = Callable[[Iterable[T]], U]
Job = tuple[Sequence[Handle], tuple[Any, ...]]

MEMORY_BYTES = 600_000_000
"""Rows beyond this go to the scratch file."""
_MAX_THREADS = 8


class Backend(Protocol):
    def make(self, maker: Maker[T], jobs: Sequence[Job]) -> list[tuple[Handle, T]]:
        """Calls `maker(blocks of the handles, *arguments)` for each job, and keeps the new blocks."""

    def pick(self, handle: Handle, blocks: slice) -> Handle: ...

    def apply(
        self, function: Callable[[Block], T], merge: Merge[T, U], handles: Sequence[Handle]
    ) -> Iterable[U]:
        """For each partition in order, what `merge` makes of its blocks' results."""


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> Any:
    """Partitions are the parallel unit; BLAS threads would compete with them and change the last digits."""
    return _thread_pools().limit(limits=1, user_api="blas")


def in_threads(function: Callable[[T], U], items: Sequence[T]) -> Iterator[U]:
    """In order, and never far ahead of the caller, so that results do not pile up."""
    threads = min(cores(), _MAX_THREADS, len(items))
    if threads <= 1:
        yield from map(function, items)
        return
    pool, ahead, upcoming = ThreadPoolExecutor(threads - 1), deque[tuple[T, Future[U]]](), iter(items)
    try:
        for _ in items:
            ahead += ((own, pool.submit(function, own)) for own in islice(upcoming, 3 * threads - len(ahead)))
            # The caller works rather than waits, since waking a thread costs as much as a small block.
            for at, (item, future) in enumerate(list(ahead)):
                if ahead[0][1].done():
                    break
                if future.cancel():
                    ahead[at] = item, _worked_out(function, item)
            yield ahead.popleft()[1].result()
    finally:
        pool.shutdown(cancel_futures=True)


def _worked_out(function: Callable[[T], U], item: T) -> Future[U]:
    """An error waits for its turn, so that the first bad row is the one that is named."""
    future = Future[U]()
    try:
        future.set_result(function(item))
    except Exception as error:
        future.set_exception(error)
    return future


class Local:
    def make(self, maker: Maker[T], jobs: Sequence[Job]) -> list[tuple[Handle, T]]:
        is_large = any(isinstance(handle, SpilledBlocks) for handles, _ in jobs for handle in handles)
        store = BlockStore(0 if is_large else MEMORY_BYTES)

        def make_one(job: Job) -> tuple[Handle, T]:
            given = [block for handle in job[0] for block in handle]
            blocks, result = maker(given, *job[1])
            return store.keep(blocks, given, job[0]), result

        return list(console.one_pass(in_threads(make_one, jobs), len(jobs)))

    def pick(self, handle: Handle, blocks: slice) -> Handle:
        return handle[blocks]

    def apply(
        self, function: Callable[[Block], T], merge: Merge[T, U], handles: Sequence[Handle]
    ) -> Iterable[U]:
        singles = [handle[i : i + 1] for handle in handles for i in range(len(handle))]
        results = in_threads(lambda single: function(*single), singles)
        return console.one_pass((merge(islice(results, len(handle))) for handle in handles), len(handles))


LOCAL = Local()
_chosen: ContextVar[Backend] = ContextVar("backend", default=LOCAL)


def chosen_backend() -> Backend:
    return _chosen.get()


@contextmanager
def using(backend: Backend) -> Iterator[None]:
    token = _chosen.set(backend)
    try:
        yield
    finally:
        _chosen.reset(token)
