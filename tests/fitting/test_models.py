"""Each form of model, each option, and each arithmetic."""

from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import optimize, special

import symlsq
from symlsq.symbolic.functions import FUNCTIONS

LESSONS = Path(__file__).parents[2] / "lessons"
CAMERA = """
dx := x_m - X; dy := y_m - Y; dz := z_m - Z
n2 := a^2 + b^2 + c^2; h := sqrt(a^2 + b^2)
scale := n2/(a*dx + b*dy + c*dz)
across := scale*(b*dx - a*dy)/h
up := scale*(h^2*dz - a*c*dx - b*c*dy)/(h*sqrt(n2))
u_m = cos(theta)*across - sin(theta)*up
v_m = sin(theta)*across + cos(theta)*up
"""
KING = {"x": [0, 1, 1j], "y": [0, 1, 0]}
X = np.linspace(0.1, 3, 15)
WOBBLE = np.sin(37 * X) / 100


@pytest.mark.parametrize("step", [None, "full"])
def test_the_camera_from_its_rough_start(step):
    start = {"X": 8000, "Y": 15000, "Z": 1000, "a": 0, "b": -1, "c": 0, "theta": 0}
    fit = symlsq.fit(CAMERA, LESSONS / "camera.csv", start=start, step=step)
    place = [fit.parameters[name] for name in "XYZ"]
    assert place == pytest.approx([9679.179226814, 13138.607713470, 4131.089101198], rel=1e-11)
    assert (fit.dof, round(fit.condition)) == (5, 31)


@pytest.mark.parametrize("options", [{}, {"method": "jacobi"}, {"precision": 40}])
def test_king_over_the_complex_numbers(options):
    fit = symlsq.fit("y = α + β*x", KING, **options)
    assert [complex(z) for z in fit.parameters.values()] == pytest.approx(
        [(1 - 1j) / 4, (2 + 1j) / 4]
    )
    assert fit.rss == pytest.approx(1 / 4)


def test_king_exactly():
    fit = symlsq.fit("y = α + β*x", KING, precision="exact")
    assert list(fit.parameters.values()) == [sp.expand((1 - sp.I) / 4), sp.expand((2 + sp.I) / 4)]
    assert fit.rss == Fraction(1, 4)


def test_real_parameters_on_complex_data():
    w = np.geomspace(1, 1e4, 20)
    Z = 10 + 100 / (1 + 0.01j * w)
    truth = pytest.approx({"R0": 10, "R": 100, "tau": 0.01})
    assert (
        symlsq.fit("Z = R0 + R/(1 + 1j*w*tau)", {"w": w, "Z": Z}, real="R0 R tau").parameters
        == truth
    )
    modulus = symlsq.fit(
        "Z = abs(R0 + R/(1 + 1j*w*tau))",
        {"w": w, "Z": abs(Z)},
        start={"R0": 5, "R": 50, "tau": 0.02},
    )
    assert modulus.parameters == truth
    assert modulus.dof == 17


@pytest.mark.parametrize("precision", [None, 30])
def test_keplers_equation_as_an_implicit_quantity(precision):
    u = np.linspace(-3, 9, 14)
    table = {"M": u - 0.95 * np.sin(u), "y": 2 * np.cos(u)}
    formula = "u := root(u - e*sin(u) = M, M); y = a*cos(u)"
    fit = symlsq.fit(formula, table, start={"e": 0.5, "a": 1}, precision=precision)
    assert [float(v) for v in fit.parameters.values()] == pytest.approx([0.95, 2], rel=1e-12)


@pytest.mark.parametrize(
    "name",
    [
        n
        for n, f in FUNCTIONS.items()
        if f.arguments == "x" and n not in ("sign", "floor", "ceil", "im", "arg")
    ],
)
def test_every_function_in_double_and_in_mpmath(name):
    x = (
        np.linspace(1.6, 2.2, 4)
        if name in ("acosh", "acoth", "asec", "acsc")
        else np.linspace(0.2, 0.8, 4)
    )
    curve = symlsq.Model(f"{name}(0.9*x)").equations[0].right
    y = [float(curve.subs("x", value)) for value in x]
    for precision in (None, 20):
        fit = symlsq.fit(
            f"y = {name}(k*x)", {"x": x, "y": y}, start={"k": 0.88}, precision=precision
        )
        assert float(fit.parameters["k"]) == pytest.approx(0.9, rel=1e-12)


def test_bessel_functions():
    fit = symlsq.fit("y = a*besselj(1, k*x)", {"x": X, "y": 3 * special.jv(1, 2.5 * X)})
    assert fit.parameters == pytest.approx({"a": 3, "k": 2.5})


def test_sigma_passes_through_a_transformed_response():
    y, dy = np.exp(1 + X / 2) + WOBBLE, 0.1 + X / 10
    fit = symlsq.fit("log(y) = a + b*x", {"x": X, "y": y, "dy": dy}, sigma="dy")
    (b, a), covariance = np.polyfit(X, np.log(y), 1, w=y / dy, cov="unscaled")
    assert fit.parameters == pytest.approx({"a": a, "b": b}, rel=1e-12)
    assert fit.covariance == pytest.approx(covariance[::-1, ::-1], rel=1e-12)


def test_several_residuals_take_a_sigma_each():
    fit = symlsq.fit("u = m; v = m", {"u": [1, 1], "v": [6, 6]}, sigma=[1, "2"])
    assert (fit.parameters, fit.stderr["m"]) == ({"m": 2}, pytest.approx(0.4**0.5))


def test_a_fixed_parameter_is_reported_without_an_error():
    fit = symlsq.fit(
        "y = a + b*x", {"x": [1, 2], "y": [3, 7]}, fixed={"a": "1/2"}, precision="exact"
    )
    assert fit.parameters == {"a": Fraction(1, 2), "b": Fraction(31, 10)}
    assert (fit.stderr["a"], fit.dof) == (None, 1)


@pytest.mark.parametrize("seed", range(8))
def test_bounded_linear_fits_match_bvls(seed):
    random = np.random.default_rng(seed)
    A, y = random.normal(size=(12, 4)) + 1, random.normal(size=12)
    table = {f"x{k}": A[:, k] for k in range(4)} | {"y": y}
    fit = symlsq.fit(
        "y = a*x0 + b*x1 + c*x2 + d*x3", table, bounds=dict.fromkeys("abcd", (-0.1, 0.2))
    )
    expected = optimize.lsq_linear(A, y, (-0.1, 0.2), method="bvls", tol=1e-14).x
    assert fit.converged
    assert list(fit.parameters.values()) == pytest.approx(expected, abs=1e-12)


def test_a_trial_outside_the_domain_is_a_rejected_step():
    fit = symlsq.fit("log(p) + 5", start={"p": 10}, step="halve")
    assert fit.parameters["p"] == pytest.approx(np.exp(-5))
    assert (fit.history[1].rss, fit.history[1].accepted) == (None, False)
    assert not symlsq.fit("log(p) + 5", start={"p": 10}, step="full").converged


def test_300_digits():
    fit = symlsq.fit("p^2 - 2", start={"p": 1}, precision=300)
    with mpmath.workdps(320):
        assert abs(fit.parameters["p"] - mpmath.sqrt(2)) < mpmath.mpf(10) ** -298


@pytest.mark.parametrize("dtype", ["int64", "float32"])
def test_narrow_and_integer_columns_are_widened(dtype):
    n = np.arange(1, 9) * 2**20
    frame = pd.DataFrame({"n": n, "y": np.arange(1, 9) ** 4 + 1}, dtype=dtype)
    assert symlsq.fit("y = a + b*n^4", frame).parameters == {"a": 1, "b": 2.0**-80}


def test_symbols_with_assumptions_and_awkward_names():
    x, y = sp.symbols("x y", real=True)
    e, k = sp.Symbol("e", positive=True), sp.Symbol("lambda")
    model = symlsq.Model(sp.Eq(y, e * sp.E ** (-k * x) + sp.Rational(1, 3)), parameters=[k, e])
    fit = symlsq.fit(model, {"x": X, "y": 2 * np.exp(-X) + 1 / 3})
    assert fit.parameters == pytest.approx({"lambda": 1, "e": 2})
    assert fit.predict({"x": [0]}) == pytest.approx([7 / 3])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": {"k": 1}}, "'k' is not a free name"),
        ({"start": {"b": "fast"}}, "must be a number"),
        ({"start": {"b": float("nan")}}, "must be a number"),
        ({"start": {"b": 9}, "bounds": {"b": (0, 5)}}, "outside its bounds"),
        ({"bounds": {"b": (5, 0)}}, "below its upper bound"),
        ({"fixed": {"a": 1, "b": 1}}, "nothing to fit"),
        ({"sigma": 0}, "must be positive"),
        ({"precision": "exact"}, "Only a linear model"),
        ({"precision": 10**10}, "limit"),
        ({"precision": 20, "method": "lapack"}, "only in double"),
        ({"method": "svd"}, "Choose one of"),
        ({"strat": {"b": 1}}, "Did you mean start"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(symlsq.SymlsqError, match=cause):
        symlsq.fit("y = a*exp(-b*x)", {"x": X, "y": np.exp(-X)}, **options)


@pytest.mark.parametrize(
    ("formula", "table", "cause"),
    [
        ("log(y) = a*x", {"x": [1, 2], "y": [1, -1]}, "row 2, where y = -1"),
        ("y = a*log(x)^b", {"x": [-1, 2, 3], "y": [1, 2, 3]}, "row 1, where x = -1"),
        ("w = a*x", {"x": [1, 2], "y": [1, 2]}, "w is not a column"),
        ("y = a*x + I*b", KING, "imaginary unit"),
        ("y = a*x", None, "needs a table"),
    ],
)
def test_bad_data_name_their_cause(formula, table, cause):
    with pytest.raises(symlsq.SymlsqError, match=cause):
        symlsq.fit(formula, table)


def test_an_implicit_quantity_near_zero_and_one_without_a_root():
    q = np.array([1e-8, 1e-3, 0.1, 0.5])
    table = {"q": q, "y": 2 * ((1 - q**2) ** -0.5 - 1)}
    fit = symlsq.fit("k := root((1/(k + 1))^2 + q^2 = 1, 0); y = a*k", table, method="lapack")
    assert fit.parameters["a"] == pytest.approx(2)
    assert np.isnan(fit.predict({"q": [0.5, 2]})).tolist() == [False, True]


def test_a_jump_across_zero_is_no_root():
    x = np.array([1, 2, 3, 4])
    table = {"x": x, "y": 2 * np.exp((x - 0.5) / 3)}
    fit = symlsq.fit("u := root(u + sign(u)/2 = x, 1); y = a*exp(b*u)", table)
    assert fit.parameters == pytest.approx({"a": 2, "b": 1 / 3})
    assert np.isnan(fit.predict({"x": [0.3, 0.7]})).tolist() == [True, False]


@pytest.mark.parametrize(
    "term",
    ["max(b, 1j*x)", "atan2(1j*b, x)", "floor(1j*x)", "besselj(1j, x)", "where(1j*b < x, 1, 2)"],
)
def test_functions_of_reals_refuse_complex_arguments(term):
    with pytest.raises(symlsq.SymlsqError, match="needs real numbers"):
        symlsq.fit(f"y = a*x + {term}", {"x": X, "y": X})
