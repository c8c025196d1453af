"""Ball arithmetic, from python-flint: each result is a ball that is sure to hold the true value.

Rationals stay exact (as `fmpq`) until they meet a ball or a transcendental function, so that
`x <= 0.1` can be decided on a row where x is 0.1. A function that has a jump inside a ball,
a branch cut included, or a comparison that a ball cannot decide, gives a ball that is not finite.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import flint
import numpy as np
from flint import acb, arb, fmpq

from symlsq.numeric.arithmetic import Arithmetic, Array, Operation, elementwise
from symlsq.numeric.roots import Equation, find_root

UNDEFINED = arb.nan()

_WITHOUT_CUTS = "exp expm1 sin cos tan sinh cosh tanh erf erfc gamma"
_WITH_CUTS = "log log1p sqrt asin acos atan asinh acosh atanh"
_LARGEST_EXACT_POWER = 200


def as_ball(value: Any) -> Any:
    return value if isinstance(value, arb | acb) else arb(value)


def _number(value: Any) -> Any:
    if type(value) is float:  # the commonest case, and the next test is slow
        return arb(value)
    if isinstance(value, Fraction | int):
        return fmpq(value.numerator, value.denominator)
    return as_ball(value)


def _method(name: str) -> Operation:
    """flint's f(x, n) is SymPy's f(n, x)."""
    return lambda *arguments: getattr(as_ball(arguments[-1]), name)(*arguments[:-1])


def _crosses_negative_axis(z: acb) -> bool:
    """A ball that is flat on the cut stays on one side of it, so it does not cross."""
    return not (z.real > 0 or z.imag > 0 or z.imag < 0 or z.imag == 0)


def _meets_real_axis_beyond_one(z: acb) -> bool:
    return not (abs(z.real) < 1 or z.imag > 0 or z.imag < 0)


_CUTS: dict[str, Callable[[acb], bool]] = {
    **dict.fromkeys(["log", "sqrt", "lgamma", "bessel_y", "bessel_k"], _crosses_negative_axis),
    **dict.fromkeys(["asin", "acos", "atanh"], _meets_real_axis_beyond_one),
    **dict.fromkeys(["atan", "asinh"], lambda z: _meets_real_axis_beyond_one(z * acb(0, 1))),
    "log1p": lambda z: _crosses_negative_axis(z + 1),
    "acosh": lambda z: _crosses_negative_axis(z - 1),
}


def _off_the_cut(name: str) -> Operation:
    """Across a cut flint gives a ball around both sides, which would hide the jump from a proof."""
    function, is_cut = _method(name), _CUTS[name]

    def guarded(*arguments: Any) -> Any:
        z = arguments[-1]
        return UNDEFINED if isinstance(z, acb) and is_cut(z) else function(*arguments)

    return guarded


def _has_branch(z: Any, order: Any) -> bool:
    """Whether z^order, or a function that behaves like it, jumps inside the ball z."""
    if not (isinstance(z, acb) and _crosses_negative_axis(z)):
        return False
    return not (acb(order).is_exact() and acb(order).unique_fmpz() is not None)


def _power(base: Any, exponent: Any) -> Any:
    is_rational = isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q == 1
    if is_rational and abs(exponent) <= _LARGEST_EXACT_POWER:
        return base ** int(exponent.p)
    return UNDEFINED if _has_branch(base, exponent) else as_ball(base) ** exponent


def _bessel(name: str) -> Operation:
    return lambda order, z: UNDEFINED if _has_branch(z, order) else _method(name)(order, z)


def _decide(surely: bool, surely_not: bool) -> bool | None:
    return True if surely else False if surely_not else None


def _sign(u: Any) -> Any:
    if isinstance(u, acb):
        return UNDEFINED if u.contains(0) and not u.is_zero() else u.sgn()
    return fmpq(1) if u > 0 else fmpq(-1) if u < 0 else fmpq(0) if u == 0 else UNDEFINED


def _floor(u: Any) -> Any:
    whole = u.floor() if isinstance(u, fmpq) else u.floor().unique_fmpz()
    return UNDEFINED if whole is None else fmpq(whole)


def _atan2(y: Any, x: Any) -> Any:
    across_the_cut = not (x > 0 or y > 0 or y < 0 or (y == 0 and (x < 0 or x == 0)))
    return UNDEFINED if across_the_cut else arb.atan2(arb(y), arb(x))


def _polygamma(n: Any, x: Any) -> Any:
    if not as_ball(x).real > -1000:  # flint would take a step for each whole number up to 0
        return UNDEFINED
    value = acb(x).polygamma(acb(n))
    return value if isinstance(x, acb) else value.real


def _around(u: Any, step: Any, least: arb) -> Any:
    error = arb(0, 4 * abs(step).upper() + least)
    return u + (acb(error, error) if isinstance(step, acb) else error)


def _if_inside(new: Any, old: Any, value: Any) -> Any:
    return new if as_ball(value).is_finite() and old.contains_interior(new) else UNDEFINED


midpoints = np.frompyfunc(lambda ball: as_ball(ball).mid(), 1, 1)


def _enclose_root(equation: Equation, guess: Any, arithmetic: Arithmetic, may_jump: bool) -> Array:
    """Find the root on midpoints, and then prove it by one step of interval Newton (Moore, 1966).

    If u - g(u)/g'(U) lies inside the ball U, then U holds exactly one root, and so does the former.
    That needs g to have no jump in U, which a finite g(U) shows.
    """

    def on_midpoints(u: Any) -> list[Any]:
        return [midpoints(value) for value in equation(midpoints(u))]

    divide = arithmetic.operations["divide"]
    u = midpoints(find_root(on_midpoints, midpoints(guess), arithmetic, may_jump))
    g, slope = equation(u)[:2]
    least = (abs(u) + arithmetic.epsilon) * arithmetic.epsilon * 16
    U = np.frompyfunc(_around, 3, 1)(u, divide(g, slope) + arb(0), least)
    values, slopes = equation(U)[:2]
    return np.frompyfunc(_if_inside, 3, 1)(u - divide(g, slopes), U, values)


_log = _off_the_cut("log")

_OPERATIONS = {"root": _enclose_root} | elementwise(
    {
        **{name: _method(name) for name in _WITHOUT_CUTS.split()},
        **{name: _off_the_cut(name) for name in _WITH_CUTS.split()},
        **{f"bessel{kind}": _bessel(f"bessel_{kind}") for kind in "ji"},
        **{f"bessel{kind}": _off_the_cut(f"bessel_{kind}") for kind in "yk"},
        "loggamma": _off_the_cut("lgamma"),
        "polygamma": _polygamma,
        "power": _power,
        "sign": _sign,
        "floor": _floor,
        "atan2": _atan2,
        "arg": lambda z: _atan2(acb(z).imag, acb(z).real),
        "max": lambda a, b: a if a >= b else b if b >= a else arb(a).max(arb(b)),
        "min": lambda a, b: a if a <= b else b if b <= a else arb(a).min(arb(b)),
        "re": lambda z: z.real if isinstance(z, acb) else z,
        "im": lambda z: z.imag if isinstance(z, acb) else fmpq(0),
        "conjugate": lambda z: z.conjugate() if isinstance(z, acb) else z,
        "less": lambda a, b: _decide(a < b, a >= b),
        "less_equal": lambda a, b: _decide(a <= b, a > b),
        "equal": lambda a, b: _decide(a == b, a != b),
        "and": lambda a, b: _decide(a is True and b is True, a is False or b is False),
        "or": lambda a, b: _decide(a is True or b is True, a is False and b is False),
        "not": lambda a: _decide(a is False, a is True),
        "where": lambda condition, a, b: UNDEFINED if condition is None else a if condition else b,
        "log_or_zero": lambda u: u if u == 0 else _log(u),
        "is_finite": lambda u: as_ball(u).is_finite(),
        "pi": arb.pi,
        "i": lambda: acb(0, 1),
    },
    undefined=UNDEFINED,
)


@lru_cache(maxsize=32)
def balls(bits: int) -> Arithmetic:
    """flint's precision is global, so all work belongs inside `with arithmetic.context():`."""
    epsilon = arb((1, 1 - bits))
    name, context = f"{bits}-bit balls", partial(flint.ctx.workprec, bits)
    return Arithmetic(name, object, epsilon, _number, _OPERATIONS, context, encloses=True)


def bits_of(arithmetic: Arithmetic) -> int:
    """The bits in the mantissa of any arithmetic that rounds."""
    return 1 - int(arb(arithmetic.epsilon).man_exp()[1])
