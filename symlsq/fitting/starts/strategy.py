"""When to search, and what to believe afterwards."""

from dataclasses import replace

import numpy as np

from symlsq.document.numbers import significant
from symlsq.fitting.descent import descend, is_clearly_lower
from symlsq.fitting.options import by_name
from symlsq.fitting.problem import Problem
from symlsq.fitting.solution import Diagnosis, Solution, Verdict
from symlsq.fitting.starts.anatomy import anatomy_of
from symlsq.fitting.starts.conventions import conventional, plainest
from symlsq.fitting.starts.search import Minima, search
from symlsq.fitting.starts.surveying import residuals_of
from symlsq.numeric.arithmetic import DOUBLE, Array

# A minimum whose chi-square is this much higher lies two standard deviations from the best.
NEARLY_AS_GOOD = 4
_EXPLAINED = (Verdict.SMALL_STEP, Verdict.RUNAWAY)


def rescue(problem: Problem, failed: Solution, start: Array) -> Solution:
    """The start led to no unique minimum. Search, and keep its result unless that is beaten."""
    minima = search(problem, {})
    is_explained = failed.verdict in _EXPLAINED
    if is_explained and not problem.is_small and not _beats(problem, minima, failed):
        return failed  # and spare a large table a second examination
    found = _best_of(problem, minima, start)
    if not _is_better(problem, found, failed):
        return failed
    # The start may have been an ordinary fit's, of which the user knows nothing.
    if not (found.verdict.is_minimum and by_name(problem.options.get("start"), "start")):
        return replace(found, history=failed.history + found.history)
    trouble = (
        "a point where parameters are undetermined"
        if failed.verdict.is_minimum
        else f"no minimum ({failed.verdict.value})"
    )
    remark = Diagnosis(
        "searched", f"The given start led to {trouble}, so a search found this fit instead."
    )
    return replace(found, history=failed.history + found.history, remarks=(remark, *found.remarks))


def from_partial_start(problem: Problem, start: Array) -> Solution:
    """Search for the values that `start` lacks. Those that it has are hints, which may be wrong."""
    is_hint = ~np.isnan(start) & ~anatomy_of(problem.objective).is_linear
    found = _best_of(problem, search(problem, {}), start)
    if not is_hint.any():
        return found
    hints = {int(k): start[k] for k in np.flatnonzero(is_hint)}
    hinted = _best_of(problem, search(problem, hints), start)
    if not _is_better(problem, found, hinted):
        return replace(hinted, remarks=hinted.remarks or found.remarks)
    remark = Diagnosis(
        "searched",
        f"The start values led to a worse fit ({_described(problem, hinted)}), so they were set "
        "aside. To stay near a start, give a value for every parameter.",
    )
    return replace(found, remarks=(remark, *found.remarks))


def _beats(problem: Problem, minima: Minima, solution: Solution) -> bool:
    residuals = residuals_of(problem.sample(minima.rows), solution.p)
    return bool(minima.rss.min(initial=np.inf) < 0.999 * (residuals @ residuals))


def _best_of(problem: Problem, minima: Minima, start: Array) -> Solution:
    if not len(minima.p):
        return descend(problem, _fallback(problem, start))
    best = descend(problem, conventional(problem, minima.p[0], start))
    remarks = []
    for p in minima.p[1:3][_is_close(problem, minima, best)[1:3]]:
        other = descend(problem, conventional(problem, p, start))
        if _is_better(problem, other, best):
            best, other = other, best
        if other.is_unique_minimum and is_clearly_lower(best.rss, other.rss, problem):
            excess = (other.rss - best.rss) / _variance(problem, best.rss)
            remarks += [_rival(problem, other)] if excess < NEARLY_AS_GOOD else []
    if not (best.verdict.is_minimum or problem.response):
        # With no data to give a scale, a multiple root is known by how far the residuals fell.
        afresh = descend(problem, _fallback(problem, start))
        best = afresh if _is_better(problem, afresh, best) else best
    best = _made_plain(problem, best, start)
    return replace(
        best,
        method=f"a search for the start, then {best.method}",
        remarks=tuple(dict.fromkeys(remarks)),
    )


def _made_plain(problem: Problem, solution: Solution, start: Array) -> Solution:
    """Where only a*exp(c) is determined, c = 0 says more than the value that the search drew."""
    trades = [each for each in solution.local.null_directions if np.count_nonzero(each) > 1]
    if not (trades and solution.verdict.is_minimum):
        return solution
    is_redundant = np.any(trades, axis=0) & ~anatomy_of(problem.objective).is_linear
    p = plainest(problem, solution.p, np.flatnonzero(is_redundant & np.isnan(start)).tolist())
    if p is solution.p:
        return solution
    from symlsq.fitting.precision.finishing import (
        finish,  # which leaves undetermined unknowns as they are
    )

    plain = finish(problem, replace(solution, p=p))
    is_alike = len(plain.local.dependent) == len(solution.local.dependent)
    return plain if is_alike and not _is_better(problem, solution, plain) else solution


def _is_close(problem: Problem, minima: Minima, best: Solution) -> Array:
    """The minima that might rival the best, or stand in for it if it has come to nothing."""
    margin = 1.5 * NEARLY_AS_GOOD * _variance(problem, minima.rss[0])
    is_lost = not best.rss <= minima.rss[0] * 1.01 * problem.rows / minima.rows
    return (minima.rss < minima.rss[0] + margin) | is_lost


def _variance(problem: Problem, rss: float) -> float:
    dof = max(problem.observations - len(problem.start), 1)
    return max(rss / dof, 1 if problem.errors.is_absolute else np.finfo(float).tiny)


def _fallback(problem: Problem, start: Array) -> Array:
    return np.clip(np.nan_to_num(start, nan=1), *(problem.limits(DOUBLE) or (-np.inf, np.inf)))


def _is_better(problem: Problem, this: Solution, that: Solution) -> bool:
    """The lower sum of squares wins; between equals, the one that is more of a minimum."""
    if is_clearly_lower(this.rss, that.rss, problem):
        return True
    ranks = [(each.verdict.is_minimum, each.is_unique_minimum) for each in (this, that)]
    return ranks[0] > ranks[1] and not is_clearly_lower(that.rss, this.rss, problem)


def _described(problem: Problem, solution: Solution) -> str:
    values = [
        f"{name} = {significant(value)}"
        for name, value in zip(problem.names, solution.p, strict=True)
    ]
    return f"sum of squares {significant(solution.rss)} at {', '.join(values)}"


def _rival(problem: Problem, other: Solution) -> Diagnosis:
    return Diagnosis(
        "other_minimum",
        f"Another minimum fits nearly as well: {_described(problem, other)}. The standard errors "
        "do not cover it. Bounds, or more data, can decide between them.",
    )
