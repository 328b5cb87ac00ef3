"""Links and families. They are written out here because importing statsmodels takes longer than
most builds, and so that the statsmodels refit in a final report is a truly independent check."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcreport.arrays import Array, Mask
from pcreport.config.schema import FamilyName, LinkName

_EPSILON = 1e-15
_TINY = 1e-300
_NEAR_BOUND = 1e-7
_Curve = Callable[[Any], Any]


@dataclass(frozen=True)
class Link:
    of_mean: _Curve
    mean: _Curve
    slope: Callable[[Array, Array], Any]
    """d mean / d eta, from eta and the mean."""
    bend: Callable[[Array, Array], Any]
    """The second derivative over the first."""
    saturates: bool = False
    """The mean nears a bound as eta runs off, so an estimate can be infinite."""
    logs: Callable[[Array], tuple[Array, Array, Array]] | None = None
    """Of a proportion's mean, of 1 less it, and of the slope. They serve where the mean rounds to a bound."""


def _special() -> Any:
    import scipy.special

    return scipy.special


def _positive(eta: Array) -> Array:
    return np.where(eta > 0, eta, np.nan)


def _logit_logs(eta: Array) -> tuple[Array, Array, Array]:
    up, down = -np.logaddexp(0, -eta), -np.logaddexp(0, eta)
    return up, down, up + down


def _probit_logs(eta: Array) -> tuple[Array, Array, Array]:
    return _special().log_ndtr(eta), _special().log_ndtr(-eta), -(eta**2 + np.log(2 * np.pi)) / 2


def _cloglog_logs(eta: Array) -> tuple[Array, Array, Array]:
    hazard = np.exp(eta := np.minimum(eta, 30))
    return np.where(eta < -30, eta, np.log(-np.expm1(-hazard) + _TINY)), -hazard, eta - hazard


_LINKS: dict[LinkName, Link] = {
    "identity": Link(lambda m: m, lambda e: e, lambda e, m: np.ones_like(e), lambda e, m: 0.0),
    "log": Link(np.log, np.exp, lambda e, m: m, lambda e, m: 1.0, True),
    "logit": Link(
        lambda m: np.log(m / (1 - m)),
        lambda e: 1 / (1 + np.exp(-e)),
        lambda e, m: m * (1 - m),
        lambda e, m: 1 - 2 * m,
        True,
        _logit_logs,
    ),
    "probit": Link(
        lambda m: _special().ndtri(m),
        lambda e: _special().ndtr(e),
        lambda e, m: np.exp(-(e**2) / 2) / np.sqrt(2 * np.pi),
        lambda e, m: -e,
        True,
        _probit_logs,
    ),
    "cloglog": Link(
        lambda m: np.log(-np.log1p(-m)),
        lambda e: -np.expm1(-np.exp(e)),
        lambda e, m: np.exp(e - np.exp(e)),
        lambda e, m: 1 - np.exp(np.minimum(e, 30)),
        True,
        _cloglog_logs,
    ),
    "inverse": Link(lambda m: 1 / m, lambda e: 1 / e, lambda e, m: -(m**2), lambda e, m: -2 * m),
    "inverse_squared": Link(
        lambda m: m**-2.0, lambda e: _positive(e) ** -0.5, lambda e, m: -(m**3) / 2, lambda e, m: -1.5 / e
    ),
    "sqrt": Link(np.sqrt, lambda e: _positive(e) ** 2, lambda e, m: 2 * e, lambda e, m: 1 / e),
}
_POWERS = {"gaussian": 0.0, "poisson": 1.0, "quasipoisson": 1.0, "gamma": 2.0, "inverse_gaussian": 3.0}
_CANONICAL = {
    ("gaussian", "identity"), ("binomial", "logit"), ("quasibinomial", "logit"),
    ("poisson", "log"), ("quasipoisson", "log"),
}  # fmt: skip


@dataclass(frozen=True)
class Family:
    name: FamilyName
    link: LinkName
    power: float | None = None
    theta: float | None = None
    """A negative binomial's variance is mean + mean² / theta."""

    @property
    def curve(self) -> Link:
        return _LINKS[self.link]

    @property
    def has_known_dispersion(self) -> bool:
        return self.name in ("binomial", "poisson", "negative_binomial")

    @property
    def is_canonical(self) -> bool:
        return (self.name, self.link) in _CANONICAL

    @property
    def has_one_maximum(self) -> bool:
        """Whether the log-likelihood is concave in the coefficients."""
        if self.name in ("gaussian", "inverse_gaussian"):
            return self.link == ("identity" if self.name == "gaussian" else "inverse_squared")
        return self.link == "log" or self.is_proportion or self.name in ("poisson", "quasipoisson")

    @property
    def has_edge(self) -> bool:
        """Whether a finite linear predictor can give a mean that the family does not allow."""
        if self.is_proportion:
            return self.link in ("log", "identity")
        return self.link != "log" and (self.name, self.link) != ("gaussian", "identity")

    @property
    def is_count(self) -> bool:
        return self.name in ("poisson", "quasipoisson", "negative_binomial")

    @property
    def is_proportion(self) -> bool:
        return self.name in ("binomial", "quasibinomial")

    @property
    def bounds(self) -> tuple[float, float]:
        return (-np.inf if self.name == "gaussian" else 0.0, 1.0 if self.is_proportion else np.inf)

    def mean(self, eta: Array) -> Array:
        """NaN where the link gives no mean that the family allows."""
        with np.errstate(all="ignore"):
            mean: Array = self.curve.mean(eta)
        if self.link in ("logit", "probit", "cloglog") or (self.name, self.link) == ("gaussian", "identity"):
            return mean
        low, high = self.bounds
        if low <= mean.min(initial=low) and mean.max(initial=low) < high:
            return mean
        return np.where((mean >= low) & (mean <= high) & np.isfinite(mean), mean, np.nan)

    def inside(self, mean: Array) -> Array:
        """Moves a mean that has rounded to a bound just inside it."""
        if self.is_proportion:
            return np.clip(mean, _EPSILON, 1 - _EPSILON)
        return mean if self.name == "gaussian" else np.maximum(mean, 1e-100)

    def variance(self, mean: Array) -> Array:
        if self.is_proportion:
            return mean * (1 - mean)
        if self.name == "negative_binomial":
            return mean + mean**2 / self._theta
        return mean**self._power

    def deviance(self, y: Array, mean: Array) -> Array:
        """Of each row, at weight 1."""
        if self.name == "gaussian":
            return (y - mean) ** 2
        if self.is_proportion:
            if ((y == 0) | (y == 1)).all():
                return -2 * np.log(np.abs(1 - y - mean))
            return 2 * (_relative_entropy(y, mean) + _relative_entropy(1 - y, 1 - mean))
        if self.name == "negative_binomial":
            theta = self._theta
            return 2 * (_relative_entropy(y, mean) - (y + theta) * np.log1p((y - mean) / (mean + theta)))
        if self.is_count:
            deviance, some = mean - y, np.flatnonzero(y)  # Most counts are often 0, and need no logarithm.
            deviance[..., some] += _relative_entropy(y[some], mean[..., some])
            return 2 * deviance
        if self.name == "gamma":
            return 2 * ((y - mean) / mean - np.log(y / mean))
        if self.name == "inverse_gaussian":
            return (y - mean) ** 2 / (y * mean**2)
        p = self._power
        return 2 * (y ** (2 - p) / ((1 - p) * (2 - p)) + mean ** (1 - p) * (mean / (2 - p) - y / (1 - p)))

    def exact_deviance(self, y: Array, eta: Array, mean: Array) -> Array:
        """A row far on the wrong side counts in full, as it must for the fit to be the likeliest."""
        deviance = self.deviance(y, mean)
        if far := self._far_rows(y, eta, mean):
            rows, y, up, down, _ = far
            own = _relative_entropy(y, 1) + _relative_entropy(1 - y, 1)
            deviance[rows] = 2 * (own - y * up - (1 - y) * down)
        return deviance

    def _far_rows(self, y: Array, eta: Array, mean: Array) -> tuple[Mask, Array, Array, Array, Array] | None:
        """Those whose mean is all but at a bound that their response is not: with y and the link's logs."""
        if (
            self.curve.logs is None
            or _NEAR_BOUND < mean.min(initial=0.5) <= mean.max(initial=0.5) < 1 - _NEAR_BOUND
        ):
            return None
        rows = ((mean < _NEAR_BOUND) & (y > 0)) | ((mean > 1 - _NEAR_BOUND) & (y < 1))
        return (
            (rows, np.broadcast_to(y, eta.shape)[rows], *self.curve.logs(eta[rows])) if rows.any() else None
        )

    def score(self, y: Array, eta: Array) -> Array:
        """The first of the derivatives alone."""
        mean = self.mean(eta)
        return y - mean if self.is_canonical else self.derivatives(y, eta, self.inside(mean))[0]

    def derivatives(self, y: Array, eta: Array, mean: Array) -> tuple[Array, Array, Array]:
        """Each row's score in eta, and its expected and observed information, at weight 1."""
        variance = self.variance(mean)
        if self.is_canonical:
            return y - mean, variance, variance
        slope = self.curve.slope(eta, mean)
        score, expected = (y - mean) * slope / variance, slope**2 / variance
        bend = self.curve.bend(eta, mean) - slope * self._variance_growth(mean)
        observed = expected - score * bend
        if far := self._far_rows(y, eta, mean):
            rows, y, up, down, log_slope = far
            rise, fall, bend = (
                np.exp(log_slope - up),
                np.exp(log_slope - down),
                self.curve.bend(eta[rows], mean[rows]),
            )
            score[rows], expected[rows] = y * rise - (1 - y) * fall, rise * fall
            observed[rows] = y * rise * (rise - bend) + (1 - y) * fall * (fall + bend)
        return score, expected, observed

    def _variance_growth(self, mean: Array) -> Array:
        """The derivative of the log of the variance."""
        if self.is_proportion:
            return (1 - 2 * mean) / (mean * (1 - mean))
        if self.name == "negative_binomial":
            return 1 / mean + 1 / (mean + self._theta)
        return self._power / mean if self._power else np.zeros_like(mean)

    @property
    def _power(self) -> float:
        return self.power or _POWERS[self.name]

    @property
    def _theta(self) -> float:
        return self.theta or 1.0


def _relative_entropy(y: Array, mean: Array | float) -> Array:
    return y * np.log(np.maximum(y / mean, _TINY))
