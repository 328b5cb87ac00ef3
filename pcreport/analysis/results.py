"""What an analysis found, as plain tables and facts."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self, cast

import pandas as pd

from pcreport.analysis.facts import Facts
from pcreport.analysis.tables import TABLES
from pcreport.config.config import Config
from pcreport.design.dataset import Data
from pcreport.frames import Tables
from pcreport.model.model import Model, notebook
from pcreport.validation.crosschecks import Replication

Severity = Literal["note", "warning", "blocker"]


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    subject: str
    evidence: dict[str, Any] = field(default_factory=dict)
    """Plain values that fill the finding's sentence in the catalogue."""


@dataclass(frozen=True, repr=False)
class Results:
    """A table with nothing to say is absent. Each is also an attribute: `results.coefficients`."""

    config: Config
    model: Model
    tables: Tables = field(default_factory=dict)
    facts: Facts = field(default_factory=Facts)
    points: Tables = field(default_factory=dict)
    """Values of single rows, for figures only. They are never written as tables."""
    flags: tuple[Finding, ...] = ()
    """The findings with their evidence; the `findings` table has them in words."""
    data: Data | None = field(default=None, compare=False)
    """What the caller passed in place of the config's data."""
    pending: Replication | None = field(default=None, compare=False)
    """The check by other software, until `with_replication` has run it."""

    def adding(self, tables: Tables | None = None, **facts: Any) -> Self:
        filled = {name: table for name, table in (tables or {}).items() if len(table)}
        assert all(tuple(table) == TABLES[name].columns for name, table in filled.items()), "undeclared"
        return replace(self, tables=self.tables | filled, facts=replace(self.facts, **facts))

    def summary(self) -> pd.DataFrame:
        """The terms on the link scale, with their total intervals; for a PCA alone, the correlations."""
        return self.model.summary()

    def plot(self, name: str, ax: Any = None) -> Any:
        """Draws the figure of this name, and returns its Axes, or an array of them for several panels."""
        return notebook().plot(self, name, ax)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """For every row of the data, on its own index. They are missing only where an input is."""
        return cast(pd.DataFrame, notebook().scores_of_rows(self))

    def to_statsmodels(self) -> Any:
        """The fitted statsmodels GLM on the scores. Its errors are the fixed ones."""
        return notebook().to_statsmodels(self)

    def __repr__(self) -> str:
        return str(notebook().as_text(self.model, self))

    def _repr_html_(self) -> str:
        return str(notebook().as_html(self.model, self))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __getattr__(self, name: str) -> pd.DataFrame:
        try:
            return self.__dict__["tables"][name]
        except KeyError:
            raise AttributeError(f"These results have no table '{name}'.") from None
