"""Puts files in place so that a failure leaves the last good output whole, and no one else's file is lost."""

import hashlib
import json
import os
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock

from pcreport.errors import InputError, ReportError

MANIFEST = "manifest.json"
FORMAT_VERSION = 1
_WORK = ".pcreport-work"
_LOCK = ".pcreport.lock"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def json_bytes(document: object) -> bytes:
    return (json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def with_manifest(files: Mapping[str, bytes], record: Mapping[str, Any]) -> dict[str, bytes]:
    """The files, followed by a manifest of the run's record and their checksums."""
    outputs = {name: sha256(files[name]) for name in sorted(files)}
    return {**files, MANIFEST: json_bytes({"format_version": FORMAT_VERSION, **record, "outputs": outputs})}


@contextmanager
def writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReportError(
            f"{target} can't be written: {error.strerror or error}. Free some space, close the file, "
            "or choose another place with --out. Earlier output is unchanged."
        ) from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Creates the folder, and waits until no other run is writing to it."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder. Choose another place with --out.")
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the path's place only once it is complete."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file with --out.")
    aside = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with aside.open("wb") as file:
                yield file
            aside.replace(path)
    finally:
        with suppress(OSError):
            aside.unlink()


def publish(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Replaces the folder's last build by these files, which end with a manifest.

    Returns the copies that it kept of earlier outputs which someone had edited.
    """
    with locked(folder), writing(folder):
        work = folder / _WORK
        # A run that was killed midway may have moved some of its files in already.
        known = _listed_outputs(folder / MANIFEST) | _listed_outputs(work / "new" / MANIFEST)
        outgoing, edited = _sort_out(folder, files, known)
        shutil.rmtree(work, ignore_errors=True)
        try:
            for name, content in files.items():
                (work / "new" / name).parent.mkdir(parents=True, exist_ok=True)
                (work / "new" / name).write_bytes(content)
            copies = {name: _free_name(folder / name) for name in edited}
            _swap(folder, list(files), {name: work / "old" / name for name in outgoing} | copies)
        finally:
            shutil.rmtree(work, ignore_errors=True)
        for parent in {(folder / name).parent for name in outgoing} - {folder}:
            with suppress(OSError):
                parent.rmdir()
    return list(copies.values())


def _listed_outputs(manifest: Path) -> set[tuple[str, str]]:
    try:
        content = manifest.read_bytes()
        document = json.loads(content)
        listed = {(name, str(digest)) for name, digest in document["outputs"].items()}
        return listed | {(MANIFEST, sha256(content))} if "format_version" in document else set()
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return set()


def _sort_out(
    folder: Path, files: Mapping[str, bytes], known: set[tuple[str, str]]
) -> tuple[list[str], list[str]]:
    """The files that may go, because we wrote them as they are, and those of ours that were edited since."""
    outgoing, edited, ours = [], [], {name for name, _ in known}
    for name in sorted(ours.union(files)):
        path = folder / name
        if not path.exists() or (name not in files and not path.resolve().is_relative_to(folder.resolve())):
            continue
        content = path.read_bytes() if path.is_file() else None
        if content is not None and ((name, sha256(content)) in known or content == files.get(name)):
            outgoing.append(name)
        elif name in files and name in ours:
            edited.append(name)
        elif name in files:
            raise InputError(
                f"{path} was not written by pcreport. Move it, or choose another folder with --out."
            )
    return outgoing, edited


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.edited-{n}") for n in count(1))
    return next(name for name in names if not name.exists())


def _swap(folder: Path, incoming: list[str], outgoing: dict[str, Path]) -> None:
    """Only renames, which need no space, and which are undone if one fails."""
    new = folder / _WORK / "new"
    moves = []
    for name in [*(name for name in outgoing if name not in incoming), *incoming]:
        moves += [(folder / name, outgoing[name])] if name in outgoing else []
        moves += [(new / name, folder / name)] if name in incoming else []
    done = []
    with _signals_deferred():
        try:
            for source, target in moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
                done.append((source, target))
        except OSError:
            for source, target in reversed(done):
                target.replace(source)
            raise


@contextmanager
def _signals_deferred() -> Iterator[None]:
    caught: list[int] = []
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    handlers = {number: signal.signal(number, lambda n, _: caught.append(n)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for received in caught[:1]:
            signal.raise_signal(received)
