"""A rolling backtest: from each origin, a model learned on the periods up to it predicts the next few."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pcreport.arrays import Array, totals_by
from pcreport.blocks.block import Block
from pcreport.config.config import Config
from pcreport.design.future import feedback
from pcreport.design.plan import Plan
from pcreport.design.sampling import Sampling, Window
from pcreport.design.shapes import with_knots_of
from pcreport.errors import InputError
from pcreport.fitting.glm import start_at_the_mean
from pcreport.fitting.passes import View, or_none, run
from pcreport.fitting.predictor import Predictor
from pcreport.fitting.refits import is_large
from pcreport.frames import Tables, stacked
from pcreport.model.model import Model
from pcreport.validation.held_out import Solutions, cross_validate

_MOST_TERMS = 6


def backtest(
    config: Config, model: Model, sampling: Sampling, plan: Plan, full: Solutions, history: pd.DataFrame
) -> Tables:
    """`history` has a row for each period. The inputs of the predicted periods are taken as known."""
    rolling = replace(sampling, rolls=True)
    if nearest := feedback(plan)[1]:
        # Further ahead, those inputs would include a response from after the origin.
        rolling = replace(rolling, horizon=min(sampling.horizon or nearest, nearest))
    try:
        first = rolling.without(rolling.splits()[0])
        rolling = replace(rolling, design=with_knots_of(first, model.design, plan, config))
    except InputError:
        return {}
    start = full["reported"]
    if start and not is_large(sampling.rows):
        # A start at the full fit leaves a trace in the ninth digit, which is worth it only on many rows.
        flat = run(first, or_none(start_at_the_mean(start.problem)))
        start = start if flat is None else replace(start, parameters=flat)
    predictor = cross_validate(config, rolling, model, {"reported": start}).predictor
    if predictor is None or (periods := sampling.periods) is None:
        return {}
    labels, observed, volume = (history[name].to_numpy() for name in ("period", "observed", "volume"))
    totals, parts, estimates = sampling.rows.sum(partial(_predicted_totals, predictor, periods)), [], {}
    for (window, (_, coefficients)), total in zip(predictor.fits.items(), totals, strict=True):
        ahead = _span(periods, window)
        origin = labels[ahead.start - 1]
        estimates[origin] = coefficients[0]
        parts.append(
            {
                "origin": origin,
                "step": np.arange(1, len(total) + 1),
                "period": labels[ahead],
                "observed": observed[ahead],
                "predicted": total / volume[ahead],
                "naive": observed[ahead.start - 1],
            }
        )
    table = stacked(parts)
    return {
        "backtest": table,
        "backtest_errors": _errors(table.dropna()),
        "coefficients_over_time": _terms(model, estimates | {labels[-1]: model.coefficients}),
    }


def _span(periods: Array, window: object) -> slice:
    assert isinstance(window, Window)
    return slice(*np.searchsorted(periods, [window.start, window.stop]).tolist())


def _predicted_totals(predictor: Predictor, periods: Array, block: Block) -> tuple[Array, ...]:
    assert block.time is not None
    view, period, totals = View(block), np.searchsorted(periods, block.time), []
    for window, (design, coefficients) in predictor.fits.items():
        ahead = _span(periods, window)
        rows = np.flatnonzero((period >= ahead.start) & (period < ahead.stop))
        eta = view.features(design).whole.take(rows).times(coefficients[0]) + block.observed.offset[rows]
        amounts = block.volume[rows] * predictor.family.mean(eta)
        totals.append(totals_by(period[rows] - ahead.start, amounts, ahead.stop - ahead.start))
    return tuple(totals)


def _errors(table: pd.DataFrame) -> pd.DataFrame:
    error, naive = table["observed"] - table["predicted"], table["observed"] - table["naive"]
    steps = pd.DataFrame({"mean_error": error, "rmse": error**2, "rmse_naive": naive**2}).groupby(
        table["step"]
    )
    means = steps.mean()
    means[["rmse", "rmse_naive"]] **= 0.5
    return pd.concat([steps.size().rename("origins"), means], axis=1).reset_index()


def _terms(model: Model, estimates: dict[str, Array]) -> pd.DataFrame:
    """Each window has components of its own, so its slopes are measured along the reported ones."""
    curved = {f.name for t in model.design.terms if any(v.knots for v in t.variables) for f in t.features}
    shown = [j for j, name in enumerate(model.term_names) if j and name not in curved][:_MOST_TERMS]
    names = [model.term_names[j] for j in shown]
    return stacked(
        {"origin": origin, "term": names, "estimate": model.to_terms(coefficients)[shown]}
        for origin, coefficients in estimates.items()
    )
