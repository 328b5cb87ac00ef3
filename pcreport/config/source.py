"""The `data` section: which file, how to read it, and which of its rows to use."""

from typing import Literal

from pydantic import Field

from pcreport.config.base import Section
from pcreport.config.expressions import Condition


class FileOptions(Section):
    """What the file itself may leave ambiguous."""

    sheet: str | None = Field(None, description="The worksheet of an Excel file.")


class DataSpec(FileOptions):
    path: str | None = Field(None, description="The data file, relative to the config.")
    where: Condition | None = Field(None, description="Keeps the rows for which this is true.")
    missing: Literal["drop", "error", "mean"] = Field(
        "drop", description="What to do with a row that lacks a value."
    )
