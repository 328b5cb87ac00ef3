"""One piece of the author's Markdown: where it is, its safe HTML, and its plain words."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from pcreport.config.config import Config, KeyPath
from pcreport.config.loader import read_text
from pcreport.document.authoring.quotes import QuoteError
from pcreport.errors import InputError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

MAX_QUOTATION = 500
TEXT_FILE = re.compile(r"[^\n]{1,200}\.(md|markdown|txt)", re.IGNORECASE)
_OTHER_FILE = re.compile(r"(?!https?:)\S{1,200}\.(docx?|pdf|rtf|odt|html?|rmd|qmd)", re.IGNORECASE)
_PLACEHOLDERS = ("", "todo", "tbd", "tbc")
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    title: str
    key: KeyPath
    source: str
    file: str | None
    config: Config

    def place(self, line: int) -> str:
        """Where to find a line of this passage, counted from 0."""
        if self.file:
            return f"{self.file}, line {line + 1}"
        return self.config.origin.message(self.key, "")


@dataclass(frozen=True)
class Rendered:
    html: str
    paragraphs: tuple[tuple[int, str], ...]
    """The first line and the plain words of each paragraph, heading and table cell."""


def read_passage(config: Config, key: KeyPath, title: str, value: str) -> Passage | None:
    """The text itself, or that of the file which it names. None if it is blank or a placeholder."""
    name, file = value.strip(), None
    if _OTHER_FILE.fullmatch(name):
        raise config.error(key, f"'{name}' is not a Markdown file. Save its text as a .md file.")
    if TEXT_FILE.fullmatch(name):
        try:
            path = config.included_path(key, name.replace("\\", "/"))
        except InputError as error:
            hint = " If this is a sentence and not a file's name, end it with a full stop." * (" " in name)
            raise InputError(f"{error}{hint}") from None
        value, file = read_text(path), name
    is_blank = re.sub(r"\W+", "", value).lower() in _PLACEHOLDERS
    return None if is_blank else Passage(title, key, value, file, config)


def render(passage: Passage, lookup: Callable[[str], str]) -> Rendered:
    markdown = _markdown()
    tokens = markdown.parse(passage.source)
    paragraphs, problems, line = [], [], 0
    for block in tokens:
        line = block.map[0] if block.map else line
        if block.type in ("heading_open", "heading_close"):
            block.tag = "h4"
        elif block.children:
            for offset, problem in _fill_quotations(block.children, lookup):
                problems.append(f"{passage.place(line + offset)}: {problem}")
            paragraphs.append((line, "".join(map(_words, block.children))))
    if problems:
        raise InputError(*problems)
    return Rendered(markdown.renderer.render(tokens, markdown.options, {}), tuple(paragraphs))


def _words(token: "Token") -> str:
    return "\n" if token.type in ("softbreak", "hardbreak") else token.content


def _fill_quotations(tokens: list["Token"], lookup: Callable[[str], str]) -> Iterator[tuple[int, str]]:
    line = 0
    for token in tokens:
        lines = _words(token).count("\n")
        if token.type == "quotation":
            name = " ".join(token.content.splitlines()).strip()
            try:
                if not token.markup:
                    raise QuoteError("the quotation is not closed. End it with }}, or write \\{{ for braces.")
                token.type, token.content = "text", lookup(name)
            except QuoteError as error:
                yield line, f"{{{{ {name[:80]} }}}}: {error}"
        line += lines


def _quotation_rule(state: "StateInline", silent: bool) -> bool:
    if not state.src.startswith("{{", state.pos):
        return False
    start = state.pos + 2
    end = state.src.find("}}", start, min(start + MAX_QUOTATION, state.posMax))
    if not silent:
        token = state.push("quotation", "", 0)
        token.content, token.markup = (state.src[start:end], "{{") if end >= 0 else ("…", "")
    state.pos = end + 2 if end >= 0 else start
    return True


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # This preset has tables and no raw HTML. Without code blocks, indented prose stays prose.
    markdown = MarkdownIt("js-default").disable(["image", "code"])
    markdown.validateLink = lambda url: bool(_SAFE_LINK.match(url))  # type: ignore[method-assign]
    markdown.inline.ruler.push("quotation", _quotation_rule)
    return markdown
