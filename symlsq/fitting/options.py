"""The keywords that say which problem is meant, and their values made exact."""

import re
from collections.abc import Collection, Mapping, Sequence
from math import inf, isfinite
from typing import Any

import numpy as np
import sympy as sp

from symlsq.errors import OptionError, SymlsqError
from symlsq.fitting.problem import Given, Irrational
from symlsq.symbolic.complexes import part_names
from symlsq.symbolic.model import Names, names_of
from symlsq.symbolic.parser import parse_expression
from symlsq.tables.numbers import exact_number
from symlsq.tables.options import ReadOptions


class ProblemOptions(ReadOptions, total=False):
    """Options that `fit` and `verify` share. None means "not given".

    start: first guesses, by name; the search finds the ones left out.
    bounds: (low, high) by name, with None for an open end.
    fixed: values by name, for parameters that are not to be fitted.
    parameters: names that are parameters whatever the table holds.
    real: parameters that stay real on complex data.
    column: the header that each name stands for, where they differ.
    sigma: the error of the response: a column, a number, an expression or an array;
        a list of those for several residuals.
    relative_sigma: rescale the stated errors to the residuals' scatter.
    sigma_x: the error of the variable, in the same forms; by name for several variables.
    covariance: of the rows' errors, in place of sigma: a square matrix, or a file with one.
    counts: how many times each row occurred.
    loss: "huber" or "cauchy", which give outliers less weight.
    by: the column that names each row's group. Each group has its own parameters,
    shared: except for these.
    derived: quantities that follow from the parameters, as in "half_life = log(2)/b".
    """

    start: Mapping[Any, Any] | None
    bounds: Mapping[Any, Any] | None
    fixed: Mapping[Any, Any] | None
    parameters: Names
    real: Names
    column: Mapping[str, str | int] | None
    sigma: Any
    relative_sigma: bool | None
    sigma_x: Any
    covariance: Any
    counts: Any
    loss: str | None
    by: str | None
    shared: Names
    derived: Any


# The options that name parameters, and those of them that give each a value.
PARAMETER_OPTIONS = ("parameters", "start", "bounds", "fixed", "real", "shared")
_WITH_VALUES = ("start", "bounds", "fixed")


def named_in(option: str, given: Any) -> dict[str, Any]:
    """The parameters that one of `PARAMETER_OPTIONS` names, with their values if it has any."""
    return by_name(given, option) if option in _WITH_VALUES else dict.fromkeys(names_of(given))


def by_name(values: Mapping[Any, Any] | None, option: str) -> dict[str, Any]:
    if values is None:
        return {}
    if not hasattr(values, "items"):
        raise OptionError(f"{option} goes by name, as in {option}={{'b': ...}}.")
    return {str(name): value for name, value in values.items()}


def real_values(
    values: Mapping[str, Any], complex_names: Collection[str], option: str
) -> dict[str, Given]:
    """Values by the names of the real unknowns: a complex parameter has two."""
    found: dict[str, Given] = {}
    for name, value in values.items():
        real, imaginary = _parts(value, f"{option} for {name}")
        if name in complex_names:
            found |= dict(zip(part_names(name), (real, imaginary), strict=True))
        elif imaginary:
            raise OptionError(f"{name} is real, but its {option} is {value}.")
        else:
            found[name] = real
    return found


def _parts(value: Any, what: str) -> tuple[Given, Given]:
    if isinstance(value, float) and isfinite(value):
        return float(value), 0.0
    try:
        if isinstance(value, str):
            value = parse_expression(value)  # so that 1/3, pi/2 and 1+2j all serve
        if isinstance(value, sp.Expr) and value.is_number:
            real, imaginary = value.as_real_imag()
            return _constant(real), _constant(imaginary)
        parts = [getattr(value, "real", value), getattr(value, "imag", 0)]
        return exact_number(parts[0]), exact_number(parts[1])
    except SymlsqError as error:
        raise type(error)(f"The {what} must be a number: {error}") from None


def _constant(value: sp.Expr) -> Given:
    if value.is_Number:
        return exact_number(value)
    rounded = Irrational(exact_number(value.evalf(50)))
    rounded.expression = value
    return rounded


def real_bounds(
    bounds: Mapping[str, Any], names: Sequence[str], complex_names: Collection[str]
) -> tuple[list[Given], list[Given]]:
    """The lower and the upper bound of each unknown."""
    pairs = {name: interval(pair, name) for name, pair in bounds.items()}
    if unordered := sorted(set(pairs) & set(complex_names)):
        name = unordered[0]
        raise OptionError(
            f"{name} is complex, so it has no bounds. Say --real {name} if it is real."
        )
    listed = [pairs.get(name, (-inf, inf)) for name in names]
    return [low for low, _ in listed], [high for _, high in listed]


def interval(pair: Any, name: str) -> tuple[Given, Given]:
    if isinstance(pair, str) or np.ndim(pair) != 1 or len(pair) != 2:
        raise OptionError(
            f"The bounds of {name} are a pair (low, high), with None for an open end."
        )
    low, high = (_end(end, open_end, name) for end, open_end in zip(pair, (-inf, inf), strict=True))
    if not low < high:
        raise OptionError(
            f"The lower bound of {name} must lie below its upper bound. To hold it still, fix it."
        )
    return low, high


def _end(value: Any, open_end: float, name: str) -> Given:
    if value is None or value == "":
        return open_end
    if re.fullmatch(r"[+-]?(inf|oo)", str(value)):
        return -inf if str(value).startswith("-") else inf
    return real_values({name: value}, (), "bound")[name]
