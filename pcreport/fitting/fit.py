"""The point estimates: the PCA, the number of components, and the GLM on their scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pcreport.arrays import Array
from pcreport.blocks.rows import Rows
from pcreport.config.config import Config
from pcreport.config.schema import ModelSpec
from pcreport.design.dataset import Dataset, reading_to_remember
from pcreport.design.design import Design
from pcreport.design.sampling import Sampling
from pcreport.fitting.failures import explain
from pcreport.fitting.glm import EXACT, FitError, Solution, estimate, solve
from pcreport.fitting.passes import or_none, run
from pcreport.fitting.pca import Spectrum, input_moments
from pcreport.fitting.problem import Problem
from pcreport.fitting.reporting import reported_components
from pcreport.fitting.retention import MAX_CV_COMPONENTS, CvCurve, by_eigenvalues, cross_validate_components
from pcreport.model.families import Family
from pcreport.model.model import Model, Regression

# A p x p decomposition beyond this would take many minutes, and a report needs dozens of them.
MAX_INPUTS_AND_ROWS = 4_000
_PILOT_PARTITIONS = 8


@dataclass(frozen=True)
class Fit:
    model: Model
    spectrum: Spectrum
    solution: Solution | None = None
    cv_curve: CvCurve | None = None


def family_of(spec: ModelSpec) -> Family:
    return Family(spec.family, spec.link_name, spec.power)


def fit_model(config: Config, dataset: Dataset) -> Fit:
    settings, design, rows = config.settings, dataset.design, dataset.rows
    assert settings.pca is not None
    if min(len(design.inputs), len(rows)) > MAX_INPUTS_AND_ROWS:
        limit = f"inputs and rows can't both exceed the limit of {MAX_INPUTS_AND_ROWS:,}. Use fewer inputs."
        raise config.error(("pca", "columns"), limit)
    spectrum = Spectrum.of(input_moments(rows, design), design, settings.pca.scale)
    if isinstance(settings.pca.components, int) and settings.pca.components > spectrum.rank:
        problem = f"{len(design.inputs)} usable inputs in {dataset.survey.observations:,} rows have only"
        raise config.error(("pca", "components"), f"{problem} {spectrum.rank} component(s). Ask for no more.")
    k, cv_curve = choose_components(config, lambda: rows, design, spectrum, settings.validation.folds)
    components = reported_components(config, design, spectrum, k)
    model = Model(settings.title, design, components, reading=reading_to_remember(config, dataset))
    if settings.model is None:
        return Fit(model, spectrum)

    problem_to_fit = Problem(design, family_of(settings.model), components)
    try:
        solution = run(rows, estimate(problem_to_fit, _pilot_start(rows, problem_to_fit), EXACT))
    except FitError as error:
        raise explain(error, problem_to_fit, rows, config) from None
    return Fit(with_solution(model, solution), spectrum, solution, cv_curve)


def _pilot_start(rows: Rows, problem: Problem) -> Array | None:
    """A fit to a small part of many rows saves about half of the passes over all of them."""
    if len(rows.partitions) < _PILOT_PARTITIONS or not problem.family.has_one_maximum:
        return None
    pilot = run(rows.head(), or_none(solve(problem)))
    return pilot.coefficients if pilot else None


def with_solution(model: Model, solution: Solution) -> Model:
    problem = solution.problem
    regression = Regression(problem.family, problem.terms(solution.parameters))
    return replace(model, components=problem.components, regression=regression)


def choose_components(
    config: Config, training: Callable[[], Rows], design: Design, spectrum: Spectrum, folds: int
) -> tuple[int, CvCurve | None]:
    settings = config.settings
    assert settings.pca is not None
    if settings.pca.components != "cv":
        return by_eigenvalues(settings.pca.components, spectrum, settings.seed), None
    assert settings.model is not None
    rows, family = training(), family_of(settings.model)
    if family.name == "negative_binomial":
        # Deviances can be compared only under one theta.
        pilot = Problem(design, family, spectrum.retain(by_eigenvalues("kaiser", spectrum, settings.seed)))
        fitted = run(rows, or_none(estimate(pilot)))
        family = fitted.problem.family if fitted else family
    sampling = Sampling.of(rows, design, settings.seed + 1, folds, settings.validation.horizon)
    most = min(spectrum.rank, MAX_CV_COMPONENTS)
    curve = cross_validate_components(sampling, family, spectrum.scaled, most)
    return curve.choice or 1, curve
