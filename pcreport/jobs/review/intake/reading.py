"""Reads new data under a frozen design, and parts it into periods. Only filters leave rows out here."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from pcreport import console
from pcreport.analysis.snapshot import labels_in, segment_sizes
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.config.expressions import COMPARISONS, Call, ColumnName, Condition, Node, columns_in, parse
from pcreport.config.schema import VariableSpec
from pcreport.design.dataset import Data, read_rows
from pcreport.design.design import Design
from pcreport.design.evaluate import evaluate
from pcreport.design.filters import FilterError, FilterTyping, distinct_labels, kind_in
from pcreport.design.new_rows import needed_variables, open_for, source_columns
from pcreport.design.plan import Plan
from pcreport.design.reading import RowError
from pcreport.errors import InputError, listing
from pcreport.jobs.review.intake.periods import (
    TIME_OF_DAY,
    By,
    in_time_order,
    periods_of,
    time_order,
    values_in,
)
from pcreport.jobs.user_files import Blame, add_filter, adopt
from pcreport.model.model import Model
from pcreport.model.profile import Policy
from pcreport.sources.dates import holds_dates
from pcreport.sources.names import match_column
from pcreport.sources.source import Source

_SCORED = "prediction"
"""What `pcreport score` calls its column."""
_TIME_WORD = re.compile(r"(?<![a-z])(year|yr|quarter|qtr|month|week|date|period|time|vintage|wave)(?![a-z])")


@dataclass(frozen=True)
class Intake:
    source: Source
    design: Design
    """The model's, without the roles whose columns the data lacks."""
    rows: Rows
    column: str | None
    periods: dict[str, frozenset[str]]
    """In time order, each with the values of the period column that belong to it."""
    by: By | None
    segments: tuple[str, ...]
    chosen: tuple[str, ...]
    """The columns that --where reads."""
    predictions: str | None
    has_text_predictions: bool
    time: str | None
    conditions: tuple[tuple[list[str], Node | None], ...]
    """The parts of the model's own filter, each with its columns; None where it is set aside."""
    dated: tuple[Node, ...]
    """Those of them that chose development's periods."""

    def rows_of(self, period: str) -> Rows:
        if self.column is None:
            return self.rows
        return self.rows.map(partial(_in_period, self.column, self.by, self.periods[period]))

    def population(self, period: str) -> tuple[Rows, int, tuple[str, ...]]:
        """The rows that the model is for, the number of others, and the columns of conditions set aside.

        A condition that leaves no row chose development's sample, as `sample == "train"` does.
        """
        rows = every = self.rows_of(period)
        set_aside: list[str] = []
        for columns, condition in self.conditions:
            if condition is not None and (kept := rows.map(partial(_not_against, condition))):
                rows = kept
            else:
                set_aside += columns
        return rows, len(every) - len(rows), tuple(dict.fromkeys(set_aside))

    def times_in(self, rows: Rows) -> int:
        """The number of distinct values of `model.time`."""
        return len(rows.sum(partial(segment_sizes, Design(()), self.time))) if self.time else 1

    def in_sample(self, rows: Rows) -> int:
        for condition in self.dated:
            rows = rows.map(partial(_not_against, condition))
        return len(rows) if self.dated else 0


def take_in(
    model: Model,
    data: Data,
    reading: Mapping[str, Any],
    where: str | None = None,
    period: str | None = None,
    column: str | None = None,
    by: By | None = None,
    policy: Policy | None = None,
) -> Intake:
    assert model.profile is not None
    policy = policy or model.profile.policy
    extended = replace(model.design, sources=(*model.profile.columns, *model.design.sources))
    source, design = open_for(extended, data, {**model.reading, **reading})
    design = _available(replace(design, sources=model.design.sources), source)
    plan = _plan(design, source)
    segments = tuple(adopt(plan, source, name, _blame("review.segments")) for name in policy.segments)
    name = adopt(plan, source, column, _blame("--period-column")) if column else None
    time = _adopt_if_there(plan, source, model.design.time.name) if model.design.time else None
    for label in filter(None, (*segments, name, time)):
        plan.kinds.setdefault(label, "category")
    predictions, is_text = _predictions(model, plan, source, policy)
    if where:
        _add_filter(plan, source, where)
    joined = _parts(parse(policy.where)) if policy.where else []
    parts = [(part, *_condition(plan, source, part)) for part in joined]
    dated = tuple(own for part, _, own in parts if own and _picks_periods(part, {name, time}, plan, source))
    conditions = tuple((columns, None if own in dated else own) for _, columns, own in parts)
    plan.supplementary = list(plan.kinds)
    rows, _, account = read_rows(source, plan)
    if early := account.left_out["lag", ""]:
        shortage = f"{source.name} has too few earlier periods for the lags of its first {early:,} row(s)"
        if not rows:
            raise InputError(f"{shortage}, and no other is to be reviewed. Add the earlier periods.")
        console.say(f"{shortage}, which are therefore not reviewed.")
    if not rows:
        cause = f"meets --where {where}. Correct the condition." if where else "holds data. Check the export."
        raise InputError(f"No row of {source.name} {cause}")
    periods: dict[str, frozenset[str]] = {period or "": frozenset()}
    chosen = tuple(plan.filter_columns.values())
    if clock := name or time:
        with account.naming_rows():
            values = rows.sum(partial(_period_values, clock, by))
    if name:
        members: dict[str, set[str]] = {}
        for value, label in periods_of(values, name, by, source.options.date_order).items():
            members.setdefault(label, set()).add(value)
        periods = {label: frozenset(members[label]) for label in in_time_order(members)}
    elif period and time and (own := _of_label(period, values, time, source, time in chosen)):
        name, periods = time, {period: own}
    intake = Intake(
        source, design, rows, name, periods, by, segments, chosen, predictions, is_text, time, conditions,
        dated,
    )  # fmt: skip
    clocks = {own for condition in dated for own in columns_in(condition)}
    may_be_old = period and clocks.isdisjoint(chosen) and (time is None or time in clocks)
    if period and may_be_old and (count := intake.in_sample(intake.rows_of(period))):
        raise InputError(
            f"--period {period}: {count:,} row(s) of {source.name} lie in the periods that the model was "
            f"built on ({policy.where}). Say which to review with --where on {listing(sorted(clocks))}, "
            "or use --period-column."
        )
    return intake


def _of_label(
    period: str, values: Mapping[str, int], time: str, source: Source, are_chosen: bool
) -> frozenset[str] | None:
    """The time column's values that --period names. None if it is a free name for rows that are clear."""
    own = values_in(period, values, source.options.date_order)
    if own or (own is None and (are_chosen or len(values) == 1)):
        return own
    ordered = time_order(values) or sorted(values)
    held = f"runs from {ordered[0]} to {ordered[-1]}" if ordered[1:] else f"has only {listing(ordered)}"
    raise InputError(
        f"--period {period}: {source.name} has no row of that period to review; '{time}' {held}. "
        f"Name one of its periods, or review each with --period-column {time}."
    )


def _available(design: Design, source: Source) -> Design:
    """Outcomes may not exist yet."""
    absent = {
        role for role, variable in design.roles.items() if not match_column(variable.name, source.columns)
    }
    if design.frequency and "frequency" in absent:
        raise InputError(
            f"{source.name} has no column '{design.frequency.name}', which says how many records a row "
            "stands for. Add it; if each row is now one record, fill it with 1."
        )
    optional = ("response", "trials", "weights") if "response" in absent else ()
    dropped: dict[str, Any] = dict.fromkeys(absent.intersection(optional) | {"time", "strata"})
    return replace(design, **dropped)


def _plan(design: Design, source: Source) -> Plan:
    variables = {v.name: v for v in (*needed_variables(design), *design.roles.values())}
    plan = Plan(in_source=source_columns(list(variables.values()), source), lags=design.lags)
    for name, variable in variables.items():
        is_label = variable is design.cluster and name not in design.predictors
        plan.kinds[name] = "category" if is_label else variable.kind
        if variable.transform or variable.bands:
            plan.specs[name] = VariableSpec(transform=variable.transform, bands=list(variable.bands))
    return plan


def _blame(option: str) -> Blame:
    return lambda problem: InputError(f"{option}: {problem}")


def _adopt_if_there(plan: Plan, source: Source, name: str) -> str | None:
    return adopt(plan, source, name) if match_column(name, source.columns) else None


def _predictions(model: Model, plan: Plan, source: Source, policy: Policy) -> tuple[str | None, bool]:
    """Their column, which not every extract has, and whether the default one holds text instead."""
    name = _adopt_if_there(plan, source, policy.predictions or _SCORED) if model.regression else None
    if name is None or name in plan.kinds:
        return None, False
    if not policy.predictions and source.kind_of(plan.in_source[name]) != "number":
        return None, True
    plan.kinds[name] = "number"
    return name, False


def _parts(node: Node) -> list[Node]:
    """The conditions that `and` joins."""
    if isinstance(node, Call) and node.operation == "and":
        return [own for part in node.arguments for own in _parts(part)]
    return [node]


def _condition(plan: Plan, source: Source, part: Node) -> tuple[list[str], Node | None]:
    columns = columns_in(part)
    if not all(match_column(name, source.columns) for name in columns):
        return columns, None
    names = {name: adopt(plan, source, name) for name in columns}
    for spelling, name in names.items():
        if name not in plan.kinds:
            plan.kinds[name] = kind_in(part, spelling, source, plan.in_source[name])
    try:
        return columns, FilterTyping(source, names, plan.in_source, plan.kinds, False).typed(part)
    except FilterError as error:
        raise InputError(f"The model's own filter: {error}") from None


def _picks_periods(part: Node, clocks: set[str | None], plan: Plan, source: Source) -> bool:
    """Whether it sets one column of dates or periods against fixed ones, so that later rows would fail it."""
    match part:
        case Call(">" | ">=" | "!=", (ColumnName(), _)) | Call("<" | "<=" | "!=", (_, ColumnName())):
            return False
    if len(set(columns_in(part))) != 1 or not (fixed := _compared_with(part)):
        return False
    name = adopt(plan, source, columns_in(part)[0])
    if name in clocks or holds_dates(next(distinct_labels(source, plan.in_source[name]), [])):
        return True
    # Plain numbers, such as 2008 or 200812, need the column's name to show that they are periods.
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(_TIME_WORD.search(words)) and all(re.match(r"(19|20)\d\d(\d\d){0,2}(\.|$)", v) for v in fixed)


def _compared_with(node: Node) -> list[str]:
    """The constants in a condition's comparisons."""
    if not isinstance(node, Call):
        return []
    if node.operation in COMPARISONS:
        return [str(own) for own in node.arguments if not isinstance(own, Call | ColumnName)]
    return [own for argument in node.arguments for own in _compared_with(argument)]


def _not_against(condition: Node, block: Block) -> Block:
    """A row for which it is undecided stays, since its outcome may be yet to come."""
    columns = {name: block.column(name) for name in block.names} | dict(block.categories)
    return block.take(evaluate(condition, columns) != 0)


def _add_filter(plan: Plan, source: Source, where: str) -> None:
    try:
        TypeAdapter(Condition).validate_python(where)
    except ValidationError as error:
        raise InputError(f"--where: {str(error.errors()[0]['ctx']['error']).rstrip('.')}.") from None
    add_filter(plan, source, where, _blame("--where"), levels_must_occur=False)


def _labelled(column: str, by: By | None, block: Block) -> tuple[list[str], Any]:
    """The column's distinct values as text, and each row's position among them."""
    values = labels_in(column, block)
    if (values.codes < 0).any():
        remedy = f'Fill it in, or leave such rows out with --where "not missing(`{column}`)".'
        raise RowError(int(block.row[values.codes.argmin()]), f"the period '{column}' is missing. {remedy}")
    present, codes = np.unique(values.codes, return_inverse=True)
    labels = values.categories[present].tolist()
    return [TIME_OF_DAY.sub("", label) for label in labels] if by else labels, codes


def _period_values(column: str, by: By | None, block: Block) -> dict[str, int]:
    return dict.fromkeys(_labelled(column, by, block)[0], 1)


def _in_period(column: str, by: By | None, values: frozenset[str], block: Block) -> Block:
    labels, codes = _labelled(column, by, block)
    return block.take(np.array([label in values for label in labels])[codes])
