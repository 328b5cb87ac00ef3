"""Findings about how the model fares on other rows and in other software."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from pcreport.analysis.findings.finding import Found, about
from pcreport.analysis.results import Finding, Results
from pcreport.design.design import Design

MATERIAL_MISCALIBRATION = 0.10
REPLICATION_ERRORS = 1e-3
"""The sentence model.replication has it in words."""
STATIONARITY_LEVEL = 0.05


def unvalidated_rows(results: Results) -> Found:
    facts = results.facts.validation
    if facts and facts.folds is not None and facts.usable_folds < max(facts.folds, 1):
        evidence = {"folds": facts.folds, "usable_folds": facts.usable_folds}
        yield Finding("folds_not_estimable", "warning", "validation", evidence)
    if unseen := results.facts.data.unseen_in_holdout:
        yield Finding("unseen_levels", "warning", "holdout", {"rows": unseen})


def crosschecks(results: Results) -> Found:
    replication = results.facts.replication
    if replication and (replication.largest_in_std_errors or 0) > REPLICATION_ERRORS:
        yield Finding("replication", "warning", "statsmodels", asdict(replication))
    if "reconciliation" in results.tables:
        measures = results.reconciliation.set_index("measure")["value"].to_dict()
        if measures["mismatched_rows"] and results.config.settings.given:
            subject = str(results.config.settings.given.predictions)
            yield Finding("reconciliation", "warning", subject, {str(k): v for k, v in measures.items()})


def failed_validation(results: Results) -> Found:
    if (table := results.tables.get("performance")) is None:
        return
    ours = table[(table["model"] == "reported") & (table["sample"] == "validation")]
    metrics = {row["metric"]: {str(k): v for k, v in row.items()} for row in ours.to_dict("records")}
    tests: dict[str, Callable[[dict[str, Any]], bool]] = {
        "observed_expected": lambda m: (
            abs(m["estimate"] - 1) > MATERIAL_MISCALIBRATION and (m["conf_low"] > 1 or m["conf_high"] < 1)
        ),
        "deviance_explained": lambda m: m["estimate"] <= 0,
        "r_squared": lambda m: m["estimate"] <= 0,
        "gain_over_covariates": lambda m: m["conf_high"] < 0,
    }
    if failed := {
        name: metrics[name] for name, fails in tests.items() if name in metrics and fails(metrics[name])
    }:
        is_answered = "failed_validation" in results.config.settings.report.responses
        yield Finding(
            "failed_validation", "warning" if is_answered else "blocker", "validation", {"failed": failed}
        )


def loses_to_naive(results: Results) -> Found:
    if (table := results.tables.get("backtest_errors")) is None:
        return
    ours, naive = (float(table["origins"] @ table[name] ** 2) for name in ("rmse", "rmse_naive"))
    if ours > naive > 0:
        lost = table["step"][table["rmse"] > table["rmse_naive"]].tolist()
        evidence = {"ratio": (ours / naive) ** 0.5, "lost": lost, "steps": len(table)}
        yield Finding("loses_to_naive", "warning", "backtest", evidence)


def nonstationary_residuals(results: Results) -> Found:
    if (table := results.tables.get("stationarity")) is None:
        return
    p_values = table[table["series"] == "residuals"].set_index("test")["p_value"]
    evidence = {
        "adf": bool(p_values.get("adf", 0) > STATIONARITY_LEVEL),
        "kpss": bool(p_values.get("kpss", 1) < STATIONARITY_LEVEL),
    }
    if any(evidence.values()):
        yield Finding("nonstationary_residuals", "warning", "residuals", evidence)


def _remedy(design: Design, names: list[str]) -> dict[str, Any]:
    """For the worst of the numbers, the line of a config that lets it bend, or bend more."""
    numbers = [v for name in names if not (v := design.predictors[name]).levels and len(v.knots) < 19]
    if not numbers:
        return {"remedy": None}
    worst = numbers[0]
    key = worst.name if worst.name.isidentifier() else json.dumps(worst.name, ensure_ascii=False)
    line = f"{key}: {{spline: {len(worst.knots) + 1 if worst.knots else 4}}}"
    is_input, transformed = worst.name in design.input_names, bool(worst.transform)
    return {"remedy": {"line": line, "name": worst.name, "is_input": is_input, "transformed": transformed}}


def lack_of_fit(results: Results) -> Found:
    if (facts := results.facts.validation) and facts.misfits:
        names = [misfit.variable for misfit in facts.misfits]
        yield about(
            "lack_of_fit",
            "warning",
            names,
            cases=list(map(asdict, facts.misfits)),
            **_remedy(results.model.design, names),
        )
