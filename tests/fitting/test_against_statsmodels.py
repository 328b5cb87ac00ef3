"""With every component retained, the model is an ordinary GLM on the raw inputs."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from support import INPUTS, codes, per_unit, plain_pcr, settings, simulate, sm_family, sm_fit

import pcreport

pytestmark = pytest.mark.without("dependence")

DATA = simulate(240, effects=(0.06, 0.06, 0.04, -0.06, -0.06))
# Counting rare events among trials keeps a log link's probabilities below 1.
DATA["rare"] = np.random.default_rng(0).binomial(DATA["trials"], 0.2 * np.exp(0.1 * (DATA["a"] - 10)))
TERMS = pd.concat([DATA[INPUTS], pd.get_dummies(DATA["group"], drop_first=True), DATA["age"]], axis=1)
LINKS = {
    "gaussian": ["identity", "log", "inverse"],
    "binomial": ["logit", "probit", "cloglog"],
    "poisson": ["log", "sqrt", "identity"],
    "quasibinomial": ["logit", "probit"],
    "quasipoisson": ["log"],
    "negative_binomial": ["log"],
    "gamma": ["log", "inverse", "identity"],
    "inverse_gaussian": ["log", "inverse_squared"],
    "tweedie": ["log"],
}


def analyze(family, **model):
    return pcreport.analyze(settings(family, 5, covariates=["group", "age"], **model), DATA)


def assert_matches(results, theirs):
    ours = per_unit(results.coefficients)
    np.testing.assert_allclose(ours["estimate"], theirs.params, rtol=1e-6, atol=1e-9)
    np.testing.assert_allclose(ours["std_error_fixed"], theirs.bse, rtol=1e-6)


@pytest.mark.parametrize(("family", "link"), [(f, link) for f, links in LINKS.items() for link in links])
def test_every_family_and_link_with_weights_and_an_offset(family, link):
    results = analyze(
        family, link=link, weights="weight", offset="shift", top={"report": {"status": "final"}}
    )
    distribution = sm_family(family, link, results.model.family.theta)
    scale = "X2" if family.startswith("quasi") else None
    theirs = sm_fit(DATA[family], TERMS, distribution, DATA["shift"], DATA["weight"], scale=scale)
    assert_matches(results, theirs)
    fit = results.fit.set_index("measure")["value"]
    null = sm_fit(DATA[family], TERMS[[]], distribution, DATA["shift"], DATA["weight"])
    assert [fit["deviance"], fit["null_deviance"]] == pytest.approx([theirs.deviance, null.deviance])
    assert results.facts.replication.largest_in_std_errors < 1e-5
    assert "replication" not in codes(results)


@pytest.mark.parametrize("link", ["log", "identity"])
def test_relative_risks_and_risk_differences(link):
    theirs = sm_fit(DATA["rare"] / DATA["trials"], TERMS, sm_family("binomial", link), weights=DATA["trials"])
    assert_matches(analyze("binomial", response="rare", trials="trials", link=link), theirs)


def test_exposure_is_an_offset_for_counts_and_a_weight_for_amounts():
    counts = sm_fit(DATA["poisson"], TERMS, sm_family("poisson"), offset=np.log(DATA["time"]))
    assert_matches(analyze("poisson", exposure="time"), counts)
    amounts = sm_fit(DATA["tweedie"] / DATA["time"], TERMS, sm_family("tweedie"), weights=DATA["time"])
    assert_matches(analyze("tweedie", exposure="time"), amounts)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_clusters_give_the_sandwich_and_a_t_quantile(family):
    results, groups = analyze(family, cluster="firm"), {"groups": DATA["firm"]}
    theirs = sm_fit(DATA[family], TERMS, sm_family(family), cov_type="cluster", cov_kwds=groups, use_t=True)
    assert_matches(results, theirs)
    np.testing.assert_allclose(
        per_unit(results.coefficients)["conf_low_fixed"], theirs.conf_int()[:, 0], 1e-5
    )


def test_theta_is_the_maximum_likelihood_estimate():
    theirs = sm.NegativeBinomial(DATA["negative_binomial"], sm.add_constant(TERMS.astype(float)))
    alpha = theirs.fit(method="newton", disp=False).params["alpha"]
    model = pcreport.fit(settings("negative_binomial", 5, covariates=["group", "age"]), DATA)
    assert model.family.theta == pytest.approx(1 / alpha, rel=1e-6)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("family", ["gaussian", "binomial", "gamma"])
def test_both_forms_predict_the_same_as_a_plain_fit(family, scale):
    model, x = pcreport.fit(settings(family, 2, scale, covariates=["age"]), DATA), DATA[INPUTS].to_numpy()
    expected = plain_pcr(x, DATA[family], 2, sm_family(family), scale, DATA[["age"]])
    np.testing.assert_allclose(list(model.equation.values()), expected, rtol=1e-7)
    scored = pcreport.score(model, DATA)
    on_scores = scored[["PC1", "PC2", "age"]] @ model.glm.terms[1:] + model.glm.terms[0]
    np.testing.assert_allclose(on_scores, DATA[[*INPUTS, "age"]] @ expected[1:] + expected[0], atol=1e-7)
    np.testing.assert_allclose(scored["prediction"], sm_family(family).link.inverse(on_scores))


def test_what_the_reduction_costs():
    results = pcreport.analyze(settings("poisson", 2), DATA)
    full = sm_fit(DATA["poisson"], DATA[INPUTS], sm_family("poisson"))
    np.testing.assert_allclose(per_unit(results.all_inputs)["estimate"], full.params, rtol=1e-6)
    np.testing.assert_allclose(per_unit(results.all_inputs)["std_error_fixed"], full.bse, rtol=1e-6)
    for k, path in results.coefficients_path.groupby("components"):
        slopes = plain_pcr(DATA[INPUTS].to_numpy(), DATA["poisson"], k, sm_family("poisson"))[1:]
        np.testing.assert_allclose(path["estimate"], slopes * DATA[INPUTS].std(), atol=1e-6)


def test_the_dropped_components_get_a_robust_f_test():
    results = pcreport.analyze(settings(), DATA)
    z = (DATA[INPUTS] - DATA[INPUTS].mean()) / DATA[INPUTS].std()
    scores = z.to_numpy() @ np.linalg.svd(z, full_matrices=False)[2].T
    theirs = sm.OLS(DATA["gaussian"], sm.add_constant(scores)).fit(cov_type="HC3").f_test(np.eye(6)[3:])
    ours = results.dropped_components.iloc[0][["components", "statistic", "p_value"]]
    assert ours.tolist() == pytest.approx([3, theirs.fvalue, theirs.pvalue])


def test_a_start_outside_the_links_range_is_not_the_end():
    """With so large an offset, the constant model has no valid mean for some rows."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": np.linspace(0, 10, 60)}).assign(shift=lambda f: 10 - f["a"])
    frame["poisson"] = random.poisson(9, 60)
    model = pcreport.fit(settings("poisson", 1, columns="a", link="sqrt", offset="shift"), frame)
    theirs = sm_fit(frame["poisson"], frame[["a"]], sm_family("poisson", "sqrt"), frame["shift"])
    assert list(model.equation.values()) == pytest.approx(theirs.params)


def test_a_huge_offset_moves_the_intercept_alone():
    config = settings("poisson", offset="shift")
    near, far = (pcreport.fit(config, DATA.assign(shift=DATA["shift"] + by)).glm.terms for by in (0, 800))
    assert far - near == pytest.approx([-800, 0, 0], abs=1e-8)


def test_replication_on_a_sample_says_so(monkeypatch):
    monkeypatch.setattr("pcreport.validation.crosschecks.REPLICATION_ROWS", 100)
    facts = pcreport.analyze(settings("poisson", top={"report": {"status": "final"}}), DATA).facts
    assert facts.replication.sampled == 100
    assert facts.replication.largest_difference < 1e-8


def test_a_failed_replication_is_a_finding(monkeypatch):
    monkeypatch.setattr("pcreport.validation.crosschecks._statsmodels_family", lambda _: sm_family("gamma"))
    results = pcreport.analyze(settings("quasipoisson", top={"report": {"status": "final"}}), DATA)
    assert codes(results)["replication"] == "warning"


def test_a_refit_that_gives_no_numbers_is_not_called_an_agreement(monkeypatch):
    monkeypatch.setattr(sm.GLM, "fit", lambda _, start, **__: SimpleNamespace(params=start * np.nan))
    results = pcreport.analyze(settings("poisson", top={"report": {"status": "final"}}), DATA)
    assert "replication" not in results.tables


_LOG_CHANCES = {
    "logit": lambda eta: (stats.logistic.logcdf(eta), stats.logistic.logsf(eta)),
    "probit": lambda eta: (stats.norm.logcdf(eta), stats.norm.logsf(eta)),
    "cloglog": lambda eta: (stats.gumbel_l.logcdf(eta), stats.gumbel_l.logsf(eta)),
}


@pytest.mark.parametrize(("far", "outcome"), [(60, 0), (-60, 1)])
@pytest.mark.parametrize("link", _LOG_CHANCES)
def test_a_row_whose_mean_rounds_to_the_wrong_bound_counts_in_full(link, far, outcome):
    """statsmodels and R clip such a mean, so the likelihood itself is the reference."""
    random, chances = np.random.default_rng(0), _LOG_CHANCES[link]
    x = random.normal(size=(3_000, 2))
    y = random.binomial(1, np.exp(chances(x @ [1, 0.5] - 0.5)[0]))
    x[0, 0], y[0] = far, outcome
    terms = np.column_stack([np.ones(len(x)), x - x.mean(axis=0)])

    def deviance(b):
        return -2 * np.where(y, *chances(terms @ b)).sum()

    best = optimize.minimize(
        deviance, np.zeros(3), method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-10}
    )
    config = settings("binomial", columns="ab", link=link, response="y")
    results = pcreport.analyze(config, pd.DataFrame(x, columns=[*"ab"]).assign(y=y))
    np.testing.assert_allclose(results.model.coefficients, best.x, atol=1e-6)
    assert results.fit.set_index("measure").loc["deviance", "value"] == pytest.approx(best.fun, rel=1e-10)
