"""The pieces of WordprocessingML that python-docx has no interface for."""

import hashlib
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph


def element(tag: str, *children: Any, **attributes: object) -> Any:
    node = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    node.extend(children)
    return node


def bookmark_name(id: str) -> str:
    """Word allows at most 40 letters, digits and underscores."""
    return "_Ref" + hashlib.sha256(id.encode()).hexdigest()[:16]


def add_field(paragraph: Paragraph, instruction: str, shown: str = "–") -> None:
    """`shown` stands until the word processor has worked the field out."""
    code, result = element("instrText"), element("t")
    code.text, result.text = f" {instruction} ", shown
    code.set(qn("xml:space"), "preserve")
    begin, separate, end = (element("fldChar", fldCharType=kind) for kind in ("begin", "separate", "end"))
    for part in (begin, code, separate, result, end):
        paragraph.add_run()._r.append(part)


def add_page_reference(paragraph: Paragraph, id: str) -> None:
    add_field(paragraph, f"PAGEREF {bookmark_name(id)} \\h")


def border(side: str, color: str, eighths: int = 4, space: int = 0) -> Any:
    return element(side, val="single", sz=eighths, space=space, color=color)


def shading(color: str) -> Any:
    return element("shd", val="clear", color="auto", fill=color)
