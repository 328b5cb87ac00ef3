"""The data files of SAS, Stata and SPSS."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pcreport.config.source import FileOptions
from pcreport.errors import InputError
from pcreport.sources.cells import Cells, as_text
from pcreport.sources.frame import pandas_cells
from pcreport.sources.names import tidy
from pcreport.sources.sliced import SlicedSource, Slices
from pcreport.sources.source import Kind
from pcreport.sources.table import PART_CELLS, file_sha256, no_rows, row_ranges

FORMATS = {
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS transport", "read_xport"),
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
}
_PEEKED_ROWS = 200
# pyreadstat knows only the commonest display formats of dates.
_DATETIME_FORMAT = re.compile(r"%-?t[cC]|(NL)?DAT(ETIME|EAMPM|M)|DT[A-Z]|[BE]8601D[NTXZ]|MDYAMPM|YMDHMS")
_DATE_FORMAT = re.compile(
    r"%-?t?d|[AEJS]?DATE|NLDATE|DDMMYY|MMDDYY|MMYY|MONYY|YYM[MO]|YYQ|YEAR|WEEK(DAT|[UVW])|WORDDAT|JULIAN"
    r"|[BE]8601DA|EURDF(DD|DE|MY|WDX|WKX)|MOYR|QYR|WKYR"
)
_STATA_PERIODS = {"m": (12, "{}-{:02}"), "q": (4, "{}-Q{}"), "h": (2, "{}-H{}"), "w": (52, "{}-W{:02}")}


@dataclass(frozen=True)
class _File:
    path: Path
    encoding: str | None
    formats: Mapping[str, str] = field(default_factory=dict)
    """Each column's display format."""

    def read(self, **arguments: Any) -> tuple[pd.DataFrame, Any]:
        """The rows and the metadata. The file's own missing codes come as missing."""
        title, reader = FORMATS[self.path.suffix.lower()]
        try:
            import pyreadstat
        except ImportError:
            raise InputError(
                f"Reading {title} files needs an extra: pip install 'pcreport[stats]'."
            ) from None
        times = [shown for shown in self.formats.values() if _DATETIME_FORMAT.match(shown)]
        days = [shown for shown in self.formats.values() if _DATE_FORMAT.match(shown) and shown not in times]
        arguments |= {"extra_date_formats": days, "extra_datetime_formats": times}
        try:
            frame, metadata = getattr(pyreadstat, reader)(str(self.path), encoding=self.encoding, **arguments)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
            raise InputError(
                f"{self.path.name} can't be read as a {title} file ({error}). "
                "Export it again or, if its text is the trouble, set data.encoding."
            ) from None
        for name in frame.columns:
            if unit := re.match("%-?t([mqhw])", self.formats.get(name, "")):
                frame[name] = frame[name].map(partial(_stata_period, unit[1]), na_action="ignore")
            elif metadata.readstat_variable_types[name] == "float" and frame[name].dtype.kind == "f":
                frame[name] = frame[name].astype("float32")
        return frame, metadata

    def columns(self, names: list[str], start: int, stop: int) -> Iterator[Cells]:
        frame = self.read(usecols=list(dict.fromkeys(names)), row_offset=start, row_limit=stop - start)[0]
        if names and len(frame) != stop - start:
            raise InputError(f"{self.path.name} ends before its last row. Export it again.")
        return (pandas_cells(frame[name].array) for name in names)


def _stata_period(unit: str, since_1960: float) -> str:
    per_year, spelling = _STATA_PERIODS[unit]
    years, within = divmod(int(since_1960), per_year)
    return spelling.format(1960 + years, within + 1)


class StatisticalSource(SlicedSource):
    def __init__(self, path: Path, options: FileOptions) -> None:
        self._file = _File(path, options.encoding)
        self._metadata = metadata = self._file.read(metadataonly=True)[1]
        formats = {name: shown or "" for name, shown in metadata.original_variable_types.items()}
        self._file = replace(self._file, formats=formats)
        self._stored_names: list[str] = metadata.column_names
        super().__init__(path.name, self._stored_names, options)
        # A transport file does not state its length.
        self._rows: int = metadata.number_rows or len(self._file.read(usecols=self._stored_names[:1])[0])
        if not self._rows:
            raise no_rows(self.name)
        self._head = self._file.read(row_limit=_PEEKED_ROWS)[0]
        labels = dict(enumerate(metadata.column_labels))
        self.labels = {name: tidy(own) for name, at in self._positions.items() if (own := labels.get(at[0]))}
        self.reading["format"] = FORMATS[path.suffix.lower()][0]
        if encoding := options.encoding or metadata.file_encoding:
            self.reading["encoding"] = encoding

    def _sha256(self) -> str:
        return file_sha256(self._file.path)

    def _stored_kind(self, position: int) -> Kind | None:
        column = self._head[self._stored_names[position]]
        return "number" if column.dtype.kind in "iuf" and column.notna().any() else None

    def _stored_labels(self, position: int) -> dict[str, str]:
        given = self._metadata.variable_value_labels.get(self._stored_names[position], {})
        codes = sorted(given, key=lambda code: (isinstance(code, str), code))
        return {as_text(code): tidy(given[code]) for code in codes if tidy(given[code])}

    def _slices(self, positions: list[int]) -> Slices:
        names = [self._stored_names[position] for position in positions]
        # These formats are scanned from their start to reach a row, so parts are long.
        for start, stop in row_ranges(self._rows, len(names), 4 * PART_CELLS):
            yield stop - start, partial(self._file.columns, names, start, stop)
