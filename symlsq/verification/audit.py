"""How many digits of somebody's numbers are right."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational
from typing import Any, NamedTuple

from flint import fmpq

from symlsq.errors import OptionError, SymlsqError
from symlsq.fitting.options import by_name
from symlsq.fitting.problem import Problem
from symlsq.tables.heading import listed
from symlsq.tables.numbers import exact_number, quoted
from symlsq.verification.decimals import best_value, distance

_COMPLEX = re.compile(r"\(?(.*?[\d.](?=[+-]))?(.+)[ji]\)?")


class Printed(NamedTuple):
    """A real number as it was written. A fraction has no last digit, so its `place` is None."""

    value: Fraction
    place: int | None  # the power of ten of its last digit
    digits: int


class Claim(NamedTuple):
    text: str
    parts: tuple[Printed, ...]  # real, and imaginary for a complex parameter


@dataclass(frozen=True)
class Audit:
    """`is_right` says whether the claim is the true value, rounded to the digits that it prints."""

    claimed: str
    printed_digits: int | None
    correct_digits: int
    is_right: bool
    is_truncated: bool  # wrong only because its digits were cut off and not rounded
    standard_errors: float | None  # its distance from the true value


def read_claims(claim: Mapping[Any, Any] | None, problem: Problem) -> dict[str, Claim]:
    names = [symbol.name for symbol in problem.model.parameters]
    claims = {}
    for name, value in by_name(claim, "claim").items():
        if name not in names:
            raise OptionError(
                f"The claim is about {quoted(name)}, but the parameters are {listed(names)}."
            )
        try:
            claims[name] = _read(value, len(problem.parts(name)))
        except SymlsqError as error:
            raise type(error)(f"The claim for {name} cannot be read: {error}") from None
    return claims


def _read(value: Any, count: int) -> Claim:
    """A float claims the digits that Python prints for it."""
    if isinstance(value, Rational) and not isinstance(value, Integral):
        text = str(fmpq(int(value.numerator), int(value.denominator)))
    else:
        text = str(value).replace(" ", "").replace("−", "-")
    match = _COMPLEX.fullmatch(text) if count == 2 and len(text) < 5000 else None
    pieces = [match[1] or "0/1", match[2]] if match else [text, "0/1"][:count]
    return Claim(text, tuple(map(_printed, pieces)))


def _printed(text: str) -> Printed:
    value = exact_number(text)
    if "/" in text:
        return Printed(value, None, 0)
    _, digits, place = Decimal(text.lower().replace("d", "e")).as_tuple()
    return Printed(value, int(place), len(digits))


def audit(claim: Claim, truth: list[Any], stderr: Any, most: int) -> Audit:
    pairs = list(zip(claim.parts, truth, strict=True))
    is_right = all(_is_within(part, ball, Fraction(1, 2)) for part, ball in pairs)
    printed = max(part.digits for part in claim.parts) or None
    values = [part.value for part in claim.parts]
    correct = correct_digits(values, truth, min(printed or most, most))
    errors = [part.value - best_value(ball) for part, ball in pairs]
    is_truncated = not is_right and all(
        _is_within(part, ball, Fraction(1)) and abs(part.value) <= abs(best_value(ball))
        for part, ball in pairs
    )
    away = None
    if stderr:
        away = math.hypot(*(float(stderr.context.convert(e) / stderr) for e in errors))
    if printed:
        correct = printed if is_right else min(correct, printed - 1)
    return Audit(claim.text, printed, correct, is_right, is_truncated, away)


def _is_within(part: Printed, ball: Any, units: Fraction) -> bool:
    allowed = 0 if part.place is None else units * Fraction(10) ** part.place
    return distance(part.value, ball) <= allowed


def correct_digits(values: list[Fraction], truth: list[Any], most: int) -> int:
    """The most significant digits for which the error is within half a unit of the last.

    Zero has no significant digits, so there the count is of decimal places.
    """
    true = list(map(best_value, truth))
    error = max(abs(value - each) for value, each in zip(values, true, strict=True))
    if not error:
        return most
    size = max(map(abs, true))
    leading = _exponent(size) if size else -1
    return min(most, max(0, leading + 1 + _exponent(1 / (2 * error))))


def _exponent(value: Fraction) -> int:
    """The k with 10^k ≤ value < 10^(k + 1)."""
    near = round(math.log10(value.numerator) - math.log10(value.denominator))
    return near if value >= Fraction(10) ** near else near - 1
