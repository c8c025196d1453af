"""Newton's method in high precision: the last digits of a minimum, and the test that it is one."""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from flint import arb

from symlsq.fitting.linearisation import Linearisation
from symlsq.fitting.precision.precise import (
    Products,
    dependent_columns,
    linearise_precisely,
    products,
)
from symlsq.fitting.problem import Problem
from symlsq.numeric.arithmetic import Array
from symlsq.numeric.ball_matrices import partial_inverse, pivots
from symlsq.numeric.balls import balls, midpoints

BITS = 512
_NEARLY_SINGULAR = 1e12
_MAX_STEPS = 30


class Ending(Enum):
    SETTLED = auto()
    SADDLE = auto()  # settled, but the sum of squares curves downward in some direction
    UNSETTLED = auto()


class Refined(NamedTuple):
    """Balls. If unsettled, `local` describes the point that was given, which `p` repeats."""

    p: Array
    local: Linearisation
    ending: Ending
    bits: int
    is_quick: bool = False


def refine(
    problem: Problem,
    start: Array,
    held: Array,
    digits: int = 17,
    bits: int = BITS,
    quick: bool = False,
) -> Refined:
    """Refine the unknowns that are not `held`, until `digits` digits no longer move.

    With `quick`, a large table is summed to 30 digits only, where that is enough.
    """
    with balls(bits).context():
        p = midpoints(balls(bits).array(start))
        found = products(problem, p, bits, quick=quick)
        local = linearise_precisely(found, held)
        if not found.gram.sum().is_finite():
            return Refined(p, local, Ending.UNSETTLED, bits)
        if not local.worst_inflation < _NEARLY_SINGULAR:
            local = linearise_precisely(
                found, held, dependent_columns(problem, p, found, held, bits)
            )
        if found.is_quick and not local.worst_inflation < 1e22:
            return refine(problem, start, held, digits, bits)
        if not local.worst_inflation < 2.0 ** min(bits // 5, 1000) and bits < 16 * BITS:
            return refine(problem, start, held, digits, 4 * bits)
        if problem.objective.is_linear or _is_all_but_linear(problem, p, local, found):
            return _settled(problem, p, local.step, local, found, bits)
        return _newton(problem, p, held, local, found, digits, bits)


def _is_all_but_linear(problem: Problem, p: Array, local: Linearisation, found: Products) -> bool:
    """Whether the residuals are so small that a second pass over a large table would add nothing.

    Gauss-Newton's step errs by about their relative size, times the square of the inflation.
    """
    if not found.is_quick or local.dependent or not problem.response:
        return False
    error = float(local.rss / problem.response) ** 0.5 * local.worst_inflation**2
    is_still = ~_is_nonlinear(problem) | (abs(local.step) < abs(p) / 10**9)
    has_idle_unknown = _is_noise(problem, p + local.step, p, local, found).any()
    return error < 1e-9 and bool(is_still.all()) and not has_idle_unknown


def _is_nonlinear(problem: Problem) -> Array:
    linear = problem.objective.linear_unknowns
    return np.array([unknown not in linear for unknown in problem.objective.unknowns])


def _newton(
    problem: Problem,
    p: Array,
    held: Array,
    local: Linearisation,
    found: Products,
    digits: int,
    bits: int,
) -> Refined:
    """Gauss-Newton takes the first step, which on a good fit is all that is needed."""
    unsettled = Refined(p, local, Ending.UNSETTLED, bits)
    step, tolerance = local.step, np.array(arb(10) ** -digits)
    lengths: list[arb] = []
    for count in range(_MAX_STEPS):
        is_small = abs(step) < abs(p * tolerance)
        is_still = (is_small | _is_idle(problem, step, p, local, found)).all()
        # Where J is singular, only the full Hessian can tell a minimum from a saddle.
        if is_still and (found.curvature is not None or not local.dependent):
            if found.curvature is not None and _curves_downward(found, held):
                return unsettled._replace(ending=Ending.SADDLE)
            settled = _settled(problem, p, step, local, found, bits)
            if settled.local.least_rss > unsettled.local.rss * (1 + 1e-9):
                break
            # An amplitude that turns out to be 0 leaves its term's shape undetermined.
            if (settled.p == 0).sum() > (unsettled.p == 0).sum():
                return refine(problem, settled.p, held, digits, bits, found.is_quick)
            return settled
        lengths.append(step @ local.gram @ step)
        # Near a minimum the steps shrink quadratically. These do not: they lead somewhere else.
        if not is_still and count > 3 and not lengths[-1] < lengths[-3] / 1000:
            break
        # Where J is nearly singular, Gauss-Newton's step is far too long, and only Newton's serves.
        modest = local.rss / 10**4 + _size(problem, p, local) / 10**20
        is_wild = count == 0 and not lengths[0] < modest
        p = p if is_wild else midpoints(p + step)
        is_curved = count > 0 or is_wild or bool(local.dependent)
        found = products(problem, p, bits, is_curved, found.is_quick)
        local = linearise_precisely(found, held, local.dependent)
        if not (found.gram.sum() + local.step.sum()).is_finite():
            break
        step = _newton_step(found, local)
    return unsettled


def _newton_step(found: Products, local: Linearisation) -> Array:
    """Newton's step where the Hessian is positive definite, and otherwise Gauss-Newton's."""
    if found.curvature is None:
        return local.step
    hessian, moving = local.gram + found.curvature, np.flatnonzero(local.inflation)
    if None in pivots(hessian[np.ix_(moving, moving)]):
        return local.step
    return -partial_inverse(hessian, moving) @ found.gram[:-1, -1]


def _curves_downward(found: Products, held: Array) -> bool:
    block = np.ix_(~held, ~held)
    hessian = midpoints((found.gram[:-1, :-1] + found.curvature)[block])
    # Scaled while still in balls, since the entries may be out of a double's range.
    scale = np.array([arb(1) if entry == 0 else abs(entry).sqrt() for entry in hessian.diagonal()])
    scaled = (hessian / np.outer(scale, scale)).astype(float)
    # Beside a diagonal of ±1, a huge entry anywhere else can only mean a saddle.
    return bool(not np.isfinite(scaled).all() or np.linalg.eigvalsh(scaled)[0] < -1e-6)


def _size(problem: Problem, p: Array, local: Linearisation) -> arb:
    """The squared size of the data or, with no measured side, of the model's terms."""
    return local.rss + (problem.response or (local.gram.diagonal() * p) @ p)


def _is_noise(
    problem: Problem, values: Array, p: Array, local: Linearisation, found: Products
) -> Array:
    """Which values, as changes of the unknowns, are too small to move any residual."""
    return values * values * local.gram.diagonal() <= _size(problem, p, local) * found.epsilon**2


def _may_be_on_a_plateau(problem: Problem, step: Array, p: Array) -> Array:
    """Far out in a tail, an unknown has no effect although it is far from zero, beside its step."""
    return _is_nonlinear(problem) & (abs(step) < abs(p) / 2)


def _is_idle(
    problem: Problem, step: Array, p: Array, local: Linearisation, found: Products
) -> Array:
    """The test of a step for an unknown whose true value may be zero."""
    is_lost = _is_noise(problem, p, p, local, found) & _may_be_on_a_plateau(problem, step, p)
    return _is_noise(problem, step, p, local, found) & ~is_lost


def _settled(
    problem: Problem, p: Array, step: Array, local: Linearisation, found: Products, bits: int
) -> Refined:
    """The answer after one last step, with what cannot be told from zero set to zero."""
    p, least = midpoints(p + step), local.rss + found.gram[:-1, -1] @ step
    is_zero = _is_noise(problem, p, p, local, found) & ~_may_be_on_a_plateau(problem, step, p / 4)
    if not least > _size(problem, p, local) * found.epsilon**2:
        least = arb(0)
    p[is_zero] = arb(0)
    return Refined(p, replace(local, least_rss=least), Ending.SETTLED, bits, found.is_quick)
