"""The default solver: the arithmetic that the digits need, and a search where a start fails."""

from dataclasses import replace
from math import inf

import numpy as np

from symlsq.fitting.checking import check_domain
from symlsq.fitting.descent import descend, descend_plainly
from symlsq.fitting.linear import solve_linear
from symlsq.fitting.problem import Given, Problem
from symlsq.fitting.solution import Solution, Verdict
from symlsq.numeric.arithmetic import DOUBLE, Array, quietly


@quietly
def solve(problem: Problem) -> Solution:
    if problem.needs_ordinary_fit and not problem.errors.loss:
        start = np.array(problem.start, dtype=float)
        if (plain := descend_plainly(problem, start)) and plain.is_unique_minimum:
            return _on_the_side_of(problem, plain, start)
        from symlsq.fitting.preparing import from_an_ordinary_fit

        problem = from_an_ordinary_fit(problem)
    solution = _linear(problem) if problem.objective.is_linear else _nonlinear(problem)
    if solution.verdict is Verdict.UNDEFINED:
        check_domain(problem)
    return solution


def _linear(problem: Problem) -> Solution:
    if limits := problem.limits(DOUBLE):
        return descend(problem, np.clip(np.zeros(len(problem.start)), *limits))
    return solve_linear(problem)


def _nonlinear(problem: Problem) -> Solution:
    start = np.array(problem.start, dtype=float)  # NaN where there is none
    if None in problem.start:
        from symlsq.fitting.starts.strategy import from_partial_start

        return from_partial_start(problem, start)
    solution = descend(problem, start)
    if not solution.is_unique_minimum:
        from symlsq.fitting.starts.strategy import rescue

        return rescue(problem, solution, start)
    return _on_the_side_of(problem, solution, start)


def _on_the_side_of(problem: Problem, solution: Solution, start: Array) -> Solution:
    """A width that has changed sign on the way draws the same curve with the start's sign."""
    has_flipped, linear = solution.p * start < 0, problem.objective.linear_mask
    if not np.count_nonzero(has_flipped) or (linear is not None and linear[has_flipped].all()):
        return solution
    from symlsq.fitting.starts.conventions import conventional

    p = conventional(problem, solution.p, start)
    if p is solution.p:
        return solution
    mirrored = descend(problem, p)
    return replace(mirrored, history=solution.history + mirrored.history)


def first_guess(problem: Problem) -> list[Given]:
    """The user's start, with the search's values where it has none."""
    if None not in problem.start or problem.objective.is_linear:
        limits = problem.bounds or ([-inf] * len(problem.start), [inf] * len(problem.start))
        return [
            min(max(value or 0, low), high)
            for value, low, high in zip(problem.start, *limits, strict=True)
        ]
    from symlsq.fitting.starts.search import search

    given = {k: float(value) for k, value in enumerate(problem.start) if value is not None}
    with DOUBLE.context():
        found = [*search(problem, given).p, np.ones(len(problem.start))][0]
    return [
        guess if value is None else value for value, guess in zip(problem.start, found, strict=True)
    ]
