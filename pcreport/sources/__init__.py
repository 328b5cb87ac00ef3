"""Tables in the formats that users have, behind one interface."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pcreport.errors import InputError, suggestion
from pcreport.sources.table import FileStamp

if TYPE_CHECKING:
    import pandas as pd

    from pcreport.config.source import FileOptions
    from pcreport.sources.database import FetchedRows
    from pcreport.sources.source import Source

_QUERY_FILE = re.compile(r"(?!select\s).*\.sql", re.I)


@dataclass(frozen=True)
class Query:
    """It runs once, however often it is opened."""

    variable: str
    """The name of the environment variable that holds the URL."""
    sql: str
    file: Path | None = None

    @classmethod
    def of(cls, variable: str, query: str, locate: Callable[[str], Path] = Path) -> Self:
        """`query` is the text, or the name of a file."""
        from pcreport.config.loader import read_text

        file = locate(query.strip().replace("\\", "/")) if _QUERY_FILE.fullmatch(query.strip()) else None
        return cls(variable, read_text(file) if file else query, file)

    @cached_property
    def fetched(self) -> FetchedRows:
        from pcreport.sources.database import FetchedRows

        return FetchedRows(self.variable, self.sql)


def named_data(
    data: Path | pd.DataFrame | Query, reading: Mapping[str, Any]
) -> tuple[Path | pd.DataFrame | Query, dict[str, Any]]:
    """A command's DATA, where - stands for the query among its reading keys, and the other keys."""
    from pcreport.config.source import variable_name

    rest = dict(reading)
    variable, query = rest.pop("database", None), rest.pop("query", None)
    is_dash = isinstance(data, Path) and str(data) == "-"
    if not (is_dash or variable or query):
        return data, rest
    if not (is_dash and variable and query):
        raise InputError(
            "To read a database, give - for DATA, with --read database=VARIABLE and --read query=FILE.sql."
        )
    try:
        return Query.of(variable_name(variable), query), rest
    except ValueError as error:
        raise InputError(f"--read database: {error}.") from None


def as_pandas(data: Any) -> Any:
    """A Polars frame or an Arrow table as a DataFrame. Anything else stays as it is."""
    import pandas as pd
    import pyarrow as pa

    is_foreign = hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.DataFrame | pd.Series)
    return pa.table(data).to_pandas(date_as_object=False) if is_foreign else data


def open_source(data: Path | pd.DataFrame | Query, options: FileOptions, every_row: bool = False) -> Source:
    """`every_row` keeps rows of totals."""
    if isinstance(data, Query):
        from pcreport.sources.database import DatabaseSource

        return DatabaseSource(data.fetched, options)
    if not isinstance(data, Path):
        from pcreport.sources.frame import FrameSource

        return FrameSource(as_pandas(data), options)
    try:
        stamp, source = FileStamp.of(data.absolute()), _open_path(data.absolute(), options, every_row)
        source.stamp = stamp
        return source
    except OSError as error:
        raise InputError(
            f"{data} can't be read: {error.strerror or error}. Check the file and its disk."
        ) from None


def _open_path(path: Path, options: FileOptions, every_row: bool) -> Source:
    """Chooses by content where it can, because exports named .xls are often text."""
    from pcreport.sources.statistical import FORMATS, StatisticalSource

    if any(re.fullmatch(r"[\w+]{2,}:", part) for part in path.parts):
        raise InputError(
            "The data's path is a URL, and is not shown in case it holds a password. Download a file first. "
            "For a database, put the URL in an environment variable, and name that as data.database."
        )
    if not path.exists():
        siblings = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
        hint = suggestion(path.name, siblings) if siblings else ""
        raise InputError(
            f"The data file {path} does not exist. {hint if '?' in hint else 'Correct the path.'}"
        )
    if path.is_dir():
        start = b"PAR1"
    elif path.is_file():
        with path.open("rb") as file:
            start = file.read(4)
    else:
        raise InputError(f"{path} is a pipe or a device, and can't be read twice. Save the data to a file.")
    if path.suffix.lower() in FORMATS and path.is_file():
        return StatisticalSource(path, options)
    if start == b"PAR1":
        from pcreport.sources.parquet import ParquetSource

        return ParquetSource(path, options)
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from pcreport.sources.workbook import WorkbookSource

        return WorkbookSource(path, options, every_row)
    from pcreport.sources.text.delimited import DelimitedSource

    return DelimitedSource(path, start.startswith(b"\x1f\x8b"), options, every_row)
