import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import pcreport
from pcreport.design.dataset import load_dataset
from pcreport.design.sampling import Sampling
from pcreport.fitting import glm, refits

pytestmark = pytest.mark.without("dependence", "retention")


def test_shared_steps_wait_for_a_rare_level(monkeypatch):
    random, n = np.random.default_rng(0), 20_000
    frame = pd.DataFrame(random.normal(size=(n, 3))).add_prefix("x")
    frame["level"], frame["y"] = random.choice(list("abcdefghijkl"), n), random.binomial(1, 0.3, n)
    frame.loc[:8, "level"], frame.loc[:8, "y"] = "rare", [1] + [0] * 8
    model = {"response": "y", "family": "binomial", "covariates": ["level"]}
    config = {"pca": {"columns": ["x*"], "components": 2}, "model": model}

    def held_out():
        table = pcreport.analyze(config, frame).observed_expected
        return table.loc[table["level"] == "rare", "expected"].item()

    by_shared_steps = held_out()
    monkeypatch.setattr("pcreport.fitting.refits._MANY_ROWS", n + 1)
    monkeypatch.setattr("pcreport.validation.held_out.SIDE_FIT", 1e-12)
    assert by_shared_steps == pytest.approx(held_out(), rel=2e-5)


def counted(monkeypatch, module, name):
    calls, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(1) or original(*arguments))
    return calls


def counts(seed, n):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n, 3)) + random.normal(size=(n, 1))).add_prefix("x")
    frame["y"] = random.poisson(np.exp(1 + frame @ [0.2, 0.1, -0.1]))
    return {
        "pca": {"columns": ["x*"], "components": 1},
        "model": {"response": "y", "family": "poisson"},
    }, frame


def test_a_fold_that_hardly_moves_takes_one_step_and_lands_on_its_estimate(monkeypatch):
    config, frame = counts(0, 20_000)
    monkeypatch.setattr("pcreport.validation.held_out.COSTLY_ROWS", 1)
    passes = counted(monkeypatch, refits, "_scores")
    results = pcreport.analyze(config, frame)
    assert not passes
    rows = Sampling.of(
        load_dataset(results.config, frame).rows, results.model.design, results.config.settings.seed, 10
    )
    block, predictor = rows.sample, results.facts.validation.predictor
    x = sm.add_constant(block.columns(results.model.design.input_names) - results.model.design.center[1:])
    for fold, (_, coefficients) in predictor.fits.items():
        kept = ~fold.held(block)
        theirs = sm.GLM(block.observed.y[kept], x[kept], sm.families.Poisson()).fit()
        assert (
            np.abs((coefficients[predictor.names.index("all_inputs")] - theirs.params) / theirs.bse).max()
            < 0.01
        )


def test_a_fold_that_loses_an_outlier_takes_more_steps(monkeypatch):
    config, frame = counts(0, 20_000)
    frame.loc[0, "y"] = 3_000
    monkeypatch.setattr("pcreport.validation.held_out.COSTLY_ROWS", 1)
    passes = counted(monkeypatch, refits, "_scores")
    pcreport.analyze(config, frame)
    assert passes


def test_on_costly_data_no_pass_only_confirms_the_estimate(monkeypatch):
    passes, spared = counted(monkeypatch, glm, "_step_sums"), 0
    for seed in range(4):
        config, frame = counts(seed, 3_000)
        frame["y"] = frame["y"] + seed * (frame["x0"] > 0)
        config["pca"]["components"] = 3
        for rows, sign in ((10**9, 1), (1, -1)):
            monkeypatch.setattr(glm, "COSTLY_ROWS", rows)
            passes.clear()
            ours = pcreport.fit(config, frame).coefficients
            spared += sign * len(passes)
        x = sm.add_constant(frame.iloc[:, :3] - frame.iloc[:, :3].mean())
        theirs = sm.GLM(frame["y"], x, sm.families.Poisson()).fit(tol=1e-13)
        assert np.abs((ours - theirs.params) / theirs.bse).max() < 1e-5
    assert spared


def test_a_fit_stops_once_every_row_is_on_its_own_side(monkeypatch):
    config, frame = counts(0, 200)
    config["model"]["family"], frame["y"] = "binomial", (frame.iloc[:, :3].sum(axis=1) > 0) * 1
    config["pca"]["components"], passes = 3, counted(monkeypatch, glm, "_step_sums")
    with pytest.raises(pcreport.InputError, match="separate completely"):
        pcreport.fit(config, frame)
    assert len(passes) < 20


def test_light_weights_are_not_taken_for_separation():
    config, frame = counts(0, 200)
    config["model"] |= {"family": "binomial", "weights": "w"}
    frame = frame.assign(y=(frame["y"] > 2) * 1, w=1.0)
    light = pcreport.fit(config, frame.assign(w=1e-4)).coefficients
    assert light == pytest.approx(pcreport.fit(config, frame).coefficients)
