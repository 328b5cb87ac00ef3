"""A composed document, which the writers turn into files."""

import re
from collections.abc import Callable
from dataclasses import dataclass

_FIGURE = re.compile(r'<img data-figure="([\w-]+)" alt="([^"]*)">')


@dataclass(frozen=True)
class Exhibit:
    """A numbered section, table or figure."""

    id: str
    kind: str
    """`Section`, `Appendix`, `Table` or `Figure`."""
    number: str
    title: str
    source: str = ""
    """The name of the result table or the figure that it shows."""


@dataclass(frozen=True)
class Document:
    html: str
    """A whole page, less its fonts. Each figure is still `<img data-figure="NAME" alt="...">`."""
    title: str
    exhibits: tuple[Exhibit, ...] = ()
    date: str | None = None
    color: str = "#17456b"
    paper: str = "A4"
    """With the colour, for formats that don't read the style sheet."""

    def with_figures(self, markup: Callable[[str, str], str]) -> str:
        """The page, with each figure replaced by `markup(name, escaped alt text)`."""
        return _FIGURE.sub(lambda found: markup(found[1], found[2]), self.html)
