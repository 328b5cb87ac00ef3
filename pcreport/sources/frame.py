"""A table that is already in memory."""

import hashlib
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pcreport.config.source import FileOptions
from pcreport.sources.cells import Cells, as_text, mixed_cells
from pcreport.sources.sliced import SlicedSource, Slices
from pcreport.sources.source import Kind
from pcreport.sources.table import no_rows, row_ranges

# Past this, fetching columns one by one costs more than copying them together.
_MANY_COLUMNS = 1_000


class FrameSource(SlicedSource):
    def __init__(self, frame: pd.DataFrame, options: FileOptions) -> None:
        super().__init__("the DataFrame", [_joined(name) for name in frame.columns], options)
        if not len(frame):
            raise no_rows("The DataFrame")
        self.reading["format"] = "DataFrame"
        self._frame, self._dtypes = frame, list(frame.dtypes)

    def _sha256(self) -> str:
        digest = hashlib.sha256(repr(self.columns).encode())
        for _, column in self._frame.items():
            hashable = column.map(as_text) if column.dtype == object else column
            digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().tobytes())
        return digest.hexdigest()

    def _column_name(self, cell: str) -> str:
        # A caller's own names come back unchanged.
        return cell

    def _stored_kind(self, position: int) -> Kind | None:
        dtype = self._dtypes[position]
        if isinstance(dtype, pd.CategoricalDtype) or dtype.kind in "bMm" or isinstance(dtype, pd.PeriodDtype):
            return "category"
        return "number" if dtype.kind in "iuf" else None

    def _has_unmarked_levels(self, position: int) -> bool:
        dtype = self._dtypes[position]
        return isinstance(dtype, pd.CategoricalDtype) and not {".", ","} & set(
            "".join(map(str, dtype.categories))
        )

    def _values(self, position: int) -> Any:
        column = self._frame.iloc[:, position]
        return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array

    def _slices(self, positions: list[int]) -> Slices:
        floats, together = [at for at in positions if self._dtypes[at] == np.float64], {}
        if len(floats) > _MANY_COLUMNS:
            together = dict(zip(floats, self._frame.iloc[:, floats].to_numpy().T, strict=True))
        columns = [together[at] if at in together else self._values(at) for at in positions]
        for start, stop in row_ranges(len(self._frame), len(columns)):
            yield stop - start, partial(map, pandas_cells, [values[start:stop] for values in columns])


def _joined(name: object) -> str:
    return " ".join(filter(None, map(as_text, name))) if isinstance(name, tuple) else as_text(name)


def pandas_cells(values: Any) -> Cells:
    if isinstance(values, pd.arrays.NumpyExtensionArray | pd.arrays.SparseArray):
        values = np.asarray(values)
    if isinstance(values, np.ndarray) and values.dtype == np.float64:
        return values
    if values.dtype == np.float16:
        return values.astype(str).astype(np.float64)
    if isinstance(values, pd.Categorical):
        levels = values.categories
        texts = map(as_text, levels.to_numpy() if levels.dtype.kind == "f" else levels.tolist())
        gaps = values.codes < 0
        codes = pa.array(values.codes, mask=gaps if gaps.any() else None)
        return pa.DictionaryArray.from_arrays(codes, pa.array(texts, pa.string()), safe=False)
    is_typed = values.dtype.kind in "biufMm" or pd.api.types.infer_dtype(values) == "string"
    return pa.array(values, from_pandas=True) if is_typed else mixed_cells(values)
