"""What model.json remembers of development, so that a review needs nothing else. It holds no row of data."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from pcreport.arrays import Array
from pcreport.design.variable import Variable

Limits = dict[str, tuple[float, float]]
"""Amber and red, by the key under `review`."""


@dataclass(frozen=True)
class Size:
    rows: float
    units: float
    """The effective number of clusters, were the rows of each one alike; without clusters, the rows."""

    def ratios(self, other: "Size") -> tuple[float, float]:
        """The least and the most by which a variance grows, from a sample of this size to the other."""
        by_rows, by_units = self.rows / other.rows, self.units / other.units
        return min(by_rows, by_units), max(by_rows, by_units)


@dataclass(frozen=True)
class Distribution:
    subject: str
    kind: Literal["number", "category", "score", "prediction"]
    edges: tuple[float, ...] = ()
    """Rounded. A bin includes its upper edge; a category has a bin for each level."""
    counts: tuple[float, ...] = ()
    design_effect: float = 1.0
    """How much clusters multiply the variance of the bins' shares, on average."""
    evenness: float = 1.0
    """The share of the chi-square's degrees of freedom left when that effect differs between bins."""


@dataclass(frozen=True)
class Snapshot:
    """Some rows as the frozen model sees them: those of development, or of one period."""

    size: Size
    means: Array
    """Of the centred features."""
    distributions: tuple[Distribution, ...]
    residual_variance: Array
    """Of each standardised input, off the retained subspace."""
    residual_error: Array
    """Its relative standard error."""
    beyond: dict[str, float]
    """The shares of rows past the limit of `t2`, of `q`, of an input's `range`, and of `any` of them."""
    mean_prediction: float | None


@dataclass(frozen=True)
class Metric:
    estimate: float
    std_error: float | None


@dataclass(frozen=True)
class Variation:
    """How development varied from period to period, under `model.time`."""

    periods: int
    independent: float
    """The number of independent periods that the inputs are worth."""
    is_series: bool
    """There is one row a period."""
    spans: tuple[int, ...] = ()
    """Numbers of consecutive periods."""
    excess: tuple[float, ...] = ()
    """For each span, the variance of the outcomes' gap beyond what sampling rows explains."""
    df: tuple[float, ...] = ()
    level_variance: float = 0.0
    """Of the gap over all the periods."""


@dataclass(frozen=True)
class Development:
    snapshot: Snapshot
    """Of all the rows, or of a hashed sample."""
    whole: Size
    offered: int
    """The file's rows that passed the filter, of which `missing` and `left_out` are shares."""
    missing: dict[str, float]
    left_out: float
    optimism: float
    """How much larger residual variances are expected to be on rows that the PCA has not seen."""
    chance_off_pattern: float
    """The share of such rows that is expected to be off-pattern, at most."""
    eigenvalues: Array | None
    """The leading ones, and then the sum of the rest."""
    scheme: str | None
    """Where the metrics come from: folds, holdout or given."""
    metrics: dict[str, Metric]
    dispersion: float
    level_error: float
    """The relative standard error of the model's overall level."""
    gap: float = 0.0
    """In a segment, how far its outcomes lay from the predictions."""
    repeated: float | None = None
    """The share of `repeated_among` rows that have an identical one."""
    repeated_among: int = 1
    signature: tuple[int, ...] = ()
    """Sums of hashes, by which a review knows these rows if they come again."""
    variation: Variation | None = None
    segments: dict[str, dict[str, "Development"]] = field(default_factory=dict)
    """By column and level, for the levels that have enough rows."""


@dataclass(frozen=True)
class Policy:
    """The keys under `review` that are not limits."""

    outcome_lag: int = 0
    window: int = 12
    segments: tuple[str, ...] = ()
    predictions: str | None = None
    where: str | None = None


@dataclass(frozen=True)
class Letterhead:
    """The identity and house style that a review inherits, and the standing that a rating plan reports."""

    model_id: str | None = None
    version: str | None = None
    owner: str | None = None
    color: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] = "#17456b"
    paper: Literal["A4", "Letter"] = "A4"
    logo: str | None = None
    overrides: dict[str, str] = field(default_factory=dict)
    is_draft: bool = False
    unanswered: tuple[str, ...] = ()
    """The codes of the warnings in its document that have no response."""


@dataclass(frozen=True)
class Profile:
    limits: Limits
    letterhead: Letterhead
    level: float
    seed: int
    development: Development | None
    """None for a given model without data."""
    policy: Policy = Policy()
    columns: tuple[Variable, ...] = ()
    """The labels and formulas of further columns that the policy may read."""
