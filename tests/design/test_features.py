"""Products with inputs that are left uncentred, against the centred columns written out."""

import numpy as np
import pandas as pd
import pytest

from pcreport.config.loader import load_config
from pcreport.design.dataset import load_dataset
from pcreport.design.features import FeatureColumns


@pytest.mark.parametrize("covariates", [[], ["age"], ["zone", "age"]])
@pytest.mark.parametrize(("mean", "is_copied"), [(20, False), (1e9, True)])
def test_products_are_those_of_the_centred_columns(covariates, mean, is_copied):
    random = np.random.default_rng(len(covariates))
    frame = pd.DataFrame(random.normal([mean, -3, 0, 40, 0], size=(300, 5)), columns=[*"abc", "age", "y"])
    frame["zone"] = random.choice(list("abcdefghi"), 300)
    model = {"response": "y", "family": "gaussian", "covariates": covariates}
    dataset = load_dataset(
        load_config({"pca": {"columns": [*"abc"], "components": 1}, "model": model}), frame
    )
    block = dataset.rows.gather(lambda block: block)
    features, before = FeatureColumns.of(dataset.design, block), block.numbers.copy()
    plain = [frame[[*"abc"]], *(pd.get_dummies(frame[[name]], drop_first=True) for name in covariates)]
    x = np.column_stack([np.ones(300), *plain]).astype(float) - dataset.design.center
    b, w, projection = (
        random.normal(size=(2, x.shape[1])),
        random.uniform(size=300),
        random.normal(size=(3, 2)),
    )
    scored = np.column_stack([x[:, 0], x[:, 1:4] @ projection, x[:, 4:]])
    pairs = [
        (features.times(b), b @ x.T),
        (features.times(b[0]), x @ b[0]),
        (features.transposed_times(w), w @ x),
        (features.transposed_times(b @ x.T), b @ x.T @ x),
        (features.sandwich(w).whole(), (x.T * w) @ x),
        (features.whole.dense(), x),
        (features.crossed(features.projected(projection), w), (scored.T * w) @ x[:, 1:4]),
        (features.projected(projection).dense(), scored),
        (features.projected(projection, with_covariates=False).dense(), scored[:, :3]),
        (block.numbers, before),
    ]
    for ours, theirs in pairs:
        np.testing.assert_allclose(ours, theirs, atol=1e-10, rtol=0)
    assert np.shares_memory(features.inputs, block.numbers) != is_copied
