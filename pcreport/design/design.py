"""How any record becomes the model's features."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from pcreport.arrays import Array, Mask
from pcreport.blocks.block import FEWEST_CODED, Block
from pcreport.config.expressions import Node, columns_in
from pcreport.design.derived import in_working_order, worked_out
from pcreport.design.following import on_one_record
from pcreport.design.lags import Lags
from pcreport.design.matrix import Codes, Matrix
from pcreport.design.terms import Factor, Feature, Number, Term, product_of, term_of
from pcreport.design.variable import Interaction, Variable
from pcreport.sources.names import loose

ROLES = (
    "response",
    "exposure",
    "offset",
    "trials",
    "weights",
    "frequency",
    "sampling_weights",
    "cluster",
    "strata",
    "time",
)
GROUPINGS = ("cluster", "strata", "time")
"""The roles that say how rows depend on one another. Their values are labels, not quantities."""
_NEAR_ORIGIN = 30
"""In SDs."""


@dataclass(frozen=True)
class Frozen:
    """Another model's components, which no fit or refit learns again. The inputs have its means and SDs."""

    source: str
    weights: Array
    variances: Array
    rotated: bool


@dataclass(frozen=True)
class Design:
    """Features are a 1, the inputs and the covariates' terms, all transformed and centred."""

    inputs: tuple[Variable, ...]
    covariates: tuple[Variable, ...] = ()
    response: Variable | None = None
    """A binary response has two levels, the event second."""
    exposure: Variable | None = None
    offset: Variable | None = None
    trials: Variable | None = None
    weights: Variable | None = None
    frequency: Variable | None = None
    cluster: Variable | None = None
    imputes: bool = False
    sampling_weights: Variable | None = None
    strata: Variable | None = None
    time: Variable | None = None
    sources: tuple[Variable, ...] = ()
    """The further columns that formulas read."""
    lags: Lags | None = None
    interactions: tuple[Interaction, ...] = ()
    frozen: Frozen | None = None

    @property
    def is_survey(self) -> bool:
        return bool(self.sampling_weights or self.strata)

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.inputs)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """One for each input, then the covariates', and then their interactions."""
        own = {name: term_of(variable) for name, variable in self.predictors.items()}
        pairs = (pair for pair in self.interactions if own.keys() >= set(pair.names))
        return (*own.values(), *(product_of(own[pair.names[0]], own[pair.names[1]], pair) for pair in pairs))

    @cached_property
    def named_terms(self) -> dict[str, Term]:
        return {term.name: term for term in self.terms}

    @cached_property
    def factors(self) -> dict[str, Factor]:
        return {term.name: term for term in self.covariate_terms if isinstance(term, Factor)}

    @property
    def covariate_terms(self) -> tuple[Term, ...]:
        return self.terms[len(self.inputs) :]

    @cached_property
    def features(self) -> dict[str, Feature]:
        """Every column but the constant, by name."""
        return {feature.name: feature for term in self.terms for feature in term.features}

    @property
    def covariate_columns(self) -> tuple[str, ...]:
        return self.columns[self.covariate_slice]

    @cached_property
    def predictors(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in (*self.inputs, *self.covariates)}

    @cached_property
    def numeric(self) -> tuple[Variable, ...]:
        return tuple(variable for variable in self.predictors.values() if not variable.levels)

    @cached_property
    def measured(self) -> tuple[Variable, ...]:
        """The numeric ones and the banded."""
        return tuple(variable for variable in self.predictors.values() if variable.kind == "number")

    @property
    def roles(self) -> dict[str, Variable]:
        return {role: variable for role in ROLES if (variable := getattr(self, role))}

    @cached_property
    def formulas(self) -> dict[str, str]:
        variables = (*self.sources, *self.predictors.values(), *self.roles.values())
        return {variable.name: variable.formula for variable in variables if variable.formula}

    @cached_property
    def _by_name(self) -> dict[str, Variable]:
        return {v.name: v for v in (*self.sources, *self.roles.values())} | self.predictors

    @cached_property
    def followed(self) -> dict[str, Node]:
        """The predictors' formulas that one record is enough to work out, each after those that it reads."""
        order = (name for name in in_working_order(self.formulas, self.predictors) if name in self.formulas)
        return {name: tree for name in order if (tree := on_one_record(self._by_name[name], self._by_name))}

    @cached_property
    def changeable(self) -> dict[str, Variable]:
        """The predictors, and the further numbers from which they follow."""
        read = (own for name, tree in self.followed.items() for own in (*columns_in(tree), name))
        return self.predictors | {
            name: replace(self._by_name[name], transform=None) for name in read if name not in self.predictors
        }

    @cached_property
    def _stuck(self) -> dict[str, str]:
        order = in_working_order(self.formulas, self.predictors)
        stuck = (name for name in order if name in self.formulas and name not in self.followed)
        return {loose(own): name for name in stuck for own in in_working_order(self.formulas, [name])[:-1]}

    def stuck_behind(self, name: str) -> str | None:
        """A formula that depends on this column, and that would not follow a change to it."""
        return self._stuck.get(loose(name))

    def following(self, names: Collection[str]) -> list[str]:
        """The formulas that change with these columns, in working order."""
        moved, start = dict.fromkeys(names), len(names)
        for name, tree in self.followed.items():
            if moved.keys() & columns_in(tree):
                moved[name] = None
        return list(moved)[start:]

    @property
    def outcome(self) -> Variable | None:
        """The response as it is modelled. A transform becomes part of its label, and it then has no unit."""
        if (response := self.response) is None or not response.transform or response.levels:
            return response
        label = re.sub(r"\bx\b", lambda _: response.label, response.transform)
        return replace(response, label=label, unit=None, transform=None)

    @property
    def event(self) -> str | None:
        return self.response.levels[1] if self.response and self.response.levels else None

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The name of each feature."""
        return ("Intercept", *self.features)

    @cached_property
    def position(self) -> dict[str, int]:
        return {term: j for j, term in enumerate(self.columns)}

    @property
    def has_codes(self) -> bool:
        return any(len(term.features) >= FEWEST_CODED for term in self.covariate_terms)

    def span(self, term: Term) -> slice:
        start = self.position[term.features[0].name]
        return slice(start, start + len(term.features))

    @property
    def input_slice(self) -> slice:
        return slice(1, 1 + len(self.inputs))

    @property
    def covariate_slice(self) -> slice:
        return slice(1 + len(self.inputs), None)

    @cached_property
    def center(self) -> Array:
        """What is subtracted from each feature: means, and a category's shares."""
        return np.array([0.0, *(feature.center for feature in self.features.values())])

    @cached_property
    def spread(self) -> Array:
        """Each feature's SD; 1 for the constant, for levels and where it is unknown."""
        return np.array([1.0, *(feature.spread or 1.0 for feature in self.features.values())])

    @cached_property
    def _transformed_inputs(self) -> dict[int, Number]:
        return {j: Number(variable) for j, variable in enumerate(self.inputs) if variable.transform}

    def centred_inputs(self, block: Block, out: Array | None = None) -> Array:
        """The inputs' terms all at once, since there may be thousands."""
        center = self.center[self.input_slice]
        inputs: Array = np.subtract(block.columns(self.input_names), center, out=out, order="F")
        if block.has_gaps:
            means = np.array([v.center if v.stand_in is None else v.stand_in for v in self.inputs])
            np.copyto(inputs, means - center, where=np.isnan(inputs))
        for j, term in self._transformed_inputs.items():
            inputs[:, j : j + 1] = term.encode(block)
        return inputs

    def uncentred_inputs(self, block: Block) -> tuple[Array, Array]:
        """Columns, and what is still to be subtracted from them. Where it can, it copies nothing."""
        if block.has_gaps or not self._can_centre_late:
            return self.centred_inputs(block), np.zeros(len(self.inputs))
        return block.columns(self.input_names), self.center[self.input_slice]

    @cached_property
    def _can_centre_late(self) -> bool:
        """Taking a mean out of a product loses digits if the mean is large for the spread."""
        is_near = np.abs(self.center) <= _NEAR_ORIGIN * self.spread
        return not self._transformed_inputs and bool(is_near[self.input_slice].all())

    def matrix(self, block: Block, with_inputs: bool = True) -> Matrix:
        first = 1 + len(self.inputs) * with_inputs
        is_coded, factors, plain = [np.zeros(first, dtype=np.bool_)], [], []
        for part in (part for term in self.covariate_terms for part in term.parts(block)):
            if isinstance(part, Codes) and len(part.center) >= FEWEST_CODED and (part.codes >= 0).all():
                factors.append(part)
                is_coded.append(np.ones(len(part.center), dtype=np.bool_))
            else:
                plain.append(part.dense() if isinstance(part, Codes) else part)
                is_coded.append(np.zeros(plain[-1].shape[1], dtype=np.bool_))
        numbers = np.empty((len(block), first + sum(own.shape[1] for own in plain)), order="F")
        numbers[:, 0] = 1
        if with_inputs:
            self.centred_inputs(block, numbers[:, self.input_slice])
        if plain:
            np.concatenate(plain, axis=1, out=numbers[:, first:])
        shaped = {v.name: block.column(v.name) for v in self.covariates if v.bands or v.knots}
        return replace(Matrix.of(numbers, np.concatenate(is_coded), factors), shaped=shaped)

    def dense(self, block: Block) -> Array:
        """For a few rows."""
        return self.matrix(block).dense()

    @cached_property
    def _measured_range(self) -> tuple[Array, Array]:
        ends = np.tile([[-np.inf], [np.inf]], len(self.measured))
        for j, variable in enumerate(self.measured):
            if variable.low is not None and variable.high is not None:
                grid = np.linspace(variable.low, variable.high, 1001 if variable.transform else 2)
                values, slack = variable.transformed(grid) - variable.center, 1e-9 * (variable.spread or 1)
                ends[:, j] = np.fmin.reduce(values) - slack, np.fmax.reduce(values) + slack
        return ends[0], ends[1]

    def numeric_features(self, matrix: Matrix) -> Array:
        """The `measured` variables, transformed and centred."""
        places = np.cumsum(~matrix.is_coded) - 1
        numbers = matrix.numbers[:, places[[self.position.get(v.name, 0) for v in self.measured]]]
        for j, variable in enumerate(self.measured):
            if variable.name in matrix.shaped:
                numbers[:, j] = variable.filled(matrix.shaped[variable.name]) - variable.center
        return numbers

    def out_of_range(self, matrix: Matrix) -> Mask:
        """Which rows have a number outside its training range."""
        numbers, (low, high) = self.numeric_features(matrix), self._measured_range
        return np.asarray(((numbers < low) | (numbers > high)).any(axis=1))

    def mean_record(self) -> Block:
        """One record at the means, with a mix of each category's levels. Its formulas are worked out."""
        names = tuple(name for name, variable in self.changeable.items() if variable.kind == "number")
        record = Block(
            names=names,
            numbers=np.full((1, len(names)), np.nan, order="F"),
            categories={
                v.name: v.coded(pd.Categorical([None], [])) for v in self.covariates if v.kind == "category"
            },
            row=np.zeros(1, dtype=np.intp),
            count=np.ones(1),
            has_gaps=True,
        )
        own = {v.name: v.mean or 0.0 for v in self.inputs if v.reused_mean is not None}
        return self.with_formulas(record.with_numbers(own))

    def with_formulas(self, record: Block, but: Collection[str] = ()) -> Block:
        """Made-up records whose formulas agree with their other columns, where they have a value."""
        for name in (name for name in self.followed if name not in but):
            values = self._worked_out(name, record)
            record = self._with_column(record, name, values, np.isfinite(values))
        return record

    def changed(self, block: Block, values: Mapping[str, Array | float | str]) -> Block:
        """The rows with some raw columns replaced, and what follows from them. A category takes a label."""
        levels = {
            name: self.predictors[name].coded(pd.Categorical([value]))[np.zeros(len(block), dtype=np.intp)]
            for name, value in values.items()
            if isinstance(value, str)
        }
        numbers = {name: value for name, value in values.items() if not isinstance(value, str)}
        following = self.following(values)
        kept = {name: own for name, own in block.categories.items() if name not in numbers}
        moved = replace(block.with_numbers(numbers), categories=kept | levels)
        for name in following:
            after = self._worked_out(name, moved)
            if block.has_gaps and block.has_number(name):
                # Where its own mean stands in for a formula, it moves from there.
                gap = np.nan_to_num(
                    (self.changeable[name].stand_in or 0) - self._worked_out(name, block), posinf=0, neginf=0
                )
                after = after + np.isnan(block.column(name)) * gap
            moved = self._with_column(moved, name, after, ~np.isnan(after))
        return moved

    def _worked_out(self, name: str, block: Block) -> Array:
        read = (self.changeable[own] for own in columns_in(self.followed[name]))
        columns = {
            v.name: v.filled(block.column(v.name)) if v.kind == "number" else block.categories[v.name]
            for v in read
        }
        return worked_out(self.followed[name], columns)

    def _with_column(self, block: Block, name: str, values: Array, rows: Mask) -> Block:
        categories = {own: column for own, column in block.categories.items() if own != name}
        return replace(
            block.with_numbers({name: np.where(rows, values, block.column(name))}), categories=categories
        )

    def with_means(self, means: dict[str, float]) -> Self:
        """The same features, but with missing values filled by other means."""

        def refill(variables: tuple[Variable, ...]) -> tuple[Variable, ...]:
            return tuple(replace(v, mean=means[v.name]) if v.name in means else v for v in variables)

        return replace(self, inputs=refill(self.inputs), covariates=refill(self.covariates))
