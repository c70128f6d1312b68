import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from met.report.numbers import bound_text, number_text


@pytest.mark.parametrize(
    ("value", "kind", "digits", "text"),
    [
        (-0.00001, "difference", 4, "0.0000"), (-0.001, "change", 4, "0.00%"), (-0.0, "score", 4, "0.0000"),
        (-0.0, "number", 4, "0"), (-1e-17, "number", 4, "0"), (-0.00006, "difference", 4, "-0.0001"),
        (4.997e-05, "number", 4, "0.00004997"), (1234567.8, "number", 4, "1,234,568"), (123.4, "number", 2, "123"),
        (0.37214, "score", 3, "0.372"), (53.01, "change", 3, "+53.0%"), (0.5301, "share", 2, "53%"),
        (math.inf, "change", 4, "+∞%"), (1200, "count", 1, "1,200"),
        (0.047, "p", 2, "0.047"), (0.04997, "p", 1, "0.0499"), (0.051, "p", 1, "0.05"), (0.004, "p", 2, "<0.01"),
        (0.0, "p", 4, "<0.0001"),
    ],
)  # fmt: skip
def test_numbers(value, kind, digits, text):
    assert number_text(value, kind, digits) == text


@given(st.floats(0.04, 0.06), st.integers(1, 12))
def test_a_p_value_stays_on_its_side_of_the_level(p, digits):
    assert (float(number_text(p, "p", digits)) < 0.05) == (p < 0.05)


def test_a_bound_is_rounded_up():
    assert [bound_text(0.0003), bound_text(0.00031), bound_text(0.0003, 3)] == ["<0.0003", "<0.0004", "<0.001"]
