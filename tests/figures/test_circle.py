import numpy as np
import pytest

from pcreport.figures.kinds.circle import circle
from pcreport.figures.palette import Palette


@pytest.mark.parametrize("seed", range(40))
def test_labels_never_overlap_however_the_arrows_bunch(seed, assert_tidy):
    random = np.random.default_rng(seed)
    count = random.integers(1, 29)
    angles = random.normal(random.integers(8) * np.pi / 4, random.choice([0, 0.05, 3]), count)
    tips = np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0, 1, (count, 1))
    labels = [f"{'Wide word ' * random.integers(8)}#{at}" for at in range(count)]
    sheet = circle(
        Palette.of("#17456b"), correlations=tips, labels=labels, roles=["input"] * count, arrows=True,
        titles=["PC1", "PC2"],
    )  # fmt: skip
    assert_tidy(sheet)
    assert sum("#" in label.text for label in sheet.labels) == count
