"""A declared derivative is the one that differences of the residuals show."""

import numpy as np
import pytest

from symlsq.fitting.evaluation import evaluate
from symlsq.fitting.posing import pose
from symlsq.numeric.arithmetic import DOUBLE


@pytest.mark.parametrize(
    "options",
    [
        {"loss": "huber"},
        {"loss": "cauchy"},
        {"sigma": 0.05, "sigma_x": 0.2},
        {"sigma": 0.05, "sigma_x": 0.2, "loss": "cauchy", "counts": "n"},
    ],
)
def test_the_jacobian(options):
    x = np.linspace(0, 5, 20)
    y = 3 * np.exp(-x / 2) + np.random.default_rng(0).standard_t(2, 20) / 20
    table = {"x": x, "y": y, "n": 1 + np.arange(20) % 3}
    problem = pose("y = a*exp(-b*x)", table, start={"a": 3, "b": 0.5}, **options)
    p, objective = np.array([2.9, 0.52]), problem.objective

    def residuals(p):
        return evaluate(problem, objective.residual_tape, p, DOUBLE)[:, 0]

    differences = [(residuals(p + h) - residuals(p - h)) / 2e-6 for h in 1e-6 * np.eye(2)]
    for tape in (objective.system_tape, objective.newton_tape):
        jacobian = evaluate(problem, tape, p, DOUBLE)[:, :2]
        assert pytest.approx(np.array(differences), rel=1e-6, abs=1e-8) == jacobian.T
