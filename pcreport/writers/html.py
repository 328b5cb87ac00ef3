"""One HTML file that asks nothing of the network: figures inline, and the typeface embedded."""

import base64
import html
import re
import string
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import uharfbuzz
from markupsafe import Markup

from pcreport.document.document import Document
from pcreport.figures import fonts

_FONT_FACE = '@font-face {{ font-family: "{}"; font-weight: {}; font-style: {}; src: url({}); }}\n'
_GENERATED = string.printable + "\u00a0…•◦▪‐"
"""Characters that the style sheet and list markers may add to the text."""
_ITALIC = re.compile("<(em|i|var|cite)[ >]|italic")
_NAMES = re.compile(r'( id="|url\(#|href="#)(?=[^<>]*>)')
_LABELLED = Markup('<svg role="img" aria-label="{}"')


def html_bytes(document: Document, figures: Mapping[str, bytes]) -> bytes:
    page = document.with_figures(lambda name, alt: _inline(name, alt, figures[name].decode()))
    return with_fonts(page).encode()


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def with_fonts(
    page: str, drawings: Iterable[bytes] = (), url_of: Callable[[str, bytes], str] = data_url
) -> str:
    """Embeds the typeface, cut down to the characters of the page and of these drawings."""
    text = html.unescape(page + b"".join(drawings).decode())
    characters = set(map(ord, set(text + _GENERATED)))
    rules = [
        _FONT_FACE.format(fonts.FAMILY, weight, style, url_of("font/ttf", _subset(path, characters)))
        for (weight, style), path in fonts.FILES.items()
        if style == "normal" or _ITALIC.search(text)
    ]
    return page.replace("<style>\n", "<style>\n" + "".join(rules), 1)


def _subset(path: Path, characters: set[int]) -> bytes:
    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update(characters)
    wanted.flags = uharfbuzz.SubsetFlags.NO_HINTING
    return bytes(uharfbuzz.subset(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(path))), wanted).blob.data)


def _inline(name: str, alt: str, svg: str) -> str:
    """Only inline SVG gets the page's font. Its ids gain a prefix, since the figures share a page."""
    attributes_and_body = _NAMES.sub(rf"\g<1>{name}-", svg.partition("<svg")[2])
    return str(_LABELLED.format(Markup(alt))) + attributes_and_body
