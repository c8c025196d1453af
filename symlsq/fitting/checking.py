"""Rows on which no choice of parameters could help, named by their place in the table."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from symlsq.errors import TableError
from symlsq.fitting.compiler import compile_program
from symlsq.fitting.problem import Problem
from symlsq.fitting.tape import Tape
from symlsq.numeric.arithmetic import DOUBLE, Array, quietly
from symlsq.numeric.points import all_of
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.printing import expression_text
from symlsq.tables.table import Table

_BLOCK_ROWS = 65_536
# Outside these sizes, the squares of the data or of their rounding errors are no doubles.
SIZES = 1e-140, 1e150


def check_size(problem: Problem) -> None:
    """Refuse data whose sum of squares would overflow, or vanish whatever the parameters."""
    if problem.response > SIZES[0] ** 2 or not problem.objective.response_tape.results:
        return
    size = max(np.max(abs(side)) for side in problem.measured_sides())
    if 0 < size < SIZES[0] or SIZES[1] < size < np.inf:
        raise TableError(
            f"The data to be fitted reach {size:.0e}, which double precision cannot square. "
            f"Change their unit, so that they lie between {SIZES[0]:.0e} and {SIZES[1]:.0e}."
        )


def check_errors(problem: Problem) -> None:
    errors = problem.errors
    for sigma in () if problem.covariance else errors.sigma:  # a covariance has had its own check
        rule = "sigma must be positive: a zero would be an infinite weight"
        require(problem, sigma, is_positive, rule)
    for _, sigma in errors.sigma_x:
        require(problem, sigma, _is_size, "sigma_x must be positive, or 0 for an exact value")
    if errors.sigma_x and not errors.sigma:
        total = sum(sigma for _, sigma in errors.sigma_x)
        require(problem, total, is_positive, "some column of each row must have an error")
    if errors.counts is not None:
        rule = "counts must be whole numbers, 0 or more (a weight w is --sigma '1/sqrt(w)')"
        require(problem, errors.counts, _is_count, rule)


def _is_size(values: Any) -> Any:
    return is_positive(values) | (values == 0)


def _is_count(values: Any) -> Any:
    return _is_size(values) & (values == np.round(values))


def values_of(expression: sp.Expr, table: Table | None) -> Array:
    """An expression in the columns, on every row."""
    symbols, tape = compiled(expression)
    columns = [table.column(symbol.name).values for symbol in symbols] if table else []
    with DOUBLE.context():
        results = tape.run(columns, DOUBLE)
    return np.broadcast_to(results[0] if results else 0.0, table.rows if table else 1)


def is_positive(values: Any) -> Any:
    is_in_range = (values.real > 0) & (values.real < np.inf)
    return is_in_range & (values.imag == 0) if values.dtype.kind == "c" else is_in_range


def check_domain(problem: Problem) -> None:
    """Refuse a row on which a part of the model that has no parameter, log(y) say, has no value."""
    program, columns = problem.model.residuals.pruned(), set(problem.model.variables)
    for whole in (*(each.expression for each in program.definitions), *program.outputs):
        for node in sp.postorder_traversal(whole):
            if not (isinstance(node, sp.Expr) and node.args and program.sources(node) <= columns):
                continue
            named = Program(program.definitions, (node,))
            for part in named.inlined() if named.is_compact else ():
                if set() < part.free_symbols <= columns:
                    require(problem, part, np.isfinite, "the model needs a finite number there")
    _check_true_values(problem)


def _check_true_values(problem: Problem) -> None:
    """A row on which the model has a value, but no likeliest true x."""
    if not (problem.errors.sigma_x and problem.table) or None in problem.start:
        return
    from symlsq.fitting.weighting.robust_start import residuals_at

    start = np.array(problem.start, dtype=float)
    moved, ordinary = (residuals_at(each, start) for each in (problem, problem.ordinary()))
    for k in np.flatnonzero(np.isfinite(ordinary) & ~np.isfinite(moved))[:1]:
        raise TableError(
            f"No nearest point of the curve is found for {problem.table.place(k % problem.rows)}: "
            "the model ends, jumps or bends sharply within its error. If it is exact, give it a "
            "sigma_x of 0."
        )


def require(problem: Problem, expression: sp.Expr, holds: Callable[[Any], Any], rule: str) -> None:
    """Raise at the first row where an expression in the columns breaks a rule."""
    if expression.is_Rational:
        _require_of_number(expression, holds, rule)
    else:
        _require(problem.table, expression, holds, rule)


@lru_cache(maxsize=256)
def _require_of_number(number: sp.Expr, holds: Callable[[Any], Any], rule: str) -> None:
    _require(None, number, holds, rule)


@quietly
def _require(
    table: Table | None, expression: sp.Expr, holds: Callable[[Any], Any], rule: str
) -> None:
    symbols, tape = compiled(expression)
    columns = [table.column(symbol.name).values for symbol in symbols] if table else []
    for first in range(0, table.rows if table else 1, _BLOCK_ROWS):
        results = tape.run([column[first : first + _BLOCK_ROWS] for column in columns], DOUBLE)
        values = np.atleast_1d(results[0] if results else 0.0)
        if not all_of(is_good := holds(values)):
            row = int(np.argmin(is_good))
            place = f" on {table.place(first + row)}" if table and columns else ""
            cells = ", ".join(
                f"{s} = {c[first + row]:g}" for s, c in zip(symbols, columns, strict=True)
            )
            where = f", where {cells}" if cells and not expression.is_Symbol else ""
            value = "undefined" if np.isnan(values[row]) else f"{values[row]:g}"
            subject = expression_text(expression) if columns else "The value given"
            raise TableError(f"{subject} is {value}{place}{where}, but {rule}.")


@lru_cache(maxsize=256)
def compiled(expression: sp.Expr) -> tuple[list[sp.Symbol], Tape]:
    symbols = sorted(expression.free_symbols, key=str)
    return symbols, compile_program(Program((), (expression,)), [], symbols)
