"""A table that is already in memory."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from pcreport.data.sources.source import Kind, Part

PART_CELLS = 3_000_000


class FrameSource:
    def __init__(self, frame: pd.DataFrame, name: str = "the DataFrame") -> None:
        self.name = name
        self.frame = frame.rename(columns=str)
        self.columns = list(self.frame.columns)
        self.labels: dict[str, str] = {}
        self.reading = {"format": "DataFrame"}

    def kind_of(self, column: str) -> Kind:
        return "number" if pd.api.types.is_numeric_dtype(self.frame[column]) else "category"

    def parts(self, kinds: Mapping[str, Kind]) -> Sequence[Part]:
        step = max(1, PART_CELLS // max(1, len(kinds)))
        arrays = {name: self.frame[name].array for name in kinds}
        return [
            partial(_read, {name: array[start : start + step] for name, array in arrays.items()}, dict(kinds))
            for start in range(0, len(self.frame), step)
        ]

    def place(self, row: int) -> str:
        return f"row {row + 1} of {self.name}"

    def sha256(self) -> str:
        return hashlib.sha256(pd.util.hash_pandas_object(self.frame, index=False).to_numpy()).hexdigest()


def _read(arrays: Mapping[str, pd.api.extensions.ExtensionArray], kinds: Mapping[str, Kind]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: np.asarray(array, dtype=float)
            if kinds[name] == "number"
            else pd.Categorical(array).rename_categories(lambda level: str(level).removesuffix(".0"))
            for name, array in arrays.items()
        },
        copy=False,
    )
