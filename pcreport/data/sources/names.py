"""Column names: tidying a file's header, and matching the names in a config to it."""

import unicodedata
from collections.abc import Sequence


def loose(name: str) -> str:
    """The name without the differences that a reader would not notice."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def match_column(name: str, columns: Sequence[str]) -> str | None:
    """The column of exactly this name, else the only one that differs just in case, spaces or Unicode form."""
    if name in columns:
        return name
    wanted = loose(name)
    matches = [column for column in columns if loose(column) == wanted]
    return matches[0] if len(matches) == 1 else None
