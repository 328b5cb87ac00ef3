"""The coded design matrix against the same columns written out."""

import numpy as np
import pandas as pd
import pytest

from pcreport.config.loader import load_config
from pcreport.design.dataset import load_dataset
from pcreport.design.evaluate import evaluate
from pcreport.fitting.inverse import solver


def encoded(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.lognormal(size=(400, 4)), columns=["a", "b", "age", "y"])
    for name, levels in {"make": 9, "fuel": 3, "zone": random.integers(8, 20)}.items():
        frame[name] = [f"{name}{code:02}" for code in random.integers(levels, size=400)]
    config = {
        "variables": {"age": {"transform": "log(x)"}, "fuel": {"merge": {"fuel01": ["fuel02"]}}},
        "pca": {"columns": ["a", "b"], "components": 1},
        "model": {"response": "y", "family": "gaussian", "covariates": ["make", "age", "fuel", "zone"]},
    }
    dataset = load_dataset(load_config(config), frame)
    dummies = [
        pd.get_dummies(frame[n].replace("fuel02", "fuel01"), drop_first=True)
        for n in ("make", "fuel", "zone")
    ]
    plain = np.column_stack([frame[["a", "b"]], dummies[0], np.log(frame["age"]), *dummies[1:]]).astype(float)
    matrix = dataset.design.matrix(dataset.rows.gather(lambda block: block))
    return frame, dataset.design, matrix, np.column_stack([np.ones(400), plain - plain.mean(axis=0)]), random


@pytest.mark.parametrize("seed", range(4))
def test_products_are_those_of_the_dummies(seed):
    _, _, matrix, x, random = encoded(seed)
    assert matrix.numbers.shape[1] == 5
    b, w, groups = random.normal(size=(3, x.shape[1])), random.normal(size=400), random.integers(5, size=400)
    halves = [matrix.take(rows).sandwich(w[rows]) for rows in np.split(np.arange(400), [150])]
    pairs = [
        (matrix.dense(), x),
        (matrix.times(b), b @ x.T),
        (matrix.times(b[0]), x @ b[0]),
        (matrix.transposed_times(w), w @ x),
        ((halves[0] + halves[1]).whole(), (x.T * w) @ x),
        (matrix.totals(w, groups, 5), (groups == np.arange(5)[:, None]) * w @ x),
    ]
    for ours, theirs in pairs:
        np.testing.assert_allclose(ours, theirs, atol=1e-10)


@pytest.mark.parametrize("seed", range(4))
def test_a_step_is_that_of_the_dummies(seed):
    _, _, matrix, x, random = encoded(seed)
    w, projection, moved = random.uniform(0.5, 2, 400), random.normal(size=(2, 1)), random.normal(size=2)
    information, terms = matrix.sandwich(w), np.column_stack([x[:, 0], x[:, 1:3] @ projection, x[:, 3:]])
    np.testing.assert_allclose(information.times_inputs(moved), (x.T * w) @ x[:, 1:3] @ moved, atol=1e-10)
    score = random.normal(size=terms.shape[1])
    step = solver(information.projected(projection))(score)
    np.testing.assert_allclose(step, np.linalg.solve((terms.T * w) @ terms, score), atol=1e-10)


@pytest.mark.parametrize("level", ["make00", "make03", "zone00", "zone05", "fuel00"])
def test_there_is_no_step_once_a_levels_rows_are_taken_out(level):
    frame, _, matrix, _, random = encoded(0)
    w, gone = random.uniform(0.5, 2, 400), random.permutation(np.flatnonzero(frame[level[:4]] == level))
    assert solver(matrix.sandwich(w) - matrix.take(gone).sandwich(w[gone])) is None
    assert solver(matrix.sandwich(w) - matrix.take(gone[1:]).sandwich(w[gone[1:]]))


def test_each_terms_formulas_give_its_columns():
    frame, design, _, x, _ = encoded(0)
    columns = {
        name: own.to_numpy() if own.dtype.kind == "f" else pd.Categorical(own) for name, own in frame.items()
    }
    values = [evaluate(tree, columns) for term in design.terms for tree in term.formulas()]
    np.testing.assert_allclose(np.transpose(values), (x + design.center)[:, 1:], atol=1e-12)
