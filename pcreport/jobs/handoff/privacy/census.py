"""Reads the rows again, to find the published numbers that would rest on a few of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from pcreport.analysis.results import Results
from pcreport.arrays import Array, Indices
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.design.dataset import Data, load_dataset
from pcreport.design.features import FeatureColumns
from pcreport.design.matrix import Matrix
from pcreport.design.sampling import Sampling
from pcreport.design.terms import level_name
from pcreport.disclosure import MIN_CELL
from pcreport.jobs.handoff.privacy.cells import Partition, of_analysis, of_validation, subset
from pcreport.jobs.handoff.privacy.leverage import Weigh, singling_column
from pcreport.jobs.handoff.privacy.totals import PublishedTotals
from pcreport.model.model import Model

Cell = tuple[str, str, Any]
"""A table, a variable, and a level or a bin."""


@dataclass
class Census:
    unusual: dict[str, float]
    """For each number, the rows or clusters in which it is not at its median."""
    hidden: set[Cell] = field(default_factory=set)
    """The cells whose totals may not be published. A calibration bin is then joined with the next."""
    singling_term: str | None = None
    """One that, alone or with others, singles out a few rows."""
    inputs_single_out: bool = False

    def hidden_in(self, table: str) -> set[tuple[str, Any]]:
        return {(name, cell) for own, name, cell in self.hidden if own == table}


def take_census(results: Results, data: Data | None) -> Census:
    dataset, model, settings = load_dataset(results.config, data), results.model, results.config.settings
    assert dataset is not None
    sampled = partial(Sampling.of, design=dataset.design, seed=settings.seed, folds=settings.validation.folds)
    fitted = sampled(dataset.rows)
    census = Census(fitted.rows.sum(partial(_unusual, results.variables.set_index("variable")["median"])))
    weigh = partial(_weights, 1 if model.design.response is None else 2 + model.family.is_proportion)
    samples = {"analysis": (fitted, list(of_analysis(results, dataset, fitted.sample)))}
    if dataset.holdout:
        samples["holdout"] = (sampled(dataset.holdout), [])
    if (validation := results.facts.validation) and validation.predictor:
        judged, partitions = samples.get("holdout", samples["analysis"])
        partitions += of_validation(results, validation.predictor, judged)
    for name, (sampling, partitions) in samples.items():
        census.hidden |= set(_hidden(sampling.rows, weigh, [subset("sample", name, _every), *partitions]))
    if not model.is_given:
        withheld = [level_name(*own) for own in census.hidden_in("levels")]
        names, columns = model.term_names, model.design.columns
        found = singling_column(fitted.rows, partial(_terms, model), ~np.isin(names, withheld), weigh)
        census.singling_term = None if found is None else names[found]
        is_wide = results.facts.data.observations < len(model.design.inputs) + MIN_CELL
        census.inputs_single_out = is_wide or bool(
            singling_column(fitted.rows, model.design.matrix, ~np.isin(columns, withheld), weigh)
        )
    return census


def _unusual(medians: Any, block: Block) -> dict[str, float]:
    names = medians.dropna().index.intersection(block.names)
    masks = {name: np.abs(block.column(name) - medians[name]) > 0 for name in names}
    if (cluster := block.cluster) is None:
        return {name: block.count @ mask for name, mask in masks.items()}
    return {name: len(np.unique(cluster[mask])) for name, mask in masks.items()}


def _weights(kinds: int, block: Block) -> Array:
    """What each row adds to the count of rows, of non-zero outcomes and, for a binomial, of the others."""
    outcomes = [block.observed.y != own for own in range(kinds - 1)]
    return block.count * np.array([np.ones(len(block)), *outcomes])


def _every(block: Block) -> Any:
    return np.ones(len(block), dtype=np.bool_)


def _terms(model: Model, block: Block) -> Matrix:
    return FeatureColumns.of(model.design, block).projected(model.components.projection)


def _hidden(rows: Rows, weigh: Weigh, partitions: list[Partition]) -> Iterator[Cell]:
    overlaps, pieces = rows.sum(partial(_overlaps, weigh, partitions))
    by_cluster = [sparse.vstack(own) for own in zip(*pieces, strict=True)]
    totals, start = PublishedTotals(np.array([own.toarray() for own in overlaps]), by_cluster), 0
    for table, name, cells, _ in partitions:
        shown, offered = list[int](), list[int]()
        for i, cell in enumerate(cells, start):
            offered = [*offered, i] if table == "calibration" else [i]
            if totals.publish(offered, shown):
                shown, offered = [*shown, *offered], []
            else:
                yield table, name, cell
        start += len(cells)


def _overlaps(weigh: Weigh, partitions: list[Partition], block: Block) -> tuple[Any, list[Any]]:
    """By each weight: what each two cells share, and what each of the block's clusters has in each cell."""
    member = sparse.hstack([_indicators(own.place(block), len(own.cells)) for own in partitions], "csr")
    weighted = [sparse.diags_array(own) @ member for own in weigh(block)]
    overlaps = tuple(member.T @ own for own in weighted)
    if block.cluster is None:
        return overlaps, []
    ids, codes = np.unique(block.cluster, return_inverse=True)
    return overlaps, [[_indicators(codes, len(ids)).T @ own for own in weighted]]


def _indicators(codes: Indices, size: int) -> Any:
    """The code -1 takes the last row, which is empty."""
    return sparse.eye_array(size + 1, size, format="csr")[codes]
