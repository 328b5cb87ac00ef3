"""A config's mistakes come all at once, each with its line and a remedy."""

import pytest
from support import settings, simulate

import pcreport

GIVEN = {
    "variables": {"a": {"mean": 0, "sd": 1}, "b": {"mean": 0, "sd": 1}},
    "eigenvectors": {"PC1": [0.6, 0.8]},
    "coefficients": {"Intercept": 1, "PC1": 2},
}


def assert_listed(tmp_path, lines, encoding="utf-8"):
    """`lines` maps each line of the config to what its message must say, if it has one."""
    (path := tmp_path / "study.yaml").write_text("\r\n".join(lines), encoding, newline="")
    with pytest.raises(pcreport.InputError) as raised:
        pcreport.fit(path, simulate(30))
    expected = {number: text for number, text in enumerate(lines.values(), start=1) if text}
    assert len(raised.value.args) == len(expected), raised.value.args
    for message, (number, text) in zip(raised.value.args, expected.items(), strict=True):
        assert message.startswith(f"study.yaml, line {number}: ")
        assert text in message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_mistakes_of_form_and_of_sense_come_together(tmp_path, encoding):
    lines = {
        "pca:": "",
        "  colums: [a, b]": "Did you mean 'columns'?",
        "  components: kaizer": "Did you mean 'kaiser'?",
        "  scale: no": "Write true or false",
        "response: poisson": "belongs under 'model'",
        "model:": "",
        "  response: poisson": "",
        "  family: poisson": "",
        "  link: logit": "does not suit the poisson family",
        "level: 95": "less than 1",
        "scenarios:": "",
        "  - {name: up, change: {a: {by: 1, to: 2}}}": "exactly one of",
    }
    assert_listed(tmp_path, lines, encoding)


def test_wrong_names_of_columns_come_together(tmp_path):
    lines = {
        "data: {where: tiem > 1}": "Did you mean 'time'?",
        "pca:": "",
        "  columns: [a, b, income]": "no column 'income'",
        "  components: 1": "",
        "  orient: {PC1: age}": "not an input",
        "model: {response: poison, family: poisson, covariates: [age]}": "Did you mean 'poisson'?",
        "scenarios:": "",
        "  - {name: older, change: {agee: {by: 1}}}": "Did you mean 'age'?",
        "  - {name: richer, change: {income: {by: 1}}}": "",
        "curves: [{variable: weight}]": "not an input or covariate",
    }
    assert_listed(tmp_path, lines)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"title": "Nothing"}, "needs a pca section"),
        ({"pca": {"columns": ["a"]}}, "components: this key is required"),
        ({"pca": {"columns": ["a"], "components": "cv"}}, "cv needs a model"),
        ({"pca": {"columns": ["a"], "components": 1, "names": {"PC2": "Size"}}}, "no such component"),
        (settings(k=True), "True is not allowed"),
        (settings(k={"variance": 90}), "less than or equal to 1"),
        (settings("tweedie", power=None), "needs a power"),
        (settings(exposure="time"), "needs the log link"),
        (settings(trials="trials"), "binomial family only"),
        (settings(covariates=["a"]), "List it once"),
        (settings(response="a"), "is the response"),
        (settings(top={"validation": {"folds": 5, "holdout": "a > 1"}}), "not both"),
        (settings(top={"curves": [{"variable": "a"}] * 2}), "used twice"),
        (settings(top={"scenarios": [{"name": "x", "component": {"PC3": 1}}]}), "PC1 to PC2"),
        (settings(top={"variables": {"a": {"type": "category"}}}), "can't be a category"),
        (settings(covariates=["group"], top={"variables": {"group": {"reference": "nrth"}}}), "mean 'north'"),
        (
            settings(covariates=["group"], top={"variables": {"group": {"merge": {"x": ["wst"]}}}}),
            "mean 'west'",
        ),
        (settings(top={"given": GIVEN}), "Keep one of the two"),
        ({"given": GIVEN}, "need a model section"),
        ({"given": GIVEN | {"eigenvectors": {"PC1": [1]}}}, "1 values for 2 inputs"),
        ({"given": GIVEN | {"covariance": [[1]]}, "model": {"family": "gamma"}}, "2 rows of 2"),
    ],
)
def test_a_mistake_is_explained(config, message):
    with pytest.raises(pcreport.InputError, match=message):
        pcreport.fit(config, simulate(30))
