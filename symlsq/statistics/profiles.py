"""Profile intervals: how far a parameter can move while the others make up for it.

With the k-th held at v and the rest refitted, τ(v) = √((S(v) - S_min)/s²). For a linear model
that is |v - estimate|/stderr, and in general the interval ends where τ reaches the same quantile
(Bates and Watts, Nonlinear Regression Analysis and Its Applications, 1988).
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from symlsq.document.progress import progress
from symlsq.fitting.evaluation import reducer
from symlsq.fitting.result import Fit, Interval
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.iteration import Reducer, Solver
from symlsq.numeric.methods import METHODS
from symlsq.numeric.minimising import minimise
from symlsq.numeric.points import all_of
from symlsq.statistics.distributions import quantile
from symlsq.statistics.intervals import reference_dof

_MAX_STEPS = 100
# A profile that has levelled off this many standard errors away is taken to stay low for ever.
_FAR = 1e3
# In standard errors. Newton's method squares the error that its last step leaves.
_TOLERANCE, _LAST_STEP = 1e-7, 5e-4
_NEGLIGIBLE_FALL = 1e-4  # in variances
_LAPACK = METHODS["lapack"]


class Place(NamedTuple):
    """A point of a profile."""

    distance: float  # from the estimate, outward
    tau: float  # NaN outside the model's domain
    slope: float  # of τ by the distance
    p: Array
    tangent: Array  # of p by the distance


@dataclass(frozen=True, eq=False)
class _Profiler:
    """Fits again with the k-th unknown held."""

    fit: Fit
    variance: float
    q: float  # the τ at which an interval ends
    limits: tuple[Array, Array]
    reduced: Reducer

    def place(self, k: int, side: int, distance: float, near: Place) -> Place:
        p = near.p + (distance - near.distance) * near.tangent
        p[k] = float(self.fit.solution.p[k]) + side * distance
        p, R, has_settled = self._by_one_step(k, p) or self._by_descent(k, p, near.p)
        # R gives the sum of squares and its slope as they are after the others' last step.
        left_over = R[-2:, -1] if has_settled else R[:, -1]
        tau = np.sqrt(np.maximum(left_over.dot(left_over) - float(self.fit.rss), 0) / self.variance)
        slope = side * R[-2, -2] * R[-2, -1] / (self.variance * tau)
        tangent = (p - near.p) / (distance - near.distance)
        return Place(distance, float(tau), float(slope), p, tangent)

    def _by_one_step(self, k: int, p: Array) -> tuple[Array, Array, bool] | None:
        """The tangent often leads so near the others' best that the linear model does the rest."""
        if not all_of(self._is_free(p)):
            return None
        others = [m for m in range(len(p)) if m != k]
        R = _LAPACK.reduce(self.reduced(p)[:, [*others, k, -1]], DOUBLE)
        fall, rss = R[:-2, -1].dot(R[:-2, -1]), R[-2:, -1].dot(R[-2:, -1])
        miss = abs((rss - float(self.fit.rss)) / self.variance - self.q**2)
        # The fall is known only roughly, so it must be small beside the way still to go.
        if not fall / self.variance < min(max(miss / 10, _NEGLIGIBLE_FALL), 0.05):
            return None
        moved = p.copy()
        moved[others] -= _LAPACK.solve(R[:-1, [*range(len(others)), -1]], DOUBLE)
        return (moved, R, True) if all_of(self._is_free(moved)) else None

    def _by_descent(self, k: int, *starts: Array) -> tuple[Array, Array, bool]:
        low, high = (ends.copy() for ends in self.limits)
        low[k] = high[k] = starts[0][k]
        problem, tolerance = self.fit.problem, 1e-3 / max(self.fit.dof, 10)
        linear = problem.objective.linear_mask
        solver = Solver(bounds=(low, high), tolerance=tolerance, max_steps=200, linear=linear)
        for start in starts:
            outcome = minimise(self.reduced, solver.clip(start), solver, problem.response)
            if outcome.has_settled:
                break
        others = np.flatnonzero((low < outcome.p) & (outcome.p < high))
        R = _LAPACK.reduce(outcome.system[:, [*others, k, -1]], DOUBLE)
        return outcome.p, R, outcome.has_settled

    def _is_free(self, p: Array) -> Array:
        return (self.limits[0] < p) & (p < self.limits[1])


def profile_intervals(fit: Fit, level: float, names: Collection[str]) -> dict[str, Interval | None]:
    problem, q = fit.problem, quantile(level, reference_dof(fit))
    variance = float(fit.variance) * (fit.influence.bending if problem.errors.loss else 1)
    # There the profile is a straight line, or the sum of squares is only rounding errors.
    if (problem.objective.is_linear and not problem.bounds) or not variance > 0 or fit.is_exact:
        return {}
    found: dict[str, Interval | None] = {}
    far, undetermined = np.full(len(problem.names), np.inf), fit.undetermined
    limits = problem.limits(DOUBLE) or (-far, far)
    profiler = _Profiler(fit, variance, q, limits, reducer(problem, _LAPACK, DOUBLE))
    with DOUBLE.context(), progress("Profiling", len(problem.names)) as advance:
        for k, name in enumerate(problem.names):
            if name in names and not undetermined[k]:
                found[name] = Interval(*(_end(profiler, k, side) for side in (-1, 1)))
            advance()
    return found


def _end(profiler: _Profiler, k: int, side: int) -> float:
    """Newton's method on τ = q, kept between the last point inside and the first one outside."""
    local, p = profiler.fit.solution.local, profiler.fit.solution.p.astype(float)
    q, bound = profiler.q, float(profiler.limits[side > 0][k])
    is_free = local.inverse[k, k] > 0
    width = local.inverse[k, k] if is_free else local.norms[k] ** -2
    error = math.sqrt(profiler.variance * width)
    tangent = local.inverse[k] / local.inverse[k, k] if is_free else np.eye(len(p))[k]

    here = inside = Place(0, 0, 1 / error, p, side * tangent)
    outside = math.inf
    for _ in range(_MAX_STEPS):
        if inside.distance >= abs(bound - p[k]):
            return bound
        aim = here.distance + (q - here.tau) / here.slope if here.slope > 0 else math.inf
        if abs(aim - here.distance) <= _LAST_STEP * min(error, aim) and here.distance:
            return float(p[k] + side * aim)
        if not inside.distance < aim < outside:
            aim = (inside.distance + outside) / 2
        # Short strides keep the other parameters in their valley.
        aim = min(aim, 3 * inside.distance + q * error, abs(bound - p[k]))
        here = profiler.place(k, side, aim, here if abs(here.tau - q) < q / 4 else inside)
        # Going on would end in rounding errors, which would pass for a rise.
        is_level = here.tau < q and here.tau - inside.tau < (q - here.tau) / 50
        if is_level and aim > max(_FAR * error, 2 * inside.distance):
            return bound
        inside, outside = (here, outside) if here.tau < q else (inside, aim)
        if outside - inside.distance <= _TOLERANCE * error:  # a jump, or the edge of the domain
            return float(p[k] + side * inside.distance)
    return bound
