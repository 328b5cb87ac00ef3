"""The records of a delimited file: its separator, the places where it can be cut, and its rows' numbers."""

import codecs
import csv
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from pcreport.config.source import FileOptions
from pcreport.errors import InputError
from pcreport.processes import by_helper
from pcreport.sniffing import separator_of
from pcreport.sources.layout import is_blank
from pcreport.sources.text import textfile
from pcreport.sources.text.textfile import TextFile, undecodable

MAX_RECORD_BYTES = 16 * 2**20
_SNIFFED_LINES, _SNIFFED_BYTES = 40, 2**17
_BARE_WORDS = {"na", "nan", "null", "inf", "true", "false", "e", "t", "z"}
BARE_NA = "\0\0"

Span = tuple[int, int]


@dataclass(frozen=True)
class Dialect:
    separator: str
    is_spaced: bool
    """Whether spaces may come before a field's opening quote."""
    quotes_text: bool
    """Whether all text is in quotes and numbers are not, as R writes, so that a bare NA is missing."""

    @cached_property
    def _whole_records(self) -> re.Pattern[bytes]:
        edge = re.escape(self.separator) + r"\r\n"
        opening = edge + " " * self.is_spaced
        one_line, several = r'"(?>[^"\r\n]*(?:""[^"\r\n]*)*)"', rf'"(?>[^"]*(?:""[^"]*)*)"(?=[{edge} ])'
        # A quote inside a field, as in 5" pipe, opens nothing.
        quoted = rf'(?<=[^{opening}])"|{one_line}|{several}'
        # Possessive groups would be shorter, but match wrongly before Python 3.11.5.
        return re.compile(rf'(?>[^"\r\n]*+(?>(?:(?:{quoted})[^"\r\n]*+)*)(?:\r?\n|\r(?=[^\n])))*'.encode())

    def whole_length(self, block: bytes) -> int:
        """The length of the complete records with which the block starts."""
        if b'"' not in block:
            return (block.rfind(b"\n") + 1) or (block.rfind(b"\r", 0, -1) + 1)
        match = self._whole_records.match(block)
        return match.end() if match else 0

    def may_hold_blank_row(self, block: bytes) -> bool:
        blank = rf'[ \t"{re.escape(self.separator)}]++(?:[\r\n]|\Z)'.encode()
        starts = (b"\n", b"\r") if b"\r" in block else (b"\n",)
        return bool(re.match(blank, block)) or any(re.search(start + blank, block) for start in starts)


def find_dialect(text: TextFile, options: FileOptions) -> tuple[Dialect, bool]:
    """The dialect, and whether a first line such as sep=; declares it."""
    head = text.read(0, _SNIFFED_BYTES).decode("utf-8-sig", errors="ignore")
    declared = re.match(r'"?sep=([ -/:-@|~\t])"?\W*?[\r\n]', head, re.IGNORECASE)
    bare = re.sub('"[^"]*(?:"|$)', '""', head)
    separator = options.separator or (declared[1] if declared else _separator(bare, text.path.name))
    quotes_text = bool(
        '"' in head
        and re.search(r'"[\w.]+"', head)
        and re.search(r"\d", bare)
        and {word.lower() for word in set(re.findall(r"[^\W\d]+(?=[\W\d])", bare))} <= _BARE_WORDS
    )
    return Dialect(separator, separator == " " or f'{separator} "' in bare, quotes_text), bool(declared)


def _separator(head: str, name: str) -> str:
    lines = list(filter(str.strip, head.replace("\0", "").splitlines()))[:_SNIFFED_LINES]
    if (found := by_helper(separator_of, "\n".join(lines))) is None:
        raise InputError(f"It is not clear what parts the fields of {name}. Set data.separator.")
    return found or (" " if " " in head else ",")  # R's write.table, or a single column.


@dataclass
class RecordIndex:
    name: str
    text: TextFile
    dialect: Dialect
    cuts: list[int] = field(init=False)
    """Offsets at which a record starts, about a chunk apart, and then the file's end."""

    def __post_init__(self) -> None:
        size = self.text.size
        self.cuts = [3 if self.text.read(0, 3) == codecs.BOM_UTF8 else 0]
        self._counts: dict[Span, tuple[int, int]] = {}
        step = textfile.CHUNK_BYTES
        while (start := self.cuts[-1]) < size:
            is_last = start + step >= size
            length = self.dialect.whole_length(self.text.read(start, start + step) + b"\n" * is_last)
            if length:
                self.cuts.append(min(start + length, size))
                step = textfile.CHUNK_BYTES
            elif is_last or step >= MAX_RECORD_BYTES:
                raise InputError(
                    f"The row that starts at {self.place_of(start)} opens a quote that is not closed, or is "
                    f"longer than the limit of {MAX_RECORD_BYTES >> 20} MB. Close or remove the quote."
                )
            else:
                step *= 2

    def chunks(self, start: int, stop: int) -> list[Span]:
        inner = self.cuts[bisect_right(self.cuts, start) : bisect_right(self.cuts, stop - 1)]
        return list(pairwise([start, *inner, stop])) if start < stop else []

    def rows(self, start: int, stop: int, marks_na: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each record's offset and fields. With `marks_na`, an NA without quotes comes as BARE_NA."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
        for first, last in self.chunks(start, stop):
            block = self.text.read(first, last)
            if marks_na and b"NA" in block:
                block = re.sub(rb'("[^"]*")|\bNA\b', lambda match: match[1] or BARE_NA.encode(), block)
            lines = block.splitlines(keepends=True)
            offsets = list(accumulate(map(len, lines), initial=first))
            reader = csv.reader(
                map(bytes.decode, lines),
                delimiter=self.dialect.separator,
                skipinitialspace=self.dialect.is_spaced,
            )
            line = 0
            try:
                for fields in reader:
                    yield offsets[line], fields
                    line = reader.line_num
            except UnicodeDecodeError:
                raise undecodable(self.name, "utf-8") from None

    def place_of(self, offset: int) -> str:
        before = sum(self._count(chunk)[0] for chunk in self.chunks(self.cuts[0], offset))
        return f"row {before + 1} of {self.name}"

    def place(self, start: int, row: int) -> str:
        """Where a row lies, given how many rows that are not blank come between `start` and it."""
        for chunk in self.chunks(start, self.text.size):
            filled = self._count(chunk)[1]
            if row < filled:
                return self.place_of([at for at, fields in self.rows(*chunk) if not is_blank(fields)][row])
            row -= filled
        return self.name

    def _count(self, chunk: Span) -> tuple[int, int]:
        """The chunk's records: all of them, and those that are not blank."""
        if chunk not in self._counts:
            block = self.text.read(*chunk)
            if b'"' in block or self.dialect.may_hold_blank_row(block):
                blanks = [is_blank(fields) for _, fields in self.rows(*chunk)]
                self._counts[chunk] = len(blanks), blanks.count(False)
            else:
                lines = block.splitlines()
                self._counts[chunk] = len(lines), len(lines) - lines.count(b"")
        return self._counts[chunk]
