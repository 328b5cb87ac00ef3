"""GLMs on columns that are worked out from each block, such as groups of a score. The PCA is not refitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.design.design import Design
from pcreport.design.sampling import Sampling
from pcreport.design.variable import Variable
from pcreport.fitting.glm import EXACT, Solution, estimate
from pcreport.fitting.passes import or_none, run
from pcreport.fitting.problem import Problem
from pcreport.inference.fixed_covariance import FitSummary, summarise
from pcreport.model.components import Components
from pcreport.model.families import Family
from pcreport.model.intervals import Estimates, quantile


@dataclass(frozen=True)
class SideDesign(Design):
    """Its inputs are whatever `encode` makes of a block."""

    encode: Callable[[Block], Array] = field(kw_only=True)

    @classmethod
    def of(cls, design: Design, encode: Callable[[Block], Array], spreads: Array) -> Self:
        inputs = tuple(Variable(f"\0{j}", "", spread=spread) for j, spread in enumerate(spreads.tolist()))
        kept = {own.name: getattr(design, own.name) for own in fields(Design)}
        return replace(cls(**kept, encode=encode), inputs=inputs)

    _can_centre_late = False

    def centred_inputs(self, block: Block, out: Array | None = None) -> Array:
        return np.asarray(np.positive(self.encode(block), out=out))


@dataclass(frozen=True)
class SideFit:
    solution: Solution
    summary: FitSummary

    def estimates(self, level: float) -> Estimates:
        """Of the intercept, the chosen inputs and the covariates, with fixed errors alone."""
        terms, errors = self.solution.problem.terms(self.solution.parameters), self.summary.factor
        return Estimates(
            terms, terms * np.nan, np.linalg.norm(errors, axis=0), quantile(level, self.summary.df)
        )


def side_fit(design: SideDesign, family: Family, chosen: Sequence[int], sampling: Sampling) -> SideFit | None:
    """On some of the design's inputs. None if it has no finite estimate, or too few units for an error."""
    if sampling.units.df is not None and sampling.units.df < 2:
        return None
    size, variances = len(design.inputs), design.spread[design.input_slice][list(chosen)] ** 2
    problem = Problem(design, family, Components(False, np.ones(size), np.eye(size)[:, chosen], variances))
    solution = run(sampling.rows, or_none(estimate(problem, None, EXACT)))
    summary = solution and summarise(solution, sampling, with_inputs=False)
    return SideFit(solution, summary) if solution and summary else None
