import numpy as np
import pytest

from pcreport.figures import cloud


def count(places, classes, counts, *, private=False):
    return cloud.cells(places, classes, counts, [(-6, 6), (-6, 6)], across=12, aspect=1, private=private)


def test_each_row_counts_in_the_nearest_cell():
    random = np.random.default_rng(1)
    places, counts = random.normal(size=(500, 2)), random.integers(1, 4, 500).astype(float)
    cells = count(places, np.zeros(500, dtype=int), counts)
    nearest = np.linalg.norm(places[:, None] - cells["places"], axis=2).argmin(axis=1)
    assert cells["counts"] == pytest.approx(np.bincount(nearest, counts))


def test_private_cells_need_five_rows_of_a_class_whatever_their_frequency():
    classes, counts = np.repeat([0, 1, 2], [40, 5, 4]), np.repeat([1.0, 1, 100], [40, 5, 4])
    cells = count(np.zeros((49, 2)), classes, counts, private=True)
    assert (cells["classes"].tolist(), cells["hidden"]) == ([0, 1], 4)


def test_nested_classes_show_areas_in_proportion_to_their_counts():
    outlines, layers = cloud.hexagons(count(np.zeros((10, 2)), np.repeat([0, 1], [2, 8]), np.ones(10)))
    inner, outer = np.ptp(outlines[..., 0], axis=1) ** 2
    assert inner / outer == pytest.approx(0.2)
    assert layers.tolist() == [1, 0]
