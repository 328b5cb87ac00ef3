"""The tables and facts that say what the components are."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pcreport.arrays import Array, rows_of
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.blocks.summary import Summary
from pcreport.config.component_ids import component_ids
from pcreport.config.config import Config
from pcreport.design.dataset import Dataset
from pcreport.design.design import Design
from pcreport.design.side_columns import COLOR
from pcreport.design.terms import level_name
from pcreport.design.variable import Variable
from pcreport.fitting.moments import Moments
from pcreport.fitting.pca import Spectrum
from pcreport.frames import Tables, largest_first, stacked
from pcreport.model.model import Model

MAX_CORRELATION_INPUTS = 100
WELL_REPRESENTED = 0.7
_MAX_ADEQUACY_INPUTS = 1_000
_MAX_GROUPS = 8
_CONFIRMING_INPUTS = 4
_MAX_SUPPLEMENTARY_LEVELS = 12


def correlations(model: Model) -> Array:
    """Of each input with each retained component."""
    components, design = model.components, model.design
    return components.loadings / (design.spread[design.input_slice] / components.scale)[:, None]


def loadings_table(model: Model, errors: Array | None = None, multiplier: float = np.nan) -> pd.DataFrame:
    """`errors` are of the weights and the correlations, whose intervals are symmetric on Fisher's scale."""
    components, r = model.components, correlations(model)
    w, squares = components.weights, components.directions**2
    of_w, of_r = (w * np.nan, w * np.nan) if errors is None else errors
    inside = np.clip(r, -1 + 1e-12, 1 - 1e-12)
    z, margin = np.arctanh(inside), multiplier * of_r / (1 - inside**2)
    cells = {
        "weight": w, "correlation": r,
        "contribution": squares / squares.sum(axis=0) if components.rotated else squares,
        "weight_std_error": of_w, "weight_low": w - multiplier * of_w, "weight_high": w + multiplier * of_w,
        "correlation_std_error": of_r, "correlation_low": np.tanh(z - margin),
        "correlation_high": np.tanh(z + margin),
    }  # fmt: skip
    return stacked(
        {"variable": model.design.input_names, "component": own}
        | {name: v[:, a] for name, v in cells.items()}
        for a, own in enumerate(components.ids)
    )


def component_tables(model: Model, spectrum: Spectrum | None) -> Tables:
    components, design, r = model.components, model.design, correlations(model)
    tables = {"loadings": loadings_table(model)}
    values = spectrum.eigenvalues if spectrum else components.eigenvalues
    if components.rotated and not spectrum:
        values = np.linalg.svd(components.directions, compute_uv=False) ** 2
    if values is not None:
        total = (
            values.sum() if spectrum else np.sum((design.spread[design.input_slice] / components.scale) ** 2)
        )
        shares = {"share": values / total, "cumulative": np.cumsum(values) / total}
        tables["variance"] = pd.DataFrame(
            {"component": component_ids(len(values)), "eigenvalue": values, **shares}
        )
        if components.rotated:
            held = (components.loadings**2).sum(axis=0)
            shares = {"share": held / total, "cumulative": np.cumsum(held) / total}
            tables["rotation"] = pd.DataFrame({"component": components.ids, "variance": held, **shares})
        tables["representation"] = pd.DataFrame(
            {"variable": design.input_names, "retained": (r**2).sum(axis=1)}
        )
    return tables


def correlation_table(design: Design, moments: Moments) -> Tables:
    p = len(design.inputs)
    if not 1 < p <= MAX_CORRELATION_INPUTS:
        return {}
    size = np.sqrt(moments.scatter.diagonal)
    matrix = moments.scatter.columns(list(range(p))) / np.outer(*[np.where(size > 0, size, np.nan)] * 2)
    names = design.input_names
    return {
        "correlations": stacked(
            {"variable": n, "other": names, "correlation": r} for n, r in zip(names, matrix, strict=True)
        )
    }


def adequacy_table(spectrum: Spectrum, are_rows: bool) -> Tables:
    """Kaiser, Meyer and Olkin's measure, and Bartlett's test, which holds for independent rows alone."""
    from scipy.special import chdtrc

    moments, p = spectrum.moments, len(spectrum.scale)
    if not 1 < p <= min(spectrum.rank, _MAX_ADEQUACY_INPUTS):
        return {}
    size = np.sqrt(moments.scatter.diagonal)
    r = moments.scatter.columns(list(range(p))) / np.outer(size, size)
    inverse, apart = np.linalg.inv(r), ~np.eye(p, dtype=np.bool_)
    plain, partials = np.sum(r[apart] ** 2), np.sum((inverse**2 / np.outer(*[np.diag(inverse)] * 2))[apart])
    measures = {"kmo": plain / (plain + partials) if plain > 1e-20 else np.nan}
    if are_rows:
        statistic, df = -(moments.n - 1 - (2 * p + 5) / 6) * np.linalg.slogdet(r)[1], p * (p - 1) / 2
        measures |= {
            "bartlett": statistic,
            "bartlett_df": df,
            "bartlett_p_value": chdtrc(df, max(statistic, 0)),
        }
    return {"adequacy": stacked([{"measure": list(measures), "value": list(measures.values())}])}


def best_represented(model: Model) -> tuple[list[str], list[str]]:
    """On the first two components: all inputs from best to worst, and those near the circle's edge."""
    share, names = (correlations(model)[:, :2] ** 2).sum(axis=1), model.design.input_names
    order = largest_first(share, names)
    return [names[j] for j in order], [names[j] for j in order if share[j] >= WELL_REPRESENTED]


def confirming_inputs(model: Model) -> list[str]:
    ranked, well = best_represented(model)
    return ranked[: min(_CONFIRMING_INPUTS, max(3, len(well)))]


def colouring(config: Config, dataset: Dataset) -> tuple[Variable | None, Variable | None]:
    """The groups that colour the rows, or else the number. By default a binary response, or the first
    supplementary variable with few levels."""
    design, survey = dataset.design, dataset.survey

    def is_group(variable: Variable) -> bool:
        return 1 < len(variable.levels) <= _MAX_GROUPS or variable.name in survey.two_valued

    if dataset.plan.color is None:
        candidates = [*filter(None, [design.response if design.event else None]), *dataset.supplementary]
        return next(filter(is_group, candidates), None), None
    variables = (*design.predictors.values(), *survey.supplementary, *filter(None, [design.response]))
    chosen = next((v for v in variables if v.name == dataset.plan.color), None)
    if chosen is None or not (is_group(chosen) or (chosen.sd and not chosen.levels)):
        problem = f"this must be a number that varies in the rows used, or have 2 to {_MAX_GROUPS} levels."
        raise config.error(("pca", "color"), f"{problem} Choose another column or formula.")
    return (chosen, None) if is_group(chosen) else (None, chosen)


def group_codes(group: Variable, block: Block) -> tuple[Any, tuple[str, ...]]:
    if group.levels:
        return block.categories[group.name].codes, group.levels
    values = block.column(group.name)
    is_condition = group.name == COLOR and (group.low, group.high) == (0, 1)
    ends = ("lower", "higher") if group.low is None else (f"{group.low:g}", f"{group.high:g}")
    return np.where(np.isnan(values), -1, values > (group.mean or 0)), ("no", "yes") if is_condition else ends


def group_means(rows: Rows, model: Model, group: Variable) -> Tables:
    names = tuple(best_represented(model)[0][:MAX_CORRELATION_INPUTS])
    as_stored = tuple(name for name in model.design.input_names if name in names)
    parts, order = [], list(map(as_stored.index, names))
    for level, (summary, counts) in rows.sum(partial(_group_summaries, group, as_stored)).items():
        if counts.any():
            sd = np.sqrt(
                summary.squares
                / np.where(counts > 0, summary.n, np.nan)
                * counts
                / np.where(counts > 1, counts - 1, np.nan)
            )
            parts.append(
                {
                    "group": level,
                    "variable": names,
                    "rows": counts[order].astype(np.int64),
                    "mean": summary.mean[order],
                    "sd": sd[order],
                }
            )
    return {"group_means": stacked(parts)}


def _group_summaries(
    group: Variable, names: tuple[str, ...], block: Block
) -> dict[str, tuple[Summary, Array]]:
    """Each level's weighted summary, and its rows with a value."""
    (codes, levels), values, found = group_codes(group, block), block.columns(names), {}
    for i, level in enumerate(levels):
        rows = np.flatnonzero(codes == i)
        summary = Summary.of(own := rows_of(values, rows), block.mass[rows])
        found[level] = (
            summary,
            summary.n if block.sampling_weight is None else block.count[rows] @ ~np.isnan(own),
        )
    return found


def supplementary_table(rows: Rows, model: Model, variables: tuple[Variable, ...]) -> Tables:
    """A category appears as one 0/1 variable for each level; a binary one needs only its second."""
    terms = {
        level_name(v.name, v.levels[i]) if v.levels else v.name: (v, i)
        for v in variables
        for i in (
            range(len(v.levels) == 2, min(len(v.levels), _MAX_SUPPLEMENTARY_LEVELS)) if v.levels else [0]
        )
    }
    if not terms:
        return {}
    found = []
    for term, moments in rows.sum(partial(_joint_moments, model, terms)).items():
        if moments is not None:
            size = np.sqrt(moments.scatter.diagonal)
            r = moments.scatter.values[0, 1:] / np.where(size[0] * size[1:] > 0, size[0] * size[1:], np.nan)
            found.append({"term": term, "component": model.components.ids, "correlation": r})
    return {"supplementary": stacked(found)}


def _joint_moments(
    model: Model, terms: dict[str, tuple[Variable, int]], block: Block
) -> dict[str, Moments | None]:
    scores, moments = model.scores(model.design.matrix(block).numbers), {}
    for term, (variable, level) in terms.items():
        if variable.levels:
            codes = block.categories[variable.name].codes
            values = np.where(codes < 0, np.nan, codes == level)
        else:
            values = variable.transformed(block.column(variable.name))
        moments[term] = Moments.of(np.column_stack([values, scores]), block.mass * np.isfinite(values), False)
    return moments
