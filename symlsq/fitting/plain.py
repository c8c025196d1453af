"""The easy way down: plain Gauss-Newton, believed only where nothing about it was in doubt."""

import numpy as np

from symlsq.fitting.evaluation import reducer
from symlsq.fitting.judging import VERDICTS, in_double
from symlsq.fitting.linearisation import MILD, Linearisation
from symlsq.fitting.problem import Problem
from symlsq.fitting.solution import Solution
from symlsq.fitting.weighting.true_values import carrying_true_values
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.gauss_newton import Demands, Run, gauss_newton
from symlsq.numeric.methods import BY_GRAM, METHODS
from symlsq.numeric.minimising import Outcome

_METHOD = "Gauss-Newton, normal equations"
# Up to this inflation, the inverse of JᵀJ still measures how far a step leads.
_SOUND = 1e4


def plain_steps(problem: Problem, start: Array, tolerance: float) -> Run | None:
    """None where they would save nothing: on a longer table, the safeguards cost little."""
    bounds = problem.limits(DOUBLE)
    if problem.errors.sigma_x and (run := carrying_true_values(problem, start, tolerance, bounds)):
        return run
    if not problem.is_small:
        return None
    demands = Demands(reach=np.inf) if problem.objective.is_linear else Demands()
    system_at = reducer(problem, BY_GRAM, DOUBLE)
    return gauss_newton(system_at, start, tolerance, problem.response, bounds, demands)


def plain_solution(problem: Problem, run: Run | None, tolerance: float) -> Solution | None:
    if not (run and run.stop) or _may_be_a_saddle(problem, run, tolerance):
        return None
    p, stop, history, system, gram, inverse, step, fall = run
    rss = gram.item(-1)
    local = Linearisation(gram[:-1, :-1], inverse, step, rss, max(rss - fall, 0.0))
    if local.worst_inflation < MILD:
        held, verdict = np.zeros(len(p), bool), VERDICTS[stop]
        return Solution(
            p, local.least_rss, inverse, local, held, verdict, _METHOD, DOUBLE.name, history
        )
    if not local.worst_inflation < _SOUND:
        return None
    lapack = METHODS["lapack"]
    outcome = Outcome(p, lapack.reduce(system, DOUBLE), stop, history)
    return in_double(problem, outcome, f"{_METHOD} and a final {lapack.description}")


def _may_be_a_saddle(problem: Problem, run: Run, tolerance: float) -> bool:
    """Symmetry can hold an unknown on a ridge, where it never moves."""
    for first, last in zip(run.history[0].parameters.tolist(), run.p.tolist(), strict=True):
        if abs(last - first) <= abs(first) * tolerance:
            return not problem.is_convex
    return False
