"""The frozen model. Fitted and given models are the same type, and every prediction goes through it."""

from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any, Literal, cast, overload

import numpy as np
import pandas as pd

from pcreport.arrays import Array, Mask
from pcreport.blocks.block import Block
from pcreport.config.expressions import parse
from pcreport.design.design import Design
from pcreport.design.features import FeatureColumns
from pcreport.design.matrix import Matrix
from pcreport.design.new_rows import read_records
from pcreport.errors import InputError
from pcreport.model.components import Components
from pcreport.model.families import Family
from pcreport.model.profile import Profile


@dataclass(frozen=True)
class Regression:
    family: Family
    terms: Array
    """The intercept, then the scores' and the covariates' coefficients."""


@dataclass(frozen=True)
class Uncertainty:
    """Each covariance matrix is held as a factor F, and equals FᵀF."""

    level: float
    df: float | None
    """Of the t quantile; None for the normal."""
    fixed: Array
    """Of the terms, with the components taken as known."""
    total: Array | None = None
    """Of the features' coefficients, from the jackknife of the whole procedure."""
    unsupported: Array | None = None
    """The part of `total` that rests on single units, which the jackknife can't measure."""
    method: Literal["given", "exact", "influence"] = "given"
    components: Array | None = None
    """Further columns of `total`: each component's coefficient, and then each per SD of its score."""


@dataclass(frozen=True)
class Relations:
    """For some numbers, the range of what is left once the other numbers have predicted them."""

    weights: Array
    """A row for each relation, and a column for each numeric variable."""
    low: Array
    high: Array

    def broken(self, numbers: Array) -> Mask:
        left = numbers @ self.weights.T
        return np.asarray(((left < self.low) | (left > self.high)).any(axis=1))


@dataclass(frozen=True)
class Pattern:
    """The training rows' 99th percentiles of T² and Q."""

    score_variances: Array
    t2_limit: float
    q_limit: float
    relations: Relations | None = None


def notebook() -> Any:
    """The methods for a notebook need later stages, so they alone look ahead, and only when called."""
    return import_module("pcreport.notebook")


@dataclass(frozen=True, repr=False)
class Model:
    title: str | None
    design: Design
    components: Components
    regression: Regression | None = None
    """None for a PCA alone."""
    is_given: bool = False
    uncertainty: Uncertainty | None = None
    pattern: Pattern | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    """The config's options for reading a file, which new data is likely to need too."""
    profile: Profile | None = None
    """What a review compares with; `fit` alone leaves it out."""

    @property
    def glm(self) -> Regression:
        if self.regression is None:
            raise InputError("This is a PCA without a model, so it predicts nothing. Add a model section.")
        return self.regression

    @property
    def family(self) -> Family:
        return self.glm.family

    @property
    def is_geometric(self) -> bool:
        """Whether it is a linear model of a logarithm, whose differences give ratios of geometric means."""
        response = self.design.response
        is_log = bool(response and response.transform and parse(response.transform) == parse("log(x)"))
        return is_log and self.regression is not None and self.family.link == "identity"

    @property
    def has_ratios(self) -> bool:
        return self.family.link in ("log", "logit") or self.is_geometric

    @property
    def term_names(self) -> list[str]:
        return ["Intercept", *self.components.ids, *self.design.covariate_columns]

    def to_features(self, terms: Array) -> Array:
        """The back-transformation: terms to the centred features' coefficients, for a vector or for rows."""
        k, design = self.components.k, self.design
        covariates = terms[..., 1 + k :]
        level = terms[..., :1] + (covariates @ design.center[design.covariate_slice])[..., None]
        return np.concatenate(
            [level, terms[..., 1 : 1 + k] @ self.components.projection.T, covariates], axis=-1
        )

    def to_terms(self, coefficients: Array) -> Array:
        """The reverse, with the inputs' coefficients projected on the components."""
        design, components = self.design, self.components
        covariates = coefficients[..., design.covariate_slice]
        level = coefficients[..., :1] - (covariates @ design.center[design.covariate_slice])[..., None]
        scores = (coefficients[..., design.input_slice] * components.scale) @ components.directions
        return np.concatenate([level, scores, covariates], axis=-1)

    def to_original(self, coefficients: Array) -> Array:
        """The same coefficients, with the intercept for features that are not centred."""
        original = coefficients.copy()
        original[..., 0] -= coefficients @ self.design.center
        return original

    @cached_property
    def coefficients(self) -> Array:
        """Of the centred features: the first is the linear predictor at the means."""
        return self.to_features(self.glm.terms)

    @property
    def equation(self) -> dict[str, float]:
        """The intercept and each coefficient per original (transformed) unit."""
        return dict(zip(self.design.columns, self.to_original(self.coefficients).tolist(), strict=True))

    @cached_property
    def fixed_factor(self) -> Array | None:
        return None if self.uncertainty is None else self.to_features(self.uncertainty.fixed)

    def linear_predictor(self, block: Block) -> Array:
        """Without the offset."""
        return FeatureColumns.of(self.design, block).times(self.coefficients)

    def rates(self, block: Block) -> Array:
        """Each row's mean per unit of exposure."""
        return self.family.mean(self.linear_predictor(block) + block.observed.offset)

    def term_values(self, features: Array) -> Array:
        """What `glm.terms` multiply: the constant, the scores, and the covariates before centring."""
        covariates = (features + self.design.center)[:, self.design.covariate_slice]
        return np.column_stack([features[:, 0], self.scores(features), covariates])

    @overload
    def scores(self, features: Array) -> Array: ...
    @overload
    def scores(self, features: pd.DataFrame) -> pd.DataFrame: ...
    def scores(self, features: Any) -> Any:
        """Of a frame's rows, or of features. Only the inputs are read, so a matrix's `numbers` will do."""
        if not isinstance(features, np.ndarray):
            return notebook().scores(self, features)
        return (self.components.projection.T @ features[..., self.design.input_slice].T).T

    def residuals(self, features: Array) -> Array:
        """What the retained components leave of each standardised input."""
        standardized = features[:, self.design.input_slice] / self.components.scale
        standardized -= (self.components.directions @ self.scores(features).T).T
        return standardized

    def distances(self, features: Array, score_variances: Array) -> tuple[Array, Array]:
        """T², within the retained subspace, and Q, the squared distance from it."""
        residuals = self.residuals(features)
        return self.scores(features) ** 2 @ (1 / score_variances), np.einsum("ij,ij->i", residuals, residuals)

    def outside_ranges(self, matrix: Matrix) -> Mask:
        """The rows with a number outside its training range, alone or given the other numbers."""
        outside, relations = (
            self.design.out_of_range(matrix),
            self.pattern.relations if self.pattern else None,
        )
        return outside | relations.broken(self.design.numeric_features(matrix)) if relations else outside

    def off_pattern(self, matrix: Matrix) -> Mask:
        assert self.pattern is not None
        t2, q = self.distances(matrix.numbers, self.pattern.score_variances)
        return self.outside_ranges(matrix) | (t2 > self.pattern.t2_limit) | (q > self.pattern.q_limit)

    def predict(self, data: pd.DataFrame) -> Array:
        """Each row's mean, for the row's own exposure; NaN where `pcreport.score` would give a reason."""
        predictions = [
            self.family.mean(records.matrix.times(self.coefficients) + records.offset) * records.exposure
            for records in read_records(self.design, data, self.reading)
        ]
        return np.concatenate([np.empty(0), *predictions])

    def summary(self) -> pd.DataFrame:
        """The terms on the link scale, with their total intervals; for a PCA alone, the correlations."""
        return cast(pd.DataFrame, notebook().summary(self))

    def plot(self, name: str, ax: Any = None) -> Any:
        """Draws a figure that needs no data, and returns its Axes."""
        return notebook().plot_model(self, name, ax)

    def __repr__(self) -> str:
        return str(notebook().as_text(self))

    def _repr_html_(self) -> str:
        return str(notebook().as_html(self))
