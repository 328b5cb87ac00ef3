"""Scenarios: the change in the prediction, its route through the scores, and whether it is realistic."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.rows import Rows
from pcreport.config.config import KeyPath
from pcreport.config.schema import Change, ScenarioSpec
from pcreport.design.levels import level_label
from pcreport.errors import suggestion
from pcreport.fitting.moments import Moments
from pcreport.frames import Tables, stacked
from pcreport.interpretation.coefficients import leading_inputs
from pcreport.interpretation.moves import Average, Baselines, Move, averages, compare, led_inputs
from pcreport.model.intervals import Columns
from pcreport.model.model import Model

MAX_DEFAULT_SCENARIOS = 500
_DEFAULTS_WHEN_WIDE = 50
FURTHER_OFF_PATTERN = 0.2
_ALL_INPUTS = {"estimate": "all_inputs", "conf_low": "all_inputs_low", "conf_high": "all_inputs_high"}
Row = dict[str, Any]


def default_scenarios(model: Model) -> list[ScenarioSpec]:
    inputs = model.design.inputs
    if len(inputs) > MAX_DEFAULT_SCENARIOS:
        inputs = tuple(inputs[j] for j in leading_inputs(model)[:_DEFAULTS_WHEN_WIDE])
    labels = [variable.label for variable in inputs]
    return [
        ScenarioSpec(
            name=f"{v.label if labels.count(v.label) == 1 else v.name} +1 SD",
            change={v.name: Change(by_sd=1)},
        )
        for v in inputs
        if v.sd
        and np.isfinite(v.transformed(np.array([v.mean or 0, (v.mean or 0) + v.sd]))).all()
        and not model.design.stuck_behind(v.name)
    ]


def scenario_tables(
    baselines: Baselines, moments: Moments | None, full: Model | None = None
) -> tuple[Tables, list[ScenarioSpec]]:
    """The tables, and each scenario's settings with names as the model spells them.

    `full` is the model on all inputs.
    """
    model, chosen = baselines.model, baselines.config.settings.scenarios
    specs = dict(enumerate(default_scenarios(model) if chosen is None else chosen))
    moves, starts = dict[int, Move](), dict[str, tuple[Rows, list[int]]]()
    for i, spec in specs.items():
        if not spec.path:
            moves[i] = _move(baselines, ("scenarios", i), spec, moments)
            changing = moves[i].changes if chosen else ()
            records = baselines.records(("scenarios", i, "baseline"), spec.baseline, changing)
            starts.setdefault(repr(spec.baseline), (records, []))[1].append(i)
    found: dict[int, dict[str, list[Row]]] = {}
    for records, alike in starts.values():
        found |= _from_one_baseline(baselines, records, {i: moves[i] for i in alike}, specs, full)
    parts: dict[str, list[Row]] = {}
    for i in moves:
        for table, rows in found[i].items():
            parts.setdefault(table, []).extend({"scenario": specs[i].name} | row for row in rows)
    facts = [
        specs[i].model_copy(update={"change": move.changes, "baseline": baselines.spelled(specs[i].baseline)})
        for i, move in moves.items()
    ]
    return {name: stacked(rows) for name, rows in parts.items() if rows}, facts


def _from_one_baseline(
    baselines: Baselines,
    records: Rows,
    moves: dict[int, Move],
    specs: dict[int, ScenarioSpec],
    full: Model | None,
) -> Iterator[tuple[int, dict[str, list[Row]]]]:
    """Each scenario's rows of each table. They share their passes over the records."""
    model = baselines.model
    before, *afters = averages(model, records, [Move(), *moves.values()], with_pattern=True)
    for i, after in zip(moves, afters, strict=True):
        if not np.isfinite(after.features).all():
            raise baselines.config.error(
                ("scenarios", i, "change"),
                "this takes a variable where a formula or transform has no value, "
                "or starts from an unknown one. "
                "Use a smaller change, or set the starting value under baseline.",
            )
    quantities = compare(model, before, afters)
    rivals = _under_all_inputs(full, records, list(moves.values())) if full else {}
    blank = dict.fromkeys(_ALL_INPUTS.values(), np.full(len(moves), np.nan))
    for at, ((i, move), after) in enumerate(zip(moves.items(), afters, strict=True)):
        estimates = [
            {"quantity": quantity}
            | {name: values[at : at + 1] for name, values in (own | rivals.get(quantity, blank)).items()}
            for quantity, own in quantities.items()
        ]
        tables = {
            "scenarios": estimates,
            "moves": list(_moves(model, move, before, after)),
            "routes": [_route(model, after.features - before.features)],
            "patterns": [_pattern(specs[i], before, after)] if model.pattern else [],
        }
        yield i, tables


def _under_all_inputs(full: Model, records: Rows, moves: list[Move]) -> dict[str, Columns]:
    before, *afters = averages(full, records, [Move(), *moves])
    return {
        quantity: {ours: columns[theirs] for theirs, ours in _ALL_INPUTS.items()}
        for quantity, columns in compare(full, before, afters).items()
    }


def _move(baselines: Baselines, key: KeyPath, spec: ScenarioSpec, moments: Moments | None) -> Move:
    config, components, design = baselines.config, baselines.model.components, baselines.model.design
    changes = {}
    for name, change in spec.change.items():
        place = (*key, "change", name)
        variable = baselines.variable(place, name)
        if change.to is not None:
            baselines.check_value(place, variable, change.to)
        elif variable.kind == "category":
            raise config.error(place, f"'{name}' is a category, so it can only be set. Write {{to: LEVEL}}.")
        elif change.by_sd is not None and variable.sd is None:
            raise config.error(place, f"the SD of '{name}' in its own units is unknown. Use by, or add data.")
        changes[variable.name] = change
    scores = np.zeros(components.k)
    for name, distance in spec.component.items():
        if name not in components.ids:
            raise config.error(
                (*key, "component", name), f"it is not retained. {suggestion('', components.ids)}"
            )
        scores[components.ids.index(name)] = distance
    shift = components.directions @ scores * components.scale if spec.component else None
    led = led_inputs(design, changes)
    if spec.others == "fixed":
        return Move(changes, None, shift)
    if moments is None or not led:
        raise config.error((*key, "others"), "follow needs data and a changed input of the PCA. Use fixed.")
    return Move(changes, _regression_on(led, moments), shift)


def _regression_on(led: list[int], moments: Moments) -> Array:
    covariances, sd = moments.scatter.columns(led), moments.sd[led]
    follow: Array = (
        np.linalg.pinv(covariances[led] / np.outer(sd, sd), 1e-10) @ (covariances / sd).T / sd[:, None]
    )
    follow[:, led] = np.eye(len(led))
    return follow


def _moves(model: Model, move: Move, before: Average, after: Average) -> Iterator[Row]:
    design = model.design

    def row(name: str, cause: str, ends: Any, transformed: bool = False, level: str | None = None) -> Row:
        values = {"before": ends[0], "after": ends[1], "move": ends[1] - ends[0]}
        return {"variable": name, "cause": cause, **values, "transformed": transformed, "level": level}

    for name, change in move.changes.items():
        variable = design.changeable[name]
        level = (
            variable.levels[variable.level_index(level_label(change.to))]
            if variable.kind == "category"
            else None
        )
        yield row(name, "change", after.values.get(name, (np.nan, np.nan)), level=level)
    if move.shift is None and move.follow is None:
        return
    cause = "follow" if move.shift is None else "component"
    for j, variable in enumerate(design.inputs, start=1):
        if move.shift is not None or variable.name not in move.changes:
            ends = variable.center + np.array([before.features[j], after.features[j]])
            yield row(variable.name, cause, ends, transformed=bool(variable.transform))


def _route(model: Model, move: Array) -> Row:
    components, covariates = model.components, model.design.covariate_slice
    terms, scores = components.ids, model.scores(move).tolist()
    parts = (model.scores(move) * model.glm.terms[1 : 1 + components.k]).tolist()
    if move[covariates].any():
        terms, scores = [*terms, "Covariates"], [*scores, np.nan]
        parts.append(move[covariates] @ model.coefficients[covariates])
    return {"term": terms, "move": scores, "link_change": parts}


def _pattern(spec: ScenarioSpec, before: Average, after: Average) -> Row:
    added = after.off_pattern - before.off_pattern
    is_off = added >= FURTHER_OFF_PATTERN if spec.baseline == "observed" else after.off_pattern > 0
    shares = {"off_before": before.off_pattern, "off_after": after.off_pattern}
    return shares | {"t2": after.t2, "q": after.q, "off_pattern": bool(is_off)}
