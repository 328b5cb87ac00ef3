"""Sums of outer products, and the mean and covariance built on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pcreport.arrays import Array, rows_of
from pcreport.fitting.inverse import cholesky

_SLOW_EIGEN = 200


@dataclass(frozen=True)
class Gram:
    """RᵀR for some rows R. With more columns than rows it keeps R itself, and never forms the product."""

    values: Array
    wide: bool

    @classmethod
    def of(cls, rows: Array, wide: bool) -> Self:
        return cls(rows if wide else rows.T @ rows, wide)

    def __add__(self, other: "Gram") -> "Gram":
        return Gram(
            np.vstack([self.values, other.values]) if self.wide else self.values + other.values, self.wide
        )

    def without(self, rows: Array) -> "Gram | None":
        """None if the rows can't be taken out again, or if that would leave mostly rounding error."""
        if self.wide:
            return None
        rest = Gram(self.values - rows.T @ rows, wide=False)
        return rest if (rest.diagonal >= 1e-4 * self.diagonal).all() else None

    @property
    def diagonal(self) -> Array:
        diagonal: Array = (
            np.einsum("ij,ij->j", self.values, self.values) if self.wide else np.diag(self.values)
        )
        return diagonal

    def columns(self, chosen: list[int]) -> Array:
        return self.values.T @ self.values[:, chosen] if self.wide else self.values[:, chosen]

    def eigen(self, multiplier: Array, most: int | None = None) -> tuple[Array, Array]:
        """Eigenvalues, largest first, and the `most` first eigenvectors, once each column is multiplied."""
        if not self.wide:
            values, vectors = np.linalg.eigh(self.values * np.outer(multiplier, multiplier))
            return np.maximum(values[::-1], 0), vectors[:, ::-1][:, :most]
        # The singular value decomposition, by way of the small side.
        rows = self.values * multiplier
        values, left = np.linalg.eigh(rows @ rows.T)
        values, left = np.maximum(values[::-1], 0), left[:, ::-1]
        return values, rows.T @ (left / np.sqrt(np.where(values > 0, values, np.inf)))[:, :most]

    def factor(self) -> Array:
        """F with FᵀF equal to this matrix. It is rotated, so that no row of F is one of the rows of R."""
        if not self.wide and len(self.values) > _SLOW_EIGEN and (found := cholesky(self.values)):
            return found[1].T * found[0]
        size = np.sqrt(self.diagonal)
        values, vectors = self.eigen(1 / np.where(size > 0, size, 1))
        kept = slice(max(1, int((values > 1e-15 * values[0]).sum())))
        factor: Array = (vectors[:, kept] * np.sqrt(values[kept])).T * size
        return factor


@dataclass(frozen=True)
class Moments:
    n: float
    mean: Array
    scatter: Gram
    """Of the deviations from the mean."""

    @classmethod
    def of(cls, values: Array, count: Array, wide: bool, origin: Array | float = 0.0) -> Self | None:
        """Of the values less the origin."""
        present = np.flatnonzero(count)
        if not len(present):
            return None
        if len(present) < len(count):
            values, count = rows_of(values, present), count[present]
        n = float(count.sum())
        mean = count @ values / n
        deviations = values - mean
        if (count != 1).any():
            deviations *= np.sqrt(count)[:, None]
        return cls(n, mean - origin, Gram.of(deviations, wide))

    def __add__(self, other: "Moments") -> "Moments":
        n, gap = self.n + other.n, other.mean - self.mean
        between = Gram.of(np.sqrt(self.n * other.n / n) * gap[None, :], self.scatter.wide)
        return Moments(n, self.mean + gap * other.n / n, self.scatter + other.scatter + between)

    @property
    def sd(self) -> Array:
        return np.sqrt(self.scatter.diagonal / max(self.n - 1, 1))
