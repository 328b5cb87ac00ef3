"""From a config and its dataset to Results, one stage after another. A stage takes and returns values."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from pcreport.analysis.facts import DataFacts, IntervalFacts
from pcreport.analysis.findings import find
from pcreport.analysis.profiling import learn_development, profile_of
from pcreport.analysis.results import Results
from pcreport.config.config import Config
from pcreport.config.report import ReportSpec
from pcreport.console import progress
from pcreport.design.dataset import Dataset
from pcreport.design.future import feedback
from pcreport.design.sampling import Sampling
from pcreport.fitting.fit import Fit, fit_model
from pcreport.fitting.given import given_model, null_model
from pcreport.fitting.moments import Moments
from pcreport.fitting.pca import input_moments
from pcreport.frames import Tables
from pcreport.inference.dependence import refuse_few_units, undeclared_dependence
from pcreport.inference.fixed_covariance import summarise
from pcreport.inference.jackknife import loading_errors, with_intervals
from pcreport.interpretation import components, points
from pcreport.interpretation.alternatives import alternative_table
from pcreport.interpretation.coefficients import coefficient_tables, term_tests
from pcreport.interpretation.curves import curve_tables
from pcreport.interpretation.data import data_tables
from pcreport.interpretation.factors import factor_tables
from pcreport.interpretation.groups import group_tables
from pcreport.interpretation.moves import Baselines
from pcreport.interpretation.paths import path_tables
from pcreport.interpretation.pattern import learn_pattern
from pcreport.interpretation.scenarios import scenario_tables
from pcreport.interpretation.worked_records import known_quartiles, worked_tables
from pcreport.model.intervals import quantile
from pcreport.model.model import Model
from pcreport.validation import crosschecks, diagnostics
from pcreport.validation.all_inputs import on_all_inputs
from pcreport.validation.backtest import backtest
from pcreport.validation.held_out import Solutions, fit_rivals
from pcreport.validation.sensitivity import RetentionFacts, other_components
from pcreport.validation.series import FEWEST_PERIODS, history_of, in_sequence, series_tables
from pcreport.validation.validate import validate


@dataclass(frozen=True)
class _Data:
    """The rows, ready for resampling."""

    dataset: Dataset
    training: Sampling
    holdout: Sampling | None
    moments: Moments


@dataclass(frozen=True)
class _Rivals:
    """The models that the reported one is compared with, and its Pearson dispersion."""

    solutions: Solutions = field(default_factory=dict)
    dispersion: float = 1.0
    on_all_inputs: Model | None = None


def analyze_dataset(config: Config, dataset: Dataset | None) -> Results:
    """The numbers, which `with_wording` completes. It is withheld here, so that they outlast its edits."""
    config = without_wording(config)
    with ThreadPoolExecutor(1) as beside:
        return _analyze(config, dataset, beside)


def without_wording(config: Config) -> Config:
    """Of the report, the status alone stays: a final one is refitted by other software."""
    unworded = {"title": None, "report": ReportSpec(status=config.settings.report.status)}
    return replace(config, settings=config.settings.model_copy(update=unworded), text="", sha256="")


def with_wording(results: Results, config: Config) -> Results:
    """The title, the letterhead, and the findings, whose gravity depends on the author's answers."""
    assert results.model.profile is not None
    profile = profile_of(config.settings, results.model.profile.development)
    model = replace(results.model, title=config.settings.title, profile=profile)
    results = replace(results, config=config, model=model)
    return replace(results, flags=find(results))


def with_replication(results: Results, as_hoped: bool = False) -> Results:
    """It comes last, so that work can go on while the other software loads. The hope is that they agree."""
    if (pending := results.pending) is None:
        return results
    tables, facts = pending.against(pending.ours if as_hoped else pending.theirs)
    results = replace(results, pending=None).adding(tables, replication=facts)
    return replace(results, flags=find(results))


def _analyze(config: Config, dataset: Dataset | None, beside: Executor) -> Results:
    progress("Fitting")
    fit = fit_model(config, dataset) if dataset and config.settings.pca else None
    model = fit.model if fit else given_model(config, dataset)
    data, rivals = _prepare(config, dataset, model, fit) if dataset else None, _Rivals()
    # Describing leaves a core idle, and the intervals leave Python idle, so each has work beside it.
    checksum = beside.submit(dataset.account.source.sha256) if dataset else None
    results = _describe(Results(config, model), data, fit)
    others: Callable[[], tuple[Tables, RetentionFacts]] | None = None
    if data and fit and not model.design.frozen:
        others = partial(other_components, config, fit, data.training)
        others = beside.submit(others).result if data.training.sampled else others
    if data and fit and fit.solution:
        progress("Working out intervals")
        results, rivals = _infer(results, data, fit)
    elif data and fit and data.training.units.count > 2:
        multiplier = quantile(config.settings.level, data.training.df(data.training.units.count - 1))
        errors = loading_errors(data.training, fit)
        results = results.adding({"loadings": components.loadings_table(model, errors, multiplier)})
    elif data and model.regression and model.design.response:
        rivals = _Rivals(*null_model(data.training.rows, model))
    if model.regression:
        results = _interpret(results, data, rivals.on_all_inputs)
    if data and fit and fit.solution:
        results = _side_models(results, data)
    if data and rivals.solutions:
        progress("Validating")
        tables, facts = validate(
            config, model, data.training, data.holdout, rivals.solutions, rivals.dispersion
        )
        results = results.adding(tables, validation=facts)
    if data and data.dataset.groupings.periods and model.regression and model.design.response:
        results = _over_time(results, data, rivals.solutions if fit else None)
    if others:
        progress("Trying other numbers of components")
        tables, retention = others()
        results = results.adding(tables, retention=retention)
    if model.regression:
        results = _cross_check(results, data, fit)
    results = results.adding(data=replace(results.facts.data, sha256=checksum.result() if checksum else None))
    return _profile(results, data, fit, rivals)


def _prepare(config: Config, dataset: Dataset, model: Model, fit: Fit | None) -> _Data:
    options = (
        model.design,
        config.settings.seed,
        config.settings.validation.folds,
        config.settings.validation.horizon,
    )
    return _Data(
        dataset,
        Sampling.of(dataset.rows, *options),
        Sampling.of(dataset.holdout, *options) if dataset.holdout else None,
        fit.spectrum.moments if fit else input_moments(dataset.rows, model.design),
    )


def _describe(results: Results, data: _Data | None, fit: Fit | None) -> Results:
    model, design = results.model, results.model.design
    results = results.adding(
        data_tables(design, data.dataset if data else None, data.training.sample if data else None)
        | components.component_tables(model, fit.spectrum if fit and not design.frozen else None)
    )
    if data is None:
        return results
    rows, sample = data.dataset.rows, data.training.sample
    group, shade = components.colouring(results.config, data.dataset)
    results = results.adding(
        components.correlation_table(design, data.moments)
        | (components.adequacy_table(fit.spectrum, data.training.units.df is None) if fit else {})
        | components.supplementary_table(rows, model, data.dataset.supplementary)
        | (components.group_means(rows, model, group) if group else {}),
        data=_data_facts(data),
        group=group.name if group else None,
        group_label=group.label if group else "",
        shade=shade.label if shade else None,
    )
    model = replace(model, pattern=learn_pattern(model, sample))
    return replace(results, model=model, points=points.row_points(model, sample, group, shade))


def _data_facts(data: _Data) -> DataFacts:
    dataset, survey = data.dataset, data.dataset.survey
    return DataFacts(
        name=dataset.account.source.name,
        reading=dict(dataset.account.source.reading),
        rows=len(dataset.rows),
        observations=survey.observations,
        clusters=data.training.clusters,
        sampled=data.training.sampled,
        holdout_rows=len(dataset.holdout) if dataset.holdout else None,
        fitted_rows=dataset.fitted_rows() if dataset.holdout and not dataset.plan.holdout else None,
        unseen_in_holdout=dataset.unseen_in_holdout,
        constant=survey.constant,
        two_valued=tuple(name for name in dataset.design.input_names if name in survey.two_valued),
        imputed=survey.imputed,
        date_order=dataset.groupings.date_order,
        imputed_rows=survey.imputed_rows,
        absent_levels=survey.absent_levels,
        periods=None if data.training.periods is None else len(data.training.periods),
    )


def _infer(results: Results, data: _Data, fit: Fit) -> tuple[Results, _Rivals]:
    config, sampling = results.config, data.training
    refuse_few_units(config, sampling, data.dataset.groupings.strata)
    if fit.solution is None or (summary := summarise(fit.solution, sampling)) is None:
        raise config.error(
            ("model",), "the estimate has no standard error. Use fewer components or covariates."
        )
    dependence = undeclared_dependence(config, data.dataset, sampling, fit, summary)
    model, jackknife, errors = with_intervals(
        sampling, replace(fit, model=results.model), summary, config.settings.level
    )
    fit, solutions = replace(fit, model=model), fit_rivals(sampling.rows, fit)
    tables, full = on_all_inputs(
        fit, sampling, solutions["all_inputs"], solutions["constant"], config.settings.level
    )
    influence = diagnostics.influence_points(model, jackknife, data.dataset.account)
    records = results.points["records"].assign(**points.residual_points(fit, summary, sampling.sample))
    drawn = results.points | {"records": records} | ({"influence": influence} if len(influence) else {})
    tables |= {
        "loadings": components.loadings_table(model, errors, quantile(config.settings.level, summary.df)),
        "term_tests": term_tests(model, sampling, summary.residual_df),
        "influence": influence.drop(columns="row", errors="ignore"),
        "fit": diagnostics.fit_table(model, summary, solutions["constant"], sampling.rows),
        "associations": diagnostics.association_table(model, sampling.sample, sampling.units.count),
    }
    return replace(results, model=model, points=drawn).adding(
        tables,
        events=diagnostics.event_facts(sampling.rows, model),
        intervals=IntervalFacts.of(sampling, jackknife),
        dependence=dependence,
    ), _Rivals(solutions, summary.pearson_ratio, full)


def _interpret(results: Results, data: _Data | None, full: Model | None) -> Results:
    model, sample = results.model, data.training.sample if data else None
    baselines = Baselines(results.config, model, data.dataset.rows if data else None)
    scenarios, settings = scenario_tables(baselines, data.moments if data else None, full)
    curves, anchors = curve_tables(baselines, sample, results.facts.data.two_valued)
    tables = (
        coefficient_tables(model)
        | scenarios
        | curves
        | worked_tables(model, sample, known_quartiles(results.variables))
    )
    tables |= path_tables(results.config, model, data.dataset if data else None)
    if sample is not None:
        tables |= factor_tables(model, sample)
    if baselines.rows and model.design.response:
        tables["baselines"] = diagnostics.baseline_table(model, baselines.rows)
    return results.adding(tables, scenarios=settings, curves=anchors)


def _over_time(results: Results, data: _Data, solutions: Solutions | None) -> Results:
    samplings, labels = filter(None, (data.training, data.holdout)), data.dataset.groupings.periods
    history, *held = (history_of(results.model, sampling, labels) for sampling in samplings)
    # A holdout's later periods lead up to the paths.
    points = {"past": in_sequence([history, *held], labels)}
    if len(history) < FEWEST_PERIODS:
        return replace(results, points=results.points | points)
    tables, nearest = series_tables(history), feedback(data.dataset.plan)[1]
    if solutions:
        tables |= backtest(
            results.config, results.model, data.training, data.dataset.plan, solutions, history
        )
    results = replace(results, points=results.points | points | {"history": history})
    return results.adding(tables, feedback=nearest)


def _side_models(results: Results, data: _Data) -> Results:
    config, model = results.config, results.model
    if config.settings.alternatives:
        tables, facts = alternative_table(config, model, data.dataset, data.training)
        results = results.adding(tables, alternatives=facts)
    if config.settings.pca and (count := config.settings.pca.groups):
        described = (*model.design.covariates, *data.dataset.supplementary)
        tables = group_tables(model, data.training, count, described, config.settings.level)
        effects = [results.component_effects, tables.get("component_effects")]
        results = results.adding(tables | {"component_effects": pd.concat(effects, ignore_index=True)})
    return results


def _cross_check(results: Results, data: _Data | None, fit: Fit | None) -> Results:
    config, model = results.config, results.model
    crosschecks.check_forms_agree(
        model, data.training.sample.take(slice(1_000)) if data else model.design.mean_record()
    )
    if data and fit and config.settings.report.status == "final":
        return replace(results, pending=crosschecks.Replication.of(replace(fit, model=model), data.training))
    if not (config.settings.given and config.settings.given.predictions):
        return results
    if data is None:
        raise config.error(("given", "predictions"), "reconciling needs data. Add it, or remove this.")
    return results.adding(
        crosschecks.reconcile(data.dataset.rows, model, data.dataset.plan.roles["predictions"])
    )


def _profile(results: Results, data: _Data | None, fit: Fit | None, rivals: _Rivals) -> Results:
    validation = results.facts.validation
    development = (
        None
        if data is None
        else learn_development(
            results.model,
            data.training,
            data.dataset.account,
            fit.spectrum.eigenvalues if fit and not fit.spectrum.frozen else None,
            results.tables.get("performance"),
            validation.kind if validation else None,
            rivals.dispersion,
            data.dataset.plan.segments,
        )
    )
    profile = profile_of(results.config.settings, development)
    return replace(results, model=replace(results.model, profile=profile))
