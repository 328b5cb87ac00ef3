"""Variables along which observed and expected part ways."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from pcreport.arrays import Array
from pcreport.blocks.rows import Rows, pieces_of
from pcreport.design.sampling import Sampling
from pcreport.design.variable import Variable
from pcreport.fitting.predictor import Predictor
from pcreport.validation.calibration import (
    ROWS_PER_BIN,
    VARIABLE_BINS,
    band_sums,
    observed_errors,
    variable_banding,
)

FALSE_ALARMS = 0.02
"""Over all the variables together."""
MATERIAL_GAP = 0.10
_FEWEST_EVENTS = 5
_ROWS_FOR_EDGES = 10_000


@dataclass(frozen=True)
class Misfit:
    variable: str
    p_value: float
    lowest: float
    """Like `highest`, of the bins' observed less expected, as a share of `base`."""
    highest: float
    base: str
    """The expected value or, for a response that lies near zero, the residual SD."""


def misfits(
    predictor: Predictor, sampling: Sampling, variables: list[Variable], dispersion: float
) -> tuple[Misfit, ...]:
    """Worst first. The model's overall level is taken out, since validation judges that."""
    sample = predictor.covered(sampling.sample)
    bins = min(VARIABLE_BINS, max(2, int(sample.count.sum()) // ROWS_PER_BIN))
    bandings = [
        variable_banding(variable, sample.take(slice(_ROWS_FOR_EDGES)), bins) for variable in variables
    ]
    by_variable = Rows.of(pieces_of(sample)).sum(partial(band_sums, predictor, sampling.slots, bandings))
    found = (
        _misfit(variable.name, sums, predictor.family.name == "gaussian", dispersion, sampling.df(None))
        for variable, sums in zip(variables, by_variable, strict=True)
    )
    clear = [own for own in found if own and own.p_value < FALSE_ALARMS / len(variables)]
    material = [own for own in clear if max(-own.lowest, own.highest) > MATERIAL_GAP]
    return tuple(sorted(material, key=lambda own: (own.p_value, own.variable)))


def _misfit(name: str, sums: Array, is_additive: bool, dispersion: float, df: float | None) -> Misfit | None:
    from scipy.special import chdtrc, ndtri, stdtr

    _, exposure, expected, _, variance = sums.sum(axis=2)
    is_usable = exposure > 0 if is_additive else expected**2 > _FEWEST_EVENTS * dispersion * variance
    if is_usable.sum() < 2 or not dispersion > 1e-20 * np.mean(expected**2):
        return None
    sums = sums[:, is_usable]
    _, exposure, expected, observed, _ = sums.sum(axis=2)
    shares = exposure if is_additive else expected
    expected = expected + shares * (observed - expected).sum() / shares.sum()
    z = np.abs(observed - expected) / observed_errors(sums, dispersion)
    if df is not None:
        # The errors then come from the spread between slots, which are few.
        z = -ndtri(np.maximum(stdtr(max(np.count_nonzero(sums[0].sum(axis=0)) - 1, 1), -z), 1e-300))
    is_near_zero = is_additive and bool((np.abs(expected) < exposure * np.sqrt(dispersion)).any())
    gaps = (observed - expected) / (exposure * np.sqrt(dispersion) if is_near_zero else np.abs(expected))
    p_value = float(chdtrc(len(z) - 1, z @ z))
    return Misfit(name, p_value, float(gaps.min()), float(gaps.max()), "sd" if is_near_zero else "expected")
