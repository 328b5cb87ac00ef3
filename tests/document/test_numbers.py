import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcreport.document import numbers

SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")


def read(text):
    return float(text.replace("\u00a0×\u00a010", "e").translate(SUPERSCRIPTS).replace(",", ""))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (-0.012345, "−0.0123"),
        (9.996, "10.0"),
        (1234567.8, "1,234,568"),
        (0.00001, "0.0000100"),
        (1.5e-9, "1.50\u00a0×\u00a010⁻⁹"),
        (math.nan, "–"),
        (None, "–"),
    ],
)
def test_number(value, text):
    assert numbers.number(value) == text


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ((1.9312, 1.7104, 2.1877), ("1.93", "1.71", "2.19")),
        ((180796.06, 177902.3, 183689.8), ("180,800", "177,900", "183,700")),
        ((0.11113, 0.00417, 0.78869), ("0.11", "0.0042", "0.79")),
        ((-0.25, -0.4996, -0.0004), ("−0.25", "−0.50", "−0.0004")),
        ((2.5, math.nan, math.nan), ("2.50", "", "")),
        ((1.0, 1.0, 1.0), ("1.00", "1.00", "1.00")),
    ],
)
def test_an_estimate_is_rounded_with_its_interval(values, texts):
    assert numbers.interval(*values) == texts


def test_shares_and_p_values_are_never_rounded_to_certainty():
    assert [numbers.percent(s) for s in (0, 0.0004, 0.456, 0.9996, 1)] == ["0%", "<1%", "46%", ">99%", "100%"]
    assert [numbers.p_value(p) for p in (1e-30, 0.0432, 0.31, 0.9999)] == ["<0.001", "0.043", "0.31", ">0.99"]


def test_private_counts_under_five_are_hidden():
    assert [numbers.count(n, private=True) for n in (0, 1, 4, 5)] == ["0", "<5", "<5", "5"]


def test_units():
    assert numbers.with_unit("−300", "$") == "−$300"
    assert numbers.with_unit("12", "%") == "12%"
    assert numbers.with_unit("10", "years") == "10\u00a0years"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.floats(-1e15, 1e15), st.floats(1e-12, 1e9))
def test_printed_intervals_are_clean_and_close(estimate, arm):
    values = (estimate, estimate - arm, estimate + arm)
    for value, text in zip(values, numbers.interval(*values), strict=True):
        assert not re.search(r"e|nan|inf|-|^−0(\.0+)?$", text)
        assert abs(read(text) - value) <= max(0.11 * arm, 0.005 * abs(value))


def test_values_next_to_a_bound_read_neither_as_the_bound_nor_as_a_power_of_ten():
    assert numbers.alike([0, 1, 1.4e-8, 1 - 1e-9]) == ["0.00", "1.00", "<0.0001", ">0.9999"]
    assert numbers.interval(1.00000057, 1.00000009, 1.00000104) == ("1.00000057", "1.00000009", "1.00000104")
