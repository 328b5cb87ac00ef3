"""Tables as CSV, in which a user's text can't become a spreadsheet formula."""

import codecs
import re
from collections.abc import Iterable
from typing import BinaryIO

import pandas as pd

_FORMULA_START = re.compile(r"[=@\t\r]|[+-](?![\d.,]*(?:[eE][+-]?\d+)?%?$)")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA_START.match(value) else value


def unmarked(cell: str) -> str:
    """A cell of one of our CSV files, without the apostrophe that marks it as text."""
    return cell[1:] if _as_text(cell[1:]) == cell and cell else cell


def _defused(table: pd.DataFrame) -> pd.DataFrame:
    """Text that a spreadsheet would run gets the leading apostrophe that marks it as text."""
    table = table.copy(deep=False)
    for name, dtype in table.dtypes.items():
        if not pd.api.types.is_numeric_dtype(dtype):
            risky = {v: _as_text(v) for v in table[name].unique() if _as_text(v) is not v}
            if risky:
                table[name] = table[name].astype(object).replace(risky)
    return table.rename(columns=_as_text)


def csv_bytes(table: pd.DataFrame) -> bytes:
    text: str = _defused(table).to_csv(index=False, lineterminator="\n")
    # Without the byte order mark, Excel garbles anything but ASCII.
    return (b"" if text.isascii() else codecs.BOM_UTF8) + text.encode()


def stream_csv(blocks: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    """For tables of any length; Arrow writes numbers about ten times as fast as pandas."""
    import pyarrow as pa
    import pyarrow.csv

    for i, block in enumerate(blocks):
        table = pa.Table.from_pandas(_defused(block), preserve_index=False)
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=i == 0))
