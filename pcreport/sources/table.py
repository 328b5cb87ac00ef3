"""Limits, parts, messages and checksums that the readers of every format share."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple, Self

from pcreport.errors import InputError

MAX_COLUMNS = 50_000
PART_CELLS = 3_000_000


def check_width(count: int, name: str) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{name} has {count:,} columns, past the limit of {MAX_COLUMNS:,}. "
            "Keep the columns that you need; if the variables run down the rows, transpose the table."
        )


def row_ranges(rows: int, columns: int, cells: int = PART_CELLS) -> list[tuple[int, int]]:
    """Of even size, so that the cores finish together."""
    step = -(-rows // max(1, -(-rows * max(1, columns) // cells))) or 1
    return [(start, min(start + step, rows)) for start in range(0, rows, step)]


def numbered_row(name: str, first: int, row: int) -> str:
    return f"row {first + row + 1} of {name}"


def no_rows(name: str) -> InputError:
    return InputError(f"{name} has no rows of data. Check that the export finished.")


class FileStamp(NamedTuple):
    path: Path
    times_and_sizes: frozenset[tuple[int, int]]

    @classmethod
    def of(cls, path: Path) -> Self:
        files = filter(os.path.isfile, path.rglob("*.parquet") if os.path.isdir(path) else [path])  # noqa: PTH112
        return cls(path, frozenset((own.st_mtime_ns, own.st_size) for own in map(Path.stat, files)))


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
