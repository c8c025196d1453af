"""A linear model: one solution in doubles, and then as much refinement as its digits need."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from symlsq.fitting.evaluation import evaluate, reducer, row_blocks
from symlsq.fitting.judging import is_trustworthy
from symlsq.fitting.linearisation import MILD, Linearisation, linearise, linearise_gram, unknown
from symlsq.fitting.problem import Problem
from symlsq.fitting.solution import Solution, Verdict
from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Array
from symlsq.numeric.extended import EXTENDED
from symlsq.numeric.lapack import lapack_inverse
from symlsq.numeric.methods import METHODS
from symlsq.tables.column import ALL

# From this many columns on, the normal equations and a correction cost less than QR.
_WIDE = 24
# Operations that never magnify a relative error.
_HARMLESS = {"multiply", "divide", "square", "sqrt", "negative"}
_NORMAL = "normal equations"
_ROUNDED = f"{EXTENDED.name} on the exact data, rounded to double"


def solve_linear(problem: Problem) -> Solution:
    return _small(problem) if problem.is_small else _large(problem)


def _small(problem: Problem) -> Solution:
    """Every digit of a double: from long doubles, if those have enough to spare."""
    tape = problem.objective.origin_tape
    if not tape.runs_in(EXTENDED):
        return _precisely(problem, unknown(len(problem.start)))
    system = _whole(problem, EXTENDED)
    # Where the formula may cancel, doubles must run it too, so that their errors show by how much.
    doubles = system.astype(float) if tape.operations <= _HARMLESS else _whole(problem, DOUBLE)
    covariance = problem.covariance
    solved = covariance.solve(doubles) if covariance else doubles
    rough = doubles.T.dot(solved)
    X = lapack_inverse(rough[:-1, :-1])
    start = -X.dot(rough[-1, :-1])

    system[:, -1] += system[:, :-1].dot(start)
    if covariance:
        solved[:, -1] += solved[:, :-1].dot(start)
    sums = covariance.gram(system, solved) if covariance else system.T.dot(system)
    gram, gradient, X = sums[:-1, :-1], sums[-1, :-1], X.astype(np.longdouble)
    inverse = X + X.T - X.T.dot(gram).dot(X)  # a step of Newton's method (Schulz, 1933)
    change = inverse.dot(gradient)
    p, fall = (start - change).astype(float), gradient.dot(change)
    rss = float(sums[-1, -1] - fall)
    local = Linearisation(rough[:-1, :-1], inverse.astype(float), np.zeros(len(p)), rss, rss)

    # The fall shows what rounding did to the doubles.
    noise = max(abs(float(fall)) ** 0.5, local.rounding_noise(p, problem.response))
    noise *= EXTENDED.epsilon / DOUBLE.epsilon
    has_digits = noise <= DOUBLE.epsilon * local.least_signal(p)
    if has_digits and local.worst_inflation < 1e3 and noise * noise < 1e-28 * rss:
        return _solved(p, local, _NORMAL, _ROUNDED)
    return _precisely(problem, linearise_gram(rough))


def _whole(problem: Problem, arithmetic: Arithmetic) -> Array:
    """[J | r] at zero. A row that would need mending is left to high precision."""
    inputs = [None] * len(problem.start) + problem.inputs(arithmetic)
    return problem.objective.origin_tape.matrix(inputs, (problem.rows,), arithmetic)


def _large(problem: Problem) -> Solution:
    origin, lapack = np.zeros(len(problem.start)), METHODS["lapack"]
    if len(origin) >= _WIDE:
        local = linearise_gram(reduce(np.add, (A.T @ A for A in _blocks(problem))))
        if local.worst_inflation < MILD:
            solution = _corrected(problem, _solved(local.step, local, _NORMAL))
            return solution if is_trustworthy(problem, solution) else _precisely(problem, local)
    local = linearise(reducer(problem, lapack, DOUBLE, problem.objective.origin_tape)(origin))
    solution = _solved(local.step, local, lapack.description)
    if not is_trustworthy(problem, solution):
        return _precisely(problem, local)
    return _corrected(problem, solution) if MILD < local.worst_inflation < 1e7 else solution


def _blocks(problem: Problem) -> Iterator[Array]:
    tape, origin = problem.objective.origin_tape, np.zeros(len(problem.start))
    for rows in [ALL] if problem.covariance else row_blocks(problem.rows, tape):
        yield evaluate(problem, tape, origin, DOUBLE, rows)


def _corrected(problem: Problem, solution: Solution) -> Solution:
    """A second pass, over the residuals, whose rounding errors average out (Björck, 1987)."""
    local, sums = solution.local, np.zeros(len(solution.p) + 1, np.longdouble)
    for system in _blocks(problem):
        system[:, -1] = r = system @ np.append(solution.p, 1)
        system *= r[:, None]
        sums += np.add.reduce(system.T, axis=1)  # in pairs, unlike a dot product
    gradient, rss = sums[:-1].astype(float), float(sums[-1])
    step = -local.inverse @ gradient
    local = Linearisation(local.gram, local.inverse, step, rss, max(rss + gradient @ step, 0.0))
    return _solved(solution.p + step, local, f"{solution.method}, refined")


def _solved(p: Array, local: Linearisation, method: str, precision: str = DOUBLE.name) -> Solution:
    free = np.zeros(len(p), bool)
    return Solution(
        p, local.least_rss, local.inverse, local, free, Verdict.SOLVED, method, precision
    )


def _precisely(problem: Problem, rough: Linearisation) -> Solution:
    """High precision begins at zero, which spares it most of the model's arithmetic."""
    from symlsq.fitting.precision.finishing import finish  # loads flint

    return finish(problem, _solved(np.zeros(len(rough.step)), rough, _NORMAL))
