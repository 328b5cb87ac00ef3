"""Checks on the delivery itself, which drift and outcomes would not reveal."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from pcreport.arrays import Array
from pcreport.blocks.block import Block
from pcreport.blocks.rows import Rows
from pcreport.design.outcome import role_values
from pcreport.jobs.review.checks import noise
from pcreport.jobs.review.checks.check import Measure
from pcreport.jobs.review.checks.evidence import Evidence
from pcreport.model.model import Model
from pcreport.model.profile import Development

TOLERANCE = 0.01
_USUAL_FROM = 3


def mismatch(model: Model, rows: Rows, column: str | None) -> tuple[Measure, float]:
    """Also gives the share of rows that production did not score, which count against it.

    Production may store the prediction or the rate. Rounding may move it by 1%, plus 1% of the mean.
    """
    sums = rows.sum(partial(_prediction_sums, model, column)).tolist() if column else [0] * 4
    lacking, count, theirs, *ours = sums
    if not (column and count):
        return Measure("mismatch", "all", 1.0, 0.0), 1.0
    unlike = rows.sum(partial(_unlike, model, column, np.abs(ours) / count))
    form = int(unlike.argmin())
    share = float((unlike[form] + lacking) / (count + lacking))
    measure = Measure("mismatch", "all", share, float(share == 0), ours[form] / count, theirs / count)
    return measure, lacking / (count + lacking)


def _predictions(model: Model, column: str, block: Block) -> tuple[Array, Array]:
    rates, theirs = model.rates(block), block.column(column)
    ours = np.array([rates * role_values(model.design.exposure, block, 1), rates])
    known = np.isfinite(theirs) & np.isfinite(rates)
    return theirs[known], ours[:, known]


def _prediction_sums(model: Model, column: str, block: Block) -> Array:
    theirs, ours = _predictions(model, column, block)
    lacking = np.isfinite(model.rates(block)).sum() - len(theirs)
    return np.array([lacking, len(theirs), theirs.sum(), *ours.sum(axis=1)])


def _unlike(model: Model, column: str, means: Array, block: Block) -> Array:
    theirs, ours = _predictions(model, column, block)
    return np.asarray((np.abs(theirs - ours) > TOLERANCE * (np.abs(ours) + means[:, None])).sum(axis=1))


def lost_predictions(now: Evidence, earlier: list[Evidence]) -> list[Measure]:
    """A column that the policy does not name may be absent, but not vanish unremarked."""
    has = any(measure.check == "mismatch" for measure in now.unpooled)
    had = any(m.check == "mismatch" and not m.obstacle for own in earlier[:1] for m in own.unpooled)
    return [Measure("mismatch", obstacle="no_predictions")] if had and not has and now.book.snapshot else []


def repeated_rows(now: Evidence, earlier: list[Evidence], development: Development | None) -> list[Measure]:
    """Rows also coincide by chance, and more so among many. A model file may not say how often."""
    known = [(own.repeated, own.offered) for own in earlier if own.repeated is not None]
    if development and development.repeated is not None:
        known = [(development.repeated, development.repeated_among)]
    if now.repeated is None or not known or now.offered < 2:
        return []
    share, rows = min(known)
    expected = 1 - (1 - share) ** max(now.offered / rows, 1)
    p_value = noise.share_rose(expected, now.repeated, (rows / 2, now.offered / 2))
    return [Measure("repeated_rows", "all", now.repeated - expected, p_value, expected, now.repeated)]


def volume(now: Evidence, earlier: list[Evidence]) -> list[Measure]:
    """Against the median of the last few periods. The noise is Poisson's, or their own spread if larger."""
    if not earlier:
        return []
    rows, *before = (
        max(own.offered, own.book.snapshot.size.rows if own.book.snapshot else 0) for own in (now, *earlier)
    )
    usual, logs = float(np.median(before[:_USUAL_FROM])), np.log(before)
    spread = 1.4826 * np.median(np.abs(logs - np.median(logs))) if len(before) >= _USUAL_FROM else 0.0
    jump = abs(np.log(rows / usual))
    p_value = 2 * ndtr(-jump / max(spread, np.sqrt(1 / rows + 1 / usual)))
    return [Measure("volume", "all", float(np.exp(jump)), float(p_value), usual, float(rows))]
