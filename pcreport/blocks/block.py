"""A block of rows: the unit on which every statistic is computed."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from pcreport.arrays import Array, Hashes, Indices, Mask, rows_of, totals_by

T = TypeVar("T")
FEWEST_CODED = 7
"""A term with fewer indicators is quicker as plain columns than as codes."""


class block_property(cached_property[T]):
    """Python 3.11's lock is one for all instances, so threads would wait for each other's blocks."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        super().__init__(function)
        self.lock = nullcontext()


@dataclass(frozen=True)
class Outcome:
    """The response as the GLM sees it."""

    y: Array
    weight: Array
    offset: Array
    """The config's offset, without exposure."""
    scale: Array
    """The mean is `scale` times the rate: the exposure of a count, and 1 otherwise."""
    size: Array
    """Exposure or trials."""

    @block_property
    def with_exposure(self) -> Array:
        return self.offset + np.log(self.scale)

    @block_property
    def is_weighted(self) -> bool:
        return bool((self.weight != 1).any())


@dataclass(frozen=True)
class Block:
    names: tuple[str, ...]
    numbers: Array
    """The numeric columns before their transforms, in column-major order."""
    categories: Mapping[str, pd.Categorical]
    row: Indices
    """Each row's place in the source, which `Dataset.row_number` decodes."""
    count: Array
    """How many times each row occurs."""
    has_gaps: bool = False
    outcome: Outcome | None = None
    cluster: Hashes | None = None
    copy: Hashes | None = None
    """A seeded hash of the row's values that also tells identical rows apart."""
    slot: Indices | None = None
    """The row's random group, or its run of time; a fold is one or more slots."""
    sampling_weight: Array | None = None
    """Scaled to mean 1."""
    stratum: Indices | None = None
    time: Array | None = None
    """Orders the rows' periods."""
    held: Mask | None = None
    """The holdout, where the reported model is fitted to it too."""
    predicted: Array | None = None
    """Several models' linear predictors, where they are kept for more than one pass."""

    def __len__(self) -> int:
        return len(self.row)

    def __sizeof__(self) -> int:
        """About what it will hold once it is encoded and hashed."""
        return 8 * len(self) * (len(self.names) + 6)

    @property
    def width(self) -> int:
        """About the number of plain columns in its design matrix."""
        sizes = (len(own.categories) for own in self.categories.values())
        return len(self.names) + sum(size - 1 if size <= FEWEST_CODED else 1 for size in sizes)

    @property
    def dense_width(self) -> int:
        """The same, with a column for every level."""
        return len(self.names) + sum(len(own.categories) for own in self.categories.values())

    def has_number(self, name: str) -> bool:
        return name in self._position

    def column(self, name: str) -> Array:
        return self.numbers[:, self._position[name]]

    def columns(self, names: tuple[str, ...]) -> Array:
        if self.names[: len(names)] == names:
            return self.numbers[:, : len(names)]
        return self.numbers[:, [self._position[name] for name in names]]

    @block_property
    def _position(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    @property
    def observed(self) -> Outcome:
        assert self.outcome is not None
        return self.outcome

    @property
    def mass(self) -> Array:
        """Each row's weight in means, SDs and the PCA."""
        return self.weighed(self.count)

    def weighed(self, count: Array) -> Array:
        return count if self.sampling_weight is None else count * self.sampling_weight

    @property
    def volume(self) -> Array:
        """Each row's exposure, in the units that observed and expected rates are per."""
        return self.count * self.observed.weight * self.observed.scale

    @property
    def unit(self) -> Hashes:
        """What the jackknife leaves out: a cluster, or one copy of a row."""
        unit = self.copy if self.cluster is None else self.cluster
        assert unit is not None
        return unit

    def by_slot(self, slots: int, values: Array) -> Array:
        assert self.slot is not None
        return totals_by(self.slot, values, slots)

    def fold(self, folds: int) -> Indices:
        assert self.slot is not None
        if folds not in self._folds:
            self._folds[folds] = self.slot % folds
        return self._folds[folds]

    @block_property
    def _folds(self) -> dict[int, Indices]:
        return {}

    def take(self, rows: Mask | Indices | slice) -> Self:
        if isinstance(rows, np.ndarray) and rows.dtype == np.bool_:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)

        def pick(values: list[Any]) -> Any:
            is_table = isinstance(rows, np.ndarray) and values[0].ndim == 2
            return rows_of(values[0], rows) if is_table else values[0][rows]  # type: ignore[arg-type]

        taken: Self = _combine([self], pick)
        return taken

    def with_numbers(self, changed: Mapping[str, Array | float]) -> Self:
        numbers = self.numbers.copy(order="F")
        for name, values in changed.items():
            numbers[:, self._position[name]] = values
        return replace(self, numbers=numbers)


def concatenate(blocks: Sequence[Block]) -> Block:
    def join(values: list[Any]) -> Any:
        if isinstance(values[0], pd.Categorical):
            return pd.api.types.union_categoricals(values)
        return np.concatenate([value.T for value in values], axis=-1).T

    joined: Block = blocks[0] if len(blocks) == 1 else _combine(list(blocks), join)
    return replace(joined, has_gaps=any(block.has_gaps for block in blocks))


def _combine(items: list[Any], of_arrays: Callable[[list[Any]], Any]) -> Any:
    """Applies a function to each per-row array, in step across several blocks."""
    first = items[0]
    if isinstance(first, np.ndarray | pd.Categorical):
        return of_arrays(items)
    if isinstance(first, Mapping):
        return {key: _combine([item[key] for item in items], of_arrays) for key in first}
    if isinstance(first, Block | Outcome):
        parts = {
            f.name: _combine([getattr(item, f.name) for item in items], of_arrays) for f in fields(first)
        }
        return type(first)(**parts)
    return first
