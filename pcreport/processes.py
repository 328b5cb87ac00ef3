"""Work in other processes: slow imports, figures and the PDF on a second core, and many builds."""

import gc
import mmap
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar, cast

T = TypeVar("T")
_second_core: ContextVar[Executor | None] = ContextVar("second_core", default=None)
_helper: ContextVar[tuple[int, Any]] = ContextVar("helper", default=(0, None))
_is_second_core = False
_awaited = mmap.mmap(-1, 1)
"""A flag that the second core shares, since it is a fork."""
_MOST_FORKS = 4
_SECONDS_TO_CLOSE = 1
_MOST_WINDOWS_WORKERS = 61


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent() -> None:
    """The parent handles Ctrl-C, and a worker must not outlive a parent that was killed."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def process_pool(workers: int) -> Iterator[Executor]:
    # A fork inherits the imports, but is safe only on Linux and only if no other thread can hold a lock.
    # The second core's one other thread just waits for its parent.
    can_fork = sys.platform == "linux" and (threading.active_count() == 1 or _is_second_core)
    workers = min(workers, _MOST_WINDOWS_WORKERS) if sys.platform == "win32" else workers
    others, threads = set(multiprocessing.active_children()), set(threading.enumerate())
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("fork" if can_fork else "spawn"), _follow_parent
    )
    try:
        yield pool
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        for thread in (own for own in set(threading.enumerate()) - threads if not own.daemon):
            thread.join(_SECONDS_TO_CLOSE)  # Or Python, as it exits, may write to a pipe that it is closing.
        raise
    pool.shutdown()


def _is_cold_start() -> bool:
    return cores() > 1 and sys.platform == "linux" and "numpy" not in sys.modules


@contextmanager
def early_helper(warm_up: Callable[[], object]) -> Iterator[None]:
    """For the core that is idle while the config is read. A pool's thread would bar a later fork."""
    if not _is_cold_start():
        yield
        return
    ours, theirs = multiprocessing.Pipe()
    helper = multiprocessing.get_context("fork").Process(target=_answer_calls, args=(theirs, warm_up))
    helper.start()
    theirs.close()
    token = _helper.set((os.getpid(), ours))
    try:
        yield
    finally:
        _helper.reset(token)
        helper.kill()


def _answer_calls(line: Any, warm_up: Callable[[], object]) -> None:
    _follow_parent()
    gc.disable()
    with suppress(Exception):
        warm_up()
        while True:
            line.send(line.recv()())


def by_helper(function: Callable[..., T], *arguments: Any) -> T:
    """Calls it in the early helper, if this process and thread have one."""
    owner, line = _helper.get()
    if owner == os.getpid():
        with suppress(OSError, EOFError):  # It has ended, and any error shows itself here.
            line.send(partial(function, *arguments))
            return cast(T, line.recv())
    return function(*arguments)


@contextmanager
def second_core(warm_up: Callable[[], None]) -> Iterator[None]:
    """On small data the imports are the cost, so another process starts on its share of them at once."""
    if not _is_cold_start():
        yield
        return
    import numpy  # noqa: F401  Both will need it.

    with process_pool(1) as pool:
        pool.submit(_become_second_core, warm_up)
        token = _second_core.set(pool)
        try:
            yield
        finally:
            _second_core.reset(token)


def _become_second_core(warm_up: Callable[[], None]) -> None:
    global _is_second_core
    _is_second_core = True
    gc.disable()  # Imports leave little to collect.
    warm_up()
    gc.freeze()  # Or each fork's first collection would copy every page.
    gc.enable()


def on_all_cores(function: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
    """The second core shares the items among its forks, which inherit its imports. Others work alone."""
    if not _is_second_core:
        return list(map(function, items))
    with process_pool(min(cores(), _MOST_FORKS)) as pool:
        return list(pool.map(function, items))


def aside(function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
    """Starts a call on the second core if there is one. Call what it returns for the result."""
    pool = _second_core.get()
    if pool is None:
        return partial(function, *arguments)
    _awaited[0] = True
    return pool.submit(function, *arguments).result


def has_second_core() -> bool:
    return _second_core.get() is not None


def is_awaited() -> bool:
    """Whether a call waits for the second core, which should then cut its warm-up short."""
    return _is_second_core and bool(_awaited[0])
