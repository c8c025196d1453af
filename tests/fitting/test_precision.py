"""Each quick route gives the digits that it promises. The data are simulated."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

import symlsq
from symlsq.numeric.extended import EXTENDED

LAST_DIGIT = {"rel": 4e-16, "abs": 0}


def decimals(values, places=4):
    return [f"{value:.{places}f}" for value in values]


def exact_solution(rows, y, covariance=None):
    """The estimates and (AᵀC⁻¹A)⁻¹, by mpmath. The caller sets its precision."""
    A, y = mpmath.matrix(rows), mpmath.matrix(y)
    weighted = A.T if covariance is None else A.T * mpmath.matrix(covariance) ** -1
    inverse = (weighted * A) ** -1
    return [float(each) for each in inverse * weighted * y], inverse


@pytest.mark.parametrize("seed", range(12))
def test_a_small_linear_fit_has_every_digit(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 4, 25) + seed % 4 * 3
    table = {"x": decimals(x), "y": decimals(1 + x + np.sin(x) + random.normal(0, 0.1, 25))}
    fit = symlsq.fit("y = a + b*x + c*sin(x)", table, sigma=1)
    with mpmath.workdps(40):
        rows = [[1, t, mpmath.sin(t)] for t in map(mpmath.mpf, table["x"])]
        estimates, inverse = exact_solution(rows, list(map(mpmath.mpf, table["y"])))
    assert list(fit.parameters.values()) == pytest.approx(estimates, **LAST_DIGIT)
    assert fit.covariance == pytest.approx(np.array(inverse.tolist(), float), rel=1e-14)


@pytest.mark.skipif(EXTENDED.epsilon > 1e-18, reason="long doubles are doubles here")
def test_a_plain_line_needs_only_long_doubles():
    fit = symlsq.fit("y = a + b*x", {"x": [0, 1, 2], "y": [1, 2, 4]})
    assert fit.parameters == {"a": 5 / 6, "b": 3 / 2}
    assert fit.solution.precision.startswith(EXTENDED.name)


def test_a_formula_that_cancels_is_not_left_to_long_doubles():
    random = np.random.default_rng(0)
    t = [f"{1_700_000_000 + k}.{random.integers(1000):03}" for k in range(20)]
    y = decimals(2 + np.arange(20) + random.normal(size=20))
    fit = symlsq.fit("y = a + b*(t - 1700000000)", {"t": t, "y": y})
    A = sp.Matrix([[1, sp.Rational(each) - 1_700_000_000] for each in t])
    expected = A.solve_least_squares(sp.Matrix(list(map(sp.Rational, y))))
    assert list(fit.parameters.values()) == pytest.approx(list(map(float, expected)), **LAST_DIGIT)


@pytest.mark.parametrize("reach", [0.5, 3, 1e4])
def test_a_small_covariance_costs_no_digits(reach):
    x, random = np.arange(12.0), np.random.default_rng(0)
    C = np.exp(-abs(x - x[:, None]) / reach)
    y = 1 + x + np.linalg.cholesky(C) @ random.normal(size=12)
    fit = symlsq.fit("y = a + b*x", {"x": x, "y": y}, covariance=C)
    with mpmath.workdps(40):
        estimates, _ = exact_solution([[1, t] for t in x], y.tolist(), C.tolist())
    assert list(fit.parameters.values()) == pytest.approx(estimates, **LAST_DIGIT)


def test_a_covariance_of_several_blocks():
    x, random = np.arange(150.0), np.random.default_rng(0)
    C, y = 0.9 ** abs(x - x[:, None]), 1 + x + random.normal(size=150)
    A = np.column_stack([x**0, x])
    expected = np.linalg.solve(A.T @ np.linalg.solve(C, A), A.T @ np.linalg.solve(C, y))
    fit = symlsq.fit("y = a + b*x", {"x": x, "y": y}, covariance=C)
    assert list(fit.parameters.values()) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("likeness", [0, 20, 1e4])
def test_many_columns(likeness):
    random = np.random.default_rng(0)
    A = random.integers(-9, 10, (1500, 30)) + int(likeness) * random.integers(-9, 10, (1500, 1))
    y = A @ np.arange(1, 31) + random.integers(-9, 10, 1500)
    table = {f"x{k}": A[:, k] for k in range(30)} | {"y": y}
    fit = symlsq.fit("y = " + " + ".join(f"b{k}*x{k}" for k in range(30)), table)
    with mpmath.workdps(40):  # the sums of these integers are exact
        expected = mpmath.lu_solve(mpmath.matrix((A.T @ A).tolist()), (A.T @ y).tolist())
    assert list(fit.parameters.values()) == pytest.approx(list(map(float, expected)), rel=1e-10)


def test_steps_fall_back_on_qr_where_the_normal_equations_fail():
    t = 1000 + np.linspace(0, 0.1, 40)
    y = np.sqrt(3 + 2 * (t - 1000) + 5 * (t - 1000) ** 2)
    start = {"a": 4_998_003.1, "b": -9998, "c": 5}
    fit = symlsq.fit("y = sqrt(a + b*t + c*t^2)", {"t": t, "y": y}, start=start)
    assert fit.is_unique and "normal equations" not in fit.solution.method
    assert fit.parameters == pytest.approx({"a": 4_998_003, "b": -9998, "c": 5}, rel=1e-10)


def kepler(M):
    u = M
    for _ in range(40):
        u = M + 0.25 * np.sin(u)
    return u


X = np.linspace(0, 10, 8000)
WITHOUT_NOISE = {
    "y = a*exp(-b*x) + c": (2 * np.exp(-X / 4), {"a": 2, "b": 0.25}),
    "y = a*sin(b*x) + c": (2 * np.sin(1.25 * X), {"a": 2, "b": 1.25}),
    "y = where(x < 4, a*x, exp(-b*x)) + c": (
        np.where(X < 4, X, np.exp(-X / 4)),
        {"a": 1, "b": 0.25},
    ),
    "u := root(u - b*sin(u) = x, x); y = a*cos(u) + c": (np.cos(kepler(X)), {"a": 1, "b": 0.25}),
    "y = a*exp(1j*x)/(1 + 1j*b*x) + c": (np.exp(1j * X) / (1 + 0.25j * X), {"a": 1, "b": 0.25}),
}


@pytest.mark.parametrize("formula", WITHOUT_NOISE)
def test_a_large_table_without_noise_is_refined_in_pairs_of_doubles(formula):
    y, truth = WITHOUT_NOISE[formula]
    start = {name: 1.01 * value for name, value in truth.items()} | {"c": 0.01}
    fit = symlsq.fit(formula, {"x": X, "y": y}, start=start, real=list(start))
    assert fit.solution.precision.startswith("106-bit")
    assert fit.parameters == pytest.approx(truth | {"c": 0}, abs=1e-15)
    assert fit.stderr["c"] < 1e-17


def test_pairs_find_the_trace_that_rounding_leaves_in_the_data():
    y = X / 3  # rounded, so that the intercept is some 1e-19
    fit = symlsq.fit("y = a + x/b", {"x": X, "y": y}, start={"a": 0.1, "b": 2.9})
    u, v = ([Fraction(each) for each in column] for column in (X, y))
    n, su, sv = len(u), sum(u), sum(v)
    slope = (n * sum(map(Fraction.__mul__, u, v)) - su * sv) / (n * sum(t * t for t in u) - su**2)
    assert fit.parameters["a"] == pytest.approx(float((sv - slope * su) / n), rel=1e-8, abs=0)


def test_a_complex_logarithm_is_left_to_balls():
    z = 1 + 1j * X[::2]
    start = {"a": 2.1, "b": 1.1, "c": 0.1}
    table = {"x": X[::2], "y": 2 * np.log(z)}
    fit = symlsq.fit("y = a*log(1 + 1j*b*x) + c", table, start=start, real=list(start))
    assert fit.parameters == pytest.approx({"a": 2, "b": 1, "c": 0}, abs=1e-15)
