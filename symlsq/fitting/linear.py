"""A linear model: one solution in doubles, and then as much refinement as its digits need."""

import numpy as np

from symlsq.fitting.evaluation import evaluate, reducer, row_blocks
from symlsq.fitting.judging import is_trustworthy
from symlsq.fitting.linearisation import Linearisation, linearise
from symlsq.fitting.problem import Problem
from symlsq.fitting.solution import Solution, Verdict
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.extended import EXTENDED
from symlsq.numeric.methods import CHOLESKY, METHODS, Method

# From this many columns on, Cholesky's method and a correction cost less than QR.
_WIDE = 24
# The inflation up to which Cholesky's method leaves the standard errors 12 digits.
_MILD = 100


def solve_linear(problem: Problem) -> Solution:
    return _small(problem) if problem.is_small else _large(problem)


def _small(problem: Problem) -> Solution:
    """Every digit of a double: from long doubles, if those have enough to spare."""
    lapack = METHODS["lapack"]
    rough = _in_doubles(problem, lapack)
    if not problem.objective.system_tape.runs_in(EXTENDED):
        return _precisely(problem, rough)
    sums = _extended_gram(problem, rough.step)
    gram, gradient = sums[:-1, :-1], sums[-1, :-1]
    # One step of Newton's method for the inverse (Schulz, 1933), and one for the solution.
    inverse = 2 * rough.inverse - rough.inverse.dot(gram).dot(rough.inverse)
    inverse = (inverse + inverse.T) / 2
    step = -inverse.dot(gradient)
    p, fall = (rough.step + step).astype(float), -gradient.dot(step)
    rss = float(sums[-1, -1] - fall)

    # The fall shows what rounding did to the doubles, also where the formula itself cancels.
    noise = max(rough.rounding_noise(p, problem.response, rss), abs(float(fall)) ** 0.5)
    noise *= EXTENDED.epsilon / DOUBLE.epsilon
    has_digits = noise * rough.widths <= DOUBLE.epsilon * abs(p)
    if not (rough.worst_inflation < 1e3 and noise * noise < 1e-28 * rss and has_digits.all()):
        return _precisely(problem, rough)
    local = Linearisation(rough.gram, inverse.astype(float), step.astype(float), rss, rss)
    precision = f"{EXTENDED.name} on the exact data, rounded to double"
    return _solved(p, local, f"{lapack.description}, refined", precision)


def _extended_gram(problem: Problem, p: Array) -> Array:
    inputs = [*p.astype(EXTENDED.dtype), *problem.inputs(EXTENDED)]
    system = problem.objective.system_tape.matrix(inputs, (problem.rows,), EXTENDED)
    return problem.covariance.extended_gram(system) if problem.covariance else system.T.dot(system)


def _large(problem: Problem) -> Solution:
    method = CHOLESKY if len(problem.start) >= _WIDE else METHODS["lapack"]
    local = _in_doubles(problem, method)
    if method is CHOLESKY and not local.worst_inflation < _MILD:
        local = _in_doubles(problem, method := METHODS["lapack"])
    solution = _solved(local.step, local, method.description)
    if not is_trustworthy(problem, solution):
        return _precisely(problem, local)
    if method is CHOLESKY or _MILD < local.worst_inflation < 1e7:
        return _corrected(problem, solution)
    return solution


def _corrected(problem: Problem, solution: Solution) -> Solution:
    """A second pass, over the residuals, whose rounding errors average out (Björck, 1987)."""
    tape, local = problem.objective.system_tape, solution.local
    blocks = row_blocks(problem.rows, tape) if not problem.covariance else [slice(None)]
    systems = (evaluate(problem, tape, solution.p, DOUBLE, rows) for rows in blocks)
    sums = np.sum([system[:, -1] @ system for system in systems], axis=0)
    step = -local.inverse @ sums[:-1]
    rss = max(sums[-1] + sums[:-1] @ step, 0.0)
    local = Linearisation(local.gram, local.inverse, step, sums[-1], rss)
    return _solved(solution.p + step, local, f"{solution.method}, refined")


def _in_doubles(problem: Problem, method: Method) -> Linearisation:
    n = len(problem.start)
    return linearise(reducer(problem, method, DOUBLE)(np.zeros(n)))


def _solved(p: Array, local: Linearisation, method: str, precision: str = DOUBLE.name) -> Solution:
    free = np.zeros(len(p), bool)
    return Solution(
        p, local.least_rss, local.inverse, local, free, Verdict.SOLVED, method, precision
    )


def _precisely(problem: Problem, rough: Linearisation) -> Solution:
    """High precision begins at zero, which spares it most of the model's arithmetic."""
    from symlsq.fitting.finishing import finish  # loads flint

    return finish(problem, _solved(np.zeros(len(rough.step)), rough, "normal equations"))
