"""Implicit quantities: a root of g(u) = 0 on every row at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symlsq.numeric.arithmetic import Arithmetic, Array

MAX_STEPS = 100

# g(u) and g'(u).
Equation = Callable[[Any], list[Any]]


def find_root(equation: Equation, guess: Any, arithmetic: Arithmetic) -> Array:
    """Newton's method, with the step halved on the rows where |g| fails to fall.

    A row without a root gets no number.
    """
    divide = arithmetic.operations["divide"]
    u = guess
    g, slope = equation(u)
    step = newton = np.atleast_1d(divide(g, slope))
    near = arithmetic.sqrt(arithmetic.epsilon)
    least = abs(u) * arithmetic.epsilon
    for _ in range(MAX_STEPS):
        is_small = abs(newton) <= abs(u) * near + least
        if not np.count_nonzero(~is_small & (abs(step) > abs(u) * arithmetic.epsilon)):
            break
        trial = u - step
        trial_g, trial_slope = equation(trial)
        better = (abs(trial_g) < abs(g)) | is_small
        if np.count_nonzero(better) == better.size:
            u, g = trial, trial_g
            step = newton = divide(g, trial_slope)
        else:
            u, g = np.where(better, trial, u), np.where(better, trial_g, g)
            newton = np.where(better, divide(trial_g, trial_slope), newton)
            step = np.where(better, newton, step / 2)
    # Half the digits are right, and each step doubles them.
    polished = u - newton
    polished = polished - divide(*equation(polished))
    if np.count_nonzero(is_small) == is_small.size:
        return np.where(g == 0, u, polished)
    # No step is small beside a root at 0. There g must be straight, well past its rounding.
    far_g, _ = equation(u + 1000 * newton)
    is_small = is_small | (abs(far_g - 1000 * g) < 10 * abs(g))
    undefined = divide(arithmetic.number(0), arithmetic.number(0))
    return np.where(g == 0, u, np.where(is_small, polished, undefined))
