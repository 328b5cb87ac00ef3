"""One period's rows to its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from pcreport.analysis import snapshot as measuring
from pcreport.analysis.profiling import MOST_SEGMENTS, profiled_sample
from pcreport.blocks.rows import Rows
from pcreport.design.design import Design
from pcreport.design.sampling import Sampling
from pcreport.fitting.predictor import Predictor
from pcreport.jobs.review.checks import feed
from pcreport.jobs.review.checks.angles import Angles, principal_angles
from pcreport.jobs.review.checks.check import Measure
from pcreport.jobs.review.checks.evidence import Evidence, Scored
from pcreport.jobs.review.checks.inputs import is_enough, is_series
from pcreport.jobs.review.intake import screening
from pcreport.jobs.review.intake.reading import Intake
from pcreport.model.model import Model
from pcreport.model.profile import Development
from pcreport.validation.metrics import performance

_FOLDS = 10
_POOLED_METRICS = ("auc", "gini", "r_squared", "calibration_slope")


@dataclass(frozen=True)
class Samples:
    """The rows behind a `Scored`."""

    inputs: Sampling | None = None
    """Those that could be scored."""
    outcomes: Sampling | None = None
    """Those of them that have an outcome."""
    performance: Sequence[dict[str, Any]] = ()


@dataclass(frozen=True)
class Assessment:
    """The evidence, with what else the period's tables need."""

    model: Model
    evidence: Evidence
    samples: Samples
    unseen: screening.Unseen
    angles: Angles | None


def assess(model: Model, intake: Intake, period: str, needs_predictions: bool = False) -> Assessment:
    profile, design = model.profile, intake.design
    assert profile is not None
    family = model.family if model.regression else None
    raw, outside, set_aside = intake.population(period)
    evidence, unseen = screening.screen(raw, design, family)
    sizes = {name: raw.sum(partial(measuring.segment_sizes, design, name)) for name in intake.segments}
    scope = _scope(profile.development, intake, sizes)
    book, samples = _score(model, intake, raw)
    unpooled, angles, repeated, unpredicted = [], None, None, 0.0
    if (inputs := samples.inputs) and book.snapshot:
        then, size = profile.development, book.snapshot.size
        if model.components.k < len(design.inputs) and is_enough(size) and not (scope or is_series(then)):
            angles = principal_angles(model, inputs, size, then, profile.seed)
            unpooled.append(
                Measure("angle", "all", float(angles.degrees[0]), angles.p_value)
                if angles
                else Measure("angle", obstacle="little_variation")
            )
        hashes = np.concatenate(list(inputs.rows.each(partial(measuring.input_hashes, design))))
        repeated = measuring.share_repeated(hashes)
        if intake.has_text_predictions:
            unpooled.append(Measure("mismatch", obstacle="text_predictions"))
        elif intake.predictions or (family and needs_predictions):
            measure, unpredicted = feed.mismatch(model, inputs.rows, intake.predictions)
            unpooled.append(measure)
    if whole := samples.outcomes if family else samples.inputs:
        signature = measuring.signature_of(whole.design, profiled_sample(model, whole))
        evidence = replace(evidence, signature=signature)
    if family and design.response and evidence.unusable:
        evidence = replace(evidence, unscored=screening.unscored_outcomes(raw, design, family))
    segments = {
        name: {
            level: _score(model, intake, raw.map(partial(measuring.in_segment, design, name, level)))[0]
            for level in sorted(sorted(own, key=lambda level: (-own[level], level))[:MOST_SEGMENTS])
        }
        for name, own in sizes.items()
        if not scope or (name == scope[0] and len(own) > 1)
    }
    evidence = replace(
        evidence, book=book, segments=segments, unpooled=tuple(unpooled), repeated=repeated, scope=scope,
        outside=outside, set_aside=set_aside, in_sample=intake.in_sample(raw), unpredicted=unpredicted,
    )  # fmt: skip
    return Assessment(model, evidence, samples, unseen, angles)


def _scope(
    development: Development | None, intake: Intake, sizes: dict[str, dict[str, float]]
) -> tuple[str, ...]:
    for name in intake.chosen:
        known = development.segments.get(name, {}) if development else {}
        if 0 < len(levels := sorted(known.keys() & sizes.get(name, {}))) < len(known):
            return name, *levels
    return ()


def _score(model: Model, intake: Intake, raw: Rows) -> tuple[Scored, Samples]:
    profile, design = model.profile, intake.design
    assert profile is not None
    development = profile.development

    def sampling_of(rows: Rows, design: Design) -> Sampling:
        return Sampling.of(measuring.with_weights_of_mean_one(rows, design), design, profile.seed, _FOLDS)

    rows, bare = screening.usable_rows(raw, design, model.family if model.regression else None)
    if not rows:
        return Scored(), Samples()
    inputs, bins = sampling_of(rows, bare), development.snapshot.distributions if development else ()
    snapshot = measuring.take_snapshot(inputs.rows, model, bins, measuring.feature_means(inputs.rows, model))
    times = intake.times_in(raw)
    known = model.regression and design.response and screening.rows_with_outcomes(raw, design, model)
    if not known:
        return Scored(snapshot, times=times), Samples(inputs)
    outcomes = sampling_of(known, design)
    rated = performance(Predictor.of(model), outcomes, profile.level)
    metrics = measuring.metrics_of(rated)
    unit = measuring.gap_unit(model, (development and development.metrics) or metrics)
    totals = measuring.outcome_totals(outcomes.rows, model, unit)
    pooled = {name: metrics[name] for name in _POOLED_METRICS if name in metrics}
    return Scored(snapshot, totals, pooled, times), Samples(inputs, outcomes, rated)
