"""The facts that every sentence may use, and the parts of a document that are about the document."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from pcreport.config.report import ReportSpec
from pcreport.design.design import ROLES
from pcreport.design.sampling import run_count
from pcreport.document import numbers
from pcreport.document.authoring.content import AuthorContent, Checklist
from pcreport.document.views.factors import shapes
from pcreport.document.views.reader import Reader, Row
from pcreport.errors import listing
from pcreport.model.model import Model


def model_vocabulary(model: Model) -> Row:
    design, binomial = model.design, model.regression is not None and model.family.name == "binomial"
    return {
        "k": model.components.k,
        "p": len(design.inputs),
        "has_model": model.regression is not None,
        "response": design.outcome and design.outcome.label,
        "response_transform": design.response and not design.event and design.response.transform,
        "event": design.event,
        "unit": design.outcome.unit if design.outcome and not binomial else None,
        "exposure_unit": design.exposure and design.exposure.unit,
        "roles": dict.fromkeys(ROLES) | {role: variable.label for role, variable in design.roles.items()},
    }


def vocabulary(reader: Reader) -> Row:
    model, design, spec = reader.results.model, reader.design, reader.settings.model
    uncertainty, validation = model.uncertainty, reader.results.facts.validation
    return {
        **model_vocabulary(model),
        "private": reader.private,
        "scaled": model.components.scaled,
        "rotated": model.components.rotated,
        "given": model.is_given,
        "frozen": design.frozen and design.frozen.source,
        "has_data": reader.table("rows") is not None,
        "family": spec and spec.family,
        "link": spec and spec.link_name,
        "power": spec and spec.power,
        "counts": model.regression is not None and model.family.is_count,
        "geometric": model.is_geometric,
        "has_ratios": model.regression is not None and model.has_ratios,
        "covariates": [variable.label for variable in design.covariates],
        "shapes": shapes(reader),
        "has_categories": any(variable.levels for variable in design.covariates),
        "transformed": any(variable.transform for variable in design.predictors.values()),
        "any_transform": any(v.transform for v in (*design.predictors.values(), *design.roles.values())),
        "units": _units(reader),
        "is_series": reader.results.facts.data.is_series,
        "scheme": validation and validation.kind,
        "level": numbers.exact_percent(reader.level),
        "intervals": uncertainty and ("fixed" if uncertainty.total is None else "total"),
        "jackknife": uncertainty and uncertainty.method,
        "df": uncertainty and uncertainty.df,
        "clusters": reader.results.facts.data.clusters,
    }


def _units(reader: Reader) -> Row:
    design, facts = reader.design, reader.results.facts.intervals
    is_drawn = bool(design.cluster or design.is_survey)
    return {
        "kind": facts and facts.unit,
        "periods": facts and facts.periods,
        "runs": facts and facts.periods and run_count(facts.periods),
        "strata": facts and facts.strata,
        "combined": bool(design.time) and is_drawn,
        "are_rows": not (design.time or is_drawn),
    }


def control(reader: Reader) -> Row:
    default = f"A model of {reader.response}" if reader.design.response else "Principal components"
    return document_control(reader.settings.title or default, reader.settings.report)


def document_control(title: str, report: ReportSpec) -> Row:
    people = [
        (role, None if report.blind else name)
        for role, name in (("Author", report.author), ("Reviewer", report.reviewer), ("Owner", report.owner))
    ]
    entries = [("Model", report.model_id), ("Version", report.version), ("Date", report.date), *people]
    return {
        "title": title,
        "kind": report.kind,
        "brief": report.is_brief,
        "draft": report.status == "draft",
        "blind": report.blind,
        "date": report.date,
        "author": people[0][1],
        "people": people,
        "control": [(name, value) for name, value in entries if value],
    }


def authored(label: Callable[[str], str], content: AuthorContent) -> Row:
    shared: dict[str, list[str]] = {}
    for name, html in content.rationale.items():
        shared.setdefault(html, []).append(label(name))
    return {
        "statements": [vars(s) | {"html": Markup(s.html)} for s in content.statements.values()],
        "added_sections": [vars(added) | {"html": Markup(added.html)} for added in content.added],
        "rationale": [
            {"variables": listing(labels, 4), "html": Markup(html)} for html, labels in shared.items()
        ],
        "owed": [dict(vars(owed)) for owed in content.owed],
        "waivers": [vars(waiver) | {"places": ", ".join(waiver.places)} for waiver in content.waivers],
        "checklists": [
            {
                "title": checklist.title,
                "edition": checklist.edition,
                "numbered": any(character.isdigit() for item in checklist.items for character in item.id),
                "entries": _entries(checklist),
            }
            for checklist in content.checklists
        ],
    }


def _entries(checklist: Checklist) -> list[Row]:
    """Items that are left out for one reason share a row."""
    rows: dict[str, Row] = {}
    for item in checklist.items:
        key = item.note if item.status in ("elsewhere", "not applicable") else item.id
        if row := rows.get(key):
            row.update(id=f"{row['id']}; {item.id}", text=f"{row['text']}. {item.text}", is_merged=True)
        else:
            rows[key] = vars(item) | {"is_merged": False}
    return list(rows.values())


def run_record(reader: Reader, run: dict[str, Any]) -> Row:
    counts, totals = {row["step"]: row["rows"] for row in reader.rows("rows")}, reader.rows("totals")
    samples = {"total": "Control totals", "holdout": "… of the holdout"}
    if counts.get("read") != counts.get("used") or reader.design.frequency:
        samples["selected"] = "… of all rows " + ("selected" if reader.settings.data.where else "read")
    return {
        # A file's name can name its author.
        "run": run_facts(run | dict.fromkeys(("config_name", "data_name") * reader.settings.report.blind)),
        "totals": [(title, _sums(totals, sample)) for sample, title in samples.items() if totals],
    }


def _sums(totals: list[Row], sample: str) -> str:
    known = (row for row in totals if row.get(sample) is not None)
    return "; ".join(f"{row['variable']}: {numbers.plain(round(row[sample], 4), 12)}" for row in known)


def run_facts(run: dict[str, Any]) -> Row:
    versions, reading = run.get("versions") or {}, run.get("reading") or {}
    return {
        name: run.get(name) for name in ("config_name", "config_sha256", "data_name", "data_sha256", "seed")
    } | {
        "versions": dict(versions),
        "paths": run.get("path_sha256") or [],
        "software": ", ".join(f"{name}{numbers.NO_BREAK}{version}" for name, version in versions.items()),
        "reading": "; ".join(
            f"{key.replace('_', ' ')}: {_spoken(value)}" for key, value in reading.items() if value
        ),
    }


def _spoken(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_spoken, value))
    return "tab" if value == "\t" else str(value) if str(value)[:1].isalnum() else f"“{value}”"
