"""Run the iteration to its end: on one problem with its history, or on many at once."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from symlsq.numeric.arithmetic import Array
from symlsq.numeric.iteration import NOT_YET, Reducer, Solver, Step, Stop, advance, begin
from symlsq.numeric.points import point_at


class Outcome(NamedTuple):
    p: Array
    system: Array  # the reduced [J | r], within one negligible step of p
    stop: Any
    history: tuple[Step, ...] = ()

    @property
    def rss(self) -> Any:
        return np.vecdot(self.system[..., -1], self.system[..., -1])

    @property
    def idle(self) -> Any:
        """Which unknowns have a column of zeros."""
        return ~self.system[..., :-1].any(axis=-2)

    @property
    def has_settled(self) -> Any:
        return (self.stop == Stop.SMALL_STEP) | (self.stop == Stop.ROUNDING)


def minimise(reduced: Reducer, start: Array, solver: Solver, response: Any = 0) -> Outcome:
    """Descend from `start`. `response`, the squared length of the data, sets the rounding level."""
    if (units := _units(start, solver)) is not None:
        inner = minimise(
            lambda q: reduced(q * units) * _row(units), start / units, solver, response
        )
        steps = tuple(step._replace(parameters=step.parameters * units) for step in inner.history)
        return Outcome(inner.p * units, inner.system / _row(units), inner.stop, steps)
    with solver.arithmetic.context():
        here = point_at(start, reduced(start))
        state = begin(here, response)
        history = [Step(start, here.rss, True, 0, 0)]
        stop = NOT_YET if here.is_finite else Stop.OUTSIDE_DOMAIN
        while not stop:
            state, stop, step = advance(state, reduced, solver)
            if step is not None:
                history.append(step)
            if not stop and len(history) > solver.max_steps:
                stop = Stop.STEP_LIMIT
    return Outcome(state.here.p, state.here.system, stop, tuple(history))


def minimise_many(
    reduced: Callable[[Array, Array], Array], starts: Array, solver: Solver, response: Any = 0
) -> Outcome:
    """The same from each row of `starts`. `reduced(which, p)` serves the problems `which`."""
    if (units := _units(starts, solver)) is not None:
        inner = minimise_many(
            lambda k, q: reduced(k, q * units[k]) * _row(units[k]), starts / units, solver, response
        )
        return Outcome(inner.p * units, inner.system / _row(units), inner.stop)
    with solver.arithmetic.context():
        which = np.arange(len(starts))
        here = point_at(starts, reduced(which, starts))
        state = begin(here, response)
        stops = np.where(here.is_finite, NOT_YET, Stop.OUTSIDE_DOMAIN)
        ends = Outcome(starts.copy(), here.system.copy(), stops.copy())
        for steps_left in reversed(range(solver.max_steps + 1)):
            if not steps_left:
                stops = np.where(stops == NOT_YET, Stop.STEP_LIMIT, stops)
            if (done := stops != NOT_YET).any():
                ends.p[which[done]] = state.here.p[done]
                ends.system[which[done]] = state.here.system[done]
                ends.stop[which[done]] = stops[done]
                which, state = which[~done], _take(state, ~done)
            if not len(which):
                break
            state, stops, _ = advance(state, partial(reduced, which), solver)
    return ends


def _units(p: Array, solver: Solver) -> Array | None:
    """Powers of 2 to measure huge or tiny parameters in, since their squares would be out of range.

    In `a*exp(b*year)`, a growth of 20% a year makes a about 1e-170.
    """
    if p.dtype == object:
        return None
    exponents = np.frexp(p)[1]
    is_extreme = abs(exponents) > 300
    if not np.count_nonzero(is_extreme):
        return None
    for bound in solver.bounds or ():
        is_extreme &= np.isinf(bound) | (bound == 0)  # which hold in any unit
    return np.ldexp(1.0, exponents * is_extreme) if is_extreme.any() else None


def _row(units: Array) -> Array:
    """What turns the columns of [J | r] to those units."""
    return np.concatenate([units, np.ones_like(units[..., :1])], axis=-1)[..., None, :]


def _take(record: Any, rows: Array) -> Any:
    return (
        type(record)(*(_take(f, rows) for f in record))
        if isinstance(record, tuple)
        else record[rows]
    )
