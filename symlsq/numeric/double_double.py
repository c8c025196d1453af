"""The arithmetic of pairs of doubles.

NumPy does the work, so a large table gets its extra digits some hundred times sooner than from
mpmath or flint. Only the common functions are here.
"""

import operator
from typing import Any

import numpy as np

from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Gaussian, Operation
from symlsq.numeric.pair_functions import ONE, PI, TWO, atan, cos, exp, log, sin, sqrt, tanh
from symlsq.numeric.pairs import Pair, as_pair
from symlsq.numeric.roots import Equation, find_root


class NotAvailable(ArithmeticError):
    """A function here met a complex number that it cannot take."""


def _where(condition: Any, x: Pair, y: Pair) -> Pair:
    return Pair(np.where(condition, x.high, y.high), np.where(condition, x.low, y.low))


def _or_zero(x: Pair, value: Pair) -> Pair:
    return _where(x.high == 0, x, value)


def _gap(x: Pair, y: Pair) -> Any:
    """x - y, but 0 where they are the same decimal, rounded in two ways."""
    gap = (x - y).high
    return np.where(abs(gap) < 1e-30 * abs(x.high), 0, gap)


def _exp(z: Any) -> Any:
    return exp(z) if type(z) is Pair else Gaussian(cos(z.imag), sin(z.imag)) * exp(z.real)


def _root(equation: Equation, guess: Pair, _: Arithmetic, may_jump: bool) -> Pair:
    """A step of Newton's method doubles the digits of the root in doubles."""
    rough = find_root(
        lambda u: [each.high for each in equation(Pair(u))], guess.high, DOUBLE, may_jump
    )
    g, slope = equation(Pair(rough))[:2]
    return Pair(rough) - _or_zero(g, g / slope)


def _real_only(function: Operation) -> Operation:
    def checked(*arguments: Any) -> Any:
        if Gaussian in map(type, arguments):
            raise NotAvailable
        return function(*arguments)

    return checked


_OF_REALS: dict[str, Operation] = {
    "sqrt": sqrt,
    "log": log,
    "log1p": lambda x: log(x + ONE),
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "atan": atan,
    "tanh": tanh,
    "max": lambda x, y: _where((x - y).high > 0, x, y),
    "min": lambda x, y: _where((x - y).high < 0, x, y),
    "power": lambda x, n: _or_zero(x, exp(n * log(x))),
    "log_or_zero": lambda x: _or_zero(x, log(x)),
    "reciprocal_or_zero": lambda x: _or_zero(x, ONE / x),
    "abs": lambda x: x * Pair(np.sign(x.high)),
    "sign": lambda x: Pair(np.sign(x.high)),
    "less": lambda x, y: _gap(x, y) < 0,
    "less_equal": lambda x, y: _gap(x, y) <= 0,
    "equal": lambda x, y: _gap(x, y) == 0,
    "is_finite": lambda x: np.isfinite(x.high),
    "where": _where,
    "root": _root,
}

DOUBLE_DOUBLE = Arithmetic(
    "32-digit arithmetic",
    Pair,
    2.0**-104,
    as_pair,
    {
        **{name: _real_only(function) for name, function in _OF_REALS.items()},
        **{name: DOUBLE.operations[name] for name in ("and", "or", "not")},
        "in_doubles": lambda f, pairs: map(Pair, f([np.asarray(each.high) for each in pairs])),
        "add": operator.add,
        "subtract": operator.sub,
        "multiply": operator.mul,
        "divide": operator.truediv,
        "negative": operator.neg,
        "square": lambda z: z * z,
        "exp": _exp,
        "expm1": lambda z: _exp(z) - ONE,
        "sinh": lambda z: (_exp(z) - _exp(-z)) / TWO,
        "cosh": lambda z: (_exp(z) + _exp(-z)) / TWO,
        "re": lambda z: z.real,
        "im": lambda z: z.imag,
        "conjugate": lambda z: z.conjugate(),
        "pi": lambda: PI,
        "i": lambda: Gaussian(Pair(0.0), ONE),
    },
    DOUBLE.context,
)
