"""Where the true curve lies (a confidence band), and where a new point will (a prediction band)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from symlsq.errors import OptionError
from symlsq.fitting.checking import values_of
from symlsq.fitting.prediction import (
    by_equation,
    columns_of,
    modelled,
    new_rows,
    problem_for,
    values_at,
    with_gaps,
)
from symlsq.fitting.result import Fit, Interval
from symlsq.fitting.weighting.stated_errors import for_each_equation
from symlsq.fitting.weighting.weights import side_errors
from symlsq.numeric.arithmetic import Array
from symlsq.statistics.distributions import quantile
from symlsq.statistics.intervals import reference_dof
from symlsq.statistics.spread import spread
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.responses import response_names, response_of, sides
from symlsq.symbolic.statements import Definition, Quantity, Root
from symlsq.tables.table import Table


@dataclass(frozen=True, eq=False)
class Bands:
    """Arrays shaped like those of `predict`. Real and imaginary parts have their own errors."""

    level: float
    value: Array
    stderr: Array  # of the curve
    quantile: float
    new_stderr: Callable[[], Array] = field(repr=False)  # of a new point about the fitted curve

    @property
    def confidence(self) -> Interval:
        return self._around(self.stderr)

    @cached_property
    def prediction(self) -> Interval:
        return self._around(self.new_stderr())

    def _around(self, error: Array) -> Interval:
        return Interval(self.value - self.quantile * error, self.value + self.quantile * error)


def bands(fit: Fit, data: Any, level: float, sigma: Any) -> Bands:
    q = quantile(level, reference_dof(fit))
    table, kept = new_rows(fit.problem, data)
    curve = problem_for(fit.problem, modelled(fit.problem.model), table)
    _, values, unscaled = spread(fit, curve)
    variances = float(fit.variance) * unscaled

    def shaped(values: Array) -> Array:
        return by_equation(curve, with_gaps(values, kept))

    def new_stderr() -> Array:
        noise = _noise(fit, table, _only_rows(sigma, kept))
        if noise.shape != variances.shape:  # real and imaginary parts share an error
            noise = noise.repeat(np.add(curve.objective.complex_outputs, 1), axis=1)
        return shaped(np.sqrt(variances + noise**2))

    return Bands(level, shaped(values), shaped(np.sqrt(variances)), q, new_stderr)


def _only_rows(sigma: Any, kept: Array) -> Any:
    has_gaps = sigma is not None and np.shape(sigma) == kept.shape and not kept.all()
    return np.asarray(sigma)[kept] if has_gaps else sigma


def _noise(fit: Fit, table: Table | None, sigma: Any) -> Array:
    """The standard error of a new measurement on each row, with a column for each equation."""
    problem = fit.problem
    stated = problem.errors.sigma
    if sigma is not None and not stated:
        raise OptionError("The fit has no sigma, so new points scatter as its residuals do.")
    if problem.errors.sigma_x and not stated:
        raise OptionError("A prediction band needs a response with an error of its own.")
    if sigma is not None:
        stated, table = for_each_equation(problem.model, table, sigma)
    if not stated:
        return np.full((table.rows if table else 1, len(problem.model.equations)), fit.scatter)
    known = {*response_names(problem.model), *(table.names if table else ())}
    stated = tuple(each if _names(each) <= known else _common_value(fit, each) for each in stated)
    errors = _at_the_curve(fit, side_errors(problem.model, stated))
    if table:  # a gap among the errors spoils only its own row
        table, gaps = table.complete([s.name for s in columns_of(errors, problem.model)])
        kept = np.isin(np.arange(table.rows + len(gaps)), gaps, invert=True)
    noise = values_at(problem_for(problem, errors, table), fit.solution)
    return fit.scatter * (with_gaps(noise, kept) if table else noise)


def _names(expression: sp.Expr) -> set[str]:
    return {symbol.name for symbol in expression.free_symbols}


def _common_value(fit: Fit, sigma: sp.Expr) -> sp.Expr:
    values = values_of(sigma, fit.problem.table)
    if np.ptp(values):
        raise OptionError(
            "The rows have different errors, so a prediction band needs those of the new points: "
            "give them the same error column, or pass sigma."
        )
    return sp.Rational(float(values[0]))


def _at_the_curve(fit: Fit, errors: Program) -> Program:
    """An error such as sqrt(y) is taken at the predicted y, since there is no measured one."""
    model, table = fit.problem.model, fit.problem.table
    curve, used = modelled(model), columns_of(errors, model)
    predicted: dict[sp.Symbol, Quantity] = {}
    for equation, value in zip(model.equations, curve.outputs, strict=True):
        y = response_of(model, equation)
        if table is None or y is None or y not in used or y in columns_of(curve, model):
            continue
        (measured,) = Program(model.definitions, (sides(model, equation)[0],)).inlined()
        typical = sp.Rational(float(np.median(table.column(y.name).values.real)))
        predicted[y] = Definition(y, value) if measured == y else Root(y, measured - value, typical)
    later = (each for each in errors.definitions if each not in curve.definitions)
    return Program((*curve.definitions, *predicted.values(), *later), errors.outputs)
