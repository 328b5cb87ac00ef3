"""Numbers written as text: which marks a column uses, and its values under those marks."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pcreport.config.source import FileOptions

Kind = Literal["number", "category"]
Flags = NDArray[np.bool_]

MISSING = ["", "NA", "N/A", "n/a", "n.a.", "#N/A", "<NA>", "NaN", "NULL", "None", "missing", ".", "?", "\\N"]
_MISSING_CODE = r"^\.[a-z_]$"  # SAS and Stata
_DASHES = r"^[-–—]+$"
_CURRENCY_SIGNS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "jpy": "¥"}
_TRUE, _FALSE = ["true", "yes"], ["false", "no"]
_SYMBOL = r"%|(?:us|r|a|c|nz|hk)?\p{Sc}|usd|eur|gbp|chf|cad|aud|jpy|kr|zł"
_DATE = r"^\d+[-/.]\w+[-/.]\d"
_QUANTITY = r"^-?\d[\d.,]* ?[\pL°][\pL/²³]{0,9}$"
# With this few values, "36 months" and the like are levels rather than measurements.
_FEW_LEVELS = 10


def _grammar(decimal: str, group: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return rf"^[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?$"


_GRAMMAR = {".": _grammar(".", ","), ",": _grammar(",", ".")}


class BadCellError(Exception):
    """A cell that can't be read; whoever catches this knows where its row lies in the file."""

    def __init__(self, row: int, text: str, problem: str) -> None:
        self.row, self.text, self.problem = row, text, problem


@dataclass(frozen=True)
class NumberStyle:
    """How one column writes its numbers. It is settled once, and holds for every part of the file."""

    decimal: str | None = None
    trust_point: bool = True
    """With the decimal mark unknown, whether 1.234 may be taken as a programmer would take it."""
    symbol: str = ""
    is_formatted: bool = False
    is_logical: bool = False
    percent_as_fraction: bool = False
    trailing_minus: str | None = None
    lenient: bool = False
    """Whether a cell that is no number reads as infinity, so that only its own row need be lost."""

    @property
    def is_plain(self) -> bool:
        return not (self.is_formatted or self.is_logical)

    @property
    def sign(self) -> str:
        return _CURRENCY_SIGNS.get(self.symbol, self.symbol)

    @property
    def plain_mark(self) -> str | None:
        """The decimal mark with which a parser of plain numbers may try the column."""
        return self.decimal or ("." if self.trust_point else None)


def flags(array: pa.Array) -> Flags:
    return np.asarray(array.fill_null(False).to_numpy(zero_copy_only=False), dtype=bool)


def _matches(texts: pa.Array, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(texts, pattern))


def _among(texts: pa.Array, words: Sequence[str]) -> Flags:
    return flags(pc.is_in(texts, pa.array([word.lower() for word in words], texts.type)))


class Spellings:
    """Some texts, each taken apart into its digits and the symbol beside them."""

    def __init__(self, texts: pa.Array, markers: Sequence[str], trailing_minus: str | None = None) -> None:
        texts = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(texts.fill_null(""), "NFKC")))
        self.texts = texts = pc.replace_substring(texts, "−", "-")
        self.is_marker = _among(texts, markers)
        self.is_dash = _matches(texts, _DASHES) & ~self.is_marker
        self.is_missing = self.is_marker | self.is_dash | _among(texts, MISSING)
        self.is_missing |= _matches(texts, _MISSING_CODE)
        self.is_true = _among(texts, _TRUE)
        self.is_logical = self.is_true | _among(texts, _FALSE)
        marked = pc.if_else(pc.match_substring_regex(texts, _SYMBOL), texts, None)  # Extracting is slow.
        found = pc.extract_regex(marked, f"^(?P<before>[-+( ]*)(?P<symbol>{_SYMBOL}) ?(?P<after>.*)$")
        behind = pc.extract_regex(marked, f"^(?P<before>.*?) ?(?P<symbol>{_SYMBOL})(?P<after>\\)?)$")
        found = pc.if_else(found.is_valid(), found, behind)
        before, symbols, after = found.flatten()
        self.symbols = symbols.fill_null("")
        bare = pc.coalesce(pc.binary_join_element_wise(before, after, pa.scalar("", before.type)), texts)
        self.ends_in_minus = _matches(bare, "^[^-]+-$")
        bare = pc.replace_substring_regex(bare, "^([^-]+)-$", r"\1" if trailing_minus == "ignore" else r"-\1")
        # Accountants write a negative as (12).
        self.digits = pc.replace_substring_regex(bare, r"^\( *(.*?) *\)$", r"-\1")
        self.fits = {mark: _matches(self.digits, rule) & ~self.is_marker for mark, rule in _GRAMMAR.items()}
        self.is_number = self.fits["."] | self.fits[","]
        self.has_mark = _matches(self.digits, "[.,]")


@dataclass(frozen=True)
class CellCounts:
    """How many of a column's sampled cells are of each sort."""

    present: int
    numbers: int
    points: int
    commas: int
    padded: int
    logical: int
    quantities: int
    grouped: int
    words: int
    """Cells that are no number, date or truth value."""
    symbols: Counter[str]

    @property
    def kind(self) -> Kind:
        is_numeric = 2 * (self.numbers + self.quantities) >= self.present and not self.padded
        return "number" if is_numeric else "category"

    @property
    def decimal(self) -> str | None:
        if not self.points + self.commas or self.kind == "category":
            return None
        return "." if self.points >= self.commas else ","

    def style(
        self, options: FileOptions, elsewhere: str | None = None, trust_point: bool = True
    ) -> NumberStyle:
        """The column's style; `elsewhere` is the decimal mark that the file's other columns agree on."""
        symbol, count = self.symbols.most_common(1)[0] if self.symbols else ("", 0)
        return NumberStyle(
            decimal=options.decimal_mark or self.decimal or elsewhere,
            trust_point=trust_point,
            symbol="" if symbol == "%" and 2 * count < self.numbers else symbol,
            is_formatted=bool(count or self.grouped),
            is_logical=2 * self.logical > self.present,
            percent_as_fraction=options.percent == "fraction",
            trailing_minus=options.trailing_minus,
        )


def survey(texts: pa.Array, columns: int, markers: Sequence[str]) -> list[CellCounts]:
    """The evidence in each column of a sample, whose cells come row by row."""
    encoded = texts.fill_null("").dictionary_encode()
    seen = Spellings(encoded.dictionary, markers)
    codes = encoded.indices.to_numpy().reshape(-1, columns)
    point, comma = seen.fits["."], seen.fits[","]
    is_quantity = _matches(seen.texts, _QUANTITY) & ~seen.is_number
    is_word = ~(seen.is_missing | seen.is_number | seen.is_logical | _matches(seen.texts, _DATE))
    sorts = [
        ~seen.is_missing,
        seen.is_number,
        point & ~comma,
        comma & ~point,
        _matches(seen.texts, r"^0\d+$"),
        seen.is_logical,
        is_quantity,
        seen.is_number & _matches(seen.digits, r"[ '’]|[.,].*[.,]"),
        is_word | _among(seen.texts, ["none", "missing"]),
    ]
    counts = np.array([sort[codes].sum(axis=0) for sort in sorts])
    for column in np.flatnonzero(is_quantity[codes].any(axis=0)):
        if is_quantity[np.unique(codes[:, column])].sum() <= _FEW_LEVELS:
            counts[6, column] = 0
    has_symbol = (seen.is_number & _matches(seen.symbols, "."))[codes]
    symbols = seen.symbols.to_numpy(zero_copy_only=False)
    evidence = []
    for row, cells, chosen in zip(counts.T.tolist(), codes.T, has_symbol.T, strict=True):
        values: list[Any] = [*row, Counter(symbols[cells[chosen]])]
        evidence.append(CellCounts(*values))
    return evidence


def parse_numbers(texts: pa.Array, style: NumberStyle, markers: Sequence[str]) -> NDArray[np.float64]:
    """Correctly rounded values, with NaN for missing."""
    if style.is_plain and (style.plain_mark == "." or not pc.any(pc.match_substring(texts, ".")).as_py()):
        bare = pc.ascii_trim_whitespace(texts)
        bare = pc.if_else(pc.is_in(bare, pa.array([*MISSING, *markers], bare.type)), None, bare)
        with contextlib.suppress(pa.ArrowInvalid):
            pointed = pc.replace_substring(bare, ",", ".") if style.decimal == "," else bare
            return np.asarray(pointed.cast(pa.float64()).to_numpy(zero_copy_only=False))
    return _parse_spelled(texts, style, markers)


def _parse_spelled(texts: pa.Array, style: NumberStyle, markers: Sequence[str]) -> NDArray[np.float64]:
    encoded = texts.fill_null("").dictionary_encode()
    codes, seen = encoded.indices.to_numpy(), Spellings(encoded.dictionary, markers, style.trailing_minus)
    point, comma = seen.fits["."], seen.fits[","]
    is_undecided = point & comma & seen.has_mark & (style.decimal is None)
    if style.trust_point:
        is_undecided &= _matches(seen.digits, ",")
    uses_point = np.full(len(point), style.decimal == ".") if style.decimal else point
    is_number = np.where(uses_point, point, comma)
    plain = pc.if_else(
        pa.array(uses_point),
        pc.replace_substring_regex(seen.digits, "[, '’]", ""),
        pc.replace_substring(pc.replace_substring_regex(seen.digits, "[. '’]", ""), ",", "."),
    )
    plain = pc.if_else(pa.array(is_number), plain, None)
    is_percent = _among(seen.symbols, ["%"]) & is_number
    values = np.array(plain.cast(pa.float64()).to_numpy(zero_copy_only=False))
    if style.percent_as_fraction:
        for index in np.flatnonzero(is_percent & np.isfinite(values) & (values != 0)):
            values[index] = float(Decimal(plain[index].as_py()).scaleb(-2))
    is_logical = seen.is_logical & style.is_logical & ~seen.is_marker
    values[is_logical] = seen.is_true[is_logical]

    other_currency = ~_among(seen.symbols, ["", "%", style.symbol]) & bool(style.symbol)
    is_stray = ~(seen.is_number | seen.is_missing | is_logical)
    values[is_stray] = np.inf
    problems = {
        "whose minus may mean a negative, or 'or less'. Set data.trailing_minus to negative or ignore": (
            seen.is_number & seen.ends_in_minus & (style.trailing_minus is None)
        ),
        "which may be a whole number or have decimals. "
        'Give the file\'s decimal mark under data, as decimal: "." or decimal: ","': is_undecided,
        f"which does not fit the decimal mark '{style.decimal}'. "
        "Correct the cell, or give the file's mark as data.decimal": seen.is_number & ~is_number,
        "but the column mixes percentages with plain numbers. Write them all one way": (
            is_number & (is_percent != (style.symbol == "%")) & (values != 0)
        ),
        "but the column is in another currency. Convert it to one": is_number & other_currency,
        "which in formatted amounts may mean zero or missing. "
        "Replace it with 0, or list it in data.missing_values": seen.is_dash & style.is_formatted,
        "which is not a number. Correct the cell, list it in data.missing_values, or give the column "
        "`type: category`. If the row is not data, set data.first_row or data.last_row": (
            is_stray & (not style.lenient)
        ),
    }
    is_bad = np.logical_or.reduce(list(problems.values()))
    if is_bad.any():
        row = int(is_bad[codes].argmax())
        problem = next(problem for problem, where in problems.items() if where[codes[row]])
        raise BadCellError(row, texts[row].as_py(), problem)
    result: NDArray[np.float64] = values[codes]
    return result
