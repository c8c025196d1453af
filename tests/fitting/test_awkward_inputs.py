"""The twenty reference inputs, each of which stands for a kind of trouble."""

import json
import warnings

import mpmath
import numpy as np
import pytest

import symlsq
from benchmarks.nist import SHARED

INDEX = SHARED / "inputs" / "cases.json"
CASES = {case["name"]: case for case in json.loads(INDEX.read_text())} if INDEX.exists() else {}


def fitted(shared, name):
    case = CASES[name]
    options = {key: case[key] for key in ("start", "sigma", "bounds") if key in case}
    return symlsq.fit(case["formula"], shared / "inputs" / case["data"], **options)


@pytest.mark.parametrize("name", [n for n in CASES if "rss" in CASES[n]["expect"]] or ["absent"])
def test_the_right_answer(shared, name):
    fit, expected = fitted(shared, name), CASES[name]["expect"]
    assert fit.converged and fit.is_unique
    for field, digits in (("parameters", 10), ("stderr", 8)):
        for parameter, value in expected.get(field, {}).items():
            assert getattr(fit, field)[parameter] == pytest.approx(
                float(value), rel=10**-digits, abs=0
            )
    assert fit.rss == pytest.approx(
        float(expected["rss"]), rel=1e-10, abs=0 if float(expected["rss"]) else 1e-26
    )


@pytest.mark.parametrize(
    ("name", "kind", "words", "converged"),
    [
        ("redundant_shift", "undetermined", "only amp*exp(shift) = 4.03687 is determined", True),
        ("no_saturation", "no_finite_fit", "only Vmax/Km = 0.75 is determined", False),
        ("active_bound", "on_bound", "c rests on its lower bound", True),
        ("three_points", "no_degrees_of_freedom", "undefined", True),
        ("missing_cells", "rows_left_out", "line 5, line 11 and line 16", True),
    ],
)
def test_the_right_diagnosis(shared, name, kind, words, converged):
    fit = fitted(shared, name)
    (diagnosis,) = fit.diagnoses
    assert (diagnosis.kind, fit.converged) == (kind, converged)
    assert words in diagnosis.message


def test_only_determined_parameters_keep_their_errors(shared):
    fit = fitted(shared, "redundant_shift")
    plain = symlsq.fit("y = amp*exp(b*x)", shared / "inputs" / "redundant_shift.csv")
    assert fit.parameters["b"] == pytest.approx(-0.45296524270629161221, rel=1e-12)
    assert fit.stderr == {"amp": None, "b": pytest.approx(plain.stderr["b"]), "shift": None}
    assert not fit.is_unique


def test_a_sigma_of_zero_is_refused(shared):
    with pytest.raises(symlsq.SymlsqError, match="counts_sd is 0 on line 12"):
        fitted(shared, "zero_sigma")


def test_printed_parameters_still_draw_the_curve(shared):
    from fractions import Fraction

    from symlsq.reports.fit_report import printed_estimates

    fit = fitted(shared, "timestamp_quadratic")
    a, b, c = map(Fraction, printed_estimates(fit).values())
    table = symlsq.read_table(shared / "inputs" / "timestamp_quadratic.csv")
    rows = zip(table.column("t").exact(), table.column("y").exact(), strict=True)
    rss = sum((a + b * t + c * t * t - y) ** 2 for t, y in rows)
    assert rss == pytest.approx(float(CASES["timestamp_quadratic"]["expect"]["rss"]), rel=1e-4)


def test_a_parameter_as_the_exponent_of_a_negative_number_gives_no_fit():
    table = {"x": [0, 1, 2, 3], "y": [1, 2, 2.5, 4]}
    with warnings.catch_warnings(action="error"):
        assert not symlsq.fit("y = c*x + (-1)^a", table).converged


@pytest.mark.parametrize("formula", ["y = re(c*(-1)^(1j*a*x))", "y = c*(-1)^(1j*a*x)"])
def test_a_complex_exponent_of_a_negative_number(formula):
    x = np.linspace(0, 1, 9)
    table = {"x": x, "y": 2 * np.exp(-0.3 * np.pi * x)}
    fit = symlsq.fit(formula, table, start={"a": 0.2, "c": 1})
    assert fit.parameters == pytest.approx({"c": 2, "a": 0.3})
    assert fit.residuals.raw == pytest.approx(0, abs=1e-14)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("y = where(x < 1, a, 1)/(where(x < 2, 1j, 1)*where(x < 0, 0, 1))", "divides by zero"),
        ("y = a*log(cosh(x^999))", "nested too intricately"),
        ("y = where(0 < 0.3^(1 + 1j), a*x, 1)", "cannot be compared|not defined"),
    ],
)
def test_hopeless_formulas_are_refused(formula, cause):
    with pytest.raises(symlsq.SymlsqError, match=cause):
        symlsq.fit(formula, {"x": [0, 0.5, 1], "y": [1, 2, 3]})


def test_gamma_of_a_complex_number():
    x = np.linspace(0, 2, 9)
    table = {"x": x, "y": [complex(mpmath.gamma(2.5 + 1j * each)) for each in x]}
    fit = symlsq.fit("y = gamma(a + 1j*x)", table, start={"a": 2.3}, real="a")
    assert fit.parameters["a"] == pytest.approx(2.5, rel=1e-12)
