"""Array types. `Array` also tells pydantic how to write one to model.json and read it back."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator


def _read(values: object) -> NDArray[np.float64]:
    try:
        return np.array(values, dtype=np.float64)
    except TypeError as error:
        raise ValueError(error) from None


Array = Annotated[NDArray[np.float64], PlainValidator(_read), PlainSerializer(np.ndarray.tolist)]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Hashes = NDArray[np.uint64]


def totals_by(groups: Indices, values: Array, size: int) -> Array:
    """The sum of the values in each of `size` groups."""
    return np.asarray(np.bincount(groups, values, size), dtype=np.float64)


def stable_order(values: Array | Hashes) -> Indices:
    """Without ties, a sort that is several times as quick gives the same order."""
    order = np.argsort(values)
    ordered = values[order]
    return order if (ordered[1:] > ordered[:-1]).all() else np.argsort(values, kind="stable")


def rows_of(table: Array, rows: Indices) -> Array:
    """In column-major order. One `take` would first copy a table that is a slice of another."""
    if table.flags.f_contiguous:
        return table.T.take(rows, axis=1).T
    if len(rows) < table.shape[1]:
        return np.asfortranarray(table[rows])
    taken = np.empty((len(rows), table.shape[1]), table.dtype, order="F")
    for column, out in zip(table.T, taken.T, strict=True):
        column.take(rows, out=out, mode="wrap")  # The default mode writes to a buffer first.
    return taken
