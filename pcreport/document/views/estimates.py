"""The fitted terms, the coefficients in original units, and what the reduction costs."""

import math

from pcreport.document.numbers import limits_of
from pcreport.document.views.reader import Reader, Row, leading, shortlist

MOST_TERMS = 60


def terms(reader: Reader) -> Row:
    bases = _spline_bases(reader)
    every = [
        row | {"label": term_label(reader, row["term"])}
        for row in reader.rows("terms")
        if row["term"] not in bases
    ]
    tests: list[Row] = [row | {"label": reader.label(row["variable"])} for row in reader.rows("term_tests")]
    tests = tests if any(row["df"] > 1 for row in tests) else []
    replication, facts = reader.rows("replication"), reader.results.facts.replication
    return {
        "rows": every[:MOST_TERMS],
        "hidden": len(every[MOST_TERMS:]),
        "tests": tests,
        "untested": [row["label"] for row in tests if row["p_value"] is None],
        "fit": reader.measures("fit"),
        "replicated_rows": facts and facts.sampled,
        "replicated": max((abs(row["difference"] or 0) for row in replication), default=None),
        "replication_differs": any(flag.code == "replication" for flag in reader.results.flags),
    }


def _spline_bases(reader: Reader) -> set[str]:
    """These mean little alone, so the body draws curves. A spline's partner holds at its first knot only."""
    terms = reader.design.named_terms
    curved = [term for term in reader.design.covariate_terms if any(v.knots for v in term.variables)]
    curved += [terms[variable.name] for term in curved for variable in term.variables]
    return {feature.name for term in curved for feature in term.features}


def exponentiated(row: Row) -> Row:
    ends = (name for name in row if name.startswith(("estimate", "conf_")))
    return {name: None if row[name] is None or row[name] > 700 else math.exp(row[name]) for name in ends}


def term_label(reader: Reader, term: str) -> str:
    """With the unit and the transform of a number."""
    variable = reader.design.predictors.get(term)
    return variable.caption if variable else reader.label(term)


def coefficients(reader: Reader) -> Row | None:
    if reader.table("coefficients") is None:
        return None
    per_sd, per_unit = (reader.keyed("coefficients", "term", per=per) for per in ("sd", "unit"))
    ratio_sd = reader.keyed("relativities", "term", per="sd")
    full = reader.keyed("all_inputs", "term", per="sd")
    design, bases = reader.design, _spline_bases(reader)
    covariates = [term for term in design.covariate_columns if term not in bases]
    shown = shortlist(design.input_names, lambda name: per_sd[name]["estimate"])
    rows: list[Row] = [
        {
            "label": term_label(reader, term),
            "group": "Inputs" if term in shown else "Covariates",
            "per_sd": per_sd.get(term),
            "full": (exponentiated(full[term]) if ratio_sd else full[term]) if term in full else None,
            "per_unit": per_unit.get(term),
            "ratio_sd": ratio_sd.get(term),
        }
        for term in (*shown, *covariates[:MOST_TERMS])
    ]
    largest = leading(design.input_names, lambda name: per_sd[name]["estimate"], 1)[0]
    printed = [row["per_unit"] for row in rows]
    has_total = any(cell["conf_low"] is not None for cell in printed)
    widening = sorted(
        cell["std_error"] / cell["std_error_fixed"]
        for cell in map(per_sd.__getitem__, design.input_names)
        if cell["std_error"] and cell["std_error_fixed"]
    )
    return {
        "rows": rows,
        "shown": len(shown),
        "largest": reader.variable(largest)
        | {
            "sd": design.predictors[largest].spread,
            "change": per_sd[largest],
            "ratio": ratio_sd.get(largest),
        },
        "any_transformed": any(variable.transform for variable in design.predictors.values()),
        "any_spans_zero": any(spans_zero(cell) for cell in printed),
        "unsupported": [row["label"] for row in rows if has_total and _lacks_total(row["per_unit"])],
        "widening": widening[len(widening) // 2] if widening else None,
        "references": [
            {"label": v.label, "level": v.levels[0]}
            for v in design.covariates
            if v.levels and design.named_terms[v.name].features[0].name not in bases
        ],
    }


def _lacks_total(cell: Row) -> bool:
    """A withheld level has no estimate either, for another reason."""
    return cell["conf_low"] is None and cell["estimate"] is not None


def spans_zero(row: Row) -> bool:
    low, high = limits_of(row)
    return low is not None and high is not None and low < 0 < high


def _folded_sample(reader: Reader) -> int | None:
    """The size of the sample that the cross-validation curve ran on, if it did not use every row."""
    rows = reader.keyed("retention", "rule").get("cv", {}).get("rows")
    return rows if rows and rows < reader.rows_used else None


def sensitivity(reader: Reader) -> Row:
    ours, full = (reader.keyed(table, "term", per="sd") for table in ("coefficients", "all_inputs"))
    names = [name for name in reader.design.input_names if full.get(name, {}).get("estimate") is not None]
    retention = reader.results.facts.retention
    opposed = [name for name in names if ours[name]["estimate"] * full[name]["estimate"] < 0]
    return {
        "dropped": next(iter(reader.rows("dropped_components")), None),
        "beside": bool(names),
        "sampled": retention and retention.sampled,
        "folded": _folded_sample(reader),
        "opposed": [reader.label(name) for name in opposed],
        "clearly_opposed": [reader.label(name) for name in opposed if not spans_zero(full[name])],
    }
