"""Standard errors under a robust loss (Huber, Robust Statistics, 1981)."""

from typing import NamedTuple

import numpy as np

from symlsq.fitting.prediction import values_at
from symlsq.fitting.result import Fit
from symlsq.fitting.weighting.losses import SCALE


class Influence(NamedTuple):
    scale: float  # the scatter of the good rows, in units of the stated error
    variance: float  # the factor that takes the ordinary (JᵀJ)⁻¹ to the covariance
    bending: float  # the mean of ψ', by which the loss curves less than a square


def influence(fit: Fit) -> Influence:
    """The variance is that of ψ over the squared mean of ψ', with a correction for few rows."""
    problem, loss = fit.problem, fit.problem.errors.loss
    assert loss
    scale, counts = float(problem.fixed[SCALE.name]), problem.counts[:, None]
    unit = float(loss.tuning) * scale
    u = values_at(problem.without_loss(), fit.solution) / (unit * np.sqrt(counts))
    n, bendings = problem.observations, loss.bending(u)
    mean = float((counts * bendings).sum() / n)
    if not (fit.dof > 0 and mean > 0):
        return Influence(scale, np.nan, mean)
    correction = 1 + (n - fit.dof) / n * (counts * (bendings / mean - 1) ** 2).sum() / n
    scatter = (counts * loss.influence(u) ** 2).sum() / fit.dof
    return Influence(scale, float((unit * correction / mean) ** 2 * scatter), mean)
