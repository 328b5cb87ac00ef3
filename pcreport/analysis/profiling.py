"""Learns the profile that later reviews compare with."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from pcreport.analysis import snapshot as measuring
from pcreport.analysis.variation import by_period, learn_variation
from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.config.schema import Settings
from pcreport.design.dataset import Account
from pcreport.design.plan import variable_spec
from pcreport.design.reading import cut
from pcreport.design.sampling import Sampling
from pcreport.design.variable import Variable
from pcreport.errors import InputError
from pcreport.fitting.predictor import Predictor
from pcreport.interpretation.pattern import distances_of
from pcreport.model.model import Model
from pcreport.model.profile import Development, Distribution, Letterhead, Metric, Policy, Profile, Size
from pcreport.validation.metrics import performance as performance_of

MOST_SEGMENTS = 50
BINS = 10
SPARE_EIGENVALUES = 30
_ROWS_PER_BIN = 10
_MOST_CELLS = 1_200_000
_FEWEST_ROWS = 500
_ROWS_FOR_EDGES = 5_000
_ROWS_FOR_OPTIMISM = 10_000


def profile_of(settings: Settings, development: Development | None) -> Profile:
    report, style = settings.report, settings.report.style
    owner = None if report.blind else report.owner
    letterhead = Letterhead(report.model_id, report.version, owner, style.color, style.paper)
    review = settings.review
    where = settings.data.where if review.where is None else review.where or None
    predictions = review.predictions or (settings.given.predictions if settings.given else None)
    policy = Policy(review.outcome_lag, review.window, tuple(review.segments), predictions, where)
    columns = tuple(
        Variable(name, spec.label or name, formula=spec.formula)
        for name in dict.fromkeys([*review.segments, *(settings.formulas if where else ())])
        for spec in [variable_spec(settings, name)]
    )
    return Profile(review.pairs(), letterhead, settings.level, settings.seed, development, policy, columns)


def learn_development(
    model: Model,
    training: Sampling,
    account: Account,
    eigenvalues: Array | None,
    performance: pd.DataFrame | None,
    scheme: str | None,
    dispersion: float,
    segments: list[str],
) -> Development:
    design, sample = model.design, profiled_sample(model, training)
    # A fitted model's features are centred on these very rows.
    centred = np.eye(1, len(design.columns))[0]
    means = measuring.feature_means(training.rows, model) if model.is_given or design.frozen else centred
    metrics, fitted = _metrics(performance, "validation"), _metrics(performance, "training")
    dispersion = float(dispersion) if np.isfinite(dispersion) else 1.0
    measured = _measured(model, training, _bins(model, sample), means, metrics, dispersion)
    optimism, chance = _on_unseen_rows(model, sample.take(slice(_ROWS_FOR_OPTIMISM)), measured["whole"])
    offered = account.read - account.left_out["where", ""]
    lost = sum(count for (step, name), count in account.left_out.items() if _is_lost(model, step, name))
    if eigenvalues is not None:
        leading = model.components.k + SPARE_EIGENVALUES
        eigenvalues = np.append(eigenvalues[:leading], eigenvalues[leading:].sum())
    level = fitted.get("observed_expected")
    whole = Development(
        **measured,
        offered=offered,
        missing={name: count / offered for name, count in sorted(account.missing.items())},
        left_out=lost / offered,
        optimism=optimism,
        chance_off_pattern=chance,
        eigenvalues=eigenvalues,
        scheme=scheme,
        metrics=metrics,
        dispersion=dispersion,
        level_error=(level and level.std_error) or 0.0,
        signature=measuring.signature_of(design, sample),
    )
    return replace(
        whole, segments={name: _segments(model, training, whole, fitted, name) for name in segments}
    )


def profiled_sample(model: Model, sampling: Sampling) -> Block:
    return sampling.sample.take(slice(max(_MOST_CELLS // len(model.design.columns), _FEWEST_ROWS)))


def _measured(
    model: Model,
    sampling: Sampling,
    bins: tuple[Distribution, ...],
    means: Array,
    metrics: dict[str, Metric],
    dispersion: float,
) -> dict[str, Any]:
    """The fields of `Development` that a segment learns in the same way as the whole."""
    design, n, sample = model.design, sampling.observations, profiled_sample(model, sampling)
    size = measuring.size_of(sample)
    is_part = len(sample) < len(sampling.rows)
    units = sampling.clusters if is_part and sampling.clusters else size.units * n / size.rows
    distinct = sample.take(np.unique(sample.row, return_index=True)[1]) if design.frequency else sample
    grouped = by_period(sample, sampling)
    blocks = [grouped] if grouped.cluster is not None else cut(sample, np.ones(len(sample), dtype=np.bool_))
    rows = measuring.with_weights_of_mean_one(Rows.of(blocks), design)
    return {
        "snapshot": measuring.take_snapshot(rows, model, bins, means),
        "whole": Size(float(n), float(units)),
        "repeated": measuring.share_repeated(measuring.input_hashes(design, distinct)),
        "repeated_among": len(distinct),
        "variation": learn_variation(model, sampling, sample, metrics, dispersion),
    }


def _segments(
    model: Model, training: Sampling, whole: Development, fitted: dict[str, Metric], name: str
) -> dict[str, Development]:
    sizes = training.rows.sum(partial(measuring.segment_sizes, model.design, name))
    if len(sizes) > MOST_SEGMENTS:
        raise InputError(
            f"review.segments: '{name}' has {len(sizes):,} levels, past the limit of {MOST_SEGMENTS}. "
            "Name a column that groups them, or make one with a formula."
        )
    return {
        level: _segment(model, replace(training, rows=rows), whole, fitted)
        for level in sorted(sizes)
        if sizes[level] >= measuring.FEWEST_ROWS
        for own in [training.rows.map(partial(measuring.in_segment, model.design, name, level))]
        for rows in [measuring.with_weights_of_mean_one(own, model.design)]
    }


def _segment(model: Model, sampling: Sampling, whole: Development, fitted: dict[str, Metric]) -> Development:
    bins, means = whole.snapshot.distributions, measuring.feature_means(sampling.rows, model)
    measured = _measured(model, sampling, bins, means, whole.metrics, whole.dispersion)
    segment = replace(whole, **measured, signature=())
    if not (model.regression and model.design.response):
        return segment
    totals = measuring.outcome_totals(sampling.rows, model, measuring.gap_unit(model, whole.metrics))
    if totals.events < measuring.FEWEST_EVENTS:
        return replace(segment, metrics={})
    # The segment's figures are in sample, so they lose what the whole loses out of sample.
    metrics = {
        name: replace(own, estimate=own.estimate + whole.metrics[name].estimate - fitted[name].estimate)
        if name in fitted and name in whole.metrics
        else own
        for name, own in measuring.metrics_of(performance_of(Predictor.of(model), sampling, 0.95)).items()
    }
    variance = max(totals.own_variance, whole.dispersion * totals.variance / totals.base**2)
    error = np.sqrt(variance) / (1 + totals.gap * totals.is_ratio)
    return replace(segment, metrics=metrics, gap=totals.gap, level_error=float(error))


def _is_lost(model: Model, step: str, name: str) -> bool:
    """A review keeps a row that lacks only its outcome."""
    response = model.design.response
    return step == "missing" and not (response and response.name == name)


def _metrics(performance: pd.DataFrame | None, sample: str) -> dict[str, Metric]:
    rows = [] if performance is None else performance.to_dict("records")
    return measuring.metrics_of(
        [row for row in rows if (row["model"], row["sample"]) == ("reported", sample)]
    )


def _bins(model: Model, sample: Block) -> tuple[Distribution, ...]:
    design, ends = model.design, np.cumsum(sample.count)
    picks = int(min(ends[-1], _ROWS_FOR_EDGES, max(_MOST_CELLS // len(design.columns), _FEWEST_ROWS)))
    picked = sample.take(np.searchsorted(ends, (np.arange(picks) + 0.5) * ends[-1] / picks))
    edges = _edges(np.sort(measuring.binned_values(model, picked, design.matrix(picked)), axis=1))

    def unlike_a_column(name: str) -> str:
        return f"{name} (model)" if name in design.predictors else name

    empty = [Distribution(variable.name, "number") for variable in design.numeric]
    empty += [Distribution(unlike_a_column(pc), "score") for pc in model.components.ids]
    empty += [Distribution(unlike_a_column("prediction"), "prediction")] if model.regression else []
    return (
        *(replace(bins, edges=own) for bins, own in zip(empty, edges, strict=True)),
        *(Distribution(variable.name, "category") for variable in design.covariates if variable.levels),
    )


def _edges(ordered: Array) -> list[tuple[float, ...]]:
    """For each sorted row, rounded cuts near its deciles. They lie between values, so ties stay together."""
    rows, n = np.arange(len(ordered)), ordered.shape[1]
    bins, low, high = min(BINS, max(n // _ROWS_PER_BIN, 2)), ordered[:, 0], ordered[:, -1]

    def between(at: Any) -> Array:
        return np.asarray((ordered[rows, np.maximum(at - 1, 0)] + ordered[rows, np.minimum(at, n - 1)]) / 2)

    below_top = (ordered < high[:, None]).sum(axis=1)
    ends = ((ordered <= ordered[:, [max(step * n // bins - 1, 0)]]).sum(axis=1) for step in range(1, bins))
    cuts = np.transpose([between(np.minimum(end, below_top)) for end in ends]).tolist()
    bulk = ordered[:, n - 1 - n // 10] - ordered[:, n // 10]
    spread = np.where(bulk > 0, bulk, ordered.std(axis=1))
    places = (2 - np.floor(np.log10(np.where(spread > 0, spread / 2, 1)) + 1e-9)).astype(int).tolist()
    # A value that most rows share, such as no arrears, gets a bin of its own.
    middle = ordered[:, [n // 2]]
    start, stop = (ordered < middle).sum(axis=1), (ordered <= middle).sum(axis=1)
    has_mode, sides = 2 * (stop - start) > n, np.transpose([between(start), between(stop)]).tolist()
    edges = []
    for i in rows:
        walls = [low[i], middle[i, 0], high[i]] if has_mode[i] else [low[i], high[i]]
        own = cuts[i] + sides[i] if has_mode[i] else cuts[i]
        rounded = (
            next((edge for more in range(17) if a <= (edge := round(cut, places[i] + more) + 0.0) < b), cut)
            for a, b in pairwise(walls)
            for cut in set(own)
            if a < cut < b
        )
        edges.append(tuple(sorted(set(rounded))))
    return edges


def _on_unseen_rows(model: Model, sample: Block, whole: Size) -> tuple[float, float]:
    """The training rows fit their own PCA too well. Leverages say how each would fit had it been left out."""
    pattern, design = model.pattern, model.design
    assert pattern is not None
    t2, q = distances_of(model, pattern.score_variances, sample)
    growth = 1.0 if model.is_given or design.frozen else (1 - np.minimum((1 + t2) / whole.units, 0.7)) ** -2
    residual = float(sample.count @ q)
    optimism = float(sample.count @ (q * growth)) / residual if residual > 0 else 1.0
    far = np.average((t2 * growth > pattern.t2_limit) | (q * growth > pattern.q_limit), weights=sample.count)
    # A new unit passes an end of a column's range with a chance of at most 1 / (units + 1).
    in_range = (1 - 2 / (whole.units + 1)) ** len(design.numeric)
    return optimism, float(1 - (1 - far) * in_range)
