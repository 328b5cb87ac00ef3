"""A worksheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import python_calamine as calamine

from pcreport.config.source import FileOptions
from pcreport.errors import InputError, listing, suggestion
from pcreport.sources.cells import Cells, Rule, SheetError, as_text, mixed_cells, to_frame
from pcreport.sources.layout import MARGIN_ROWS, find_footer, find_header, find_totals, left_out
from pcreport.sources.names import match_column
from pcreport.sources.source import Kind, Part, Source
from pcreport.sources.table import file_sha256, no_rows

_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>([^<]*)<[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)


class WorkbookSource(Source):
    def __init__(self, path: Path, options: FileOptions, every_row: bool) -> None:
        self._path = path
        sheet_name, rows = _read_sheet(path, options.sheet)
        self._title = f"sheet '{sheet_name}' of {path.name}"
        head = _as_text(rows[: (options.header_row or 0) + MARGIN_ROWS])
        header_index = find_header(head, options, f"S{self._title[1:]}")
        super().__init__(path.name, head[header_index], options)
        self.reading |= {"format": "workbook", "sheet": sheet_name, "header row": str(header_index + 1)}
        named = [position for positions in self._positions.values() for position in positions]
        start = max(header_index + 1, (options.first_row or 1) - 1)
        filled = [
            index
            for index in range(start, min(len(rows), options.last_row or len(rows)))
            if any(not isinstance(cell := rows[index][column], str) or cell.strip() for column in named)
        ]
        notes: list[list[str]] = []
        if filled and not options.last_row:
            first = max(start, filled[-1] - MARGIN_ROWS)
            tail = _as_text(rows[first : filled[-1] + 1])
            end = find_footer(tail, head[header_index], every_row)
            filled, notes = [index for index in filled if index < first + end], tail[end:]
        if not filled:
            raise no_rows(f"S{self._title[1:]}")
        self._indices, self._rows = filled, [rows[index] for index in filled]
        top = foot = 0
        if not every_row:
            first_rows = [] if options.first_row else _as_text(self._rows[:MARGIN_ROWS])
            last_rows = [] if options.last_row else _as_text(self._rows[-MARGIN_ROWS:])
            top, foot = find_totals(first_rows, last_rows, self._numbers, self._title)
            self._indices, self._rows = filled[top : -foot or None], self._rows[top : -foot or None]
            self._counts.clear()
        self.reading |= left_out(notes, (top, foot))
        self.header = {j: own for j, own in self.header.items() if own or any(r[j] != "" for r in self._rows)}

    def place(self, row: int) -> str:
        return _place(self._title, self._indices, row)

    def _sha256(self) -> str:
        return file_sha256(self._path)

    def _stored_kind(self, position: int) -> Kind | None:
        return "number" if all(type(row[position]) in (float, int) for row in self._rows) else None

    def _marks_nulls(self) -> bool:
        return False

    def _number_context(self) -> tuple[str | None, bool]:
        # A number left as text was typed in some person's locale.
        return None, False

    def _pieces(self, position: int) -> Iterator[Cells]:
        cells = (row[position] for row in self._rows)
        yield mixed_cells(
            SheetError(cell.value) if isinstance(cell, calamine.CellError) else cell for cell in cells
        )

    def _parts(self, positions: Mapping[str, int], rules: Mapping[str, Rule]) -> Sequence[Part]:
        columns = [(name, next(self._pieces(position))) for name, position in positions.items()]
        return [
            partial(to_frame, columns, rules, len(self._rows), partial(_place, self._title, self._indices))
        ]


def _place(title: str, indices: Sequence[int], row: int) -> str:
    return f"row {indices[row] + 1} of {title}"


def _as_text(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [
        [cell.value if isinstance(cell, calamine.CellError) else as_text(cell) for cell in row]
        for row in rows
    ]


def _read_sheet(path: Path, wanted: str | None) -> tuple[str, list[list[Any]]]:
    try:
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            name = _named_sheet(book, wanted, path.name) if wanted else _only_table(book, path.name)
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges
            except calamine.MergedCellsNotSupported:
                sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except calamine.PasswordError:
        raise InputError(f"{path.name} is protected by a password. Save a copy without one.") from None
    except calamine.CalamineError as error:
        raise InputError(
            f"{path.name} can't be read as a workbook ({error}). If it is a zip archive, unpack it; "
            "otherwise delete any stray cells far from the table and save it again."
        ) from None
    for row_index, column, formula in _uncalculated(path, name):
        rows += [[] for _ in range(row_index + 1 - len(rows))]
        if column >= len(rows[0]) or not rows[row_index]:
            width = max(column + 1, len(rows[0]))
            rows = [row + [""] * (width - len(row)) for row in rows]
        rows[row_index][column] = SheetError(f"={formula}")
    # A reader takes a value merged down several rows to belong to each of them.
    for (top, column), (bottom, last_column) in merged:
        if column == last_column and rows and column < len(rows[0]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    return name, rows


def _uncalculated(path: Path, sheet: str) -> list[tuple[int, int, str]]:
    """Row, column and text of the formulas that a script saved with no value, or with 0 in place of one."""
    try:
        with zipfile.ZipFile(path) as archive:
            book, links = archive.read("xl/workbook.xml"), archive.read("xl/_rels/workbook.xml.rels")
            entry = next(
                e for e in ElementTree.fromstring(book).iterfind(".//{*}sheet") if e.get("name") == sheet
            )
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            target = next(e.attrib["Target"] for e in ElementTree.fromstring(links) if e.get("Id") == link)
            content = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except (zipfile.BadZipFile, KeyError):
        return []  # Not xlsx.
    cells = [
        (at[1], int(at[2]) - 1, formula.decode(), value or (b"text" if b't="str"' in attributes else b""))
        for attributes, formula, value in (
            _FORMULA.findall(content) if re.search(rb"[<:]f[ >]", content) else ()
        )
        if (at := re.search(rb'\br="([A-Z]+)(\d+)"', attributes))
    ]
    calculated = {letters for letters, _, _, value in cells if value != b"0" or b"fullCalcOnLoad" not in book}
    return [
        (row, sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1])) - 1, formula)
        for letters, row, formula, value in cells
        if not value or letters not in calculated
    ]


def _named_sheet(book: calamine.CalamineWorkbook, wanted: str, file: str) -> str:
    if name := match_column(wanted, book.sheet_names):
        return name
    raise InputError(f"{file} has no sheet '{wanted}' (data.sheet). {suggestion(wanted, book.sheet_names)}")


def _only_table(book: calamine.CalamineWorkbook, file: str) -> str:
    """The one visible sheet that holds a table of numbers, as opposed to a cover or notes."""
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        and sheet.visible == calamine.SheetVisibleEnum.Visible
    ] or book.sheet_names

    def holds_table(name: str) -> bool:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=MARGIN_ROWS)
        return sum(any(type(cell) in (float, int) for cell in row) for row in rows) > 2

    tables = visible if len(visible) == 1 else list(filter(holds_table, visible))
    tables = tables or [
        name for name in visible if book.get_sheet_by_name(name, load_merged_cells=False).height
    ]
    if len(tables) > 1:
        raise InputError(
            f"{file} has several sheets of data. Set data.sheet to one of: {listing(tables, 12)}."
        )
    if not tables:
        raise InputError(f"{file} is empty. Check that the export finished.")
    return tables[0]
