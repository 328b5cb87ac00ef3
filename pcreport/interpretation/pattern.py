"""What the usual record is like, so that an unusual one can be flagged."""

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.blocks.rows import in_pieces
from pcreport.blocks.summary import rounded_outward
from pcreport.design.design import Design
from pcreport.frames import quantiles
from pcreport.model.model import Model, Pattern, Relations

PATTERN_PERCENTILE = 0.99
RELATED_R_SQUARED = 0.9
RELATION_MARGIN = 0.25
"""Of the range, at each end, so that new rows of the same kind seldom pass it."""
_LEAST_MARGIN = 0.02
_ROWS_PER_NUMBER = 5
_MOST_NUMBERS = 200
_MOST_ROWS = 20_000


def learn_pattern(model: Model, sample: Block) -> Pattern:
    if (variances := model.components.eigenvalues) is None:
        variances = np.average(scores_of(model, sample) ** 2, axis=0, weights=sample.mass).clip(1e-300)
    t2, q = (
        quantiles(d, sample.count, [PATTERN_PERCENTILE])[0] for d in distances_of(model, variances, sample)
    )
    relations = _relations(model.design, sample)
    # With every component retained, Q is rounding error and must flag nothing.
    return Pattern(
        variances, float(t2) * (1 + 1e-9), max(float(q) * (1 + 1e-9), 1e-12 * variances.sum()), relations
    )


def scores_of(model: Model, sample: Block) -> Array:
    return in_pieces(lambda block: model.scores(model.design.matrix(block).numbers).T, sample).T


def distances_of(model: Model, variances: Array, sample: Block) -> Array:
    """A row of T² and a row of Q."""
    return in_pieces(
        lambda block: np.array(model.distances(model.design.matrix(block).numbers, variances)), sample
    )


def _relations(design: Design, sample: Block) -> Relations | None:
    """For every numeric covariate, and for each input that the other numbers all but determine."""

    def numbers(block: Block) -> Array:
        return design.numeric_features(design.matrix(block))

    size, inputs, count = len(design.measured), len(design.inputs), sample.count
    if not 1 < size <= min(_MOST_NUMBERS, count.sum() / _ROWS_PER_NUMBER):
        return None
    covariance = np.cov(
        numbers(sample.take(slice(_MOST_ROWS))), rowvar=False, ddof=0, aweights=count[:_MOST_ROWS]
    )
    sd = np.sqrt(np.where(np.diag(covariance) > 0, np.diag(covariance), np.inf))
    # The ridge lets an exact relation through the inverse.
    precision = np.linalg.inv(covariance / np.outer(sd, sd) + 1e-6 * np.eye(size))
    is_related = (np.diag(precision) >= 1 / (1 - RELATED_R_SQUARED)) | (np.arange(size) >= inputs)
    if not (chosen := np.flatnonzero(is_related & np.isfinite(sd))).size:
        return None
    weights = precision[chosen] / np.diag(precision)[chosen, None] / sd
    left = in_pieces(lambda block: weights @ numbers(block).T, sample)
    low, high = left.min(axis=1), left.max(axis=1)
    margin = np.maximum(RELATION_MARGIN * (high - low), _LEAST_MARGIN)
    return Relations(weights, *np.transpose(list(map(rounded_outward, low - margin, high + margin))))
