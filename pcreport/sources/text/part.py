"""Reads a range of a delimited file's bytes, with Arrow alone wherever the rows are regular."""

import contextlib
import csv
import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from pcreport.errors import InputError
from pcreport.sources.cells import Rule, to_frame
from pcreport.sources.layout import is_blank
from pcreport.sources.numerals import MISSING
from pcreport.sources.source import NULL_WORDS
from pcreport.sources.text.lines import BARE_NA, RecordIndex, Span

# Arrow pays by the column for each block, so a wide table gets longer ones.
BYTES_PER_COLUMN = 4096


@dataclass(frozen=True)
class FieldCounts:
    """Counts of fields: in the header, to its last name, to the last that is filled, and in most rows."""

    header: int
    named: int
    filled: int
    usual: int

    def fits(self, fields: list[str]) -> bool:
        is_expected = len(fields) in (self.header, self.named, self.usual) and len(fields) >= self.named
        return is_expected and is_blank(fields[self.header :])


@dataclass(frozen=True)
class DelimitedPart:
    records: RecordIndex
    shape: FieldCounts
    span: Span
    positions: Mapping[str, int]
    rules: Mapping[str, Rule]

    def __call__(self) -> pd.DataFrame:
        decimal = self._decimal()
        rules = {name: rule for name, rule in self.rules.items() if rule.kind != "verbatim"}
        types = {self.positions[name]: self._type(rule, decimal) for name, rule in rules.items()}
        table = self.table(types or {0: pa.string()}, decimal, self.records.dialect.quotes_text)
        read = dict(zip(table.column_names, table.columns, strict=True))
        cells = {name: read[str(self.positions[name])] for name in rules}
        if others := {name: at for name, at in self.positions.items() if name not in rules}:
            texts = self.table(dict.fromkeys(others.values(), pa.string())).columns
            cells |= dict(zip(others, texts, strict=False))
        return to_frame(cells.items(), self.rules, table.num_rows, partial(self.records.place, self.span[0]))

    def table(
        self, types: Mapping[int, pa.DataType], decimal: str = ".", bare_nulls: bool = False
    ) -> pa.Table:
        """The columns in these types if every cell allows, and else as text."""
        block, dialect, shape = self.records.text.read(*self.span), self.records.dialect, self.shape
        as_text = dict.fromkeys(types, pa.string())
        if shape.usual >= shape.filled and not dialect.is_spaced:
            beyond_header = dict.fromkeys(range(shape.header, shape.usual), pa.null())
            for attempt in (types, as_text):
                with contextlib.suppress(pa.ArrowInvalid):
                    table = self._parse(block, shape.usual, {**attempt, **beyond_header}, decimal, bare_nulls)
                    if _has_full_column(table) or not dialect.may_hold_blank_row(block):
                        return table
                    break
        block = self._regular_block(bare_nulls)
        with contextlib.suppress(pa.ArrowInvalid):
            return self._parse(block, shape.filled, types, decimal)
        return self._parse(block, shape.filled, as_text, decimal)

    def _decimal(self) -> str:
        marks = Counter(rule.style.decimal for rule in self.rules.values() if rule.kind == "number")
        return "," if marks[","] > marks["."] else "."

    @staticmethod
    def _type(rule: Rule, decimal: str) -> pa.DataType:
        is_plain = rule.kind == "number" and rule.style.is_plain and rule.style.plain_mark == decimal
        return pa.float64() if is_plain else pa.string()

    def _parse(
        self,
        block: bytes,
        fields: int,
        types: Mapping[int, pa.DataType],
        decimal: str,
        bare_nulls: bool = False,
    ) -> pa.Table:
        # Arrow is quickest on blocks that fit in a core's cache, but each must hold a whole row.
        longest = max((stop - start for start, stop in self.records.chunks(*self.span)), default=0)
        block_size = min(max(longest, fields * BYTES_PER_COLUMN), len(block)) + 1
        names = list(map(str, range(fields)))
        return arrow_csv.read_csv(
            pa.BufferReader(block or b"\n"),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
            arrow_csv.ParseOptions(
                delimiter=self.records.dialect.separator, newlines_in_values=b'"' in block
            ),
            arrow_csv.ConvertOptions(
                column_types={str(position): type_ for position, type_ in types.items()},
                include_columns=list(map(str, types)),
                null_values=["", *NULL_WORDS] if bare_nulls else MISSING,
                strings_can_be_null=bare_nulls,
                quoted_strings_can_be_null=not bare_nulls,
                decimal_point=decimal,
            ),
        )

    def _regular_block(self, bare_nulls: bool) -> bytes:
        """The rows again, without blank ones and stray separators."""
        block = io.StringIO()
        writer = csv.writer(block, delimiter=self.records.dialect.separator)
        for offset, fields in self.records.rows(*self.span, bare_nulls):
            if is_blank(fields):
                continue
            if not self.shape.fits(fields):
                raise self._ragged(offset, len(fields))
            fields = [field.replace(BARE_NA, "") for field in fields] if bare_nulls else fields
            writer.writerow((fields + [""] * self.shape.filled)[: self.shape.filled])
        return block.getvalue().encode()

    def _ragged(self, offset: int, fields: int) -> InputError:
        remedy = (
            "Complete the row; if it is a note below the table, set data.last_row"
            if fields < self.shape.named
            else "Put quotes round any value that holds the separator, and give every column a name"
        )
        return InputError(
            f"There are {fields} field(s) in {self.records.place_of(offset)}, but the header has "
            f"{self.shape.named}. {remedy}. If the table itself was misread, set data.separator or "
            "data.header_row."
        )


def _has_full_column(table: pa.Table) -> bool:
    return any(column.type == pa.float64() and not column.null_count for column in table.itercolumns())
