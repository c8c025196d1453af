"""One step of the Gauss-Newton iteration, for one problem or for many along a leading axis."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Array
from symlsq.numeric.methods import METHODS, Method
from symlsq.numeric.points import Point, all_of, anywhere, best_step, choose, dot, point_at, times
from symlsq.numeric.steps import RULES, Caution, Lesson, Rule

# Takes p to [J | r], reduced by the solver's method.
Reducer = Callable[[Array], Array]

TOLERANCE = 1e-11  # the relative step at which to stop
NOT_YET = 0
# A first step is trusted if its squared length is under this share of the start's.
FIRST_REACH = 0.1


class Stop(IntEnum):
    SMALL_STEP = 1
    ROUNDING = 2
    NO_PROGRESS = 3
    STEP_LIMIT = 4
    OUTSIDE_DOMAIN = 5


@dataclass(frozen=True, eq=False)
class Solver:
    method: Method = METHODS["lapack"]
    rule: Rule = RULES["damped"]
    arithmetic: Arithmetic = DOUBLE
    tolerance: Any = TOLERANCE
    max_steps: int = 5000
    bounds: tuple[Array, Array] | None = None
    linear: Array | None = None  # marks the parameters that enter linearly, to be projected out

    def clip(self, p: Array) -> Array:
        return (
            p if self.bounds is None else np.minimum(np.maximum(p, self.bounds[0]), self.bounds[1])
        )


class State(NamedTuple):
    here: Point
    caution: Caution
    scale: Array  # D²: the largest squared length that each column of J has had (Moré, 1978)
    response: Any  # the squared length of what the model is compared with
    last_fall: Any  # the fall that the Gauss-Newton step promised before the last move


class Move(NamedTuple):
    """A step δ, and what the linear model says of it."""

    step: Array
    damping: Any
    length: Any  # |Dδ|²
    slope: Any  # δᵀJᵀr
    bending: Any  # |Jδ|²


class Step(NamedTuple):
    """One line of the history."""

    parameters: Array
    rss: Any  # not finite outside the model's domain
    accepted: Any
    damping: Any
    fraction: Any


def begin(here: Point, response: Any) -> State:
    """A first step that is small beside the start is trusted; a long one might leave its basin."""
    one = np.ones(len(here.p)) if here.p.ndim > 1 else 1.0
    return State(
        here,
        Caution(one, here.terms * FIRST_REACH, one / 1000),
        here.norms,
        one * response,
        one * 0,
    )


def advance(state: State, reduced: Reducer, solver: Solver) -> tuple[State, Any, Step | None]:
    """Test for a minimum and, failing that, try one step."""
    here, caution, scale, response, last_fall = state
    # The residuals are differences of terms of this size, and carry their rounding errors.
    noise = (here.terms + response + here.rss) * solver.arithmetic.epsilon**2

    frozen = _frozen(here, solver)
    newton = best_step(here, solver.method, solver.arithmetic, frozen)
    fall = here.bending(newton)
    stop = stop_test(here.p, here.rss, newton, fall, last_fall, noise, solver.tolerance)
    running = stop == NOT_YET
    if anywhere(stop != NOT_YET):
        here = here._replace(p=choose(running, here.p, solver.clip(here.p + newton)))
        if not anywhere(running):
            return state._replace(here=here), stop, None

    # Linear parameters need no damping: the linear model is exact for them.
    metric = scale if solver.linear is None else np.where(solver.linear, here.norms * 1e-10, scale)
    move = _propose(here, newton, fall, frozen, metric, caution, solver)
    there, lesson = _try(here, move, noise, reduced, solver)
    learnt, accepted = solver.rule.learn(caution, lesson), lesson.accepted

    is_stuck = choose(
        accepted, lesson.bending == 0, choose(lesson.bending > noise, learnt.fraction == 0, True)
    )
    here = choose(running & accepted, there, here)
    return (
        State(here, learnt, np.maximum(scale, here.norms), response, choose(accepted, fall, 0)),
        choose(running & is_stuck, Stop.NO_PROGRESS, stop),
        Step(
            there.p,
            there.rss,
            accepted,
            move.damping,
            choose(move.damping > 0, 1, caution.fraction),
        ),
    )


def _frozen(here: Point, solver: Solver) -> Array | None:
    """The parameters that sit this step out: pressed against a bound, or without any effect."""
    if solver.bounds is None:
        return None if np.count_nonzero(here.norms) == here.norms.size else here.norms == 0
    lower, upper = solver.bounds
    is_pressed = np.where(here.gradient > 0, here.p <= lower, here.p >= upper)
    frozen = is_pressed | (here.norms == 0)
    return frozen if np.count_nonzero(frozen) else None


def stop_test(
    p: Array, rss: Any, newton: Array, fall: Any, last_fall: Any, noise: Any, tolerance: Any
) -> Any:
    """Judge by the step, which keeps its digits long after the sum of squares has lost them."""
    stop = choose(fall <= noise, Stop.ROUNDING, NOT_YET)
    is_flat = fall <= rss * tolerance
    if not anywhere(is_flat):
        return stop
    # This step is still taken, so the error left is the next: smaller by the rate of convergence.
    rate = choose(fall < last_fall, (fall / choose(last_fall > 0, last_fall, 1)) ** 0.5 + 0.05, 1)
    is_small = all_of(times(rate / tolerance, abs(newton)) <= abs(p))
    # A parameter whose true value is zero never passes that test.
    is_small |= fall <= rss * (tolerance / 100) ** 2
    return choose(is_flat & is_small, Stop.SMALL_STEP, stop)


def _propose(
    here: Point,
    newton: Array,
    fall: Any,
    frozen: Array | None,
    metric: Array,
    caution: Caution,
    solver: Solver,
) -> Move:
    """The Gauss-Newton step if the rule trusts one so long, or else a damped step."""
    share, squares = caution.fraction, newton * newton
    step, length = times(share, newton), share * share * dot(metric, squares)
    # Where J is singular, the step is one rounding error divided by another.
    is_sound = fall > dot(here.norms, squares) * solver.arithmetic.epsilon**1.8
    is_trusted = is_sound & (length <= caution.reach)
    damping = choose(is_trusted, 0, caution.damping) if solver.rule.may_damp else 0
    if anywhere(damping > 0):
        damped = best_step(here, solver.method, solver.arithmetic, frozen, times(damping, metric))
        step = choose(damping > 0, damped, step)
    elif solver.bounds is None:
        return Move(step, damping, length, -share * fall, share * share * fall)
    step = solver.clip(here.p + step) - here.p
    return Move(
        step, damping, dot(metric * step, step), dot(here.gradient, step), here.bending(step)
    )


def _try(
    here: Point, move: Move, noise: Any, reduced: Reducer, solver: Solver
) -> tuple[Point, Lesson]:
    """Go there, and compare the fall in the sum of squares with the linear model's prediction."""
    step, damping, length, slope, bending = move
    p = solver.clip(here.p + step)
    there, predicted = point_at(p, reduced(p)), -2 * slope - bending

    fall = here.rss - there.rss
    is_unseen = is_within_rounding(fall, predicted, noise, here.rss)
    if anywhere(is_unseen):
        # A fall too small to see in the sum of squares still shows in its slopes at both ends.
        fall = choose(is_unseen, -slope - dot(there.gradient, step), fall)
    if solver.linear is not None:
        could_improve = choose(is_unseen, False, (fall < predicted / 4) & there.is_finite)
        if anywhere(could_improve):
            there = choose(could_improve, _project(there, reduced, solver), there)
            fall = choose(could_improve, here.rss - there.rss, fall)

    is_finite = there.is_finite
    gain = choose(is_finite & (predicted > 0), fall / choose(predicted > 0, predicted, 1), -1)
    accepted = gain > 1e-4 if solver.rule.must_descend else is_finite
    is_near = predicted < here.rss / 100
    return there, Lesson(accepted, gain, damping, choose(length > 0, length, 1), bending, is_near)


def is_within_rounding(fall: Any, predicted: Any, noise: Any, rss: Any) -> Any:
    """Whether a fall in the sum of squares, and the one predicted, are too small to be seen."""
    return fall * fall + predicted * predicted < 1e3 * noise * rss


def _project(point: Point, reduced: Reducer, solver: Solver) -> Point:
    """Solve afresh for the linear parameters: variable projection (Golub and Pereyra, 1973).

    Most narrow, curved valleys come from a linear parameter that must follow a nonlinear one.
    """
    assert solver.linear is not None
    frozen = ~solver.linear | (point.norms == 0)
    step = best_step(point, solver.method, solver.arithmetic, frozen, point.norms * 1e-24)
    p = solver.clip(point.p + step)
    projected = point_at(p, reduced(p))
    return choose(projected.rss < point.rss, projected, point)
