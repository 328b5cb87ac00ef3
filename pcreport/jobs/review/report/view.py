"""A reviewed period as the plain data that its template formats."""

from pcreport.analysis.snapshot import FEWEST_EVENTS, FEWEST_ROWS
from pcreport.document import numbers
from pcreport.document.views.overview import model_vocabulary, run_facts
from pcreport.document.views.reader import Row
from pcreport.figures.job import FigureJob
from pcreport.jobs.review.checks.check import AREAS, BREACHES, KINDS, STATUSES
from pcreport.jobs.review.checks.inputs import FEWEST_CLUSTERS
from pcreport.jobs.review.record import with_defaults
from pcreport.jobs.review.report.findings import findings_view
from pcreport.jobs.review.report.reviewed import Reviewed, ranking_name, title_of
from pcreport.jobs.review.report.summary import check_row, on_response_scale, pair, summary

MOST_ROWS = 20
FEW_ROWS = 10
MOST_PERIODS = 15
MOVERS = 3
_SHARES = ("missing", "off_pattern", "observed_expected", "discrimination", "repeated_rows", "mismatch")


def context(reviewed: Reviewed, jobs: list[FigureJob]) -> Row:
    record, head = reviewed.record, reviewed.profile.letterhead
    evidence, run = reviewed.evidence, reviewed.workings.run
    entries = {"Period": record.period, "Model": head.model_id, "Version": head.version, "Owner": head.owner}
    entries |= {"Issued": record.date, "Revision": str(record.revision) if record.revision > 1 else None}
    records = [period.record for period in reviewed.periods]
    return {
        **_vocabulary(reviewed),
        **summary(reviewed),
        "title": title_of(reviewed.model),
        "date": record.date,
        "control": [(name, value) for name, value in entries.items() if value],
        "owner": head.owner,
        "period": record.period,
        "revision": record.revision,
        "comment": (record.comment or "").split("\n\n"),
        "previous": {"period": records[-2].period, "status": records[-2].status} if records[1:] else None,
        "took_over": records[reviewed.changes[-1]].period if reviewed.changes else None,
        "policy": record.policy and vars(record.policy),
        "measures": record.measures,
        "flow": {name: own for name, own in vars(evidence).items() if isinstance(own, int)},
        "set_aside": list(evidence.set_aside),
        "scope": evidence.scope
        and {"label": reviewed.label(evidence.scope[0]), "levels": evidence.scope[1:]},
        "faults": _faults(reviewed),
        "drift": _drift(reviewed),
        "movement": _movement(reviewed) if reviewed.has_moved else None,
        "structure": _structure(reviewed),
        "outcomes": _outcomes(reviewed),
        "challenger": _challenger(reviewed),
        "grid": reviewed.grid[-MOST_PERIODS:],
        "all_areas": [area for area in AREAS if any(area in r.areas for r in records)],
        "findings": findings_view(reviewed.periods[-1].findings, reviewed.labels, record.date),
        "limits": _limits(reviewed),
        "overridden_policy": [name for name in record.overridden if name not in record.limits],
        "figures": {job.name: job.notes for job in jobs},
        "run": run_facts(run) | {key: run[key] for key in ("where", "period_column")},
        "fingerprints": {"model": record.model, "rows": record.rows},
    }


def _vocabulary(reviewed: Reviewed) -> Row:
    model, profile = reviewed.model, reviewed.profile
    design, family = model.design, model.family if model.regression else None
    then = reviewed.development
    return {
        **model_vocabulary(model),
        "family": family and family.name,
        "link": family and family.link,
        "imputes": design.imputes,
        "level": numbers.exact_percent(profile.level),
        "ranking": family and ranking_name(model),
        "development": then and {"rows": then.whole.rows, "scheme": then.scheme},
        "in_time": bool(then and then.variation),
        "fewest": {"rows": FEWEST_ROWS, "clusters": FEWEST_CLUSTERS, "events": FEWEST_EVENTS},
    }


def _leading(rows: list[Row]) -> list[Row]:
    """Of rows with the worst first: those that are not green, and enough others to make a few."""
    return rows[: min(max(sum(row["status"] != "green" for row in rows), FEW_ROWS), MOST_ROWS)]


def _faults(reviewed: Reviewed) -> Row:
    checks = {(check.check, check.subject): check for check in reviewed.checks if not check.segment}
    rows = [
        row
        | {"label": reviewed.label(row["variable"]), "status": check.status}
        | {"baseline": check.baseline if check.check == "missing" else None}
        for row in reviewed.rows("quality")
        if (check := checks.get((row["fault"], row["variable"])))
    ]
    rows.sort(key=lambda row: STATUSES.index(row["status"]))
    unseen = [row | {"label": reviewed.label(row["variable"])} for row in reviewed.rows("unseen_levels")[:5]]
    return {
        "rows": _leading(rows) if rows and rows[0]["status"] != "green" else [],
        "total": len(rows),
        "unseen": unseen,
    }


def _before_and_after(reviewed: Reviewed, row: Row) -> Row:
    variable, values = reviewed.model.design.predictors[row["variable"]], [row["baseline"], row["current"]]
    before, after = [numbers.percent(v, 1) for v in values] if row["level"] else pair(values)
    if variable.is_calendar_year:
        before, after = (numbers.with_unit(text, numbers.YEAR) for text in (before, after))
    return {
        "category_level": row["level"],
        "before": before,
        "after": after,
        "rose": None if values[0] is None or before == after else values[1] > values[0],
        "own_unit": None if row["level"] else variable.unit,
        "transform": None if row["level"] else variable.transform,
    }


def _shifts(reviewed: Reviewed) -> dict[str, Row]:
    rows = reviewed.rows("shifts")
    return {row["variable"]: _before_and_after(reviewed, row) | {"shift_sd": row["shift_sd"]} for row in rows}


def _drift(reviewed: Reviewed) -> Row | None:
    """A variable has one row, from the worse of its checks."""
    found, shifts = [c for kind in ("psi", "shift") for c in reviewed.worst_first(kind)], _shifts(reviewed)
    checks: dict[str, Row] = {}
    for check in sorted((c for c in found if c.value is not None), key=lambda c: STATUSES.index(c.status)):
        psi = check.value if check.check == "psi" else None
        checks.setdefault(check.subject, check_row(reviewed, check) | {"psi": psi})
    if not checks:
        return None
    variables = [row | shifts[name] for name, row in checks.items() if name in shifts]
    derived = [row for name, row in checks.items() if name not in shifts]
    return {
        "variables": _leading(variables),
        "derived": _leading(derived),
        "hidden": len(checks) - len(_leading(variables)) - len(_leading(derived)),
        "breached": sum(row["status"] in BREACHES for row in variables),
        "total": len(variables),
        "is_green": all(row["status"] == "green" for row in checks.values()),
        "small_shifts": [row["label"] for row in variables + derived if row["reason"] == "small_shift"],
    }


def _movement(reviewed: Reviewed) -> Row | None:
    snapshot, development = reviewed.evidence.book.snapshot, reviewed.development
    shifts, parts = _shifts(reviewed), reviewed.rows("contributions")
    if snapshot is None:
        return None
    if not reviewed.model.regression:
        sizes = sorted(shifts, key=lambda name: -abs(shifts[name]["shift_sd"] or 0))
        parts = [{"variable": name, "link_change": None, "level": None} for name in sizes]
    means = [development and development.snapshot.mean_prediction, snapshot.mean_prediction]
    total, *rounded = numbers.column(
        [sum(row["link_change"] or 0 for row in parts), *(row["link_change"] for row in parts[:MOVERS])], 2
    )
    return {
        "means": on_response_scale(reviewed, means) if None not in means else None,
        "total": total,
        "movers": [
            {"label": reviewed.label(row["variable"]), "part": part, "rose": None, "transform": None}
            | (_before_and_after(reviewed, row) if row["level"] else shifts.get(row["variable"], {}))
            for row, part in zip(parts, rounded, strict=False)
            if row is parts[0] or part.strip("0.")
        ],
    }


def _structure(reviewed: Reviewed) -> Row:
    snapshot, development = reviewed.evidence.book.snapshot, reviewed.development
    is_off = any(check.status != "green" for check in reviewed.worst_first("off_pattern"))
    now = snapshot.beyond if snapshot and development and is_off else {}
    residuals = [check_row(reviewed, check) for check in reviewed.worst_first("residual_variance")]
    shown = _leading(residuals) if any(row["status"] in BREACHES for row in residuals) else []
    has_turned = any(check.status != "green" for check in reviewed.worst_first("angle"))
    return {
        "beyond": [
            {"what": name, "baseline": development and development.snapshot.beyond[name], "current": share}
            for name, share in now.items()
        ],
        "angles": [row["degrees"] for row in reviewed.rows("angles") if has_turned or shown],
        "residuals": shown,
        "hidden": len(residuals) - len(shown),
    }


def _outcomes(reviewed: Reviewed) -> Row | None:
    """Of this very period."""
    if (totals := reviewed.evidence.book.totals) is None or "performance" not in reviewed.tables:
        return None
    means = [totals.observed / totals.volume, totals.expected / totals.volume]
    observed, expected = on_response_scale(reviewed, means)
    rows = []
    for row in reviewed.rows("performance"):
        now, then = numbers.interval(row["estimate"], row["conf_low"], row["conf_high"]), row["baseline"]
        before = None if then is None else numbers.rounded_like(now.estimate, then)
        rows.append(
            {"metric": row["metric"], "now": now.estimate, "limits": now.low and now.limits, "then": before}
        )
    return {"observed": observed, "expected": expected, "is_ratio": totals.is_ratio, "metrics": rows}


def _challenger(reviewed: Reviewed) -> Row | None:
    if not (fit := reviewed.rows("challenger_fit")):
        return None
    terms = reviewed.rows("challenger_terms")
    for row in terms:
        estimate = numbers.interval(row["estimate"], row["conf_low_fixed"], row["conf_high_fixed"]).estimate
        row |= {"label": reviewed.label(row["term"]), "frozen": numbers.rounded_like(estimate, row["frozen"])}
    inputs = sorted(
        reviewed.rows("challenger_coefficients"), key=lambda row: -abs(row["estimate"] - row["frozen"])
    )
    return {
        "terms": terms[:MOST_ROWS],
        "hidden": len(terms[MOST_ROWS:]),
        "apart": [row["label"] for row in terms if row["differs"]],
        "inputs": [row | {"label": reviewed.label(row["term"])} for row in inputs[: MOST_ROWS // 2]],
        "holds_covariates": fit[0]["holds_covariates"],
        "explained": [fit[0]["frozen"], fit[0]["estimate"]],
    }


def _limits(reviewed: Reviewed) -> list[Row]:
    record, frozen = reviewed.record, with_defaults(reviewed.profile.limits)
    used = {KINDS[check.check].limit for check in reviewed.periods[-1].checks}

    def shown(name: str, limits: tuple[float, float]) -> list[str]:
        return [numbers.exact_percent(v) if name in _SHARES else numbers.plain(v) for v in limits]

    return [
        {"name": name, "applied": shown(name, applied), "overridden": name in record.overridden}
        | {"frozen": shown(name, frozen[name])}
        for name, applied in record.limits.items()
        if name in used or name in record.overridden
    ]
