"""CSV and its relatives. All that is decided about a file is decided here, before any part is read."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from pcreport.config.source import FileOptions
from pcreport.sources.cells import Cells, Rule
from pcreport.sources.layout import MARGIN_ROWS, find_footer, find_header, find_totals, is_blank, left_out
from pcreport.sources.numerals import CellCounts, survey
from pcreport.sources.source import Kind, Part, Source
from pcreport.sources.table import check_width, file_sha256, no_rows
from pcreport.sources.text.lines import RecordIndex, Span, find_dialect
from pcreport.sources.text.part import BYTES_PER_COLUMN, DelimitedPart, FieldCounts
from pcreport.sources.text.textfile import open_text

PART_BYTES = 20 * 2**20
_SAMPLE_CELLS = 100_000
_SAMPLED_CHUNKS = 16
_SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", " ": "space"}


class DelimitedSource(Source):
    def __init__(self, path: Path, is_gzipped: bool, options: FileOptions, every_row: bool) -> None:
        self._path = path
        text = open_text(path, is_gzipped, options.encoding)
        dialect, is_declared = find_dialect(text, options)
        self._records = RecordIndex(path.name, text, dialect)
        head = self._head(options)
        rows = [[] if is_declared and not index else fields for index, (_, fields) in enumerate(head)]
        header_index = find_header(rows, options, path.name)
        header = rows[header_index]
        if dialect.quotes_text or dialect.separator in " \t":
            header = [""] * _has_row_names(header, rows[header_index + 1 :]) + header
        super().__init__(path.name, header, options)
        self.reading |= {
            "format": "delimited text, gzipped" if is_gzipped else "delimited text",
            "encoding": text.encoding,
            "separator": _SEPARATOR_NAMES.get(dialect.separator, dialect.separator),
            "header row": str(header_index + 1),
        }
        self._start = self._offset(max(header_index + 1, (options.first_row or 1) - 1))
        self._stop = self._offset(options.last_row) if options.last_row else text.size
        tail = [] if options.last_row else self._tail(len(header))
        end = find_footer([fields for _, fields in tail], header, every_row) if self.columns else 0
        notes = [fields for _, fields in tail[end:]]
        self._stop = tail[end][0] if notes else self._stop
        self._survey(len(header))
        top = foot = 0
        if not every_row:
            first = [] if options.first_row else head
            first, last = (
                [(at, row) for at, row in edge if self._start <= at < self._stop and not is_blank(row)]
                for edge in (first, tail)
            )
            top, foot = find_totals([r for _, r in first], [r for _, r in last], self._numbers, self.name)
            if top or foot:
                self._start = first[top][0] if top else self._start
                self._stop = last[-foot][0] if foot else self._stop
                self._survey(len(header))
        self.reading |= left_out(notes, (top, foot))
        self.header = {j: name for j, name in self.header.items() if j < self._shape.filled}

    def _survey(self, header: int) -> None:
        sample = self._sample(header) if self.columns else []
        if not sample:
            raise no_rows(self.name)
        named = max(max(positions) for positions in self._positions.values()) + 1
        filled = [j + 1 for j in range(named, header) if any(not is_blank(row[j : j + 1]) for row in sample)]
        usual = Counter(map(len, sample)).most_common(1)[0][0]
        self._shape = FieldCounts(header, named, width := max([named, *filled]), usual)
        cells = pa.array(chain.from_iterable((row + [""] * width)[:width] for row in sample), pa.string())
        self._sampled = survey(cells, width, self.options.missing_values)
        marks = {column.decimal for column in self._sampled} - {None}
        self._decimal = marks.pop() if len(marks) == 1 else None

    def place(self, row: int) -> str:
        return self._records.place(self._start, row)

    def _sha256(self) -> str:
        return file_sha256(self._path)

    def _all_rows(self) -> Iterator[tuple[int, list[str]]]:
        return self._records.rows(self._records.cuts[0], self._records.text.size)

    def _head(self, options: FileOptions) -> list[tuple[int, list[str]]]:
        head, cells, least = [], 0, (options.header_row or 0) + 5
        for offset, fields in islice(self._all_rows(), least + MARGIN_ROWS):
            check_width(len(fields), self._path.name)
            head.append((offset, fields))
            cells += len(fields)
            if cells > _SAMPLE_CELLS and len(head) > least:
                break
        return head

    def _offset(self, row_index: int) -> int:
        return next(islice(self._all_rows(), row_index, None), (self._records.text.size,))[0]

    def _tail(self, width: int) -> list[tuple[int, list[str]]]:
        """The last rows that hold anything. The table stops at the end of them."""
        tail: list[tuple[int, list[str]]] = []
        for chunk in reversed(self._records.chunks(self._start, self._stop)):
            tail[:0] = self._records.rows(*chunk)
            while tail and is_blank(tail[-1][1]):
                self._stop = tail.pop()[0]
            if len(tail) >= MARGIN_ROWS or len(tail) * width > _SAMPLE_CELLS:
                break
        return tail[-MARGIN_ROWS:]

    def _sample(self, width: int) -> list[list[str]]:
        """Rows from all through the file, since a sorted file's first rows mislead."""
        chunks = self._records.chunks(self._start, self._stop)
        budget = max(4, _SAMPLE_CELLS // width)
        count = min(len(chunks), _SAMPLED_CHUNKS, budget)
        sample: list[list[str]] = []
        for index in range(count):
            chunk = chunks[index * (len(chunks) - 1) // max(1, count - 1)]
            filled = (fields for _, fields in self._records.rows(*chunk) if not is_blank(fields))
            sample += filled if count <= 2 else islice(filled, budget // count)
        return sample

    def _stored_kind(self, position: int) -> Kind | None:
        return None

    def _surveyed(self, position: int) -> CellCounts:
        sampled = self._sampled[position]
        is_whole = len(self._records.cuts) <= 3
        has_own_codes = len(self._markers(position)) > len(self.options.missing_values)
        return sampled if (sampled.present or is_whole) and not has_own_codes else super()._surveyed(position)

    def _marks_nulls(self) -> bool:
        return self._records.dialect.quotes_text

    def _number_context(self) -> tuple[str | None, bool]:
        return self._decimal, self._records.dialect.separator in ", "

    def _pieces(self, position: int) -> Iterator[Cells]:
        for span in self._spans():
            part = DelimitedPart(self._records, self._shape, span, {}, {})
            yield part.table({position: pa.string()}).column(str(position))

    def _spans(self) -> list[Span]:
        total = self._stop - self._start
        count = -(-total // max(PART_BYTES, self._shape.usual * BYTES_PER_COLUMN))
        spans: list[Span] = []
        start = self._start
        for _, stop in self._records.chunks(self._start, self._stop):
            if (stop - self._start) * count >= total * (len(spans) + 1) or stop == self._stop:
                spans.append((start, stop))
                start = stop
        return spans

    def _parts(self, positions: Mapping[str, int], rules: Mapping[str, Rule]) -> Sequence[Part]:
        return [DelimitedPart(self._records, self._shape, span, positions, rules) for span in self._spans()]


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table gives its row names no heading."""
    rows = [row for row in rows if not is_blank(row)]
    is_short = all(len(row) == len(header) + 1 for row in rows) and any(row[-1].strip() for row in rows)
    return is_short and len({row[0] for row in rows}) == len(rows)
