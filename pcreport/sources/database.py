"""A query's rows, kept in a scratch file that has no name and so can't outlive the run."""

import hashlib
import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from operator import methodcaller
from types import NoneType
from typing import Any

import pyarrow as pa

from pcreport.config.source import FileOptions
from pcreport.errors import InputError, ReportError
from pcreport.sources.cells import as_text, mixed_cells
from pcreport.sources.numerals import NumberStyle
from pcreport.sources.query import batches
from pcreport.sources.sliced import SlicedSource, Slices
from pcreport.sources.source import Kind

_NUMBERS = {int, float, Decimal}


class _Spool:
    def __init__(self) -> None:
        self.file, self.lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def load(self, start: int) -> pa.Array:
        with self.lock:
            self.file.seek(start)
            return pickle.load(self.file)


@dataclass(frozen=True)
class _Piece:
    """One column of one batch."""

    read: Callable[[], pa.Array]

    def __reduce__(self) -> tuple[Any, ...]:
        # Dask's workers can't see the file, so the cells travel to them.
        return _Piece, (partial(pa.array, self.read()),)


class FetchedRows:
    def __init__(self, variable: str, sql: str) -> None:
        self.name = f"the extract from {variable}"
        self.query_sha256 = hashlib.sha256(sql.encode()).hexdigest()
        self.batches: list[tuple[int, list[_Piece]]] = []
        self.types: dict[int, set[type]] = {}
        self._digest = hashlib.sha256()
        try:
            self._spool = _Spool()
            with closing(batches(variable, sql)) as stream:
                for self.header, rows in stream:
                    columns = enumerate(zip(*rows, strict=True))
                    self.batches.append((len(rows), [self._keep(*column) for column in columns]))
            self._spool.file.flush()
        except OSError as error:
            raise ReportError(
                f"{tempfile.gettempdir()} can't take the query's rows: {error.strerror}. "
                "Free some space, or set TMPDIR to a larger disk."
            ) from None
        if not self.batches:
            raise InputError(f"The query on {variable} returns no rows. Check its conditions.")
        self._digest.update(repr(self.header).encode())
        self.sha256 = self._digest.hexdigest()

    def _keep(self, position: int, values: Sequence[Any]) -> _Piece:
        types = set(map(type, values)) - {NoneType}
        self.types.setdefault(position, set()).update(types)
        cells = _cells(values, types)
        for buffer in filter(None, cells.buffers()):
            self._digest.update(buffer)
        start = self._spool.file.tell()
        pickle.dump(cells, self._spool.file)
        return _Piece(partial(self._spool.load, start))


def _cells(values: Sequence[Any], types: set[type]) -> pa.Array:
    """A batch has types of its own, since SQLite's columns have none, and the first may be all NULL."""
    if types == {float}:
        return pa.array(values, pa.float64(), from_pandas=True)
    if types == {int} and max(map(abs, filter(None, values)), default=0) < 2**63:
        return pa.array(values, pa.int64())
    if float in types:
        return mixed_cells(values)
    return pa.array(values if types <= {str} else map(_text, values), pa.string())


def _text(value: object) -> str | None:
    """A decimal keeps all its digits, as it would in a CSV."""
    if isinstance(value, Decimal):
        return None if value.is_nan() else f"{value:f}"
    return as_text(bytes(value) if isinstance(value, memoryview) else value) or None


class DatabaseSource(SlicedSource):
    def __init__(self, fetched: FetchedRows, options: FileOptions) -> None:
        super().__init__(fetched.name, fetched.header, options)
        self.reading |= {"format": "database query", "query SHA-256": fetched.query_sha256}
        self._fetched = fetched

    def _sha256(self) -> str:
        return self._fetched.sha256

    def _stored_kind(self, position: int) -> Kind | None:
        types = self._fetched.types[position]
        return "number" if types and types <= _NUMBERS else None

    def _style(self, column: str) -> NumberStyle:
        return NumberStyle(".") if self._stored_kind(self._position(column)) else super()._style(column)

    def _slices(self, positions: list[int]) -> Slices:
        for rows, pieces in self._fetched.batches:
            yield rows, partial(map, methodcaller("read"), [pieces[position] for position in positions])
