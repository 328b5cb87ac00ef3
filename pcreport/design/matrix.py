"""The design matrix. A category with many levels stays a column of codes, and is never spread out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pcreport.arrays import Array, Indices, Mask, rows_of, totals_by
from pcreport.blocks.block import block_property
from pcreport.design.sandwich import CodeLayout, Sandwich, joined


@dataclass(frozen=True)
class Codes:
    """Centred 0/1 columns, of which a row has at most one."""

    codes: Any
    """The row's column, counted from 1; 0 for none, and -1 for a row that stands at the centre."""
    center: Array
    values: Array | None = None
    """What stands in place of each row's 1, in a product with a number."""

    def dense(self) -> Array:
        is_level = np.arange(1, len(self.center) + 1, dtype=np.int16)[:, None] == self.codes
        columns = np.subtract(
            is_level if self.values is None else is_level * self.values, self.center[:, None]
        ).T
        if self.codes.min(initial=0) < 0:
            columns[self.codes < 0] = 0
        return np.asarray(columns)


@lru_cache(maxsize=2)
def _full_rows(rows: int, factors: int) -> tuple[Array, NDArray[np.int32]]:
    """The entries and row starts of sparse indicators, which blocks of one size share."""
    return np.ones((rows, factors)), np.arange(0, rows * factors + 1, factors, dtype=np.int32)


@dataclass(frozen=True)
class _Indicators:
    layout: CodeLayout
    codes: Sequence[Any]
    """Of each factor, in whatever integers they came."""
    values: tuple[Array | None, ...]

    @classmethod
    def of(cls, factors: Sequence[Codes]) -> Self:
        edges = np.cumsum([0, *(len(factor.center) + 1 for factor in factors)])
        layout = CodeLayout(edges, np.concatenate([factor.center for factor in factors]))
        return cls(layout, [factor.codes for factor in factors], tuple(factor.values for factor in factors))

    def weighed(self, weights: Array, *factors: int) -> Array:
        """Times the values of these factors, where they have any."""
        for values in (self.values[j] for j in factors):
            weights = weights if values is None else weights * values
        return weights

    @block_property
    def sparse(self) -> Any:
        from scipy.sparse import csr_array

        columns = np.empty((len(self.codes[0]), len(self.codes)), dtype=np.int32)
        for j, (codes, start) in enumerate(zip(self.codes, self.layout.edges.astype(np.int32), strict=False)):
            np.add(codes, start, out=columns[:, j], casting="unsafe")
        entries, rows = _full_rows(*columns.shape)
        if any(values is not None for values in self.values):
            entries = np.column_stack([entries[:, 0] if own is None else own for own in self.values])
        return csr_array(
            (entries.ravel(), columns.ravel(), rows), shape=(len(columns), self.layout.edges[-1])
        )

    @block_property
    def _transposed(self) -> Any:
        return self.sparse.T

    def totals(self, values: Array) -> Array:
        """By level, of one vector or of each row of a matrix."""
        return np.asarray(self._transposed @ values.T).T

    def pair_totals(self, weights: Array) -> list[Array]:
        """A table for each two factors, and for one with values the sums of their squares."""
        sizes, totals = np.diff(self.layout.edges), []
        for i, j in combinations_with_replacement(range(len(sizes)), 2):
            a, b, weighed = self.codes[i], self.codes[j], self.weighed(weights, i, j)
            if i != j:
                totals.append(totals_by(a * sizes[j] + b, weighed, sizes[i] * sizes[j]).reshape(sizes[i], -1))
            else:
                totals.append(np.empty(0) if self.values[i] is None else totals_by(a, weighed, sizes[i]))
        return totals


@dataclass
class QuadraticForm:
    """FᵀF for a factor F, arranged once for all the blocks that it is applied to."""

    factor: Array
    _pieces: tuple[Array, Array, Array] | None = None

    def pieces(self, is_coded: Mask, layout: CodeLayout) -> tuple[Array, Array, Array]:
        if self._pieces is None:
            plain, levels = self.factor[:, ~is_coded], np.zeros((len(self.factor), layout.edges[-1]))
            levels[:, layout.used] = self.factor[:, is_coded]
            plain[:, 0] -= self.factor[:, is_coded] @ layout.center
            self._pieces = (plain.T @ plain, levels.T @ plain, levels.T @ levels)
        return self._pieces


@dataclass(frozen=True)
class Matrix:
    numbers: Array
    """The columns that are not coded, in column-major order. The constant and the inputs come first."""
    is_coded: Mask
    _indicators: _Indicators | None = None
    shaped: Mapping[str, Array] = field(default_factory=dict)
    """The numbers behind bands and splines, for the checks of range."""

    @classmethod
    def of(cls, numbers: Array, is_coded: Mask | None = None, factors: Sequence[Codes] = ()) -> Self:
        is_coded = np.zeros(numbers.shape[1], dtype=np.bool_) if is_coded is None else is_coded
        return cls(numbers, is_coded, _Indicators.of(factors) if factors else None)

    def __len__(self) -> int:
        return len(self.numbers)

    def times(self, coefficients: Array) -> Array:
        """Xb, for one vector b or for each row of a matrix; the data's rows run along the last axis."""
        if (indicators := self._indicators) is None:
            return np.asarray(np.dot(coefficients, self.numbers.T))
        layout, coded = indicators.layout, coefficients[..., self.is_coded]
        plain = coefficients[..., ~self.is_coded]
        plain[..., 0] -= coded @ layout.center
        tables, products = np.zeros((*coded.shape[:-1], layout.edges[-1])), self.numbers @ plain.T
        tables[..., layout.used] = coded
        products += indicators.sparse @ tables.T
        return np.asarray(products.T)

    def transposed_times(self, values: Array) -> Array:
        """Xᵀv, for one vector v or for each row of a matrix."""
        plain = values @ self.numbers
        return plain if self._indicators is None else self._joined(plain, self._indicators.totals(values))

    def totals(self, weights: Array, groups: Indices, size: int) -> Array:
        """The weighted sum of the rows in each group."""
        plain = np.array([totals_by(groups, weights * column, size) for column in self.numbers.T]).T
        if (indicators := self._indicators) is None:
            return plain
        widths = np.diff(indicators.layout.edges)
        by_level = [
            totals_by(groups * width + codes, indicators.weighed(weights, j), size * width).reshape(
                size, width
            )
            for j, (codes, width) in enumerate(zip(indicators.codes, widths, strict=True))
        ]
        return self._joined(plain, np.hstack(by_level))

    def _joined(self, plain: Array, by_level: Array) -> Array:
        assert self._indicators is not None
        return joined(self.is_coded, self._indicators.layout, plain, by_level)

    def sandwich(self, weights: Array, is_spare: bool = False) -> Sandwich:
        """A spare matrix may be overwritten, which keeps the work in the cache."""
        if self._indicators is None and weights.min(initial=0) >= 0:
            rooted = np.multiply(self.numbers.T, np.sqrt(weights), out=self.numbers.T if is_spare else None)
            return Sandwich([rooted @ rooted.T], self.is_coded, None)
        weighted = np.multiply(self.numbers.T, weights, order="F")  # The order that a sparse product takes.
        pieces, indicators = [weighted @ self.numbers], self._indicators
        if indicators:
            pieces += [indicators.totals(weighted).T, *indicators.pair_totals(weights)]
        return Sandwich(pieces, self.is_coded, indicators.layout if indicators else None)

    def quadratic(self, form: "QuadraticForm") -> Array:
        """xᵀMx for each row x."""
        if (indicators := self._indicators) is None:
            projected = self.times(form.factor)
            return np.asarray(np.einsum("ij,ij->j", projected, projected))
        plain, mixed, levels = form.pieces(self.is_coded, indicators.layout)
        values = np.einsum("ij,ij->i", self.numbers @ plain + 2 * (indicators.sparse @ mixed), self.numbers)
        columns = [
            codes + start for codes, start in zip(indicators.codes, indicators.layout.edges, strict=False)
        ]
        for i, a in enumerate(columns):
            values += indicators.weighed(np.diag(levels)[a], i, i)
            for j, b in enumerate(columns[:i]):
                values += 2 * indicators.weighed(levels.take(a * len(levels) + b), i, j)
        return np.asarray(np.maximum(values, 0))

    def take(self, rows: Indices | slice) -> "Matrix":
        coded = self._indicators
        coded = coded and _Indicators(
            coded.layout,
            [own[rows] for own in coded.codes],
            tuple(own if own is None else own[rows] for own in coded.values),
        )
        numbers = self.numbers[rows] if isinstance(rows, slice) else rows_of(self.numbers, rows)
        return Matrix(numbers, self.is_coded, coded)

    def widened(self, count: int, with_covariates: bool = True) -> tuple["Matrix", Array]:
        """With room for more columns after the constant, and that room, for the caller to fill."""
        rest = self.numbers[:, 1:] if with_covariates else self.numbers[:, :0]
        numbers = np.empty((len(self), 1 + count + rest.shape[1]), order="F")
        numbers[:, 0], numbers[:, 1 + count :] = 1, rest
        is_coded = np.concatenate([np.zeros(count, dtype=np.bool_), self.is_coded])
        matrix = Matrix(numbers, is_coded, self._indicators) if with_covariates else Matrix.of(numbers)
        return matrix, numbers[:, 1 : 1 + count]

    def dense(self) -> Array:
        if self._indicators is None:
            return self.numbers
        return self._joined(self.numbers, self._indicators.sparse.toarray())
