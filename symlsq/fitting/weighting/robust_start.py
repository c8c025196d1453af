"""Where a robust fit starts, and the scale against which its loss measures the residuals."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from symlsq.fitting.descent import iterate, iterate_quickly, solver_for
from symlsq.fitting.evaluation import evaluate
from symlsq.fitting.problem import Problem
from symlsq.fitting.weighting.losses import SCALE
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.methods import METHODS
from symlsq.symbolic.responses import response_of

_MAX_ROUNDS, _TOLERANCE = 100, 1e-9
_NEIGHBOURS, _KEPT = 3, 0.8  # on each side of a row; the share of the rows
# The median of |r| where r is normal with a standard deviation of 1.
_NORMAL_MEDIAN = NormalDist().inv_cdf(0.75)


def residuals_at(problem: Problem, p: Array) -> Array:
    return evaluate(problem, problem.objective.residual_tape, p, DOUBLE, every_row=True)[:, 0]


def lowest(problem: Problem, starts: Sequence[Array]) -> Array:
    if len(starts) == 1:
        return starts[0]
    sums = [np.sum(residuals_at(problem, p) ** 2) for p in starts]
    return starts[int(np.argmin(np.nan_to_num(sums, nan=np.inf)))]


def calm_rows(problem: Problem) -> Array | None:
    """The rows that lie nearest their neighbours' median, which takes no model to judge.

    An ordinary fit of all rows would put a peak on the tallest spike.
    """
    model, table = problem.groups.model if problem.groups else problem.model, problem.table
    responses = [response_of(model, equation) for equation in model.equations]
    if table is None or None in responses or problem.rows < 3 * len(problem.start):
        return None
    keys = (table.column(s.name).values.real for s in problem.model.variables if s not in responses)
    order, spikiness = np.lexsort([np.arange(problem.rows), *keys]), np.zeros(problem.rows)
    for response in responses:
        y = table.column(str(response)).values[order]
        windows = sliding_window_view(np.pad(y, _NEIGHBOURS, "reflect"), 2 * _NEIGHBOURS + 1)
        gaps = abs(y - np.median(windows, axis=1))
        spikiness[order] += gaps / (gaps.mean() or 1)
    return np.sort(np.argsort(spikiness, kind="stable")[: round(_KEPT * problem.rows)])


def with_scale(problem: Problem, starts: Sequence[Array]) -> tuple[Problem, Array]:
    """Absolute errors are their own scale. Otherwise it is the residuals' median size at the fit.

    The scale comes down by stages, so that the loss leaves least squares gradually.
    """
    raw, is_absolute = problem.without_loss(), problem.errors.is_absolute
    scatter = min(np.nan_to_num([_scatter(raw, p) for p in starts], nan=np.inf))
    if scatter == np.inf:
        return problem, starts[0]
    # Where most rows fit exactly the scatter vanishes, and rounding sets the floor.
    floor = max(1e-10 * np.sqrt(raw.response / raw.observations), 1e-10 * scatter, 1e-150)
    scale, before, miss = max(scatter, 1 if is_absolute else floor), None, np.inf
    p = lowest(_at_scale(problem, scale), starts)
    for _ in range(_MAX_ROUNDS):
        accuracy = min(max(abs(miss) / scale * 1e-4, _TOLERANCE / 100), 1e-4)
        p = _refitted(_at_scale(problem, scale), p, accuracy)
        miss = (1 if is_absolute else max(_scatter(raw, p), floor)) - scale
        if not abs(miss) > _TOLERANCE * scale:
            break
        # A secant step towards the scale that agrees with the scatter of its own fit.
        slope = (miss - before[1]) / (scale - before[0]) if before else -1
        step = -miss / slope if slope < 0 else 2 * miss
        before, scale = (scale, miss), min(max(scale + step, scale / 4), scale * 4)
        scale = max(scale, 1 if is_absolute else floor)
    return _at_scale(problem, 1 if is_absolute else scale), p


def _refitted(problem: Problem, p: Array, tolerance: float) -> Array:
    found = iterate_quickly(problem, p, tolerance, max_steps=50)
    return (found or iterate(problem, p, solver_for(problem, METHODS["lapack"], tolerance, 200))).p


def _at_scale(problem: Problem, scale: float) -> Problem:
    return replace(problem, fixed={**problem.fixed, SCALE.name: float(scale)})


def _scatter(problem: Problem, p: Array) -> float:
    """A fit can pass through as many rows as it has unknowns, so the median must lie past those."""
    sizes, n = abs(residuals_at(problem, p)), problem.observations
    middle = min(max((n - 1) / 2, len(p)), n - 1)
    ranks: Any = [math.floor(middle), math.ceil(middle)]
    if problem.errors.counts is None:
        sizes.partition(ranks)
    else:
        counts = np.resize(problem.counts, len(sizes))
        sizes /= np.sqrt(counts)
        order = np.argsort(sizes)
        ranks = order[np.searchsorted(np.cumsum(counts[order]), ranks, "right")]
    return float(sizes[ranks[0]] + sizes[ranks[1]]) / 2 / _NORMAL_MEDIAN
