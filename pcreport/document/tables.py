"""Lays out a table: formats its cells, aligns their decimals and splits it where it is too wide."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from pcreport.document import numbers

Row = Mapping[str, Any]

LINE_WIDTH = 112
"""Digits that fit across the narrower page, at the size of a table's type."""
GUTTER = 3
WIDEST_TEXT = 26
LONGEST_WORD = 24
MOST_PADDING = 24


class Column(NamedTuple):
    heading: str
    key: str | None
    """None takes the whole row, for the formats of an estimate and its interval."""
    format: str = "text"
    """`text`, or how to print a number: `count`, `shared` (one decimal place for all) or a key of `_CELL`."""
    over: str = ""
    """A heading that spans this column and its like neighbours."""


class Cell(NamedTuple):
    text: str
    style: str
    """CSS classes: `n` for a number, and `pN` for N quarter ems of padding that align it."""


class Line(NamedTuple):
    group: str
    """A heading to print above this row."""
    style: str
    cells: list[Cell]


class Block(NamedTuple):
    spans: list[tuple[str, int]]
    """The upper row of headings, each with its number of columns; empty if there is none."""
    headings: list[Cell]
    lines: list[Line]


def columns_for(names: Iterable[object], prefix: str, format: str, over: str = "") -> list[Column]:
    """A column for each name, whose cells are under the key `prefix + name`."""
    return [Column(str(name), f"{prefix}{name}", format, over) for name in names]


def lay_out(rows: Sequence[Row], columns: Sequence[Column | None], private: bool = False) -> list[Block]:
    """Blocks of columns that each fit the page and each repeat the first. An empty column is left out."""
    printed = [(column, _texts(column, rows, private)) for column in columns if column]
    printed = [
        (column, texts) for column, texts in printed if any(t not in ("", numbers.ABSENT) for t in texts)
    ]
    if not printed:
        return []
    cells = [_aligned(column, texts, rows) for column, texts in printed]
    headings = [Cell(column.heading, "" if column.format == "text" else "n") for column, _ in printed]
    groups = [row.get("group") or "" for row in rows]
    starts = [group if group != above else "" for group, above in zip(groups, ["", *groups], strict=False)]
    if len(set(groups)) == 1:
        starts = [""] * len(rows)
    return [
        Block(
            _spans([printed[at][0].over for at in block]),
            [headings[at] for at in block],
            [
                Line(starts[i], row.get("style") or "", [cells[at][i] for at in block])
                for i, row in enumerate(rows)
            ],
        )
        for block in _blocks([_width(column, texts) for column, texts in printed])
    ]


def _spans(overs: list[str]) -> list[tuple[str, int]]:
    return [(over, len(list(run))) for over, run in groupby(overs)] if any(overs) else []


def _estimate(row: Row) -> str:
    suffix = "" if numbers.known(row.get("conf_low")) else "_fixed"
    return numbers.interval(
        row["estimate"], row.get(f"conf_low{suffix}"), row.get(f"conf_high{suffix}")
    ).estimate


def _limits(row: Row, suffix: str = "") -> str:
    like = (row.get("conf_low"), row.get("conf_high"))
    _, low, high = numbers.interval(
        row["estimate"], row.get(f"conf_low{suffix}"), row.get(f"conf_high{suffix}"), like
    )
    return f"{low} to {high}" if low else numbers.ABSENT


_CELL: dict[str, Callable[[Any], str]] = {
    "figure": str,
    "number": numbers.number,
    "plain": numbers.plain,
    "precise": lambda value: numbers.number(value, 6),
    "exact": lambda value: numbers.plain(value, 10),
    "two": lambda value: numbers.fixed(value, 2),
    "three": lambda value: numbers.fixed(value, 3),
    "four": lambda value: numbers.fixed(value, 4),
    "six": lambda value: numbers.fixed(value, 6),
    "error": lambda value: numbers.number(value, 2),
    "given": lambda value: numbers.plain(value, 7),
    "worked": lambda value: numbers.fixed(value, 5 if abs(value) < 1000 else 2),
    "total": lambda value: numbers.plain(round(value, 4), 12),
    "percent": numbers.percent,
    "tenths": lambda value: numbers.percent(value, 1),
    "p": numbers.p_value,
    "estimate": _estimate,
    "interval": _limits,
    "interval_fixed": lambda row: _limits(row, "_fixed"),
}


def _texts(column: Column, rows: Sequence[Row], private: bool) -> list[str]:
    values: list[Any] = [row if column.key is None else row.get(column.key) for row in rows]
    if column.format == "text":
        return ["" if value is None else value for value in values]
    if column.format == "shared":
        return numbers.column(values)
    show = partial(numbers.count, private=private) if column.format == "count" else _CELL[column.format]
    return [v if isinstance(v, str) else "" if v is None else show(v) for v in values]


def _aligned(column: Column, texts: list[str], rows: Sequence[Row]) -> list[Cell]:
    if column.format == "text":
        return [Cell(text, "long" if _longest_word(text) > LONGEST_WORD else "") for text in texts]
    tails = [_tail(text) for text in texts]
    widest = max((tail for tail in tails if tail is not None), default=0)
    cells = []
    for text, tail, row in zip(texts, tails, rows, strict=True):
        padding = 0 if tail is None else min(widest - tail, MOST_PADDING)
        strong = " strong" if column.key in row.get("strong", ()) else ""
        cells.append(Cell(text, f"n p{padding}{strong}" if padding else f"n{strong}"))
    return cells


def _tail(text: str) -> int | None:
    """Quarter ems to the right of the point of alignment: the word "to", or else the decimal point."""
    if not any(map(str.isdigit, text)) or "×" in text:
        return None
    tail = text.partition(" to ")[2] or text.lstrip("<>+−$£€¥₹").lstrip("0123456789,")
    return sum(1 if character in ".,\u00a0" else 3 if character == "%" else 2 for character in tail)


def _longest_word(text: str) -> int:
    return max(map(len, text.split()), default=0)


def _width(column: Column, texts: list[str]) -> int:
    widest = max(map(len, texts))
    if column.format == "text":
        widest = min(widest, WIDEST_TEXT) * 2 // 3
    return max(widest, min(_longest_word(column.heading), LONGEST_WORD)) + GUTTER


def _blocks(widths: list[int]) -> list[list[int]]:
    """The fewest blocks of about equal numbers of columns."""
    others = list(range(1, len(widths)))
    for count in range(1, len(others)):
        size = math.ceil(len(others) / count)
        blocks = [[0, *others[start : start + size]] for start in range(0, len(others), size)]
        if all(sum(widths[at] for at in block) <= LINE_WIDTH for block in blocks):
            return blocks
    return [[0, at] for at in others] or [[0]]
