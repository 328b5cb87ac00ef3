"""What development shows of the variation between periods, which a review's noise must allow for."""

from dataclasses import replace
from functools import partial

import numpy as np

from pcreport.analysis.snapshot import gap_unit, outcome_parts
from pcreport.arrays import Array, totals_by
from pcreport.blocks.block import Block
from pcreport.design.sampling import FEWEST_RUNS, Sampling
from pcreport.fitting.predictor import Predictor
from pcreport.interpretation.pattern import scores_of
from pcreport.model.model import Model
from pcreport.model.profile import Metric, Variation

_MOST_PERIODS = 600
_STRETCHES = 24
_MOST_PERSISTENCE = 0.95


def by_period(sample: Block, sampling: Sampling) -> Block:
    """Under `model.time`, with periods for clusters. Very many, such as instants, are cut into stretches."""
    if (periods := sampling.periods) is None or sample.time is None:
        return sample
    index = np.searchsorted(periods, sample.time)
    if len(periods) > _MOST_PERIODS:
        index = index * _STRETCHES // len(periods)
    return replace(sample, cluster=index.astype(np.uint64))


def learn_variation(
    model: Model, sampling: Sampling, sample: Block, metrics: dict[str, Metric], dispersion: float
) -> Variation | None:
    if (periods := sampling.periods) is None:
        return None
    variation = Variation(len(periods), _independent(model, sample), sampling.observations == len(periods))
    if not (model.regression and model.design.response):
        return variation
    sums = sampling.rows.sum(partial(_period_sums, Predictor.of(model), gap_unit(model, metrics), periods))
    sums = sums[:, sums[1] > 0]
    if (count := sums.shape[1]) < 2:
        return variation
    sums[0] -= sums[1] * sums[0].sum() / sums[1].sum()
    running = np.cumsum(np.insert(sums, 0, 0, axis=1), axis=1)
    spans = 2 ** np.arange(int(np.log2(max(count / 3, 1))) + 1)
    variances, excess = np.zeros((2, len(spans)))
    for i, span in enumerate(spans):
        error, base, variance = running[:, span:] - running[:, :-span]
        variances[i] = np.mean((error / base) ** 2) / (1 - span / count)
        excess[i] = max(variances[i] - dispersion * np.mean(variance / base**2), 0)
    level = float((variances * spans).max() / count)
    df = np.maximum(variances / (level or 1) - 1, FEWEST_RUNS - 1)
    return replace(
        variation,
        spans=tuple(spans.tolist()),
        excess=tuple(excess.tolist()),
        df=tuple(df.tolist()),
        level_variance=level,
    )


def _independent(model: Model, sample: Block) -> float:
    """From the lag-1 autocorrelation of the periods' mean scores, for the most persistent of them."""
    assert sample.time is not None
    index = np.unique(sample.time, return_inverse=True)[1]
    scores = scores_of(model, sample)
    means = np.array([np.bincount(index, score) for score in scores.T]) / np.bincount(index)
    means -= means.mean(axis=1, keepdims=True)
    lagged = (means[:, 1:] * means[:, :-1]).sum(axis=1) / np.maximum((means**2).sum(axis=1), 1e-300)
    persistence, count = float(np.clip(lagged.max(), 0, _MOST_PERSISTENCE)), means.shape[1]
    return float(max(count * (1 - persistence) / (1 + persistence), min(count, FEWEST_RUNS)))


def _period_sums(predictor: Predictor, unit: float | None, periods: Array, block: Block) -> Array:
    assert block.time is not None
    index, parts = np.searchsorted(periods, block.time), outcome_parts(predictor, unit, block)[:3]
    return np.array([totals_by(index, block.count * part, len(periods)) for part in parts])
