"""Observed against expected: by prediction, by variable, and as a Lorenz curve."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from pcreport.arrays import Array, Indices, totals_by
from pcreport.blocks.block import Block
from pcreport.design.sampling import Sampling
from pcreport.design.terms import Factor, term_of
from pcreport.design.variable import Variable
from pcreport.fitting.predictor import Predictor
from pcreport.frames import Tables, rounded, stacked
from pcreport.model.families import Family
from pcreport.model.intervals import quantile

_PREDICTION_BINS = 10
VARIABLE_BINS = 5
ROWS_PER_BIN = 10
MOST_CELLS = 1_000


@dataclass(frozen=True)
class Banding:
    variable: Variable | None
    """None bands the prediction, unless there is a factor."""
    edges: Array
    factor: Factor | None = None
    """Its cells are the bins, in their natural order."""

    @classmethod
    def of_factor(cls, factor: Factor) -> Self:
        return cls(None, np.empty(0), factor)

    @property
    def size(self) -> int:
        return len(self.factor.levels) if self.factor else len(self.edges) + 1

    def bins(self, block: Block, rates: Array) -> Indices:
        if self.factor:
            return np.argsort(self.factor.natural_order)[self.factor.codes(block)]
        values = self.variable.filled(block.column(self.variable.name)) if self.variable else rates
        # With so few edges, this is several times as quick as a search.
        return np.asarray((values > self.edges[:, None]).sum(axis=0, dtype=np.int16), dtype=np.intp)


def _equal_cuts(values: Array, weight: Array, bins: int) -> tuple[Array, Array]:
    """The distinct values on each side of the cuts that part the weight most evenly."""
    distinct, sizes = np.unique(values, return_counts=True)
    if (weight != 1).any():
        sizes = np.add.reduceat(weight[np.argsort(values)], np.cumsum(sizes) - sizes)
    shares = np.cumsum(sizes) / weight.sum()
    last = np.searchsorted(shares, np.arange(1, bins) / bins - 1e-9)
    last = np.unique(np.minimum(last, len(distinct) - 2)) if len(distinct) > 1 else last[:0]
    return distinct[last], distinct[last + 1]


def variable_banding(variable: Variable, sample: Block, bins: int) -> Banding:
    if isinstance(term := term_of(variable), Factor):
        return Banding.of_factor(term)
    # A curve needs closer watching than a line.
    bins *= 2 if variable.knots else 1
    edges = _equal_cuts(variable.filled(sample.column(variable.name)), sample.volume, bins)[0]
    return Banding(variable, np.unique([rounded(edge, variable.sd) for edge in edges]))


def calibration_tables(
    predictor: Predictor,
    sampling: Sampling,
    variables: list[Variable],
    dispersion: float,
    level: float,
    with_cells: bool = False,
) -> Tables:
    family, sample = predictor.family, predictor.covered(sampling.sample)
    rates = predictor.rates(sample, predictor(sample)[0])
    most = max(2, int(sample.count.sum()) // ROWS_PER_BIN)
    below, above = _equal_cuts(rates, sample.volume, min(_PREDICTION_BINS, most))
    bandings = [Banding(None, (below + above) / 2)]
    bandings += [variable_banding(variable, sample, min(VARIABLE_BINS, most)) for variable in variables]
    crossed = [own for own in predictor.design.factors.values() if with_cells and own.variables[1:]]
    bandings += [Banding.of_factor(own) for own in crossed if len(own.levels) <= MOST_CELLS]
    sums = sampling.rows.sum(partial(band_sums, predictor, sampling.slots, bandings))
    overall, *by_variable = (
        _band_columns(band, family, dispersion, quantile(level, sampling.df(None))) for band in sums
    )
    calibration = pd.DataFrame(overall)
    average = np.average(overall["observed"], weights=overall["exposure"])
    tables = {
        "calibration": calibration.assign(lift=calibration["observed"] / average if average > 0 else np.nan),
        "observed_expected": stacked(map(_with_band_limits, bandings[1:], by_variable)),
    }
    return tables if family.name == "gaussian" else tables | {"lorenz": _lorenz(sample, rates)}


def band_sums(predictor: Predictor, slots: int, bandings: list[Banding], block: Block) -> tuple[Array, ...]:
    block = predictor.covered(block)
    assert block.slot is not None
    eta, weight = predictor(block)[0], block.count * block.observed.weight
    mean, rates = predictor.means(block, eta), predictor.rates(block, eta)
    values = [
        block.count,
        block.volume,
        weight * mean,
        weight * block.observed.y,
        weight * predictor.family.variance(mean),
    ]
    sums = []
    for banding in bandings:
        cell = banding.bins(block, rates) * slots + block.slot
        by_cell = [totals_by(cell, value, banding.size * slots) for value in values]
        sums.append(np.reshape(by_cell, (len(values), banding.size, slots)))
    return tuple(sums)


def observed_errors(sums: Array, dispersion: float) -> Array:
    """Of each bin's total. The spread between slots allows for dependence; the family's covers few events."""
    _, exposure, expected, observed, variance = sums.sum(axis=2)
    residuals = sums[3] - sums[2] - sums[1] * ((observed - expected) / exposure)[:, None]
    slots = max(int(np.count_nonzero(sums[0].sum(axis=0))), 2)
    spread: Array = (residuals**2).sum(axis=1) * slots / (slots - 1)
    return np.asarray(np.sqrt(np.maximum(dispersion * variance, spread)))


def _band_columns(sums: Array, family: Family, dispersion: float, multiplier: float) -> dict[str, Any]:
    filled = np.flatnonzero(sums[0].sum(axis=1))
    rows, exposure, expected, observed, _ = sums[:, filled].sum(axis=2)
    margin = multiplier * observed_errors(sums[:, filled], dispersion)
    return {
        "bin": filled + 1,
        "rows": rows.astype(np.int64),
        "exposure": exposure,
        "expected": expected / exposure,
        "observed": observed / exposure,
        "conf_low": np.maximum((observed - margin) / exposure, family.bounds[0]),
        "conf_high": np.minimum((observed + margin) / exposure, family.bounds[1]),
    }


def _with_band_limits(banding: Banding, columns: dict[str, Any]) -> dict[str, Any]:
    """A band runs from above `low` up to and including `high`."""
    variable, factor, index = banding.variable, banding.factor, columns["bin"] - 1
    subject = factor or variable
    assert subject is not None
    limits: dict[str, Any] = {"level": None, "low": np.nan, "high": np.nan}
    if factor:
        limits["level"] = [factor.levels[i] for i in np.take(factor.natural_order, index)]
    elif variable:
        edges = np.array([variable.low, *banding.edges, variable.high], dtype=np.float64)
        limits |= {
            "low": np.fmin(edges[index], edges[index + 1]),
            "high": np.fmax(edges[index], edges[index + 1]),
        }
    return {"variable": subject.name, "bin": columns["bin"], **limits, **columns}


def _lorenz(sample: Block, rates: Array) -> pd.DataFrame:
    rank, grid = np.unique(rates, return_inverse=True)[1], np.linspace(0, 1, 51)
    response = sample.count * sample.observed.weight * sample.observed.y
    x, y = (
        np.append(0, np.cumsum(np.bincount(rank, v))) / (v.sum() or np.nan) for v in (sample.volume, response)
    )
    return pd.DataFrame({"exposure_share": grid, "response_share": np.interp(grid, x, y)})
