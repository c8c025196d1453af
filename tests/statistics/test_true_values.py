"""Errors in x: each row counts with its least cost, which a scan of the curve finds as well."""

import numpy as np
import pytest

import symlsq

SHIFTS = np.linspace(-6, 6, 48_001)  # in errors of x


def simulated(curve, truth, rows, dx, dy, seed):
    random, true = np.random.default_rng(seed), np.linspace(0.6, 5, rows)
    x, y = true + dx * random.normal(size=rows), curve(true, *truth) + dy * random.normal(size=rows)
    return {"x": x, "y": y, "dx": dx * np.ones(rows), "dy": dy * np.ones(rows)}


def scanned(curve, p, table):
    x, y, dx, dy = (table[name][:, None] for name in ("x", "y", "dx", "dy"))
    return (((curve(x + dx * SHIFTS, *p) - y) / dy) ** 2 + SHIFTS**2).min(axis=1).sum()


def assert_least(formula, curve, truth, table, errors=None):
    start = dict(zip("abc", 1.02 * np.array(truth), strict=True))
    fit = symlsq.fit(formula, table, start=start, **errors or {"sigma": "dy", "sigma_x": "dx"})
    p, errors = (np.array([each[name] for name in "abc"]) for each in (fit.parameters, fit.stderr))
    least = scanned(curve, p, table)
    assert fit.is_unique
    assert fit.rss == pytest.approx(least, abs=0.01)
    assert np.sum(fit.residuals.weighted**2) == pytest.approx(fit.rss, rel=1e-10)
    for step in np.diag(errors / 20):
        assert min(scanned(curve, p + step, table), scanned(curve, p - step, table)) > least


CURVED = {
    "y = a*sin(b*x + c)": (lambda x, a, b, c: a * np.sin(b * x + c), [2, 2.5, 0.6]),
    "y = a/(1 + (x - b)^2/c^2)": (lambda x, a, b, c: a / (1 + (x - b) ** 2 / c**2), [3, 2.5, 0.7]),
    "y = a + b*x + c*x^2": (lambda x, a, b, c: a + b * x + c * x**2, [1, -5, 1]),
}
CORNERED = {
    "y = max(0, a*(x - b)) + c": (lambda x, a, b, c: np.maximum(0, a * (x - b)) + c, [2, 2.4, 0.5]),
    "y = a*abs(x - b) + c": (lambda x, a, b, c: a * abs(x - b) + c, [1.3, 2.4, 0.5]),
    "y = where(x > b, a, c)": (lambda x, a, b, c: np.where(x > b, a, c), [1, 2.5, 3]),
    "y = x/9 + where(x > b, a, c)": (lambda x, a, b, c: x / 9 + np.where(x > b, a, c), [1, 2.5, 3]),
    "y = where(sign(x - b) > 0, a, c)": (lambda x, a, b, c: np.where(x > b, a, c), [1, 2.5, 3]),
    "y = a*abs(sin(b*x)) + c": (lambda x, a, b, c: a * abs(np.sin(b * x)) + c, [2, 1.5, 0.3]),
    "y = where(sin(b*x) > 0, a, c)": (
        lambda x, a, b, c: np.where(np.sin(b * x) > 0, a, c),
        [2, 2.5, 1.3],
    ),
    "y = c + where(x < b, a*sqrt(b - x), 0)": (
        lambda x, a, b, c: c + a * np.sqrt(np.maximum(b - x, 0)),
        [2, 3.5, 0.5],
    ),
    "y = min(a*x, b) + c*sign(x - 4)": (
        lambda x, a, b, c: np.minimum(a * x, b) + c * np.sign(x - 4),
        [2, 4, 0.3],
    ),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("formula", CURVED)
def test_large_errors_near_a_bend(formula, seed):
    curve, truth = CURVED[formula]
    assert_least(formula, curve, truth, simulated(curve, truth, 120, 0.2, 0.05, seed))


def test_the_response_may_have_its_error_beside_the_variables():
    curve, truth = CURVED[formula := "y = a*sin(b*x + c)"]
    table = simulated(curve, truth, 120, 0.2, 0.05, seed=1)
    assert_least(formula, curve, truth, table, {"sigma_x": {"x": "dx", "y": "dy"}})


@pytest.mark.parametrize("formula", CORNERED)
def test_corners_and_jumps(formula):
    curve, truth = CORNERED[formula]
    assert_least(formula, curve, truth, simulated(curve, truth, 100, 0.15, 0.05, seed=0))


def test_a_branch_may_have_no_value_beyond_its_corner_in_high_precision_too():
    curve, truth = CORNERED[formula := "y = c + where(x < b, a*sqrt(b - x), 0)"]
    table = simulated(curve, truth, 60, 0.15, 0.05, seed=3)
    start = dict(zip("abc", truth, strict=True))
    fit = symlsq.fit(formula, table, start=start, sigma="dy", sigma_x="dx", precision=18)
    p = [float(fit.parameters[name]) for name in "abc"]
    assert fit.converged
    assert float(fit.rss) == pytest.approx(scanned(curve, p, table), abs=0.02)


def test_an_exact_variable_beside_a_jump_changes_nothing():
    curve, truth = CORNERED["y = where(x > b, a, c)"]
    table = simulated(curve, truth, 100, 0.15, 0.05, seed=0) | {"z": np.ones(100)}
    errors = {"sigma": "dy", "sigma_x": {"x": "dx", "z": 0}}
    assert_least("y = where(x > b, a, c)*z", curve, truth, table, errors)


def test_an_exact_x_on_a_jump_keeps_to_the_formula():
    def curve(x, a, b, c):
        return np.where(x < 2.5, a * x, b + c * x)

    table = simulated(curve, [1, 3, 0.5], 30, 0.05, 0.05, seed=0)
    table["x"][12], table["dx"][12], table["y"][12] = 2.5, 0, 4.2
    assert_least("y = where(x < 2.5, a*x, b + c*x)", curve, [1, 3, 0.5], table)


@pytest.mark.parametrize(
    "options",
    [
        {"sigma_x": {"x": 0.03}},
        {"sigma_x": {"x": 0.03}, "counts": "n", "bounds": {"b": (1, 2)}},
        {"sigma_x": {"x": 0.03, "z": 0.02}},
        {"sigma_x": {"x": 0.03}, "by": "n", "shared": "b"},
    ],
)
def test_carried_true_values_end_where_the_objective_has_its_minimum(options):
    random = np.random.default_rng(0)
    x, z = random.uniform(1, 4, (2, 30))
    table = {"x": x + random.normal(0, 0.03, 30), "z": z, "n": 1 + np.arange(30) % 2}
    table["y"] = 2 * x**1.3 / z + random.normal(0, 0.05, 30)
    options = {"sigma": 0.05, "start": {"a": 2.1, "b": 1.25}, **options}
    fit = symlsq.fit("y = a*x^b/z", table, **options)
    careful = symlsq.fit("y = a*x^b/z", table, method="householder", **options)
    assert fit.solution.method.startswith("Gauss-Newton")
    assert fit.parameters == pytest.approx(careful.parameters, rel=1e-10)
    assert fit.stderr == pytest.approx(careful.stderr, rel=1e-8)
    assert fit.rss == pytest.approx(careful.rss, rel=1e-11)
