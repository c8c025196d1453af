"""A second opinion in high precision, where double precision cannot vouch for a solution."""

from dataclasses import replace

import numpy as np

from symlsq.fitting.judging import data_size, on_bounds_exactly, running_away
from symlsq.fitting.linearisation import Linearisation
from symlsq.fitting.precision.refinement import BITS, Ending, Refined, refine
from symlsq.fitting.problem import Problem
from symlsq.fitting.solution import Solution, Verdict
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.balls import balls

DOUBLE_DOUBLE_BITS = 106


def finish(problem: Problem, solution: Solution) -> Solution:
    """Find the last digits from the data's exact values, or find out why that cannot be done."""
    refined, local = examine(problem, _without_idle_terms(problem, solution))
    p, limits = refined.p.astype(float), problem.limits(DOUBLE)
    is_within = limits is None or ((limits[0] <= p) & (p <= limits[1])).all()
    if refined.ending is Ending.SETTLED and not _are_doubles(refined.p):
        return replace(solution, verdict=Verdict.OUT_OF_RANGE)
    if refined.ending is not Ending.SETTLED or not is_within:
        verdict = why_unsettled(problem, solution, refined.ending, local)
        return replace(solution, rss=local.rss, inverse=local.inverse, local=local, verdict=verdict)
    bits = DOUBLE_DOUBLE_BITS if refined.is_quick else refined.bits
    return replace(
        solution,
        p=p,
        rss=local.least_rss,
        inverse=local.inverse,
        local=local,
        verdict=Verdict.SOLVED if problem.objective.is_linear else Verdict.SMALL_STEP,
        precision=f"{bits}-bit arithmetic on the exact data, rounded to double",
        unrounded=refined.p,
    )


def _are_doubles(p: Array) -> bool:
    """Whether rounding the balls leaves each finite, and none zero that was not."""
    sizes = abs(p.astype(float))
    return bool(((sizes < np.inf) & ((sizes >= np.finfo(float).tiny) | (p == 0))).all())


def _without_idle_terms(problem: Problem, solution: Solution) -> Solution:
    """An amplitude that only rounding keeps from 0 makes its term's shape look determined."""
    linear = problem.objective.linear_mask
    noise = 1e-28 * data_size(problem, solution)
    if linear is None or not solution.rss <= noise:
        return solution
    is_idle = linear & ~solution.held & ((solution.local.norms * solution.p) ** 2 < noise)
    return replace(solution, p=np.where(is_idle, 0, solution.p))


def examine(
    problem: Problem, solution: Solution, bits: int = BITS
) -> tuple[Refined, Linearisation]:
    """Where refinement leads from a solution, and the linear model there in doubles."""
    refined = refine(
        problem,
        on_bounds_exactly(problem, solution.p),
        solution.held,
        bits=bits,
        quick=bits == BITS,
    )
    with balls(refined.bits).context():
        return refined, refined.local.in_doubles()


def why_unsettled(
    problem: Problem, solution: Solution, ending: Ending, local: Linearisation
) -> Verdict:
    if solution.verdict is Verdict.UNDEFINED or np.isnan(local.rss + local.norms.sum()):
        return Verdict.UNDEFINED
    if ending is Ending.UNSETTLED and running_away(problem, replace(solution, local=local)).any():
        return Verdict.RUNAWAY
    if local.rss < solution.arithmetic.epsilon**2 * data_size(problem, solution):
        return Verdict.ROUNDING  # a multiple root, which Newton's method nears only slowly
    if ending is Ending.SADDLE:
        return Verdict.SADDLE
    return Verdict.STALLED if solution.verdict.is_minimum else solution.verdict
