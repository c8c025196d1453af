"""Errors in several variables of a curved model, against fits that have every x̂ as an unknown."""

import mpmath
import numpy as np
import pytest
from scipy.optimize import least_squares

import symlsq

SMOOTH = {
    "y = a*exp(-(x - b)^2 - c*z^2)": lambda x, z, a, b, c: a * np.exp(-((x - b) ** 2) - c * z**2),
    "y = a*x*z + b*x^2 + c": lambda x, z, a, b, c: a * x * z + b * x**2 + c,
}
CREASED = {
    "y = a*abs(x - b) + c*z^2": lambda x, z, a, b, c: a * abs(x - b) + c * z**2,
    "y = max(a*x*z, b) + c": lambda x, z, a, b, c: np.maximum(a * x * z, b) + c,
}
TRUTH, DX, DY = {"a": 2, "b": 0.3, "c": 0.8}, 0.2, 0.05


def fitted(formula, surface, seed, rows=40, **options):
    random = np.random.default_rng(seed)
    true = random.uniform(-1.5, 1.5, (2, rows))
    y = surface(*true, **TRUTH) + random.normal(0, DY, rows)
    x, z = true + random.normal(0, DX, (2, rows))
    errors = {"sigma": DY, "sigma_x": {"x": DX, "z": DX}}
    return symlsq.fit(formula, {"x": x, "z": z, "y": y}, **errors, **options), x, z, y


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("formula", SMOOTH)
def test_large_errors_on_a_surface(formula, seed):
    fit, x, z, y = fitted(formula, SMOOTH[formula], seed)

    def residuals(q):
        u, v = q[3:].reshape(2, -1)
        return np.r_[(SMOOTH[formula](x + DX * u, z + DX * v, *q[:3]) - y) / DY, u, v]

    tight = dict.fromkeys(("xtol", "ftol", "gtol"), 1e-15)
    full = least_squares(residuals, np.r_[[*TRUTH.values()], 0 * x, 0 * z], "cs", **tight)
    errors = np.sqrt(np.linalg.inv(full.jac.T @ full.jac).diagonal()[:3])
    assert fit.rss == pytest.approx(2 * full.cost, rel=1e-10)
    assert [fit.parameters[name] for name in "abc"] == pytest.approx(full.x[:3], rel=1e-6)
    assert [fit.stderr[name] for name in "abc"] == pytest.approx(errors, rel=1e-6)


@pytest.mark.parametrize("formula", CREASED)
def test_the_nearest_point_may_lie_on_a_crease(formula):
    fit, *columns = fitted(formula, CREASED[formula], seed=0, start=TRUTH)
    u, v = np.meshgrid(*[np.linspace(-4, 4, 801)] * 2, sparse=True)
    scanned = [
        np.min(
            ((CREASED[formula](x + DX * u, z + DX * v, **fit.parameters) - y) / DY) ** 2
            + u**2
            + v**2
        )
        for x, z, y in zip(*columns, strict=True)
    ]
    assert fit.is_unique
    assert fit.residuals.weighted**2 == pytest.approx(scanned, abs=0.02)


def test_a_redundant_phase_is_diagnosed_after_the_search():
    def wave(x, z, a, b, c):
        return a * np.sin(x + b + c) * z

    fit, *_ = fitted("y = a*sin(x + b + c)*z", wave, seed=0, rows=12, start=TRUTH)
    assert [each.kind for each in fit.diagnoses] == ["undetermined"]
    assert fit.parameters["a"] == pytest.approx(TRUTH["a"], abs=3 * fit.stderr["a"])


def test_an_ellipse_needs_no_start_and_blames_none():
    random = np.random.default_rng(2)
    t = random.uniform(0, 6.28, 30)
    x, y = np.array([1 + 4 * np.cos(t), 2 + np.sin(t)]) + random.normal(0, 0.3, (2, 30))
    ellipse = "(x - a)^2/c^2 + (y - b)^2/d^2 = 1"
    fit = symlsq.fit(ellipse, {"x": x, "y": y}, sigma_x={"x": 0.3, "y": 0.3})
    for name, true in {"a": 1, "b": 2, "c": 4, "d": 1}.items():
        assert fit.parameters[name] == pytest.approx(true, abs=3 * fit.stderr[name])
    assert fit.diagnoses == ()


def test_a_circle_has_all_the_digits_that_it_may_be_asked_for():
    x, y = ["3.0", "2.4", "1.1", "-0.9", "0.9"], ["0.1", "1.4", "2.0", "0.2", "-2.1"]
    circle = "(x - a)^2 + (y - b)^2 = r^2", {"x": x, "y": y}
    options = {"sigma_x": {"x": 0.1, "y": 0.1}, "start": {"a": 1, "b": 0, "r": 2}}
    fit = symlsq.fit(*circle, precision=20, **options)

    with mpmath.workdps(40):
        points = list(map(mpmath.mpc, x, y))

        def gradient(a, b, r):
            spokes = [point - mpmath.mpc(a, b) for point in points]
            pull = sum((abs(spoke) - r) * spoke / abs(spoke) for spoke in spokes)
            return pull.real, pull.imag, sum(abs(spoke) - r for spoke in spokes)

        for name, value in zip("abr", mpmath.findroot(gradient, (1, 0, 2)), strict=True):
            assert abs(fit.parameters[name] - value) < 1e-19
    with pytest.raises(symlsq.SymlsqError, match="20 digits"):
        symlsq.fit(*circle, precision=21, **options)
