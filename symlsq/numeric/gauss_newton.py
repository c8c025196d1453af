"""Plain Gauss-Newton in doubles, for as long as each step keeps the linear model's promise.

From a fair start most fits need no more, and on a short table the safeguards of `iteration` cost
more than the model does.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.iteration import FIRST_REACH, NOT_YET, Step, is_within_rounding, stop_test
from symlsq.numeric.lapack import lapack_inverse
from symlsq.numeric.points import all_of


class Run(NamedTuple):
    """`stop` is NOT_YET where the steps gave out, and then p is the last point that they earned."""

    p: Array
    stop: Any
    history: tuple[Step, ...]
    system: Array  # [J | r], within one negligible step of p
    gram: Array  # its products
    inverse: Array  # (JᵀJ)⁻¹
    step: Array
    fall: float  # in the sum of squares, as the step promises


def gauss_newton(
    system_at: Callable[[Array], Array],
    start: Array,
    tolerance: float,
    response: float,
    bounds: tuple[Array, Array] | None,
    *,
    slowest: float = 0.1,
    is_linear: bool = False,
) -> Run:
    """Each step must be under `slowest` times the last, and the first small beside the start."""
    p, system = start, system_at(start)
    gram = system.T.dot(system)
    rss, norms, last_fall = gram.item(-1), gram.diagonal()[:-1], 0.0
    terms, history = float((norms * p).dot(p)), [Step(p, rss, True, 0, 0)]
    while True:
        inverse, gradient = lapack_inverse(gram[:-1, :-1]), gram[-1, :-1]
        back = inverse.dot(gradient)
        there, fall = p - back, float(gradient.dot(back))
        noise = (terms + response + rss) * DOUBLE.epsilon**2
        if not fall >= 0 or (bounds and not all_of((bounds[0] < there) & (there < bounds[1]))):
            break
        if stop := stop_test(p, rss, back, fall, last_fall, noise, tolerance):
            return Run(there, stop, tuple(history), system, gram, inverse, -back, fall)
        if last_fall:
            is_trusted = fall < last_fall * slowest**2
        else:
            is_trusted = is_linear or (norms * back).dot(back) <= terms * FIRST_REACH
        if not is_trusted:
            break
        system = system_at(there)
        gram = system.T.dot(system)
        fell = rss - gram.item(-1)
        if not (abs(fell - fall) < fall / 2 or is_within_rounding(fell, fall, noise, rss)):
            break
        p, rss, last_fall = there, gram.item(-1), fall
        history.append(Step(p, rss, True, 0, 1))
    return Run(p, NOT_YET, tuple(history), system, gram, inverse, -back, fall)
