"""What the rest of the package needs of a table, whatever its format."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from pcreport.arrays import Array
from pcreport.config.source import FileOptions, Notation
from pcreport.errors import InputError, suggestion
from pcreport.sources.cells import Cells, Rule, write_numbers, written
from pcreport.sources.names import loose, match_column, tidy
from pcreport.sources.numerals import BadCellError, CellCounts, NumberStyle, survey
from pcreport.sources.numerals import Kind as Kind
from pcreport.sources.table import FileStamp, check_width, numbered_row

SAMPLE_ROWS = 20_000
NULL_WORDS: tuple[str, ...] = ("NA", "NULL", "NaN", "nan", "<NA>", "#N/A", "\\N", ".")
"""What programs write for a missing label."""
NULL_CODES = (*NULL_WORDS, "N/A", "n/a")
"""Among numbers or dates, these too are missing."""

Part = Callable[[], pd.DataFrame]
"""Reads some of the rows; it can be pickled, and called in any order, thread or process.

Numbers come as float64 with NaN for missing, categories as a Categorical of str (25.0 as "25", booleans as
"true" and "false", stored dates in ISO form). The numbers come first. The index counts the rows from 0.
"""


def verbatim_key(position: int) -> str:
    return f"\0{position}"


class Source(ABC):
    stamp: FileStamp | None = None
    """Of its files, when it was opened."""

    def __init__(self, name: str, header: Sequence[str], options: FileOptions) -> None:
        check_width(len(header), name)
        self.name, self.options = name, options
        self.header = dict(enumerate(header))
        """The heading at each position that holds anything, as it came; it may be empty or repeated."""
        self.labels: dict[str, str] = {}
        """The variable labels that the file carries."""
        self.reading: dict[str, str] = {}
        """How the file was read (format, encoding, separator and so on), for the run record."""
        self.notations: dict[str, Notation] = {}
        """Of the columns read so far that are not plain numbers."""
        if options.missing_values:
            self.reading["missing values"] = ", ".join(options.missing_values)
        self._positions: dict[str, list[int]] = {}
        self._names = self._renamed(list(map(self._column_name, header)))
        for position, column in enumerate(self._names):
            if column:
                self._positions.setdefault(column, []).append(position)
        self.columns = list(self._positions)
        self._counts: dict[int, CellCounts] = {}

    def kind_of(self, column: str) -> Kind:
        """What the column holds, where the config does not say."""
        return self._stored_kind(self._position(column)) or self._surveyed(self._position(column)).kind

    def value_labels(self, column: str) -> dict[str, str]:
        """From each code to a label that can't be taken for another code or label."""
        named = match_column(column, list(self.options.value_labels))
        labels = self.options.value_labels[named] if named else self._stored_labels(self._position(column))
        uses = Counter([*labels.values(), *(code for code in labels if labels[code] != code)])
        return {code: label if uses[label] == 1 else f"{label} ({code})" for code, label in labels.items()}

    def parts(
        self,
        kinds: Mapping[str, Kind],
        *,
        compared: Collection[str] = (),
        lenient: bool = False,
        verbatim: bool = False,
    ) -> Sequence[Part]:
        """Readers of these columns alone, which together give every row once, in order.

        The columns in `compared` meet a config's numbers, and are read to their decimal digits. With
        `lenient`, a cell that is no finite number reads as infinite. With `verbatim`, every column of
        `header` comes too, as it is and under its `verbatim_key`.
        """
        positions = {name: self._position(name) for name in kinds}
        rules = {name: self._rule(name, kind, name in compared, lenient) for name, kind in kinds.items()}
        for position in self.header if verbatim else ():
            positions[verbatim_key(position)], rules[verbatim_key(position)] = position, Rule("verbatim")
        return self._parts(positions, rules)

    def place(self, row: int) -> str:
        """Where a user finds the table's row (counted from 0), such as 'row 14 of claims.csv'."""
        return numbered_row(self.name, 0, row)

    def sha256(self) -> str:
        """Of the data that was read, however long ago that was."""
        digest = self._sha256()
        if self.stamp and self.stamp != FileStamp.of(self.stamp.path):
            raise InputError(f"{self.name} changed while it was being read. Run again.")
        return digest

    @abstractmethod
    def _sha256(self) -> str: ...

    @abstractmethod
    def _parts(self, positions: Mapping[str, int], rules: Mapping[str, Rule]) -> Sequence[Part]: ...

    @abstractmethod
    def _stored_kind(self, position: int) -> Kind | None:
        """The kind that the column's type implies, or None if only its cells can tell."""

    @abstractmethod
    def _pieces(self, position: int) -> Iterator[Cells]:
        """All the column's cells, a part at a time."""

    def _stored_labels(self, position: int) -> dict[str, str]:
        return {}

    def _marks_nulls(self) -> bool:
        """Whether the file has a way to tell a missing label from the text NA."""
        return True

    def _number_context(self) -> tuple[str | None, bool]:
        """The decimal mark that the file's columns agree on, and whether a program wrote the numbers."""
        return None, True

    def _column_name(self, cell: str) -> str:
        return " ".join(tidy(cell).splitlines())

    def _renamed(self, names: list[str]) -> list[str]:
        """All at once, so that two columns can swap names."""
        new: dict[str, str] = {}
        for old, name in self.options.rename.items():
            if (column := match_column(old, names)) is None:
                raise InputError(f"rename: {self.name} has no column '{old}'. {suggestion(old, names)}")
            new[column] = name
        former = {match_column(old, names): name for old, name in self.options.former_names.items()}
        taken = [new.get(own, own) for own in names if own in new or own not in former]
        new = {old: name for old, name in former.items() if old and not match_column(name, taken)} | new
        return [new.get(name, name) for name in names]

    def _position(self, column: str) -> int:
        first, *others = self._positions[column]
        if others:
            raise InputError(
                f"{self.name} has more than one column named '{column}' (columns {first + 1} and "
                f"{others[0] + 1}). Rename or remove one of them."
            )
        return first

    def _markers(self, position: int) -> tuple[str, ...]:
        """The codes for missing in this column."""
        own = self.options.missing_by_column
        named = own and match_column("".join(self._names[position : position + 1]), list(own))
        return (*self.options.missing_values, *(own[named] if named else ()))

    def _surveyed(self, position: int) -> CellCounts:
        for piece in () if position in self._counts else self._pieces(position):
            texts, numbers = written(piece)
            texts = texts.drop_null()
            step = max(1, len(texts) // SAMPLE_ROWS)
            (found,) = survey(texts[::step], 1, self._markers(position))
            stored = int(np.count_nonzero(~np.isnan(numbers))) // step
            found = replace(found, present=found.present + stored, numbers=found.numbers + stored)
            self._counts[position] = found
            if found.present:
                break
        return self._counts[position]

    def _numbers(self, position: int) -> Array | None:
        """The whole column, with NaN for any word; None if it can't be read."""
        style = self._surveyed(position).style(self.options, *self._number_context())
        rule = Rule("number", replace(style, lenient=True), self._markers(position))
        pieces = []
        with suppress(BadCellError):
            for cells in self._pieces(position):
                pieces.append(np.empty(len(cells)))
                write_numbers(cells, rule, pieces[-1])
            return np.nan_to_num(np.concatenate(pieces), nan=np.nan, posinf=np.nan, neginf=np.nan)
        return None

    @cached_property
    def _expected(self) -> dict[str, Notation]:
        return {loose(name): notation for name, notation in (self.options.notations or {}).items()}

    def _style(self, column: str) -> NumberStyle:
        if self._stored_kind(position := self._position(column)) == "number":
            return NumberStyle()
        elsewhere, trust_point = self._number_context()
        if self._expected and (earlier := self._expected.get(loose(column), Notation()).decimal):
            # A file in another locale than the model's leaves 3.100 open.
            agrees = elsewhere is None or any(elsewhere == own.decimal for own in self._expected.values())
            elsewhere, trust_point = earlier if agrees else None, False
        return self._surveyed(position).style(self.options, elsewhere, trust_point)

    def _rule(self, column: str, kind: Kind, is_compared: bool, lenient: bool) -> Rule:
        is_bare = kind != "number" and self._has_unmarked_levels(self._position(column))
        style = NumberStyle() if is_bare else self._style(column)
        markers = self._markers(self._position(column))
        if kind == "number":
            self._check_sign(column, style)
            self._record(column, style)
            return Rule(kind, replace(style, lenient=lenient), markers, is_compared=is_compared)
        rule = Rule(kind, style, markers, self.value_labels(column))
        if self._marks_nulls():
            return rule
        counts = self._surveyed(self._position(column))
        is_coded = counts.present > 0 and not counts.words
        words = NULL_CODES if is_coded else NULL_WORDS
        words = tuple(word for word in words if word not in self.options.not_missing)
        return replace(rule, absent=words) if is_coded or lenient else replace(rule, doubtful=words)

    def _has_unmarked_levels(self, position: int) -> bool:
        """Whether it lists its levels, and none has a decimal mark that a survey would have to judge."""
        return False

    def _check_sign(self, column: str, style: NumberStyle) -> None:
        """New data must be in the units of the data that the model was built on."""
        if self.options.notations is None or not (self._expected or style.sign):
            return
        then, now = self._expected.get(loose(column), Notation()).sign, style.sign
        if then == now or not self._surveyed(self._position(column)).numbers:
            return
        start = f"Column '{column}' of {self.name} is in {now or 'plain numbers'}, but the model was built on"
        if then and now:
            raise InputError(f"{start} {then}. Convert it.")
        if "%" in (then, now) and "percent" not in self.options.model_fields_set:
            raise InputError(
                f"{start} {then or 'plain numbers'}, so the scale is in doubt: Excel stores 20% as 0.2. "
                "Write it as it was then, or pass --read percent=points if 20% and 20 are the same"
                + ("." if then else ", or percent=fraction if 20% and 0.2 are.")
            )

    def _record(self, column: str, style: NumberStyle) -> None:
        if style.symbol == "%":
            self.reading["percentages"] = "12% is 0.12" if style.percent_as_fraction else "12% is 12"
        elif style.symbol:
            self.reading["currency signs"] = "ignored"
        if style.decimal:
            marks = {style.decimal, *self.reading.get("decimal", style.decimal).split(" and ")}
            self.reading["decimal"] = " and ".join(sorted(marks))
        if style.is_formatted or style.decimal == "," or (style.decimal and not style.trust_point):
            self.notations[column] = Notation.model_validate({"decimal": style.decimal, "sign": style.sign})
