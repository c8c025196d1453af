"""Plain Gauss-Newton in doubles, for as long as its steps are short, go down, and shrink fast.

From a fair start most fits need no more, and on a short table the safeguards of `iteration` cost
more than the model does.
"""

from typing import Any, NamedTuple

from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.iteration import (
    FIRST_REACH,
    NOT_YET,
    Reducer,
    Step,
    is_within_rounding,
    stop_test,
)
from symlsq.numeric.lapack import lapack_inverse
from symlsq.numeric.points import all_of


class Demands(NamedTuple):
    shrinking: float = 1e-3  # of the promised fall, within two steps
    rise: float = 0  # the share by which the sum of squares may go up
    reach: float = FIRST_REACH  # of the first two steps


class Run(NamedTuple):
    """`stop` is NOT_YET where the steps gave out, and then p is the last point that they earned."""

    p: Array
    stop: Any
    history: tuple[Step, ...]
    system: Array  # [J | r], within one negligible step of p
    gram: Array  # its products
    inverse: Array  # (JᵀJ)⁻¹
    step: Array
    fall: float  # in the sum of squares, as that step promises


def gauss_newton(
    system_at: Reducer,
    start: Array,
    tolerance: float,
    response: float,
    bounds: tuple[Array, Array] | None,
    demands: Demands,
) -> Run:
    p, system = start, system_at(start)
    gram = system.T.dot(system)
    rss, norms = gram.item(-1), gram.diagonal()[:-1]
    terms, history = float((norms * p).dot(p)), [Step(p, rss, True, 0, 0)]
    earlier_fall = last_fall = 0.0
    while True:
        inverse, downhill = lapack_inverse(gram[:-1, :-1]), -gram[-1, :-1]
        step = inverse.dot(downhill)
        there, fall = p + step, float(downhill.dot(step))
        noise = (terms + response + rss) * DOUBLE.epsilon**2
        if not fall >= 0 or (bounds and not all_of((bounds[0] < there) & (there < bounds[1]))):
            break
        if stop := stop_test(p, rss, step, fall, last_fall, noise, tolerance):
            return Run(there, stop, tuple(history), system, gram, inverse, step, fall)
        if earlier_fall and not fall < earlier_fall * demands.shrinking:
            break
        if not earlier_fall and (norms * step).dot(step) > terms * demands.reach:
            break
        system = system_at(there)
        gram = system.T.dot(system)
        fell = rss - gram.item(-1)
        if not (fell > -rss * demands.rise or is_within_rounding(fell, fall, noise, rss)):
            break
        p, rss, earlier_fall, last_fall = there, gram.item(-1), last_fall, fall
        history.append(Step(p, rss, True, 0, 1))
    return Run(p, NOT_YET, tuple(history), system, gram, inverse, step, fall)
