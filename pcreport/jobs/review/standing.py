"""Every status and finding, worked out from the whole history. Nothing else decides one."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import numpy as np

from pcreport.analysis.snapshot import likeness
from pcreport.jobs.review.checks import feed
from pcreport.jobs.review.checks.check import (
    AREAS,
    BREACHES,
    KINDS,
    OUTCOME_AREAS,
    Key,
    Measure,
    ReviewCheck,
    Status,
    by_area,
    worst,
)
from pcreport.jobs.review.checks.evidence import Evidence
from pcreport.jobs.review.checks.judging import Lookback, segment_name
from pcreport.jobs.review.intake.delivery import FEWEST_TO_REPEAT
from pcreport.jobs.review.intake.periods import Gap, gaps_in
from pcreport.jobs.review.record import ANSWERS, Record, TrackedFinding, Workings
from pcreport.model.model import Model
from pcreport.writers.folder import sha256

_MOST = 0.8
_HABITUAL = 0.5
_PERIODS_FOR_GAPS = 13
Answering = Callable[[str, tuple[TrackedFinding, ...]], tuple[TrackedFinding, ...]]


@dataclass(frozen=True)
class Judged:
    """A period in the light of the whole history."""

    record: Record
    checks: list[ReviewCheck]
    findings: tuple[TrackedFinding, ...]
    repeats: str | None = None
    """The earlier period that had the same data, or may have had; or `development`."""

    @property
    def is_resent(self) -> bool:
        """Beyond doubt."""
        return any(check.check == "repeated_file" and check.status in BREACHES for check in self.checks)

    @property
    def is_pending(self) -> bool:
        return self.record.areas.get("calibration") == "pending"


@dataclass(frozen=True)
class Standing:
    """The model's, as of one period."""

    areas: dict[str, Status]
    findings: list[TrackedFinding]
    """The open ones."""
    outcomes: Judged | None
    """The latest period that has matured outcomes."""
    gaps: list[Gap]
    """Among the recent periods."""

    @property
    def status(self) -> Status:
        return worst(self.areas.values())

    @property
    def fingerprint(self) -> str:
        record = self.outcomes and self.outcomes.record
        return _digest([self.areas, record and (record.period, record.rows, record.verdicts), *self.gaps])


def standing_of(periods: list[Judged]) -> Standing:
    """The worst of the last period's inputs, the latest matured outcomes and every open finding."""
    latest, matured = periods[-1], [own for own in periods if not own.is_pending]
    findings = [finding for finding in latest.findings if finding.state != "closed"]
    areas = {}
    for area in AREAS:
        judged = matured[-1] if matured and area in OUTCOME_AREAS else latest
        statuses = [finding.status for finding in findings if KINDS[finding.check].area == area]
        if statuses := statuses + [status for name, status in judged.record.areas.items() if name == area]:
            areas[area] = worst(statuses)
    known = [own for own in matured if own.record.measures.get("rows_with_outcome")]
    gaps = gaps_in([own.record.period for own in periods[-_PERIODS_FOR_GAPS:]])
    return Standing(areas, findings, known[-1] if known else None, gaps)


def judge_history(
    records: list[Record], models: Mapping[str, Model], answering: Answering | None = None
) -> list[Judged]:
    """`records` are in time order. Only their workings, policy and answers are taken as given."""
    periods: list[Judged] = []
    closed_at: dict[Key, int] = {}
    for at, record in enumerate(records):
        before = {f.key: f for f in (periods[-1].findings if periods else ()) if f.state != "closed"}
        if record.workings and record.policy and record.basis:
            is_pending = len(records) - 1 - at < record.policy.outcome_lag
            reach = {key: at - closed + 1 for key, closed in closed_at.items()}
            judged, statuses = _judged(record, models[record.basis], periods, is_pending, before, reach)
        else:
            judged, statuses = Judged(record, [], ()), _as_issued(record, before)
        findings = _carried(record, statuses, before)
        findings = answering(record.period, findings) if answering else findings
        closed_at |= {finding.key: at for finding in findings if finding.state == "closed"}
        settled = replace(judged.record, findings=findings) if record.workings else record
        periods.append(replace(judged, record=settled, findings=findings))
    return periods


def _judged(
    record: Record,
    model: Model,
    earlier: list[Judged],
    is_pending: bool,
    before: Mapping[Key, TrackedFinding],
    reach: Mapping[Key, int],
) -> tuple[Judged, dict[Key, Status]]:
    assert record.workings is not None
    assert record.policy is not None
    now, (repeats, repeated_file) = record.workings.evidence, _resend(record, model, earlier)
    window = [own for own in earlier[::-1][: record.policy.window] if not own.repeats]
    alike = [then for own in window if (then := own.record.evidence) and then.scope == now.scope]
    recent = [now, *_poolable(record, [] if repeats else earlier[::-1][: record.policy.window - 1])]
    lookback = Lookback(model, record.limits, recent, is_pending, before, reach)
    of_feed = [repeated_file, *feed.repeated_rows(now, alike, lookback.development)]
    of_feed += feed.volume(now, alike) + feed.lost_predictions(now, alike)
    checks, alone = lookback.checks(of_feed)
    statuses = {key: _without_check(key, checks, recent) for key in before}
    statuses |= {check.key: check.status for check in checks}
    if repeats:  # Old data closes nothing.
        statuses = {key: status for key, status in statuses.items() if status != "green"}
    areas = by_area(checks)
    record = replace(
        record,
        status=worst(areas.values()),
        areas=areas,
        measures=_trend_measures(now, alone, is_pending),
        verdicts=_digest([(check.key, check.status, check.periods) for check in checks]),
    )
    return Judged(record, checks, (), repeats), statuses


def _resend(record: Record, model: Model, earlier: list[Judged]) -> tuple[str | None, Measure]:
    """What the data repeats, and the check. Where a stable panel could look the same, it is no breach."""
    assert record.workings is not None
    now, development = record.workings, model.profile and model.profile.development
    if now.delivery.count >= FEWEST_TO_REPEAT and (period := _repeated(record, earlier)):
        return period, Measure("repeated_file", "all", 1.0, 0.0)
    if development and likeness(now.evidence.signature, development.signature) >= _MOST:
        return "development", Measure("repeated_file", obstacle="like_development")
    if period := _resembled(now, {own.record.period: w for own in earlier if (w := own.record.workings)}):
        return period, Measure("repeated_file", obstacle="like_earlier")
    return None, Measure("repeated_file", "all", 0.0, 1.0)


def _resembled(now: Workings, book: dict[str, Workings]) -> str | None:
    """The latest period with most of these rows, unless the book's periods are always alike."""

    def share(a: Workings, b: Workings) -> float:
        signatures = a.evidence.signature, b.evidence.signature
        outcomes = likeness(*signatures) if now.evidence.signature and all(signatures) else 1.0
        return min(a.delivery.share_of(b.delivery), outcomes)

    if len(book) >= 3 and all(share(a, b) >= _HABITUAL for a, b in pairwise([*book.values()][-3:])):
        return None
    return next((period for period in reversed(book) if share(now, book[period]) >= _MOST), None)


def _repeated(record: Record, earlier: list[Judged]) -> str | None:
    """The period whose file was sent again. Outcomes that are joined to it later do not clear it."""
    assert record.workings is not None
    now = record.workings.delivery
    was_caught = any(finding.check == "repeated_file" for finding in record.open_findings)
    book = [(own.record.workings.delivery, own.is_resent) for own in earlier if own.record.workings]
    every, fresh = [own for own, _ in book], [own for own, is_resent in book if not is_resent]
    for then in (own.record for own in earlier):
        if (
            now.repeats(then.workings.delivery, fresh if len(fresh) > 2 else every, was_caught)
            if then.workings
            else then.rows in (now.rows, now.unanswered)
        ):
            return then.period
    return None


def _poolable(record: Record, earlier: list[Judged]) -> list[Evidence]:
    """Back to a change of model or of segment, development's rows, or a file that would count twice."""

    def footing(own: Record) -> object:
        return own.evidence and (own.basis, own.evidence.scope, bool(own.evidence.in_sample))

    alike = takewhile(lambda own: footing(own.record) == footing(record) and not own.repeats, earlier)
    return [own.record.evidence for own in alike if own.record.evidence]


def _without_check(key: Key, checks: list[ReviewCheck], recent: list[Evidence]) -> Status:
    """A finding whose check was not made is closed only if its subject is gone, as in a new version."""
    kind, _, segment = key
    if segment:
        names = {
            segment_name(c, level) for own in recent for c, levels in own.segments.items() for level in levels
        }
        if segment not in names:
            return "inconclusive" if recent[0].scope or len(recent) == 1 else "green"
    probe = "observed_expected" if KINDS[kind].area in OUTCOME_AREAS else "off_pattern"
    made = [check for check in checks if check.check in (kind, probe) and check.segment == segment]
    is_able = bool(made) and all(check.p_value is not None for check in made if check.check == probe)
    return "green" if is_able and kind != "mismatch" and not recent[0].withdrawn else "inconclusive"


def _as_issued(record: Record, before: Iterable[Key]) -> dict[Key, Status]:
    """A record of format 1 lists every breach, but only the areas of its other checks."""
    fine: dict[Key, Status] = {
        key: "green" for key in before if record.areas.get(KINDS[key[0]].area) == "green"
    }
    return fine | {finding.key: finding.status for finding in record.findings}


def _carried(
    record: Record, statuses: Mapping[Key, Status], before: Mapping[Key, TrackedFinding]
) -> tuple[TrackedFinding, ...]:
    """A breach opens a finding, and only a green check closes it."""
    findings = [
        TrackedFinding(key[0], key[1], "new", status, record.period, segment=key[2])
        for key, status in statuses.items()
        if status in BREACHES and key not in before
    ]
    for key, old in before.items():
        status = statuses.get(key, "inconclusive")
        if status == "green":
            findings.append(replace(old, state="closed", status=status))
        else:
            findings.append(
                replace(old, state="continuing", status=status if status in BREACHES else old.status)
            )
    # What a period was issued with stands, whatever an earlier one is given later.
    given = {f.key: {name: getattr(f, name) for name in ANSWERS} for f in record.findings}
    return tuple(replace(finding, **given.get(finding.key, {})) for finding in findings)


def _trend_measures(evidence: Evidence, alone: list[Measure], is_pending: bool) -> dict[str, float | None]:
    snapshot, totals = evidence.book.snapshot, None if is_pending else evidence.book.totals

    def largest(kind: str, of: str = "value") -> float | None:
        return max((v for m in alone if m.check == kind and (v := getattr(m, of)) is not None), default=None)

    values = {
        "rows": snapshot.size.rows if snapshot else 0,
        "rows_with_outcome": totals.rows if totals else 0,
        "unusable_rows": largest("unusable_rows", "current"),
        "psi": largest("psi"),
        "off_pattern": largest("off_pattern"),
        "angle": largest("angle"),
        "mean_prediction": snapshot.mean_prediction if snapshot else None,
        "mean_observed": totals.observed / totals.volume if totals else None,
        "observed_expected": largest("observed_expected", "current"),
        "calibration_slope": largest("calibration_slope", "current"),
        "discrimination": largest("discrimination", "current"),
    }
    return {name: float(v) if v is not None and np.isfinite(v) else None for name, v in values.items()}


def _digest(value: object) -> str:
    return sha256(repr(value).encode())[:16]
