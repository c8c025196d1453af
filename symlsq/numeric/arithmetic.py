"""An arithmetic is an argument: it supplies the numbers and the functions that an algorithm uses.

Here are the machine's arithmetics and exact fractions; `multiprecision` and `balls` hold the rest.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

# A float64 array, or an object array of mpmath numbers, fractions or balls.
Array = np.ndarray[Any, Any]
Operation = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Arithmetic:
    name: str
    dtype: type
    epsilon: Any  # the gap between 1 and the next number
    number: Callable[[Any], Any]  # rounds an int, float or Fraction into this arithmetic
    operations: Mapping[str, Operation]  # elementwise; not finite outside a function's domain
    context: Callable[[], AbstractContextManager[Any]] = nullcontext  # must enclose all work
    encloses: bool = False  # whether a number carries a bound on its own error

    def array(self, values: Iterable[Any]) -> Array:
        """Round a vector or a matrix into this arithmetic."""
        if isinstance(values, np.ndarray) and values.dtype == float and self.dtype is not object:
            return values.astype(self.dtype)
        rounded = np.frompyfunc(self.number, 1, 1)(np.array(values, dtype=object))
        return np.asarray(rounded, dtype=self.dtype)

    def in_doubles(self, function: Operation, arguments: Iterable[Any]) -> list[Any]:
        """The arrays that a function of a list of doubles gives, for numbers of this arithmetic."""
        if own := self.operations.get("in_doubles"):
            return list(own(function, arguments))
        return list(map(self.array, function([np.asarray(each, float) for each in arguments])))

    def sqrt(self, value: Any) -> Any:
        return self.operations["sqrt"](value)

    def is_finite(self, value: Any) -> Any:
        return np.asarray(self.operations["is_finite"](value), dtype=bool)


def _special(name: str, *leading: int) -> Operation:
    def function(*arguments: Any) -> Any:
        import scipy.special  # slow to load, and few models need it

        doubles = (np.asarray(a, complex if np.iscomplexobj(a) else float) for a in arguments)
        return getattr(scipy.special, name)(*leading, *doubles)

    return function


def _polygamma(n: Any, z: Any) -> Any:
    """Of a complex number SciPy has only the first. The others are left to higher precision."""
    if n == 0:
        return _special("digamma")(z)
    return z * np.nan if np.iscomplexobj(z) else _special("polygamma")(n, z)


def _or_zero(function: Operation) -> Operation:
    return lambda u: np.where(u == 0, 0, function(u))


_SAME_IN_NUMPY = (
    "exp log sqrt expm1 log1p sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh atan2 "
    "sign floor square"
)

_MACHINE_OPERATIONS: dict[str, Operation] = {
    **{name: getattr(np, name) for name in _SAME_IN_NUMPY.split()},
    **{name: _special(name) for name in ("erf", "erfc", "gamma", "loggamma")},
    "polygamma": _polygamma,
    **{f"bessel{kind}": _special(f"{kind}v") for kind in "jyik"},
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": operator.neg,
    "power": operator.pow,
    "abs": abs,
    "max": np.maximum,
    "min": np.minimum,
    "re": np.real,
    "im": np.imag,
    "conjugate": np.conj,
    "arg": np.angle,
    "less": operator.lt,
    "less_equal": operator.le,
    "equal": operator.eq,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "where": np.where,
    "log_or_zero": _or_zero(np.log),
    "reciprocal_or_zero": _or_zero(np.reciprocal),
    "is_finite": np.isfinite,
    "pi": lambda: np.float64(np.pi),
    "i": lambda: np.complex128(1j),
}


def _to_double(value: Any) -> np.float64:
    try:
        return np.float64(value)
    except OverflowError:
        return np.float64(np.inf if value > 0 else -np.inf)


_quiet = partial(np.errstate, all="ignore")
# A decorator that gives a whole function the context of doubles.
quietly = _quiet()


DOUBLE = Arithmetic(
    "double precision", np.float64, 2.0**-52, _to_double, _MACHINE_OPERATIONS, _quiet
)


def elementwise(functions: Mapping[str, Operation], undefined: Any) -> dict[str, Operation]:
    """Operations on object arrays, from functions of single numbers.

    Python's own operators serve unless `functions` has others, and a function that fails
    gives `undefined`, as the machine's would.
    """

    def vectorised(function: Operation) -> Operation:
        def guarded(*numbers: Any) -> Any:
            try:
                return function(*numbers)
            except (ArithmeticError, ValueError):
                return undefined

        return lambda *arrays: (
            np.frompyfunc(guarded, len(arrays), 1)(*arrays) if arrays else function()
        )

    plain: dict[str, Operation] = {
        name: _MACHINE_OPERATIONS[name] for name in ("divide", "abs", "less", "less_equal", "equal")
    }
    plain |= {
        "and": lambda a, b: a and b,
        "or": lambda a, b: a or b,
        "not": operator.not_,
        "where": lambda condition, a, b: a if condition else b,
        "max": lambda a, b: a if a > b or a != a else b,  # a != a lets NaN through
        "min": lambda a, b: a if a < b or a != a else b,
        "re": lambda z: z.real,
        "im": lambda z: z.imag,
        "conjugate": lambda z: z.conjugate(),
        "reciprocal_or_zero": lambda u: u if u == 0 else 1 / u,
    }
    return {
        "add": np.add,
        "subtract": np.subtract,
        "multiply": np.multiply,
        "negative": np.negative,
        "square": lambda u: np.multiply(u, u),
        **{name: vectorised(function) for name, function in (plain | dict(functions)).items()},
    }


@dataclass(frozen=True)
class Gaussian:
    """A complex number whose parts are finer than doubles. Python's `complex` would round them."""

    real: Any
    imag: Any

    def __add__(self, other: Any) -> "Gaussian":
        return Gaussian(self.real + other.real, self.imag + other.imag)

    def __mul__(self, other: Any) -> "Gaussian":
        a, b, c, d = self.real, self.imag, other.real, other.imag
        return Gaussian(a * c - b * d, a * d + b * c)

    def __truediv__(self, other: Any) -> "Gaussian":
        if not isinstance(other, Gaussian):
            return Gaussian(self.real / other, self.imag / other)
        return self * other.conjugate() / (other.real * other.real + other.imag * other.imag)

    def __rtruediv__(self, other: Any) -> "Gaussian":
        return Gaussian(other.real, other.imag) / self

    def __sub__(self, other: Any) -> "Gaussian":
        return self + -other

    def __rsub__(self, other: Any) -> "Gaussian":
        return -self + other

    def __neg__(self) -> "Gaussian":
        return Gaussian(-self.real, -self.imag)

    def conjugate(self) -> "Gaussian":
        return Gaussian(self.real, -self.imag)

    __radd__, __rmul__ = __add__, __mul__


EXACT = Arithmetic(
    "exact fractions",
    object,
    Fraction(0),
    Fraction,
    elementwise(
        {
            "sign": lambda u: Fraction((u > 0) - (u < 0)),
            "floor": lambda u: Fraction(u // 1),
            "is_finite": lambda u: u == u,
            "i": lambda: Gaussian(Fraction(0), Fraction(1)),
        },
        undefined=float("nan"),
    ),
)
