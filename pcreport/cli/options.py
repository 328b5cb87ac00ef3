"""Options that several commands share."""

import argparse
import glob
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pcreport.config.formats import DEFAULT_FORMATS, DOCUMENT_FORMATS, FORMATS
from pcreport.errors import InputError, ReportError
from pcreport.shortcuts import defer_numpy_tools, skip_matplotlib_help, skip_third_layout

AddCommand = Callable[..., argparse.ArgumentParser]


def expanded(paths: Iterable[Path]) -> list[Path]:
    """Windows' shells leave wildcards to the program. One that matches nothing stays, to be reported."""

    def matches(path: Path) -> list[str]:
        return [] if os.path.lexists(path) else sorted(glob.glob(str(path).replace("[", "[[]")))  # noqa: PTH207

    return [Path(found) for path in paths for found in matches(path) or [str(path)]]


def add_formats(command: argparse.ArgumentParser) -> None:
    default = ",".join(DEFAULT_FORMATS)
    command.add_argument(
        "--formats", default=default, help=f"any of {','.join(FORMATS)} (default: {default})"
    )


def add_outside_files(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--allow-outside-files",
        action="store_true",
        help="let the config use text, a logo or templates from outside its own folder",
    )


def add_scheduler(command: argparse.ArgumentParser) -> None:
    command.add_argument("--scheduler", metavar="ADDRESS", help="work on the Dask cluster at this address")


@contextmanager
def workplace(options: argparse.Namespace, formats: Collection[str]) -> Iterator[None]:
    """The second core, and the cluster if one was named. Enter it before importing numpy."""
    from pcreport.processes import second_core

    with ExitStack() as stack:
        if DOCUMENT_FORMATS.intersection(formats):
            stack.enter_context(second_core(partial(_warm_up, formats)))
            defer_numpy_tools()
        if getattr(options, "scheduler", None):
            from pcreport.blocks.dask import connected

            stack.enter_context(connected(options.scheduler))
        try:
            yield
        except ReportError:
            stack.close()  # A pool that is stopped in mid-message can hang, so it ends its work first.
            raise


def _warm_up(formats: Collection[str]) -> None:
    from pcreport.writers.drawings import preload

    skip_matplotlib_help()
    preload(formats)
    skip_third_layout()


def add_reading(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--read",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="how to read the file, by a key of the config's data section, such as sheet=2027; with - "
        "for DATA, database=VARIABLE and query=FILE.sql",
    )
    command.add_argument(
        "--rename", action="append", default=[], metavar="OLD=NEW", help="read a column under another name"
    )


def reading_options(options: argparse.Namespace) -> dict[str, Any]:
    from pydantic import ValidationError

    from pcreport.config.source import FileOptions
    from pcreport.errors import suggestion

    given: dict[str, Any] = {}
    for key, _, value in (pair.partition("=") for pair in options.read):
        if key not in (keys := [*FileOptions.model_fields, "database", "query"]):
            raise InputError(f"--read {key.partition(':')[0]}: unknown key. {suggestion(key, keys)}")
        is_list = key in FileOptions.model_fields and isinstance(FileOptions.model_fields[key].default, list)
        given[key] = [*given.get(key, []), value] if is_list else value
    if rename := dict(pair.partition("=")[::2] for pair in options.rename):
        if not all([*rename, *rename.values()]):
            raise InputError("--rename takes the data's name for a column and the new one, as OLD=NEW.")
        given["rename"] = rename
    query = {key: given.pop(key) for key in ("database", "query") if key in given}
    try:
        return FileOptions.model_validate(given, strict=False).model_dump(exclude_unset=True) | query
    except ValidationError as error:
        raise InputError(
            *(f"--read {''.join(map(str, e['loc'][:1]))}: {e['msg']}." for e in error.errors())
        ) from None
