"""HTML tables as Word tables that can be edited, with headers that repeat on each page."""

from collections.abc import Callable, Iterator
from typing import Any

from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Emu, Mm, Pt
from docx.table import _Cell
from lxml.html import HtmlElement

from pcreport.writers.word.markup import border, element, shading
from pcreport.writers.word.page import GREY, TABLE_POINTS, TINT

Fill = Callable[[_Cell, HtmlElement, bool], None]
"""Writes an element's content into a cell, in bold or not."""

NARROW_SHARE = 0.62
CHARACTER = Pt(TABLE_POINTS * 0.56)
CELL_MARGINS = Pt(10)
LONGEST_WORD = 24


def new_table(file: WordFile, widths: list[int]) -> Any:
    table = file.add_table(0, len(widths), "Report Table")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Emu(width)
    return table


def add_table(file: WordFile, node: HtmlElement, width: int, fill: Fill, has_note: bool) -> None:
    rows = [cells for row in node.xpath("tr | */tr") if (cells := row.xpath("th | td"))]
    if not rows:
        return
    is_signed = "signatures" in node.classes
    count = max(sum(map(_span, cells)) for cells in rows)
    width = round(width * NARROW_SHARE) if "narrow" in node.classes else width
    table = new_table(file, [width // count] * count if is_signed else _widths(rows, count, width))
    for i, cells in enumerate(rows):
        source, row = cells[0].getparent(), table.add_row()
        is_header, is_group = source.getparent().tag == "thead", "group" in source.classes
        properties = row._tr.get_or_add_trPr()
        properties.append(element("cantSplit"))
        if is_signed and not is_header:
            row.height = Mm(10)
        if is_header:
            properties.append(element("tblHeader"))
        is_last, near_an_end = i == len(rows) - 1, i < 3 or i == len(rows) - 2
        keep = has_note if is_last else near_an_end or is_group or "short" in node.classes
        for cell, content in _placed(row.cells, cells):
            is_marked = is_group or "chosen" in source.classes
            fill(cell, content, is_header or is_marked or "strong" in content.classes)
            _format(cell, content, keep)
            cell_properties = cell._tc.get_or_add_tcPr()
            if is_header:
                is_blank_above = "spans" in source.classes and "span" not in content.classes
                rule = element("bottom", val="nil") if is_blank_above else border("bottom", GREY)
                above = [element("top", val="nil")] if "under" in source.classes else []
                cell_properties.append(element("tcBorders", *above, rule))
            if is_marked:
                cell_properties.append(shading(TINT))
            if is_header or is_signed:
                cell_properties.append(element("vAlign", val="bottom"))


def _span(cell: HtmlElement) -> int:
    return int(cell.get("colspan", 1))


def _placed(targets: tuple[_Cell, ...], cells: list[HtmlElement]) -> Iterator[tuple[_Cell, HtmlElement]]:
    at = 0
    for content in cells:
        span = _span(content)
        yield targets[at] if span == 1 else targets[at].merge(targets[at + span - 1]), content
        at += span


def _padding(cell: HtmlElement) -> int:
    """The class pN asks for N quarter ems on the right, which line the decimal points up."""
    quarters = next((int(name[1:]) for name in cell.classes if name[0] == "p" and name[1:].isdigit()), 0)
    return int(Pt(TABLE_POINTS * quarters / 4))


def _format(cell: _Cell, content: HtmlElement, keep_with_next: bool) -> None:
    for paragraph in cell.paragraphs:
        layout: Any = paragraph.paragraph_format
        if keep_with_next:
            layout.keep_with_next = True
        if "n" in content.classes or "right" in content.get("style", ""):
            layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        if "span" in content.classes:
            layout.alignment = WD_ALIGN_PARAGRAPH.CENTER
        if padding := _padding(content):
            layout.right_indent = Emu(padding)


def _widths(rows: list[list[HtmlElement]], count: int, total: int) -> list[int]:
    """Each column gets what it needs, and shares the rest by what it could use, as in a browser."""
    least, most = [CELL_MARGINS + CHARACTER] * count, [CELL_MARGINS + CHARACTER] * count
    for cells in (cells for cells in rows if len(cells) == count):
        for at, cell in enumerate(cells):
            words = cell.text_content().strip().split(" ")
            whole = len(" ".join(words))
            is_number = cell.tag == "td" and "n" in cell.classes
            unbroken = whole if is_number else min(max(map(len, words)), LONGEST_WORD)
            # Headings are bold, and so wider.
            extra = CELL_MARGINS + _padding(cell) + (2 * CHARACTER if cell.tag == "th" else 0)
            least[at] = max(least[at], unbroken * CHARACTER + extra)
            most[at] = max(most[at], min(whole, 90) * CHARACTER + extra)
    if sum(least) < total < sum(most):
        share = (total - sum(least)) / (sum(most) - sum(least))
        return [round(low + share * (high - low)) for low, high in zip(least, most, strict=True)]
    wanted = most if sum(most) <= total else least
    if (spare := total - sum(wanted)) > 0:
        return [width + spare // count for width in wanted]
    return [width * total // sum(wanted) for width in wanted]
