"""Implicit quantities: a root of g(u) = 0 on every row at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symlsq.numeric.arithmetic import Arithmetic, Array

MAX_STEPS = 100

# g(u) and g'(u). Where the root is to be a minimum, also the cost and the stride.
Equation = Callable[[Any], list[Any]]


def find_root(
    equation: Equation, guess: Any, arithmetic: Arithmetic, may_jump: bool = False
) -> Array:
    """Newton's method, with the step halved on the rows where |g| fails to fall.

    A row without a root gets no number.
    """
    divide = arithmetic.operations["divide"]
    u, values = guess, equation(guess)
    if is_minimum := len(values) > 2:
        u, values = _downhill(equation, guess, values, arithmetic)
    g, slope = values[:2]
    step = newton = np.atleast_1d(divide(g, slope))
    near = arithmetic.sqrt(arithmetic.epsilon)
    least = values[3] * near if is_minimum else abs(u) * arithmetic.epsilon
    for _ in range(MAX_STEPS):
        is_small = abs(newton) <= abs(u) * near + least
        if not np.count_nonzero(~is_small & (abs(step) > abs(u) * arithmetic.epsilon)):
            break
        trial = u - step
        trial_g, trial_slope = equation(trial)[:2]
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
    polished = polished - divide(*equation(polished)[:2])
    if np.count_nonzero(is_small) == is_small.size:
        return np.where(g == 0, u, polished)
    if not (is_minimum or may_jump):
        # No step is small beside a root at 0. There g must be straight, well past its rounding.
        # A jump across zero would pass for rounding.
        far_g = equation(u + 1000 * newton)[0]
        is_small = is_small | (abs(far_g - 1000 * g) < 10 * abs(g))
    undefined = divide(arithmetic.number(0), arithmetic.number(0))
    return np.where(g == 0, u, np.where(is_small, polished, undefined))


def _downhill(
    equation: Equation, start: Any, values: list[Any], arithmetic: Arithmetic
) -> tuple[Any, list[Any]]:
    """Walk down the cost until a minimum is close, and give the place with the equation's values.

    Newton's method alone may leap a valley, or climb to the top of a ridge.
    """
    divide, u = arithmetic.operations["divide"], start
    reach = stride = values[3]
    for _ in range(MAX_STEPS):
        g, slope, cost, _ = values
        # At a corner the steps only ever shrink.
        if not np.count_nonzero((abs(g) * 32 > slope * stride) & (reach * 2**20 > stride)):
            break
        is_within = abs(g) < slope * reach
        step = np.where(is_within, divide(g, slope), np.where(g < 0, -reach, reach))
        trial, trial_values = u - step, equation(u - step)
        better = trial_values[2] <= cost
        # Far from the start, the strides may lengthen.
        longest = np.maximum(stride, abs(trial - start) / 2)
        if np.count_nonzero(better) == better.size:
            u, values, reach = trial, trial_values, np.minimum(2 * reach, longest)
        else:
            u, *values = (
                np.where(better, a, b)
                for a, b in zip((trial, *trial_values), (u, *values), strict=True)
            )
            reach = np.where(better, np.minimum(2 * reach, longest), abs(step) / 2)
    return u, values
