"""What was learned about one column of the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.design.evaluate import evaluate, fold_truth_word
from pcreport.sources.cells import as_text
from pcreport.sources.source import Kind


def band_names(cuts: Sequence[float]) -> list[str]:
    """From the lowest. A band runs from its cut up to, and not including, the next."""
    ends = list(map(as_text, map(float, cuts)))
    return [f"<{ends[0]}", *(f"{low} to <{high}" for low, high in pairwise(ends)), f"{ends[-1]}+"]


@dataclass(frozen=True)
class Interaction:
    names: tuple[str, str]
    pairs: tuple[tuple[int, int], ...]
    """For each of its columns, the two variables' columns that it multiplies."""
    centers: tuple[float, ...]


@dataclass(frozen=True)
class Variable:
    name: str
    label: str
    unit: str | None = None
    description: str | None = None
    transform: str | None = None
    mean: float | None = None
    """Like sd, low and high, in the column's own units."""
    sd: float | None = None
    low: float | None = None
    high: float | None = None
    center: float = 0.0
    """The mean after the transform."""
    spread: float | None = None
    """The standard deviation after the transform."""
    levels: tuple[str, ...] = ()
    """A category's levels or a number's bands, the reference first."""
    shares: tuple[float, ...] = ()
    """The mean of each level's indicator, or of each knot's basis function."""
    merged: dict[str, str] = field(default_factory=dict)
    """Labels in the data that stand for one of the levels."""
    formula: str | None = None
    """What makes the column from others."""
    bands: tuple[float, ...] = ()
    """The cuts. Such a variable has levels, and its number too."""
    knots: tuple[float, ...] = ()
    reference_place: int = 0
    """Where the reference stands among the levels in their natural order."""
    reused_mean: float | None = None
    """For an input of another model's components, the mean that it had there."""

    @property
    def stand_in(self) -> float | None:
        """For a missing value."""
        return self.mean if self.reused_mean is None else self.reused_mean

    @property
    def natural_order(self) -> list[int]:
        place = self.reference_place
        return [*range(1, place + 1), 0, *range(place + 1, len(self.levels))]

    @property
    def caption(self) -> str:
        """The label with its unit and transform, for an axis or a table."""
        notes = ", ".join(
            note
            for note in (self.unit, not self.levels and self.transform and f"as {self.transform}")
            if note
        )
        return f"{self.label} ({notes})" if notes else self.label

    @property
    def is_calendar_year(self) -> bool:
        """A guess, so that 2008 is not printed as 2,008."""
        return not self.unit and 1800 < (self.mean or 0) < 2100 and (self.sd or 0) < 80

    @property
    def is_indicator(self) -> bool:
        """A number that is 0 or 1. No other between those ends reaches this variance."""
        mean, is_unit = self.mean or 0, (self.low, self.high) == (0, 1) and not self.transform
        return is_unit and (self.sd or 0) ** 2 >= mean * (1 - mean)

    def transformed(self, values: Array) -> Array:
        return evaluate(self.transform, {"x": values}) if self.transform else values

    def filled(self, values: Array) -> Array:
        gaps = np.isnan(values)
        return np.where(gaps, self.stand_in, values) if self.stand_in is not None and gaps.any() else values

    @property
    def kind(self) -> Kind:
        """How its column is read. A binary response with a transform has levels only after that."""
        return "category" if self.levels and not (self.transform or self.bands) else "number"

    def labels(self, block: Block) -> pd.Categorical:
        if self.name in block.categories:
            return block.categories[self.name]
        if self.bands:
            values = block.column(self.name)
            codes = np.where(np.isnan(values), -1, np.searchsorted(self.bands, values, side="right"))
            return pd.Categorical.from_codes(codes, dtype=self._band_dtype, validate=False)
        return pd.Categorical(self.transformed(block.column(self.name))).rename_categories(as_text)

    def with_codes(self, value_labels: Mapping[str, str]) -> Self:
        """A code and its label are one level, whichever of them the variable knows."""
        merged = dict(self.merged)
        for pair in value_labels.items():
            known, other = sorted(pair, key=self.level_index, reverse=True)
            if self.level_index(known) >= 0 > self.level_index(other):
                merged[other] = self.levels[self.level_index(known)]
        return replace(self, merged=merged)

    def level_index(self, label: str) -> int:
        """The level that a label stands for, or -1."""
        return self._level_indices.get(fold_truth_word(label), -1)

    def coded(self, column: pd.Categorical) -> pd.Categorical:
        """The column with this variable's levels; an unseen label becomes missing."""
        codes = np.array([*map(self.level_index, column.categories.tolist()), -1], dtype=np.int16)
        return pd.Categorical.from_codes(codes.take(column.codes), dtype=self.dtype, validate=False)

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(self.levels, dtype=object))

    @cached_property
    def _band_dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(band_names(self.bands), dtype=object))

    @cached_property
    def _level_indices(self) -> dict[str, int]:
        own = {fold_truth_word(level): i for i, level in enumerate(self.levels)}
        return own | {fold_truth_word(old): own[fold_truth_word(new)] for old, new in self.merged.items()}
