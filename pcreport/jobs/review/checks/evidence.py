"""What a period's rows showed, in a form that the history keeps and that can be pooled over periods."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import reduce
from typing import Any

import numpy as np

from pcreport.analysis.snapshot import Totals
from pcreport.blocks.rows import add
from pcreport.jobs.review.checks.check import Measure
from pcreport.model.model import Model
from pcreport.model.profile import Development, Metric, Size, Snapshot


@dataclass(frozen=True)
class Scored:
    """The rows that the model could score, in the whole book or in a segment."""

    snapshot: Snapshot | None = None
    totals: Totals | None = None
    metrics: dict[str, Metric] = field(default_factory=dict)
    times: int = 1
    """The distinct values of `model.time` among them."""


@dataclass(frozen=True)
class Unscored:
    """The outcomes of rows that the model could not score."""

    rows: float
    observed: float
    volume: float
    squares: float
    """Of the rows' outcomes."""


@dataclass(frozen=True)
class Evidence:
    offered: int
    """The file's rows that the filters keep."""
    unusable: int
    empty: int
    """Rows with no exposure, trials or frequency, which count for nothing and are no fault."""
    faults: dict[str, dict[str, int]]
    """By kind (missing, unseen_levels, invalid, out_of_range) and column."""
    book: Scored
    segments: dict[str, dict[str, Scored]] = field(default_factory=dict)
    unscored: Unscored | None = None
    unpooled: tuple[Measure, ...] = ()
    """The angle, and production's predictions."""
    repeated: float | None = None
    """The share of scored rows that have an identical one."""
    scope: tuple[str, ...] = ()
    """If --where chose segments: their column, and then their levels."""
    outside: int = 0
    """The rows that the model's own filter left out."""
    set_aside: tuple[str, ...] = ()
    """The columns of that filter's conditions which did not apply."""
    in_sample: int = 0
    """The rows that lie in the periods which that filter chose for development."""
    withdrawn: bool = False
    """The outcomes come from an earlier delivery, since the latest had none."""
    unpredicted: float = 0.0
    """The share of scored rows that have no prediction from production."""
    signature: tuple[int, ...] = ()
    """Of the scored rows with their outcomes, like development's."""

    def with_outcomes_of(self, earlier: "Evidence") -> "Evidence":
        def kept(now: Scored, then: Scored) -> Scored:
            return replace(now, totals=then.totals, metrics=then.metrics)

        segments = {name: dict(levels) for name, levels in self.segments.items()}
        for name, levels in earlier.segments.items():
            for level, then in levels.items():
                own = segments.setdefault(name, {})
                own[level] = kept(own.get(level, Scored()), then)
        book = kept(self.book, earlier.book)
        return replace(self, book=book, segments=segments, unscored=earlier.unscored, withdrawn=True)


def baseline_of(model: Model, scope: Sequence[str]) -> Development | None:
    """Development's rows in the same segments."""
    development = model.profile.development if model.profile else None
    if development is None or not scope:
        return development
    parts = [development.segments[scope[0]][level] for level in scope[1:]]
    if len(parts) == 1:
        return parts[0]
    whole = _total_size([part.whole for part in parts])
    shares = np.array([part.whole.rows for part in parts]) / whole.rows
    snapshot = _pooled_snapshot([part.snapshot for part in parts], shares)
    apart = model.residuals(np.array([part.snapshot.means for part in parts]) - snapshot.means)
    snapshot = replace(snapshot, residual_variance=snapshot.residual_variance + shares @ apart**2)
    if "observed_expected" in development.metrics:
        means = [part.snapshot.mean_prediction or 0 for part in parts]
        shares = shares * means / (snapshot.mean_prediction or 1)
    return replace(
        development,
        snapshot=replace(snapshot, size=development.snapshot.size) if development.variation else snapshot,
        whole=whole,
        metrics={},
        gap=float(shares @ [part.gap for part in parts]),
        level_error=float(np.linalg.norm(shares * [part.level_error for part in parts])),
    )


def pooled_faults(periods: Sequence[Evidence]) -> Evidence:
    unscored = [list(vars(period.unscored).values()) for period in periods if period.unscored]
    return replace(
        periods[0],
        offered=sum(period.offered for period in periods),
        unusable=sum(period.unusable for period in periods),
        faults=reduce(add, (period.faults for period in periods)),
        unscored=Unscored(*np.sum(unscored, axis=0).tolist()) if unscored else None,
    )


def pooled_inputs(periods: Sequence[Scored], model: Model) -> Scored:
    snapshots = [period.snapshot for period in periods if period.snapshot]
    if len(periods) == 1 or not snapshots:
        return periods[0]
    rows = np.array([own.size.rows for own in snapshots])
    # A cluster may come back each period with the same inputs, so more periods may not mean less noise.
    snapshot = _pooled_snapshot(snapshots, rows / rows.sum(), len(snapshots) if model.design.cluster else 1)
    return Scored(snapshot, times=sum(period.times for period in periods if period.snapshot))


def pooled_outcomes(periods: Sequence[Scored], development: Development | None) -> Scored:
    """A metric is the mean of the periods' own, weighted by their events or else their rows."""
    if len(periods) == 1 or (latest := periods[0].totals) is None:
        return periods[0]
    known = [(p, p.totals) for p in periods if p.totals and p.totals.is_ratio == latest.is_ratio]
    summed = [own.name for own in fields(Totals) if own.name != "is_ratio"]
    sums: dict[str, Any] = {name: sum(getattr(own, name) for _, own in known) for name in summed}
    totals = replace(latest, **sums)
    metrics = {}
    for name in dict.fromkeys(name for period, _ in known for name in period.metrics):
        then = development.metrics.get(name) if development else None
        by_row = (then.std_error or 0) ** 2 * development.whole.rows if then and development else 0.0
        weights, estimates, variances = np.transpose(
            [
                # The jackknife of a few events can find almost no error.
                (min(own.events, own.rows), now.estimate, max((now.std_error or 0) ** 2, by_row / own.rows))
                for period, own in known
                if (now := period.metrics.get(name))
            ]
        )
        if weights.sum() > 0:
            shares = weights / weights.sum()
            metrics[name] = Metric(float(shares @ estimates), float(np.sqrt(shares**2 @ variances)) or None)
    return Scored(None, totals, metrics, sum(period.times for period, _ in known))


def _total_size(sizes: list[Size]) -> Size:
    rows = sum(size.rows for size in sizes)
    return Size(rows, rows**2 / sum(size.rows**2 / size.units for size in sizes))


def _pooled_snapshot(snapshots: list[Snapshot], shares: np.ndarray, repeats: int = 1) -> Snapshot:
    size = _total_size([own.size for own in snapshots])
    scales = shares * size.rows / [own.size.rows for own in snapshots]
    variances = shares[:, None] * [own.residual_variance for own in snapshots]
    error = np.linalg.norm(variances * [own.residual_error for own in snapshots], axis=0)
    distributions = tuple(
        replace(
            alike[0],
            counts=tuple((scales @ [own.counts for own in alike]).tolist()),
            design_effect=repeats * float(shares @ [own.design_effect for own in alike]),
            evenness=min(own.evenness for own in alike),
        )
        for alike in zip(*(own.distributions for own in snapshots), strict=True)
    )
    predictions = [own.mean_prediction for own in snapshots]
    return Snapshot(
        replace(size, units=size.units / repeats),
        shares @ [own.means for own in snapshots],
        distributions,
        variances.sum(axis=0),
        np.sqrt(repeats) * error / np.maximum(variances.sum(axis=0), 1e-300),
        {name: float(shares @ [own.beyond[name] for own in snapshots]) for name in snapshots[0].beyond},
        None if None in predictions else float(shares @ np.array(predictions)),
    )
