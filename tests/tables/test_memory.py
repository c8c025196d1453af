from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sympy as sp

from symlsq.errors import LimitError, OptionError, TableError
from symlsq.tables.memory import with_columns
from symlsq.tables.numbers import exact_number
from symlsq.tables.reading import read_table

BIG = 2**53 + 1


def column(data):
    return read_table({"x": data}).column("x")


@pytest.mark.parametrize(
    ("data", "expected", "is_binary"),
    [
        ([0.1, 2], [Fraction(0.1), 2], True),
        (np.float32([0.1]), [Fraction(13421773, 2**27)], True),
        (range(2), [0, 1], True),
        (np.array([True, False]), [1, 0], True),
        ([BIG, 0.5], [BIG, Fraction(1, 2)], False),
        ([10**30], [10**30], False),
        (np.array([-BIG]), [-BIG], False),
        (pd.Series([BIG], dtype="Int64"), [BIG], False),
        (["0.1", 0.1, Decimal("0.1")], [Fraction(1, 10), Fraction(0.1), Fraction(1, 10)], False),
        ([Fraction(1, 3), sp.Rational(2, 7), "1/3"], [Fraction(n, 21) for n in (7, 6, 7)], False),
        (np.array(["1.234", " 2 "]), [Fraction(617, 500), 2], False),
        ([mpmath.mpf(0.25), sp.Float(0.5)], [Fraction(1, 4), Fraction(1, 2)], False),
    ],
)
def test_values_are_exact(data, expected, is_binary):
    assert column(data).exact() == expected
    assert column(data).values.tolist() == [float(value) for value in expected]
    assert column(data).is_binary is is_binary


def test_doubles_are_not_copied():
    x = np.arange(5.0)
    table = read_table({sp.Symbol("x"): x})
    assert table.column("x").values is x
    assert table.complete(["x"])[0] is table
    assert read_table(table) is table


@pytest.mark.parametrize(
    "data",
    [
        [1, None, 3],
        [1.0, float("nan"), 3.0],
        ["1", "n/a", Decimal(3)],
        np.ma.array([1, 2, 3], mask=[False, True, False]),
        pd.Series([1, None, 3], dtype="Float64"),
        pd.Series(["1", None, "3"]),
        [1 + 0j, None, 3],
    ],
)
def test_gaps(data):
    table, left_out = read_table({"x": data}).complete(["x"])
    assert (table.column("x").real.exact(), left_out.tolist()) == ([1, 3], [1])
    assert table.place(1) == "row 3"


@pytest.mark.parametrize(
    "data", [[0, 1, 1j], ["0", "1", "1j"], [0, 1, sp.I], [0, 1, mpmath.mpc(0, 1)], [0j, 1.0, 1j]]
)
def test_complex(data):
    assert column(data).values.tolist() == [0, 1, 1j]
    assert column(data).imag.exact() == [0, 0, 1]


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame({"x": [1, 2], "junk": [[], {}]}, index=[7, 3]),
        pd.DataFrame({"x": [1, 2], "y": [3, 4]}).set_index("x"),
        np.array([(1, 3.0), (2, 4.0)], dtype=[("x", int), ("y", float)]),
        pa.table({"x": [1, 2]}),
    ],
)
def test_containers(data):
    table = read_table(data)
    assert (table.column("x").exact(), table.labels("x")) == ([1, 2], ["1", "2"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": [1, 2], "y": [1]}, "length 1, but the table.s is 2"),
        ({"x": [1.0, np.inf]}, "row 2: the value is infinite"),
        ({"x": [1, "two"]}, "row 2: 'two' is not a number"),
        ({"x": [1, object()]}, "row 2: .* is not a finite real number"),
        ({"x": np.ones((2, 2))}, "one value for each row"),
        ({"x": {1, 2}}, "one value for each row"),
        ({"x": ["1,234"]}, "--decimal"),
        ({"y": [1]}, "no column 'x'"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "Several columns"),
        ([[1, 2]], "mapping of columns"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(TableError, match=message):
        read_table(data).column("x")


def test_with_columns_and_single_values():
    table = read_table({"g": 9.8, "x (m)": [1, 2, 3]}).take([2, 0])
    table = with_columns(table, {"w": ["0.1", "0.2"], "u": table.column("x (m)")})
    assert table.column("g").values.tolist() == [9.8, 9.8]
    assert (table.column("u").exact(), table.column("u").unit) == ([3, 1], "m")
    assert table.column("w").exact(slice(1, None)) == [Fraction(1, 5)]


def test_exact_number():
    assert exact_number(" −1.5D-3 ") == Fraction(-3, 2000)
    assert exact_number("9" * 5000) == 10**5000 - 1
    for bad in ("", "1/0", "nan", "1_0", float("inf"), mpmath.inf, 1j, None, Decimal("NaN")):
        with pytest.raises(OptionError):
            exact_number(bad)
    for huge in ("1e999999999", Decimal("1e-999999"), "1" * 30_000, mpmath.mpf("1e999999999")):
        with pytest.raises(LimitError):
            exact_number(huge)
