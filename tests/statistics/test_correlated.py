"""Errors so strongly correlated that doubles cannot take the correlation out."""

import mpmath
import numpy as np
import pytest

import symlsq


def smooth_errors(rows):
    x = np.linspace(0, 5, rows)
    C = np.exp(-(np.subtract.outer(x, x) ** 2) / 2) + 1e-13 * np.eye(rows)
    y = 1 + 2 * x + np.linalg.cholesky(C) @ np.random.default_rng(0).normal(size=rows)
    return {"x": x, "y": y}, C


def test_a_nearly_singular_covariance_costs_no_digits():
    table, C = smooth_errors(100)
    fit = symlsq.fit("y = b*x", table, covariance=C)
    with mpmath.workdps(60):
        x, y = mpmath.matrix(table["x"]), mpmath.matrix(table["y"])
        weighted = mpmath.cholesky_solve(mpmath.matrix(C), x)
        slope, error = (
            mpmath.fdot(weighted, y) / mpmath.fdot(weighted, x),
            mpmath.fdot(weighted, x) ** -0.5,
        )
    assert fit.parameters["b"] == pytest.approx(float(slope), rel=1e-14)
    assert fit.stderr["b"] == pytest.approx(float(error), rel=1e-14)
    assert symlsq.verify(fit, digits=30).proved


def test_a_large_one_is_refused():
    table, C = smooth_errors(201)
    with pytest.raises(symlsq.SymlsqError, match="nearly singular"):
        symlsq.fit("y = b*x", table, covariance=C)
