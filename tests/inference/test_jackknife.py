"""The total interval against a jackknife by brute force, and against the population."""

import importlib.util
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import eigh
from support import INPUTS, assert_same_tables, codes, finding, per_unit, settings, simulate, sm_family

import pcreport

pytestmark = pytest.mark.without("dependence")


def refit(x, covariates, y, k, scale, family, start=None):
    """Scaling, PCA and Fisher scoring, written out in a few lines so that hundreds of refits are quick."""
    mean, sd = x.mean(axis=0), x.std(axis=0, ddof=1) if scale else 1
    z = (x - mean) / sd
    vectors = eigh(z.T @ z, subset_by_index=[z.shape[1] - k, z.shape[1] - 1])[1]
    terms = np.column_stack([np.ones(len(x)), z @ vectors, covariates])
    eta = np.full(len(x), family.link(y.mean())) if start is None else start
    for _ in range(12 if start is None else 4):
        mu = family.link.inverse(eta)
        weighted = terms.T * family.weights(mu)
        theta = np.linalg.solve(weighted @ terms, weighted @ (eta + (y - mu) * family.link.deriv(mu)))
        eta = terms @ theta
    slopes = vectors @ theta[1 : 1 + k] / sd
    return np.concatenate([[theta[0] - slopes @ mean], slopes, theta[1 + k :]]), eta


def brute_force(config, frame):
    pca, model = config["pca"], config["model"]
    arrays = [frame[names].to_numpy(float) for names in (pca["columns"], model.get("covariates", []))]
    arrays.append(frame[model["response"]].to_numpy(float))
    options = (pca["components"], pca["scale"], sm_family(model["family"], model.get("link")))
    units = frame[model["cluster"]].to_numpy() if "cluster" in model else np.arange(len(frame))
    eta = refit(*arrays, *options)[1]
    kept = [units != unit for unit in np.unique(units)]
    estimates = np.array([refit(*(a[rows] for a in arrays), *options, eta[rows])[0] for rows in kept])
    return np.sqrt((len(estimates) - 1) * estimates.var(axis=0))


def total_errors(config, frame, method):
    results = pcreport.analyze(config, frame)
    assert results.facts.intervals.method == method
    return per_unit(results.coefficients)["std_error"]


CASES = {
    "scaled": settings(covariates=["age"]),
    "unscaled": settings(k=1, scale=False),
    "logit": settings("binomial", covariates=["age"]),
    "probit": settings("binomial", link="probit"),
    "gamma": settings("gamma", 1),
    "collinear": settings("poisson", columns=[*INPUTS, "sum"]),
    "clusters": settings("poisson", cluster="pair", covariates=["age"]),
}


def sample(n):
    frame = simulate(n, seed=3)
    return frame.assign(sum=frame["a"] + frame["d"], pair=frame["c"].rank() // 2)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.without("validation", "retention")
def test_few_units_are_refitted_exactly(case):
    frame = sample(50)
    np.testing.assert_allclose(
        total_errors(CASES[case], frame, "exact"), brute_force(CASES[case], frame), 2e-3
    )


@pytest.mark.parametrize("refits", [0, 20])
@pytest.mark.parametrize("case", CASES)
@pytest.mark.without("validation", "retention")
def test_one_pass_is_close_to_the_jackknife(case, refits, monkeypatch):
    monkeypatch.setattr("pcreport.inference.jackknife.MAX_REFITS", refits)
    frame = sample(420 if case == "clusters" else 240)
    ours = total_errors(CASES[case], frame, "influence")
    np.testing.assert_allclose(ours, brute_force(CASES[case], frame), rtol=0.015 if refits else 0.03)


@pytest.mark.parametrize("case", ["logit", "clusters"])
@pytest.mark.without("validation", "retention")
def test_slices_of_a_block_part_no_cluster_and_lose_no_row(case, monkeypatch):
    frame = sample(420)
    whole = total_errors(CASES[case], frame, "influence")
    monkeypatch.setattr("pcreport.design.units.block_rows", lambda _: 37)
    np.testing.assert_allclose(total_errors(CASES[case], frame, "influence"), whole, rtol=1e-9)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.without("validation", "retention")
def test_one_pass_with_more_inputs_than_rows(scale):
    random = np.random.default_rng(0)
    factor = random.normal(size=(205, 1))
    frame = pd.DataFrame(factor * random.uniform(0.5, 2, 210) + random.normal(size=(205, 210))).add_prefix(
        "x"
    )
    config = settings(k=1, scale=scale, columns=frame.columns, top={"scenarios": []})
    frame["gaussian"] = factor[:, 0] + 0.2 * random.normal(size=205)
    np.testing.assert_allclose(
        total_errors(config, frame, "influence"), brute_force(config, frame), rtol=0.05
    )


@pytest.mark.without("validation", "retention")
def test_an_outlier_is_refitted_exactly():
    frame = simulate(240)
    frame.loc[0, ["a", "gaussian"]] = 25, 9
    np.testing.assert_allclose(
        total_errors(settings(), frame, "influence"), brute_force(settings(), frame), 0.02
    )


@pytest.mark.parametrize("cluster", [{}, {"cluster": "firm"}])
@pytest.mark.parametrize(
    ("level", "lacking"),
    [("zone", ["group[zone]"]), ("area", ["Intercept", "group[north]", "group[south]", "group[west]"])],
)
def test_a_level_that_occurs_once_has_no_total_interval_and_the_rest_keep_theirs(level, lacking, cluster):
    frame = simulate(120)
    frame.loc[0, "group"] = level
    config = settings(k=5, covariates=["group"], **cluster)
    results = pcreport.analyze(config, frame)
    errors = per_unit(results.coefficients)["std_error"]
    assert errors.index[errors.isna()].tolist() == lacking
    assert codes(results)["no_total_interval"] == "note"
    assert "rests on a single" in finding(results, "no_total_interval")["message"]
    np.testing.assert_allclose(errors[INPUTS], total_errors(config, frame[1:], "exact")[INPUTS], rtol=0.04)


def test_an_input_that_one_row_alone_moves_has_no_total_interval():
    frame = simulate(40).assign(a=lambda f: (f.index == 0) * 1)
    errors = total_errors(settings(k=5), frame, "influence")
    assert errors.index[errors.isna()].tolist() == ["a"]


def test_total_intervals_cover_where_fixed_ones_do_not():
    path = Path(__file__).parents[2] / "benchmarks" / "coverage.py"
    spec = importlib.util.spec_from_file_location("simulation", path)
    spec.loader.exec_module(simulation := importlib.util.module_from_spec(spec))
    draw = partial(simulation.independent, "gaussian", 500)
    clear, tied = (simulation.coverage(draw, 80, k=k).loc[simulation.INPUTS].mean() for k in (2, 3))
    # So few runs leave a standard error of about 0.015.
    assert clear["total"] == pytest.approx(0.95, abs=0.03)
    assert tied["total"] >= 0.92 > 0.9 > tied["fixed"]


def test_coded_levels_give_what_their_indicators_give(monkeypatch):
    frame = simulate(700).assign(zone=lambda own: "z" + (own["firm"] % 12).astype(str))
    config = settings("poisson", covariates=["zone", "age"], exposure="time")
    coded = pcreport.analyze(config, frame)
    assert coded.model.design.has_codes
    monkeypatch.setattr("pcreport.design.design.FEWEST_CODED", 99)
    assert_same_tables(pcreport.analyze(config, frame), coded)
