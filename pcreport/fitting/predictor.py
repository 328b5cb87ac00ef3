"""Predictions of several models at once, each row by the fit that did not see it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from pcreport.arrays import Array, Mask
from pcreport.blocks.block import Block
from pcreport.blocks.rows import in_pieces
from pcreport.design.design import Design
from pcreport.design.sampling import Sampling, Split
from pcreport.fitting.passes import View
from pcreport.fitting.problem import full_offset
from pcreport.model.families import Family
from pcreport.model.model import Model


@dataclass(frozen=True)
class Predictor:
    """Several models' linear predictors, without the offset. The first model is the reported one."""

    design: Design
    family: Family
    names: tuple[str, ...]
    fits: dict[Split | None, tuple[Design, Array]]
    """Each fold's design and a row of coefficients for each model. Under None, they predict every row."""

    @classmethod
    def of(cls, model: Model, rivals: Mapping[str, Array] | None = None) -> "Predictor":
        coefficients = {"reported": model.coefficients, **(rivals or {})}
        fit = (model.design, np.array(list(coefficients.values())))
        return cls(model.design, model.family, tuple(coefficients), {None: fit})

    def covers(self, block: Block) -> Mask:
        held = [fold.held(block) if fold else np.ones(len(block), dtype=np.bool_) for fold in self.fits]
        return np.asarray(np.logical_or.reduce(held))

    def covered(self, block: Block) -> Block:
        return block.take(self.covers(block))

    def __call__(self, block: Block) -> Array:
        view, eta = View(block), np.empty((len(self.names), len(block)))
        for fold, (design, coefficients) in self.fits.items():
            if fold is None:
                return view.features(design).times(coefficients)
            rows = np.flatnonzero(fold.held(block))
            eta[:, rows] = view.features(design).whole.take(rows).times(coefficients)
        return eta

    def applied_to(self, sampling: Sampling) -> tuple["Predictor", Sampling]:
        """The covered rows with their predictions, and a predictor that just reads those."""
        return _Recalled(self.design, self.family, self.names, {}), sampling.mapped(self._with_predictions)

    def _with_predictions(self, block: Block) -> Block:
        block = self.covered(block)
        return replace(block, predicted=in_pieces(self, block).T)

    def means(self, block: Block, eta: Array) -> Array:
        return self.family.inside(self.family.mean(eta + full_offset(block, self.design)))

    def rates(self, block: Block, eta: Array) -> Array:
        """Per unit of exposure, rounded so that identical records tie wherever they were computed."""
        rates: Array = np.nan_to_num(self.family.mean(eta + block.observed.offset))
        size = np.abs(rates).max(initial=0) or 1.0
        return np.round(rates, 12 - int(np.log10(size)))


class _Recalled(Predictor):
    def covered(self, block: Block) -> Block:
        return block

    def __call__(self, block: Block) -> Array:
        assert block.predicted is not None
        return block.predicted.T
