"""Plans the figures of coefficients, curves and anchors."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pcreport.figures.job import FigureJob
from pcreport.figures.plans.subject import FIXED, TOTAL, Subject, columns, largest
from pcreport.figures.scale import finite

_MOST_COEFFICIENTS = 30
_MOST_ANCHORS = 6
_MOST_PATHS = 7
_SCALES = {"identity": "", "log": " (log scale)", "logit": " (log odds)"}


def _per_sd(table: pd.DataFrame | None, terms: tuple[str, ...]) -> pd.DataFrame:
    if table is None:
        return pd.DataFrame(index=terms)
    return table[table["per"] == "sd"].set_index("term").reindex(terms)


def coefficients(subject: Subject) -> Iterator[FigureJob]:
    names = subject.design.input_names
    ours = _per_sd(subject.table("coefficients"), names)
    total, fixed = columns(ours, TOTAL), columns(ours, FIXED)
    order = sorted(largest(np.abs(total[0]), _MOST_COEFFICIENTS), key=lambda at: -total[0, at])
    if not order:
        return
    all_inputs = columns(_per_sd(subject.table("all_inputs"), names), FIXED)
    total, fixed, all_inputs = total[:, order], fixed[:, order], all_inputs[:, order]
    retained = len(subject.components)
    data = {
        "labels": [subject.label(names[at]) for at in order],
        "total": total,
        "fixed": fixed,
        "all_inputs": all_inputs,
        "title": f"Model on {retained} component{'s' * (retained > 1)}",
        "x_title": "Coefficient per SD" + _SCALES.get(subject.link, " (link scale)"),
        "level": f"{100 * subject.level:g}%",
    }
    drawn = {"total": total[1:], "fixed": fixed[1:], "all_inputs": all_inputs}
    notes = {"shown": len(order), "terms": len(names), "level": subject.level}
    yield FigureJob(
        "coefficients", "forest", data, notes | {k: bool(finite(v).size) for k, v in drawn.items()}
    )


def curves(subject: Subject) -> Iterator[FigureJob]:
    table = subject.table("curves")
    if table is None:
        return
    for number, (name, rows) in enumerate(table.groupby("variable", sort=False), 1):
        rows = rows.sort_values("value", kind="stable")
        quantities = rows["quantity"].to_numpy()
        contrast = "ratio" if "ratio" in quantities else "difference"
        bands = {"total": columns(rows, TOTAL), "fixed": columns(rows, FIXED)}
        interval = next((kind for kind, band in bands.items() if finite(band[1:]).size), None)
        band = bands[interval or "total"]
        if not finite(band[0, quantities == "after"]).size:
            continue
        anchor = _anchor(subject, name)
        ratio = "Odds ratio" if subject.link == "logit" else "Ratio"
        data = {
            "values": columns(rows, ["value"])[0, quantities == "after"],
            "prediction": band[:, quantities == "after"],
            "contrast": band[:, quantities == contrast],
            "anchor": np.nan if anchor is None else anchor,
            "neutral": float(contrast == "ratio"),
            "titles": [
                subject.outcome("Predicted"),
                f"{ratio} to the anchor" if contrast == "ratio" else "Difference from the anchor",
            ],
            "x_title": subject.own_units(name),
        }
        notes = {"variable": name, "label": subject.label(name), "anchor": anchor, "contrast": contrast}
        yield FigureJob(
            f"curve_{number}", "curve", data, notes | {"interval": interval, "level": subject.level}
        )


def _anchor(subject: Subject, name: str) -> float | None:
    """A given model has no table of anchors, but its config or its means say which was chosen."""
    table = subject.table("anchors")
    if table is not None:
        chosen = table["value"][(table["variable"] == name) & (table["anchor"] == "chosen")].dropna()
        if len(chosen):
            return float(chosen.iloc[0])
    stated = next(
        (c.anchor for c in subject.results.config.settings.curves or [] if c.variable == name), "mean"
    )
    return (
        subject.design.predictors[name].mean if stated == "mean" else None if stated == "median" else stated
    )


def anchors(subject: Subject) -> Iterator[FigureJob]:
    table = subject.table("anchors")
    if table is None:
        return
    hidden = ("low", "high") if subject.private else ()
    places: dict[str, dict[str, tuple[float, float]]] = {}
    cells = columns(table, ["transformed", "variance_factor"]).T.tolist()
    for name, anchor, (at, factor) in zip(table["variable"], table["anchor"], cells, strict=True):
        if np.isfinite(at + factor) and anchor not in hidden:
            places.setdefault(name, {})[anchor] = (at, factor)
    names = [name for name, place in places.items() if "best" in place and len(place) > 2][:_MOST_ANCHORS]
    if names:
        titles = [subject.design.predictors[name].caption for name in names]
        data = {"titles": titles, "places": [places[name] for name in names]}
        yield FigureJob(
            "anchors", "anchors", data, {"variables": names, "labels": list(map(subject.label, names))}
        )


def path(subject: Subject) -> Iterator[FigureJob]:
    table, retained = subject.table("coefficients_path"), len(subject.components)
    if table is None:
        return
    names = subject.design.input_names
    wide = table.pivot(index="components", columns="term", values="estimate")
    if len(wide) < 2 or retained not in wide.index:
        return
    estimates = columns(wide, list(names))
    chosen = largest(np.abs(estimates[:, wide.index.get_loc(retained)]), _MOST_PATHS)
    if not chosen:
        return
    fits = subject.table("components_path")
    fits = pd.DataFrame() if fits is None else fits.set_index("components")
    explained, deviance, error = columns(
        fits.reindex(wide.index), ["deviance_explained", "cv_deviance", "cv_std_error"]
    )
    validated = bool(finite(deviance).size)
    shown = deviance if validated else explained
    data = {
        "components": wide.index.to_numpy(dtype=float),
        "estimates": estimates[chosen],
        "labels": [subject.label(names[at]) for at in chosen],
        "retained": retained,
        "deviance": np.array([shown, shown - error, shown + error]),
        "deviance_title": "Cross-validated deviance (± 1 SE)" if validated else "Deviance explained",
        "percent": not validated,
    }
    notes = {"shown": len(chosen), "terms": len(names), "retained": retained, "cross_validated": validated}
    yield FigureJob("coefficients_path", "path", data, notes | {"deviance": bool(finite(shown).size)})
