"""What a run says while it works. The Python API is silent; the command line speaks on stderr."""

import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Protocol

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class _Listener(Protocol):
    def progress(self, stage: str) -> None: ...
    def say(self, message: str) -> None: ...


_listener: ContextVar[_Listener | None] = ContextVar("listener", default=None)


def progress(stage: str) -> None:
    if listener := _listener.get():
        listener.progress(stage)


def say(message: str) -> None:
    if listener := _listener.get():
        listener.say(printable(message))


def printable(text: str) -> str:
    """Names from a file must not be able to steer the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


class _Stderr:
    """One line, rewritten in place, shows the stage on a terminal. A log gets the messages alone."""

    def progress(self, stage: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{stage}{'...' if stage else ''}", end="", file=sys.stderr, flush=True)

    def say(self, message: str) -> None:
        self.progress("")
        print(message, file=sys.stderr, flush=True)


def speaking() -> AbstractContextManager[None]:
    return _listening(_Stderr())


def silent() -> AbstractContextManager[None]:
    return _listening(None)


@contextmanager
def _listening(listener: _Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        progress("")
        _listener.reset(token)
