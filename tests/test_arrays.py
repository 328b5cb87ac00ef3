import numpy as np
import pytest

from pcreport.arrays import rows_of, stable_order


@pytest.mark.parametrize("distinct", [3, 400, 10**12])
def test_ties_keep_their_order(distinct):
    values = np.random.default_rng(distinct).integers(distinct, size=500).astype(float)
    assert stable_order(values).tolist() == sorted(range(500), key=values.__getitem__)


@pytest.mark.parametrize("taken", [0, 3, 200])
@pytest.mark.parametrize("part", [slice(None), slice(40, 140)])
def test_rows_come_in_column_major_order_from_a_table_or_a_slice_of_one(part, taken):
    random = np.random.default_rng(taken)
    table, rows = np.asfortranarray(random.normal(size=(150, 7)))[part], random.integers(100, size=taken)
    assert rows_of(table, rows).tolist() == table[rows].tolist()
    assert rows_of(table, rows).flags.f_contiguous
