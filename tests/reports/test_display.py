"""Numbers as a reader sees them."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibayes.display import Span, exact, readable, terminal, with_interval
from calibayes.display.columns import as_given, cells
from calibayes.display.values import rounded


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((1000.025131, 1000.024981, 1000.025281), "1000.02513 (1000.02498 to 1000.02528)"),
        ((3.0351234, 2.3181234, 3.9121234), "3.04 (2.32 to 3.91)"),
        ((0.0000123, -5.6712, 5.6789), "0 (-5.67 to 5.68)"),
        ((2.8312, 0.00012345, 456.78), "2.83 (0.000123 to 457)"),
        ((4.12345e-9, 3.2345e-9, 5.2345e-9), "4.12e-09 (3.23e-09 to 5.23e-09)"),
        ((12_345_678.9, 9_876_543.2, 15_555_555.5), "12,300,000 (9,880,000 to 15,600,000)"),
        ((4.12345e15, 4.1e15, 4.2e15), "4.123e+15 (4.100e+15 to 4.200e+15)"),
        ((2.5, 1.23456, math.inf), "2.5 (1.235 to inf)"),
        ((2.5, math.nan, math.nan), "2.5 (– to –)"),
        ((0.0, 0.0, 0.0), "0 (0 to 0)"),
    ],
)
def test_an_interval_has_the_digits_that_it_needs(numbers, text):
    assert with_interval(*numbers) == text


@given(st.floats(-1e3, 1e3), st.floats(1e-9, 1e3), st.integers(-200, 200))
def test_rounding_moves_no_end_by_more_than_a_twentieth_of_the_half_width(centre, half_width, power):
    lower, upper = (centre - half_width) * 10.0**power, (centre + half_width) * 10.0**power
    shown = [float(text.replace(",", "")) for text in rounded([lower, upper], lower, upper)]
    assert np.abs(np.subtract(shown, [lower, upper])).max() <= 0.0501 * (upper - lower) / 2


def test_the_users_numbers_are_not_rounded():
    assert as_given(1000.025) == exact(1000.025) == "1000.025"
    assert as_given(1000 + 1 / 7) == "1000"
    assert as_given([[20.0, 50.5], [1e6, math.inf]]) == "20, 50.5; 1,000,000, inf"
    assert readable(Span(1000.02498123, 1000.02528123)) == "1000.02498 to 1000.02528"


def test_a_tables_columns():
    frame = pd.DataFrame(
        {
            "estimate": [1000.025131, 0.51234],
            "lower": [1000.024981, 0.31234],
            "upper": [1000.025281, 0.71234],
            "typed": [1000.025, np.nan],
            "close": [1000 + 1 / 70, 1000 + 3 / 70],
            "computed": [1 / 3, 0.1234567],
        }
    )
    shown = dict(cells(frame, given=True))
    assert shown["estimate"] == ["1000.02513", "0.512"]
    assert shown["typed"] == ["1000.025", "–"]
    assert shown["close"] == ["1000.014", "1000.043"]
    assert shown["computed"] == ["0.333", "0.123"]
    assert dict(cells(frame, digits=2))["lower"] == ["1,000", "0.31"]


def test_a_summarys_table_lines_up_and_folds_its_headers():
    assert terminal.table(pd.DataFrame({"group": ["火災", "a"], "n": [5, 10]}), {}).splitlines() == [
        "  group   n",
        "  火災    5",
        "  a      10",
    ]
    wide = pd.DataFrame({f"control_depth_{n}": range(30) for n in range(9)})
    lines = terminal.table(wide, {}).splitlines()
    assert max(map(len, lines)) <= 100
    assert "5 more rows" in lines[-1]


def test_a_summarys_table_folds_long_labels_and_loses_no_word():
    label = "Commercial property in the north-eastern region, without the warehouses on the coast"
    text = terminal.table(pd.DataFrame({"a": [label], "b": [label.upper()], "n": [123456]}), {})
    assert max(map(len, text.splitlines())) <= 100
    assert sorted(text.split()) == sorted(f"a b n {label} {label.upper()} 123456".split())


def test_a_column_of_text_is_no_standard_error():
    assert cells(pd.DataFrame({"x": ["1"], "x_se": ["2"]}), given=True) == [("x", ["1"]), ("x_se", ["2"])]
