"""The elementary functions of pairs of doubles, to about 30 digits."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import mpmath
import numpy as np

from symlsq.numeric.pairs import Pair, as_pair, tidied, two_product

with mpmath.workprec(120):
    _LOG_2, PI = as_pair(+mpmath.ln2), as_pair(+mpmath.pi)
ONE, TWO, _THIRD = Pair(1.0), Pair(2.0), as_pair(Fraction(1, 3))

# A function is looked up at the nearest of this many places, and a short series does the rest.
_SIDE = 2**8
_PLACES = _SIDE**2


def _tabulated(function: Callable[[Any], Any], stride: int) -> Pair:
    """The function at every `stride`-th of the first places, as shares of `_PLACES`."""
    with mpmath.workprec(120):
        values = [function(mpmath.mpf(k * stride) / _PLACES) for k in range(_SIDE)]
        return Pair(*np.array([(float(v), float(v - float(v))) for v in values]).T)


def _at(table: Pair, index: Any) -> Pair:
    return Pair(table.high[index], table.low[index])


@cache
def _powers_of_two() -> Pair:
    coarse, fine = (_tabulated(lambda u: 2**u, stride) for stride in (_SIDE, 1))
    rows, columns = np.divmod(np.arange(_PLACES), _SIDE)
    return _at(coarse, rows) * _at(fine, columns)


@cache
def _sines() -> Pair:
    """Of a whole turn."""
    (S, C), (s, c) = (
        [_tabulated(f, 2 * stride) for f in (mpmath.sinpi, mpmath.cospi)] for stride in (_SIDE, 1)
    )
    rows, columns = np.divmod(np.arange(_PLACES), _SIDE)
    return _at(S, rows) * _at(c, columns) + _at(C, rows) * _at(s, columns)


def _reduced(x: Pair, period: Pair) -> tuple[Any, Any, Pair]:
    """x as whole periods, a place within the next one, and a small rest."""
    count = np.rint(x.high * (_PLACES / period.high))
    periods = np.floor(count / _PLACES)
    place = np.nan_to_num(count - periods * _PLACES).astype(int)
    return periods, place, x - period * Pair(count / _PLACES)


def _half_square(x: Pair) -> Pair:
    square = x * x
    return Pair(square.high / 2, square.low / 2)


def exp(x: Pair) -> Pair:
    twos, place, small = _reduced(x, _LOG_2)
    u, power = small.high, _at(_powers_of_two(), place)
    # Past its square, the series is so small that doubles serve.
    excess = small + (_half_square(small) + Pair(u * u * u * (1 / 6 + u * (1 / 24 + u / 120))))
    value, exponent = power + power * excess, np.clip(twos, -2000, 2000).astype(int)
    return Pair(np.ldexp(value.high, exponent), np.ldexp(value.low, exponent))


def sin(x: Pair, quarters: int = 0) -> Pair:
    """Of x and so many quarters of a turn."""
    _, place, small = _reduced(x, PI * TWO)
    sine, cosine = (
        _at(_sines(), (place + (quarters + k) * _PLACES // 4) % _PLACES) for k in (0, 1)
    )
    half = _half_square(small)
    square = half.high * half.high
    rise = small - small * (half * _THIRD - Pair(square / 30))
    fall = half + Pair(square * (-1 / 6 + half.high / 90))
    return sine + (cosine * rise - sine * fall)


def cos(x: Pair) -> Pair:
    return sin(x, quarters=1)


# Inverse functions take one step of Newton's method from the double, which doubles its digits.
def log(x: Pair) -> Pair:
    rough = Pair(np.log(x.high))
    return rough + (x * exp(-rough) - ONE)


def sqrt(x: Pair) -> Pair:
    rough = np.sqrt(x.high)
    return tidied(rough, (x - two_product(rough, rough)).high / (2 * rough + (rough == 0)))


def atan(x: Pair) -> Pair:
    rough = Pair(np.arctan(x.high))
    sine, cosine = sin(rough), cos(rough)
    return rough + (x * cosine - sine) * cosine


def tanh(x: Pair) -> Pair:
    sign = Pair(np.sign(x.high))
    small = exp(-(TWO * sign * x))
    return sign * (ONE - small) / (ONE + small)
