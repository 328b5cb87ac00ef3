"""Measures rows under a frozen model, in the same way at development and in each review."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pcreport.arrays import Array, Hashes, Indices
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.design.design import Design
from pcreport.design.hashing import label_hashes, mix
from pcreport.design.levels import level_label
from pcreport.design.matrix import Matrix
from pcreport.fitting.failures import count_events
from pcreport.fitting.predictor import Predictor
from pcreport.model.model import Model
from pcreport.model.profile import Distribution, Metric, Size, Snapshot

FEWEST_ROWS = 30
FEWEST_EVENTS = 10
_USUAL_OUTCOME = 0.6
_MOST_BINS_BY_CLUSTER = 30


def binned_values(model: Model, block: Block, matrix: Matrix) -> list[Array]:
    """Each number in its own units, each score, and the linear predictor without its offset."""
    design = model.design
    columns = list(block.columns(tuple(variable.name for variable in design.numeric)).T)
    if block.has_gaps:
        columns = [variable.filled(column) for variable, column in zip(design.numeric, columns, strict=True)]
    eta = [matrix.times(model.coefficients)] if model.regression else []
    return [*columns, *np.ascontiguousarray(model.scores(matrix.numbers).T), *eta]


def feature_means(rows: Rows, model: Model) -> Array:
    count, total = rows.sum(partial(_feature_sums, model))
    return np.asarray(total / count)


def _feature_sums(model: Model, block: Block) -> tuple[float, Array]:
    return block.mass.sum(), model.design.matrix(block).transposed_times(block.mass)


def size_of(block: Block) -> Size:
    n, mass = float(block.count.sum()), block.mass
    if block.cluster is None:
        return Size(n, float(mass.sum() ** 2 / block.weighed(mass).sum()))
    sizes = np.bincount(np.unique(block.cluster, return_inverse=True)[1], mass)
    return Size(n, float(sizes.sum() ** 2 / (sizes @ sizes)))


def with_weights_of_mean_one(rows: Rows, design: Design) -> Rows:
    if not (design.sampling_weights and rows):
        return rows
    mass, count = rows.sum(_mass_and_count)
    return rows.map(partial(_rescaled, count / mass))


def _mass_and_count(block: Block) -> tuple[float, float]:
    return block.mass.sum(), block.count.sum()


def _rescaled(factor: float, block: Block) -> Block:
    assert block.sampling_weight is not None
    outcome = replace(block.observed, weight=block.observed.weight * factor)
    return replace(block, sampling_weight=block.sampling_weight * factor, outcome=outcome)


def take_snapshot(rows: Rows, model: Model, bins: tuple[Distribution, ...], means: Array) -> Snapshot:
    """Each cluster must lie within one block. `bins` is empty, or in the order of `binned_values` with the
    categories last."""
    sums = rows.sum(partial(_sums, model, bins, means))
    n, squares, units = sums["n"], sums["squares"], sums["units"]
    size, few = Size(round(float(n), 6), float(n**2 / squares)), units / max(units - 1, 1)
    variance = sums["residual"] / n
    spread = sums["residual_squares"] - 2 * variance * sums["residual_by_size"] + variance**2 * squares
    error = np.sqrt(np.maximum(spread, 0) * few) / n / np.where(variance > 0, variance, np.inf)
    distributions = tuple(
        _counted(empty, counts, products, size, few)
        for empty, counts, products in zip(bins, sums["counts"], sums["products"], strict=True)
    )
    beyond = {name: float(count / n) for name, count in sums["beyond"].items()}
    predicted, volume = sums.get("predicted", (0, 0))
    mean_prediction = float(predicted / volume) if volume and np.isfinite(predicted) else None
    return Snapshot(size, means, distributions, variance, error, beyond, mean_prediction)


def _sums(model: Model, bins: tuple[Distribution, ...], means: Array, block: Block) -> dict[str, Any]:
    matrix, count = model.design.matrix(block), block.mass
    features = matrix.numbers
    residuals = model.residuals(features)
    squared = (residuals - model.residuals(means[None, :])) ** 2
    sums: dict[str, Any] = {"n": count.sum(), "residual": count @ squared}
    cluster = None if block.cluster is None else np.unique(block.cluster, return_inverse=True)[1]
    if cluster is None:
        squares = block.weighed(count)
        sums |= {"units": block.count.sum(), "squares": squares.sum(), "residual_by_size": squares @ squared}
        sums["residual_squares"] = squares @ squared**2
    else:
        sizes = np.bincount(cluster, count)
        totals = np.array([np.bincount(cluster, count * column) for column in squared.T])
        sums |= {"units": len(sizes), "squares": sizes @ sizes, "residual_by_size": totals @ sizes}
        sums["residual_squares"] = np.einsum("ij,ij->i", totals, totals)
    values = iter(binned_values(model, block, matrix))
    counted = [_count(*_bin(empty, block, values), count, cluster) for empty in bins]
    sums |= {"counts": tuple(c for c, _ in counted), "products": tuple(p for _, p in counted), "beyond": {}}
    if pattern := model.pattern:
        flags = {
            "t2": model.scores(features) ** 2 @ (1 / pattern.score_variances) > pattern.t2_limit,
            "q": np.einsum("ij,ij->i", residuals, residuals) > pattern.q_limit,
            "range": model.outside_ranges(matrix),
        }
        flags["any"] = flags["t2"] | flags["q"] | flags["range"]
        sums["beyond"] = {name: count @ flag for name, flag in flags.items()}
    if model.regression:
        rates = model.rates(block)
        volume = block.volume * np.isfinite(rates)
        sums["predicted"] = (volume @ np.nan_to_num(rates), volume.sum())
    return sums


def _bin(empty: Distribution, block: Block, values: Any) -> tuple[Indices, int]:
    """Each row's bin, and the number of bins."""
    if empty.kind == "category":
        column = block.categories[empty.subject]
        return np.asarray(column.codes, dtype=np.intp), len(column.categories)
    above = next(values) > np.array(empty.edges)[:, None]
    return above.sum(axis=0, dtype=np.uint8).astype(np.intp), len(empty.edges) + 1


def _count(index: Indices, bins: int, count: Array, cluster: Indices | None) -> tuple[Any, Any]:
    """The bins' counts, and the sum of the outer products of each cluster's counts."""
    if cluster is None or bins > _MOST_BINS_BY_CLUSTER:
        return np.bincount(index, count, bins), None
    by_cluster = np.bincount(cluster * bins + index, count, (cluster.max() + 1) * bins).reshape(-1, bins)
    return by_cluster.sum(axis=0), by_cluster.T @ by_cluster


def _counted(empty: Distribution, counts: Array, products: Any, size: Size, few: float) -> Distribution:
    """The design effect and its evenness are those of Rao and Scott's second-order correction."""
    effect, evenness, filled = size.rows / size.units, 1.0, counts > 0
    if products is not None and filled.sum() > 1:
        shares = counts[filled] / size.rows
        centring = (np.eye(len(shares)) - shares[:, None]) / np.sqrt(shares)[:, None]
        effects = centring @ products[np.ix_(filled, filled)] @ centring.T * few / size.rows
        effect = float(np.trace(effects)) / (len(shares) - 1)
        evenness = min(effect**2 * (len(shares) - 1) / float((effects**2).sum()), 1) if effect > 1 else 1.0
    return replace(
        empty,
        counts=tuple(counts.tolist()),
        design_effect=round(max(effect, 1.0), 4),
        evenness=round(evenness, 4),
    )


@dataclass(frozen=True)
class Totals:
    """Outcomes against predictions, as sums that can be added over periods."""

    is_ratio: bool
    """The gap is `observed - expected` over `base`: the expected total, or else so many response SDs."""
    rows: float
    squares: float
    """Of the units' sizes."""
    observed: float
    expected: float
    base: float
    variance: float
    """Of `observed`, by the family, without its dispersion."""
    volume: float
    products: Array
    """Of each unit's error and base."""
    events: float
    """The scarcer of events and non-events; infinite for a family that has none."""

    @property
    def size(self) -> Size:
        return Size(self.rows, self.rows**2 / self.squares)

    @property
    def gap(self) -> float:
        return (self.observed - self.expected) / self.base

    @property
    def own_variance(self) -> float:
        """Of the gap, from the spread of the units' errors."""
        contrast, units = np.array([1, -self.gap]), self.size.units
        return float(contrast @ self.products @ contrast / self.base**2 * units / max(units - 1, 1))


def gap_unit(model: Model, metrics: dict[str, Metric]) -> float | None:
    """The response's SD where a ratio of totals means nothing: it averages about zero, or is transformed."""
    response = model.design.response
    assert response is not None
    if model.family.name != "gaussian" or ("observed_expected" in metrics and not response.transform):
        return None
    return response.spread or ("rmse" in metrics and metrics["rmse"].estimate) or 1.0


def outcome_totals(rows: Rows, model: Model, unit: float | None) -> Totals:
    sums = rows.sum(partial(_outcome_sums, Predictor.of(model), unit))
    counted = count_events(rows, model.design, model.family)
    return Totals(unit is None, **sums, events=float(counted[""].scarcer[0]) if counted else np.inf)


def outcome_parts(predictor: Predictor, unit: float | None, block: Block) -> Array:
    """For one copy of each row: its error, its base, the family's variance and its expected outcome."""
    y, weight = block.observed.y, block.observed.weight
    mean = predictor.means(block, predictor(block)[0])
    variance = block.weighed(weight) * predictor.family.variance(mean)
    return np.array([weight * (y - mean), weight * (mean if unit is None else unit), variance, weight * mean])


def _outcome_sums(predictor: Predictor, unit: float | None, block: Block) -> dict[str, Any]:
    parts, count = outcome_parts(predictor, unit, block), block.count
    by_unit = np.array([*parts[:2], block.weighed(np.ones(len(block)))])
    if block.cluster is None:
        products = (by_unit * count) @ by_unit.T
    else:
        cluster = np.unique(block.cluster, return_inverse=True)[1]
        totals = np.array([np.bincount(cluster, count * part) for part in by_unit])
        products = totals @ totals.T
    _, base, variance, expected = (parts @ count).tolist()
    return {
        "rows": float(count.sum()),
        "squares": float(products[2, 2]),
        "observed": float(count @ (block.observed.weight * block.observed.y)),
        "expected": expected,
        "base": base,
        "variance": variance,
        "volume": float(block.volume.sum()),
        "products": products[:2, :2],
    }


def metrics_of(rows: Sequence[dict[str, Any]]) -> dict[str, Metric]:
    return {
        row["metric"]: Metric(float(row["estimate"]), float(error) if np.isfinite(error) else None)
        for row in rows
        if np.isfinite(row["estimate"])
        for error in [row["std_error"]]
    }


def labels_in(name: str, block: Block) -> pd.Categorical:
    if name in block.categories:
        return block.categories[name]
    return pd.Categorical(block.column(name)).rename_categories(level_label)


def segment_labels(design: Design, name: str, block: Block) -> pd.Categorical:
    """A covariate's labels are merged into its levels, and its numbers into its bands."""
    variable = design.predictors.get(name)
    return variable.coded(variable.labels(block)) if variable and variable.levels else labels_in(name, block)


def segment_sizes(design: Design, name: str, block: Block) -> dict[str, float]:
    labels = segment_labels(design, name, block)
    sizes = np.bincount(labels.codes.astype(np.intp) + 1, block.count)[1:]
    return {str(labels.categories[at]): float(sizes[at]) for at in np.flatnonzero(sizes)}


def in_segment(design: Design, name: str, level: str, block: Block) -> Block:
    return block.take(np.asarray(segment_labels(design, name, block) == level))


def cell_hashes(names: Sequence[str], block: Block) -> Hashes:
    """Of each row. A missing cell adds nothing, so an empty column and an absent one are the same data."""
    total = np.zeros(len(block), dtype=np.uint64)
    for name, salt in zip(names, label_hashes(pd.Categorical(names)), strict=True):
        if not block.has_number(name):
            present = ~block.categories[name].isna()
            cells = label_hashes(block.categories[name][present])
        else:
            present = ~np.isnan(block.column(name))
            cells = (block.column(name)[present] + 0.0).view(np.uint64)
        total[present] += mix(cells ^ salt)
    return mix(total)


def input_hashes(design: Design, block: Block) -> Hashes:
    sizes = [variable.name for variable in (design.exposure, design.offset) if variable]
    hashes = cell_hashes(list(dict.fromkeys([*design.predictors, *sizes])), block)
    return hashes if block.cluster is None else hashes ^ block.cluster


def share_repeated(hashes: Hashes) -> float:
    """Of rows that have an identical one."""
    return 1 - int((np.unique(hashes, return_counts=True)[1] == 1).sum()) / len(hashes)


def signature_of(design: Design, block: Block) -> tuple[int, ...]:
    """For each bit, a sum over the rows' hashes. It tells how far two samples overlap, and lists no row.

    Fresh samples also share coarse rows, but not their counts; and an outcome that most rows have.
    """
    response = [design.response.name] if design.response else []
    if response:
        _, outcome, sizes = np.unique(cell_hashes(response, block), return_inverse=True, return_counts=True)
        block = block.take(sizes[outcome] <= _USUAL_OUTCOME * len(block))
    distinct, which = np.unique(cell_hashes([*design.predictors, *response], block), return_inverse=True)
    if len(distinct) < FEWEST_EVENTS:
        return ()
    hashes = mix(distinct + np.bincount(which, block.count).astype(np.uint64))
    ones = np.unpackbits(hashes.astype(">u8").view(np.uint8)).reshape(len(hashes), -1).sum(axis=0, dtype=int)
    return tuple((2 * ones - len(hashes)).tolist())


def likeness(first: Sequence[int], second: Sequence[int]) -> float:
    """Of two signatures: about the share of rows in common. With none it is 0, give or take 1/8."""
    return float(np.corrcoef(first, second)[0, 1]) if first and second else 0.0
