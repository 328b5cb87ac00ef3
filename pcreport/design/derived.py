"""Columns made by formulas. Every job reads rows through `with_formulas`, so they precede any filter."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from pcreport.arrays import Array, Indices
from pcreport.config.expressions import IN_TIME, Call, ColumnName, Node, columns_in, parse
from pcreport.design.evaluate import Columns, evaluate
from pcreport.design.filters import FilterError, FilterTyping, kind_in
from pcreport.errors import InputError
from pcreport.sources.cells import Cells, Rule, as_text
from pcreport.sources.names import match_column
from pcreport.sources.source import Kind, Part, Source

Trees = list[tuple[str, Node]]
"""Each column that is made, in working order."""


def with_formulas(source: Source, formulas: Mapping[str, str]) -> Source:
    """The source with a column for each formula whose own columns it has, in place of any of that name."""
    return DerivedSource(source, formulas) if formulas else source


def in_working_order(formulas: Mapping[str, str], wanted: Iterable[str]) -> list[str]:
    """The wanted names and all that their formulas read, each after what it reads."""
    order: dict[str, None] = {}
    pending, seen = [(name, False) for name in reversed(list(wanted))], set()
    while pending:
        name, is_ready = pending.pop()
        if is_ready:
            order[name] = None
        elif name not in seen:
            seen.add(name)
            read = columns_in(parse(formulas[name])) if name in formulas else []
            pending += [(name, True), *((match_column(own, [*formulas]) or own, False) for own in read[::-1])]
    return list(order)


def worked_out(formula: Node, columns: Columns, order: Indices | None = None) -> Array:
    """Missing for want of a value. Infinite where it is undefined, as 0 / 0, or reads an unusable cell."""
    if order is not None:
        formula = _without_lags(formula, columns := dict(columns), order)
    values, read = evaluate(formula, columns), [columns[name] for name in columns_in(formula)]
    is_whole = ~np.any([pd.isna(column) for column in read], axis=0)
    is_spoilt = np.any([np.isinf(own) for own in read if not isinstance(own, pd.Categorical)], axis=0)
    return np.where(is_spoilt | (is_whole & np.isnan(values)), np.inf, values)


def _without_lags(node: Node, columns: dict[str, Array | pd.Categorical], order: Indices) -> Node:
    """Each lag and diff becomes one more of the columns. `order` lists the rows by period."""
    if not isinstance(node, Call):
        return node
    first, *rest = (_without_lags(argument, columns, order) for argument in node.arguments)
    if node.operation not in IN_TIME or not isinstance(n := rest[0], float):
        return Call(node.operation, (first, *rest))
    values, name = worked_out(first, columns), f"\0lag {len(columns)}"
    columns[name] = earlier = np.full(len(values), np.nan)
    earlier[order[int(n) :]] = values[order[: -int(n)]]
    return ColumnName(name) if node.operation == "lag" else Call("-", (first, ColumnName(name)))


class DerivedSource(Source):
    def __init__(self, base: Source, formulas: Mapping[str, str]) -> None:
        self.base, self.name, self.options, self.header = base, base.name, base.options, base.header
        self.labels, self.reading, self.notations = base.labels, base.reading, base.notations
        self.columns = list(base.columns)
        self.declared = formulas
        self.formulas: dict[str, str] = {}
        """Those whose columns the source has."""
        for name in filter(formulas.__contains__, in_working_order(formulas, formulas)):
            if all(match_column(own, self.columns) for own in columns_in(parse(formulas[name]))):
                self.columns = [*(own for own in self.columns if not match_column(name, [own])), name]
                self.formulas[name] = formulas[name]

    def is_made(self, column: str) -> bool:
        return column in self.formulas

    def kind_of(self, column: str) -> Kind:
        return "number" if self.is_made(column) else self.base.kind_of(column)

    def value_labels(self, column: str) -> dict[str, str]:
        if self.is_made(column):
            return self.options.value_labels.get(column, {})
        return self.base.value_labels(column)

    def place(self, row: int) -> str:
        return self.base.place(row)

    def _sha256(self) -> str:
        return self.base.sha256()

    def parts(
        self,
        kinds: Mapping[str, Kind],
        *,
        compared: Collection[str] = (),
        lenient: bool = False,
        verbatim: bool = False,
    ) -> Sequence[Part]:
        read: dict[str, Kind] = {n: "number" if self.is_made(n) else kind for n, kind in kinds.items()}
        trees = self._trees(kinds, read)
        parts = self.base.parts(
            {name: kind for name, kind in read.items() if name not in self.formulas},
            compared={*compared, *(own for _, tree in trees for own in columns_in(tree))},
            lenient=lenient,
            verbatim=verbatim,
        )
        labels = {name: self.value_labels(name) for name, _ in trees if kinds.get(name) == "category"}
        return self._extend(parts, trees, labels)

    def _trees(self, wanted: Collection[str], kinds: dict[str, Kind]) -> Trees:
        names = in_working_order(self.formulas, wanted)
        return [(name, self._typed(name, kinds)) for name in names if name in self.formulas]

    def _extend(
        self, parts: Sequence[Part], trees: Trees, labels: Mapping[str, Mapping[str, str]]
    ) -> list[Part]:
        return [partial(extended, part, trees, labels) for part in parts]

    def _typed(self, name: str, kinds: dict[str, Kind]) -> Node:
        """The formula in the source's own names. Its columns are added to `kinds`."""
        tree = parse(self.formulas[name])
        names = {own: match_column(own, self.columns) or own for own in columns_in(tree)}
        for spelling, column in names.items():
            kinds.setdefault(column, kind_in(tree, spelling, self, column))
        is_development = self.options.notations is None
        try:
            return FilterTyping(self, names, {own: own for own in kinds}, kinds, is_development).typed(tree)
        except FilterError as error:
            raise InputError(f"The formula of '{name}': {error}") from None

    def _parts(self, positions: Mapping[str, int], rules: Mapping[str, Rule]) -> Sequence[Part]:
        return self.base._parts(positions, rules)

    def _stored_kind(self, position: int) -> Kind | None:
        return self.base._stored_kind(position)

    def _pieces(self, position: int) -> Iterator[Cells]:
        return self.base._pieces(position)


def extended(
    part: Part, trees: Trees, labels: Mapping[str, Mapping[str, str]], order: Indices | None = None
) -> pd.DataFrame:
    """`labels` has the formulas that are wanted as categories, each with its value labels."""
    frame = part()
    columns = {name: frame[name].values for _, tree in trees for name in columns_in(tree) if name in frame}
    for name, tree in trees:
        columns[name] = worked_out(tree, columns, order)
    for name, known in labels.items():
        levels = pd.Categorical(np.where(np.isinf(columns[name]), np.nan, columns[name]))
        columns[name] = levels.rename_categories(
            [known.get(as_text(x), as_text(x)) for x in levels.categories]
        )
    return frame.assign(**{name: columns[name] for name, _ in trees})
