"""Scenarios and curves, against predictions made by hand from the model's equation."""

import numpy as np
import pandas as pd
import pytest
from support import INPUTS, codes, per_unit, settings, simulate, sm_family, sm_fit

import pcreport

pytestmark = pytest.mark.without("dependence", "validation", "retention")

DATA = simulate()
SCENARIOS = {
    "by": {"change": {"a": {"by": 1}}},
    "by_sd": {"change": {"b": {"by_sd": 0.5}}},
    "percent": {"change": {"b": {"by_percent": 5}}, "baseline": "observed"},
    "level": {
        "change": {"group": {"to": "south"}, "a": {"to": 10.5}},
        "baseline": {"group": "north", "c": 5.1},
    },
    "follow": {"change": {"a": {"by": 1}, "d": {"by": -2}}, "others": "follow"},
    "along": {"component": {"PC1": 1}},
    "against": {"change": {"a": {"by": 1.5}, "c": {"by": -0.75}}},
    "far": {"change": {"a": {"by": 3}}, "baseline": "observed"},
}


@pytest.fixture(scope="module")
def results():
    top = {
        "variables": {"b": {"transform": "log(x)"}},
        "scenarios": [{"name": name, **spec} for name, spec in SCENARIOS.items()],
        "curves": [{"variable": "b", "anchor": 18, "values": [18, 22]}],
    }
    return pcreport.analyze(settings("poisson", covariates=["group"], exposure="time", top=top), DATA)


def estimates(results, name):
    return results.scenarios.query("scenario == @name").set_index("quantity")["estimate"]


def rate(results, record, **changes):
    b, record = results.model.equation, record | changes
    level = sum(b[f"group[{name}]"] * record[name] for name in ("south", "west"))
    return np.exp(
        b["Intercept"] + level + sum(b[n] * (np.log(record[n]) if n == "b" else record[n]) for n in INPUTS)
    )


ROWS = dict(DATA[INPUTS].join(pd.get_dummies(DATA["group"])).items())
MEANS = {name: column.mean() for name, column in ROWS.items()}


def test_single_records(results):
    north = MEANS | {"south": 0, "west": 0, "c": 5.1}
    pairs = {
        "by": (MEANS, {"a": MEANS["a"] + 1}),
        "by_sd": (MEANS, {"b": MEANS["b"] + DATA["b"].std() / 2}),
        "level": (north, {"south": 1, "a": 10.5}),
    }
    for name, (record, changes) in pairs.items():
        before, after = rate(results, record), rate(results, record, **changes)
        expected = [np.log(after / before), after / before, before, after, after - before]
        assert estimates(results, name).tolist() == pytest.approx(expected)


def test_the_observed_baseline_averages_by_exposure(results):
    before, after = (
        np.average(rate(results, ROWS, b=ROWS["b"] * f), weights=DATA["time"]) for f in (1, 1.05)
    )
    assert estimates(results, "percent")[["before", "after"]].tolist() == pytest.approx([before, after])
    expected = [rate(results, MEANS), before, DATA["poisson"].sum() / DATA["time"].sum()]
    assert results.baselines["estimate"].tolist() == pytest.approx(expected)


def test_others_follow_their_regression_on_the_changed_inputs(results):
    moves = results.moves.query("scenario == 'follow'").set_index("variable")
    for name, column in {"b": np.log(DATA["b"]), "c": DATA["c"], "e": DATA["e"]}.items():
        slopes = sm_fit(column, DATA[["a", "d"]], sm_family("gaussian")).params[1:]
        assert moves["move"][name] == pytest.approx(slopes @ [1, -2])
    assert moves.index[moves["transformed"]].tolist() == ["b"]
    change = moves["move"] @ pd.Series(results.model.equation)[moves.index]
    assert estimates(results, "follow")["link_change"] == pytest.approx(change)


def test_a_move_along_a_component_moves_that_score_alone(results):
    assert results.routes.query("scenario == 'along'")["move"].tolist() == pytest.approx([1, 0])
    assert estimates(results, "along")["link_change"] == pytest.approx(results.terms["estimate"][1])
    weight = results.loadings.set_index(["variable", "component"])["weight"]["d", "PC1"]
    move = results.moves.set_index(["scenario", "variable"])["move"]["along", "d"]
    assert move == pytest.approx(weight * DATA["d"].std())


def test_routes_sum_to_the_change(results):
    sums = results.routes.groupby("scenario")["link_change"].sum().to_dict()
    assert sums == pytest.approx({name: estimates(results, name)["link_change"] for name in SCENARIOS})


def test_only_unusual_records_are_off_pattern(results):
    assert results.patterns.query("off_pattern")["scenario"].tolist() == ["against", "far"]
    assert codes(results)["off_pattern_scenario"] == "warning"


def test_an_anchored_band_is_zero_at_the_anchor_and_grows_with_the_coefficient(results):
    band = results.curves.query("quantity == 'link_change'")
    error = per_unit(results.coefficients)["std_error"]["b"]
    assert band["std_error"].tolist() == pytest.approx([0, error * np.log(22 / 18)])


def test_an_anchors_cost_is_its_average_variance_over_the_best(results):
    logs, anchors = np.log(DATA["b"]), results.anchors.set_index("anchor")
    assert anchors["value"]["best"] == pytest.approx(logs.mean())
    for _, anchor in anchors.drop("best").iterrows():
        cost = np.mean((logs - np.log(anchor["value"])) ** 2) / logs.var(ddof=0)
        assert anchor["variance_factor"] == pytest.approx(cost)


@pytest.mark.parametrize(("family", "link"), [("binomial", "logit"), ("gamma", "inverse")])
def test_intervals_follow_the_delta_method(family, link):
    frame = simulate(effects=(0.05, 0.05, 0, -0.05, 0))
    top = {"scenarios": [{"name": "all", "change": {"a": {"by": 1}}, "baseline": "observed"}]}
    ours = pcreport.analyze(settings(family, 5, link=link, top=top), frame).scenarios.set_index("quantity")
    theirs = sm_fit(frame[family], frame[INPUTS], sm_family(family, link))

    def quantities(b):
        before, after = (
            theirs.family.link.inverse(b[0] + frame[INPUTS] @ b[1:] + by * b[1]).mean() for by in (0, 1)
        )
        return np.array([before, after, after - before])

    gradients = np.array(
        [quantities(theirs.params + h) - quantities(theirs.params - h) for h in 1e-7 * np.eye(6)]
    )
    errors = np.sqrt(np.diag(gradients.T @ theirs.cov_params() @ gradients)) / 2e-7
    np.testing.assert_allclose(ours["std_error_fixed"][["before", "after", "difference"]], errors, rtol=1e-5)
    assert (ours["conf_low"] < ours["estimate"]).all()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"change": {"group": {"by": 1}}}, "is a category"),
        ({"change": {"group": {"to": "suoth"}}}, "Did you mean 'south'"),
        ({"change": {"a": {"to": "high"}}}, "Give a number"),
        ({"change": {"b": {"by": -100}}}, "transform has no value"),
        ({"change": {"group": {"to": "west"}}, "others": "follow"}, "follow needs"),
    ],
)
def test_a_scenario_that_makes_no_sense_is_refused(spec, message):
    top = {"variables": {"b": {"transform": "log(x)"}}, "scenarios": [{"name": "odd", **spec}]}
    with pytest.raises(pcreport.InputError, match=rf"scenarios\[1\].*{message}"):
        pcreport.analyze(settings(covariates=["group"], top=top), DATA)


def test_a_level_that_looks_like_a_number_is_set_as_typed(tmp_path):
    frame = simulate().replace({"group": {"north": "1.1", "south": "1.10", "west": "v2"}})
    (tmp_path / "config.yaml").write_text(
        "pca: {columns: [a, b], components: 1}\n"
        "variables: {group: {type: category}}\n"
        "model: {response: gaussian, family: gaussian, covariates: [group]}\n"
        "scenarios: [{name: up, change: {group: {to: 1.10}, a: {to: 10.50}}, baseline: {group: 1.1}}]\n",
        "utf-8",
    )
    moves = pcreport.analyze(tmp_path / "config.yaml", frame).moves.set_index("variable")
    assert (moves.at["group", "level"], moves.at["a", "after"]) == ("1.10", 10.5)


def test_scenarios_keep_their_order_though_those_on_one_baseline_share_a_pass(results):
    for table in (results.scenarios, results.moves, results.routes):
        assert list(dict.fromkeys(table["scenario"])) == list(SCENARIOS)
