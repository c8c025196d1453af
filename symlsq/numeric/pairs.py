"""A number as the sum of two doubles, which holds 32 digits (Dekker, 1971)."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np

from symlsq.numeric.arithmetic import DOUBLE


def two_sum(a: Any, b: Any) -> "Pair":
    """a + b exactly (Knuth)."""
    total = a + b
    from_b = total - a
    return Pair(total, (a - (total - from_b)) + (b - from_b))


def two_product(a: Any, b: Any) -> "Pair":
    """a·b exactly: halves of 26 bits multiply without rounding."""
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    product = a * b
    return Pair(product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2)


def _halves(a: Any) -> tuple[Any, Any]:
    spread = a * (2.0**27 + 1)
    upper = spread - (spread - a)
    return upper, a - upper


def tidied(high: Any, low: Any) -> "Pair":
    total = high + low
    return Pair(total, low - (total - high))


@dataclass(frozen=True, eq=False, slots=True)
class Pair:
    high: Any
    low: Any = 0.0

    @property
    def is_zero(self) -> bool:
        """A linear model is evaluated at zero parameters, which spares most of the work."""
        return np.ndim(self.high) == 0 and self.high == 0

    @property
    def real(self) -> "Pair":
        return self

    @property
    def imag(self) -> "Pair":
        return Pair(0.0)

    def conjugate(self) -> "Pair":
        return self

    def __neg__(self) -> "Pair":
        return Pair(-self.high, -self.low)

    def __add__(self, other: "Pair") -> "Pair":
        if type(other) is not Pair:
            return NotImplemented
        if self.is_zero or other.is_zero:
            return other if self.is_zero else self
        total = two_sum(self.high, other.high)
        return tidied(total.high, total.low + (self.low + other.low))

    def __sub__(self, other: "Pair") -> "Pair":
        return self + -other

    def __mul__(self, other: "Pair") -> "Pair":
        if type(other) is not Pair:
            return NotImplemented
        if self.is_zero or other.is_zero:
            return Pair(0.0)
        product = two_product(self.high, other.high)
        return tidied(product.high, product.low + (self.high * other.low + self.low * other.high))

    def __truediv__(self, other: "Pair") -> "Pair":
        if type(other) is not Pair:
            return NotImplemented
        quotient = np.divide(self.high, other.high)
        return tidied(quotient, (self - other * Pair(quotient)).high / other.high)


def as_pair(value: Any) -> Pair:
    if hasattr(value, "_mpf_"):
        value = Fraction(*mpmath.libmp.to_rational(value._mpf_))
    high = DOUBLE.number(value)
    return Pair(high, np.float64(Fraction(value) - Fraction(high)) if np.isfinite(high) else high)
