"""Is this a minimum, and are its digits right? Double precision answers where it can."""

import numpy as np

from symlsq.fitting.linearisation import linearise
from symlsq.fitting.problem import Problem
from symlsq.fitting.solution import Solution, Verdict
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.iteration import Stop
from symlsq.numeric.minimising import Outcome

VERDICTS = {
    Stop.SMALL_STEP: Verdict.SMALL_STEP,
    Stop.ROUNDING: Verdict.ROUNDING,
    Stop.NO_PROGRESS: Verdict.STALLED,
    Stop.STEP_LIMIT: Verdict.STEP_LIMIT,
    Stop.OUTSIDE_DOMAIN: Verdict.UNDEFINED,
}


def on_bounds(problem: Problem, p: Array) -> Array:
    if (limits := problem.limits(DOUBLE)) is None:
        return np.zeros(len(p), bool)
    return (p <= limits[0]) | (p >= limits[1])


def in_double(problem: Problem, outcome: Outcome, method: str) -> Solution:
    """The end of an iteration, taken at its word."""
    held = on_bounds(problem, outcome.p)
    local, verdict = linearise(outcome.system, held), VERDICTS[outcome.stop]
    rss = local.least_rss if verdict.is_minimum and local.worst_inflation < np.inf else local.rss
    return Solution(
        outcome.p, rss, local.inverse, local, held, verdict, method, DOUBLE.name, outcome.history
    )


def is_trustworthy(problem: Problem, solution: Solution) -> bool:
    """Whether rounding leaves 10 digits or, on a large table, is below 1e-4 of a standard error."""
    local = solution.local
    if not (solution.verdict.is_minimum and local.worst_inflation < 1e10):
        return False
    if not problem.response and solution.rss <= 1e-28 * data_size(problem, solution):
        return False  # on data that are all zero, the model has shrunk to its rounding errors
    noise = local.rounding_noise(solution.p, problem.response)
    if problem.covariance:
        noise += problem.covariance.rounding * abs(local.least_rss) ** 0.5
    if noise <= 1e-10 * local.least_signal(solution.p):
        return True
    variance = 1 if problem.errors.is_absolute else solution.rss / problem.observations
    return not problem.is_small and bool(noise <= 1e-4 * np.sqrt(variance))


def on_bounds_exactly(problem: Problem, p: Array) -> Array:
    """p, with each unknown that rests on a bound at the bound's exact value."""
    exact = p.astype(object)
    for bounds in problem.bounds or ():
        for k, bound in enumerate(bounds):
            exact[k] = bound if p[k] == float(bound) else exact[k]
    return exact


def data_size(problem: Problem, solution: Solution) -> float:
    """The squared length of the data or, with no measured side, of the first residuals."""
    return problem.response or float(solution.history[0].rss if solution.history else 0)


def running_away(problem: Problem, solution: Solution) -> Array:
    """The unknowns that have lost their grip on the fit, and that the next step carries further."""
    local, p = solution.local, solution.p.astype(float)
    grip = local.norms * abs(p)
    size = max(np.sqrt(local.rss + data_size(problem, solution)), grip.max())
    is_outward = local.step * np.sign(p) > np.where(grip > 1e-20 * size, 1e-3 * abs(p), 0)
    return is_outward & ~(grip / np.maximum(local.inflation, 1) > 1e-5 * size)
