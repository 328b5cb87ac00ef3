"""Stops an analysis whose rows are not the independent units that its config takes them for."""

import json
from dataclasses import dataclass
from functools import partial

import numpy as np

from pcreport.arrays import Array, Indices
from pcreport.config.config import Config
from pcreport.design.dataset import Dataset
from pcreport.design.sampling import FEWEST_RUNS, Sampling
from pcreport.fitting.fit import Fit
from pcreport.frames import largest_first
from pcreport.inference.coded_influence import CodedInfluence
from pcreport.inference.fixed_covariance import FitSummary
from pcreport.inference.influence import Influence
from pcreport.inference.suspects import Suspect, groups_of, suspect_columns

MATERIAL_RATIO = 1.5
FEWEST_UNITS = 3
_FEWEST_GROUPS = 6
"""A column with fewer values is a category rather than an identifier."""
_PERMUTATIONS = 500
_CLEAR_AFTER, _CLEAR_SDS = 20, 12
_FEWEST_FOR_AUTOCORRELATION, _MOST_ROWS_IN_A_SERIES = 12, 2
_MOST_OF_A_KIND = 6


@dataclass(frozen=True)
class Dependence:
    column: str
    ratio: float
    """By which some standard error would grow."""
    is_time: bool
    groups: int

    @property
    def key(self) -> str | None:
        """The key under `model` that allows for it. None where few periods are better as a category."""
        return "cluster" if not self.is_time else "time" if self.groups >= FEWEST_RUNS else None


def refuse_few_units(config: Config, sampling: Sampling, strata: tuple[str, ...]) -> None:
    for units in sampling.groupings:
        if units.kind != "row" and units.count < FEWEST_UNITS:
            key, what = ("time", "periods") if units.kind == "run" else ("cluster", "clusters")
            remedy = "Remove this key, and make the column a covariate of type category."
            raise config.error(("model", key), f"intervals need at least {FEWEST_UNITS} {what}. {remedy}")
        if strata and units.strata is not None and len(lone := np.flatnonzero(units.strata == 1)):
            problem = (
                f"the stratum '{strata[lone[0]]}' has a single {units.kind}, so its variance is unknown."
            )
            raise config.error(("model", "strata"), f"{problem} Join it to a similar stratum in the data.")


def undeclared_dependence(
    config: Config, dataset: Dataset, sampling: Sampling, fit: Fit, summary: FitSummary
) -> Dependence | None:
    """Raises, unless the author has overruled the check."""
    if not config.checks_dependence:
        return None
    found = find_dependence(dataset, sampling, fit, summary, config.settings.seed)
    if found is None or (config.settings.model and config.settings.model.independent):
        return found
    name = json.dumps(found.column, ensure_ascii=False)
    remedy = f"Add `{found.key}: {name}` under model"
    if found.key is None:
        remedy = f"Make {name} a covariate with `type: category`, or add `time: {name}` under model"
    raise config.error(
        ("model",),
        f"the rows do not look independent: grouped by '{found.column}', standard errors would be about "
        f"{found.ratio:.1f} times as large. {remedy}. "
        "If they are independent all the same, add `independent: true`.",
    )


def find_dependence(
    dataset: Dataset, sampling: Sampling, fit: Fit, summary: FitSummary, seed: int
) -> Dependence | None:
    """The column with the largest ratio; of near equals, one of time."""
    if sampling.design.time or sampling.design.cluster or not (suspects := suspect_columns(dataset)):
        return None
    # A row with a frequency stands in the sample once for each of its slots.
    rows, which = np.unique(sampling.sample.row, return_inverse=True)
    values = _totals(which, len(rows), _influences(sampling, fit, summary) * sampling.sample.count[:, None])
    scores = _totals(which, len(rows), _leading_scores(sampling, fit))
    share, found = len(sampling.sample) / len(sampling.rows), []
    for suspect, groups in groups_of(dataset, suspects, rows):
        known = groups >= 0
        # In a series, persistent inputs make the PCA less certain than it looks, whatever the residuals do.
        is_series = suspect.is_time and len(sampling.rows) <= _MOST_ROWS_IN_A_SERIES * (groups.max() + 1)
        is_input = suspect.column in map(dataset.plan.in_source.get, sampling.design.input_names)
        own = (np.hstack([values, scores]) if is_series and not is_input else values)[known]
        if ratio := _widening(suspect, groups[known], own, share, np.random.default_rng(seed)):
            found.append(Dependence(suspect.column, ratio, suspect.is_time, int(groups.max()) + 1))
    return max(found, key=lambda own: own.ratio * (1.5 if own.is_time else 1), default=None)


def _influences(sampling: Sampling, fit: Fit, summary: FitSummary) -> Array:
    """Of the sample's rows on the overall level, and on some coefficients of each kind."""
    assert fit.solution is not None
    design, influence = sampling.design, Influence.of(fit.solution, fit.spectrum, summary)
    per_sd = (fit.model.coefficients * design.spread)[design.input_slice]
    kinds = (
        [1 + j for j in largest_first(per_sd, design.input_names)],
        [design.position[name] for name in design.covariate_columns if design.features[name].spread],
        [len(design.columns) + a for a in range(fit.model.components.k)],
    )
    chosen = [0, *(j for own in kinds for j in own[:_MOST_OF_A_KIND])]
    if design.has_codes and not fit.spectrum.moments.scatter.wide:
        return CodedInfluence.of(influence).of_rows(sampling.sample, chosen)
    return influence.of_units(sampling.sample)[1][:, chosen]


def _leading_scores(sampling: Sampling, fit: Fit) -> Array:
    """They are the rows' influences on the inputs' means."""
    return sampling.design.centred_inputs(sampling.sample) @ fit.model.components.projection[:, :2]


def _totals(groups: Indices, size: int, values: Array) -> Array:
    return np.column_stack([np.bincount(groups, column, size) for column in values.T])


def _widening(
    suspect: Suspect, groups: Indices, values: Array, share: float, random: np.random.Generator
) -> float:
    """The largest ratio that is material, and larger than in any shuffle of the rows; otherwise 0."""
    if groups.max(initial=0) + 1 < (2 if suspect.is_time else _FEWEST_GROUPS):
        return 0.0
    ratios = partial(_variance_ratios, suspect, np.asfortranarray(values - values.mean(axis=0)))
    observed, shuffled = ratios(groups), list[Array]()
    # In a sample, a row has only a share of its group's other rows beside it.
    widening = np.sqrt(np.maximum(1 + (observed - 1) / share, 0))
    alive = widening >= MATERIAL_RATIO
    while alive.any() and len(shuffled) < _PERMUTATIONS:
        shuffled.append(ratios(random.permutation(groups)))
        alive &= observed > shuffled[-1] * (1 + 1e-9)
        if len(shuffled) == _CLEAR_AFTER:
            logs = np.log(np.maximum(shuffled, 1e-12))
            if (
                alive
                & (np.log(np.maximum(observed, 1e-12)) > logs.mean(axis=0) + _CLEAR_SDS * logs.std(axis=0))
            ).any():
                break
    return float(widening[alive].max(initial=0))


def _variance_ratios(suspect: Suspect, values: Array, groups: Indices) -> Array:
    """For the level, and the largest for the rest; for time, by period and in a moving window too."""
    size = int(groups.max()) + 1
    totals = _totals(groups, size, values)
    squares = _inner(totals, totals)
    variances = [squares * size / (size - 1)]
    if suspect.is_time and size >= _FEWEST_FOR_AUTOCORRELATION:
        rho = _inner(totals[1:], totals[:-1]) / squares
        rho = np.clip(rho + (1 + 3 * rho) / size, 0, 1 - 2 / size)
        variances[0] *= (1 + rho) / (1 - rho)
        # Newey and West's estimate sees slow movements that noise hides from the first autocorrelation.
        width = round(size**0.5)
        running = np.pad(totals, ((width, width - 1), (0, 0))).cumsum(axis=0)
        windows = running[width:] - running[:-width]
        variances.append(_inner(windows, windows) / width / (1 - width / size))
    ratios = np.array(variances) / _inner(values, values)
    return np.append(ratios[:, 1:].max(axis=1), ratios[:, 0] * suspect.is_certain)


def _inner(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->j", a, b) + 1e-300)
