"""The fitted model's values on any rows, and those of anything else in its parameters."""

from collections.abc import Sequence
from functools import lru_cache
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import sympy as sp

from symlsq.errors import TableError
from symlsq.fitting.evaluation import evaluate, row_blocks
from symlsq.fitting.objective import Objective, real_objective
from symlsq.fitting.problem import Problem
from symlsq.fitting.solution import Solution
from symlsq.fitting.tape import Tape
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.model import Model
from symlsq.symbolic.responses import sides
from symlsq.tables.heading import listed
from symlsq.tables.matching import match_columns
from symlsq.tables.reading import read_table
from symlsq.tables.table import Table

if TYPE_CHECKING:
    from symlsq.fitting.several.groups import Groups

# Past this inflation the terms cancel so heavily that rounding the parameters spoils the curve.
_HEAVY_CANCELLATION = 1e6


def predict(problem: Problem, solution: Solution, data: Any = None) -> Array:
    """The modelled side of the equation on each row, or a column for each of several equations.

    That is log(y) for `log(y) = a + b*x`, and the residual itself if it is bare. A gap gives NaN.
    """
    table, kept = new_rows(problem, data)
    curve = problem_for(problem, modelled(problem.model), table)
    return by_equation(curve, with_gaps(values_at(curve, solution), kept))


@lru_cache(maxsize=64)
def modelled(model: Model) -> Program:
    outputs = tuple(sides(model, equation)[1] for equation in model.equations)
    return Program(model.definitions, outputs).pruned()


@lru_cache(maxsize=256)
def columns_of(program: Program, model: Model) -> tuple[sp.Symbol, ...]:
    sources = set().union(*map(program.sources, program.outputs))
    return tuple(sorted(sources - set(model.parameters), key=str))


def new_rows(problem: Problem, data: Any) -> tuple[Table | None, Array]:
    """The rows of `data` on which the model can be computed, and which of all its rows they are."""
    if data is None:
        return problem.table, np.ones(problem.rows, bool)
    groups = problem.groups
    table = read_alike(problem, data, groups)
    if groups:
        table = groups.numbered(table)
    needed = columns_of(modelled(problem.model), problem.model)
    complete, gaps = table.complete([symbol.name for symbol in needed])
    return complete, np.isin(np.arange(table.rows), gaps, invert=True)


def needed_names(model: Model, groups: "Groups | None") -> list[str]:
    """The columns that new points must have."""
    model = groups.model if groups else model
    names = [symbol.name for symbol in columns_of(modelled(model), model)]
    return [groups.column, *names] if groups else names


def read_alike(problem: Problem, data: Any, groups: "Groups | None") -> Table:
    """Dates count from the same origin, and names stand for the same headers, as in the fit."""
    names = needed_names(problem.model, groups)
    if not _has_names(data):
        if len(names) != 1:
            raise TableError(f"Give the new points by name: the model needs {listed(names)}.")
        data = {names[0]: np.atleast_1d(data)}
    options = problem.options
    table = read_table(
        data,
        origin=problem.table.origin if problem.table else None,
        decimal=options.get("decimal"),
        date_order=options.get("date_order"),
    )
    chosen = {
        str(name): header
        for name, header in (options.get("column") or {}).items()
        if str(name) not in table.fields and header in table.fields
    }
    return match_columns(table, [[name] for name in names], column=chosen)


def _has_names(data: Any) -> bool:
    """Whether it is a table, and not one bare column: a list, an array or a pandas series."""
    if hasattr(data, "dtype"):
        return bool(getattr(data.dtype, "names", None))
    return isinstance(data, str | PathLike | Table) or hasattr(data, "keys")


def problem_for(problem: Problem, program: Program, table: Table | None) -> Problem:
    """A problem in the same unknowns whose residuals are the outputs of `program` on `table`."""
    model = problem.model
    names = [symbol.name for symbol in columns_of(program, model)]
    complex_names = {p.name for p in model.parameters} & problem.complex_names
    complex_names |= {name for name in names if table and table.column(name).is_complex}
    objective = _objective(program, model, frozenset(complex_names), problem.fixed_names)
    return problem.with_objective(objective, table=table, covariance=None)


@lru_cache(maxsize=256)
def _objective(
    program: Program, model: Model, complex_names: frozenset[str], fixed: frozenset[str]
) -> Objective:
    columns, nothing = columns_of(program, model), Program((), ())
    return real_objective(
        program.pruned(), nothing, model.parameters, columns, complex_names, fixed
    )


def values_at(problem: Problem, solution: Solution) -> Array:
    """A problem's real residuals at the solution: a row for each row, a column for each output."""
    tape = problem.objective.residual_tape
    return stacked(
        [values_on(problem, solution, rows) for rows in row_blocks(problem.rows, tape)], tape
    )


def values_on(problem: Problem, solution: Solution, rows: slice) -> Array:
    tape, p, arithmetic = problem.objective.residual_tape, solution.p.astype(float), DOUBLE
    if cancels_heavily(solution):
        from symlsq.numeric.balls import balls

        p, arithmetic = cast(Array, solution.unrounded), balls(256)
    values = evaluate(problem, tape, p, arithmetic, rows, every_row=True)
    return values.astype(float, copy=False).reshape(tape.shape[0], -1).T


def cancels_heavily(solution: Solution) -> bool:
    """Whether the model's values must be computed in balls."""
    return solution.unrounded is not None and solution.local.worst_inflation > _HEAVY_CANCELLATION


def stacked(blocks: Sequence[Array], tape: Tape) -> Array:
    return blocks[0] if len(blocks) == 1 else np.vstack([np.empty((0, tape.shape[0])), *blocks])


def complex_equations(problem: Problem) -> tuple[bool, ...]:
    """Which of the model's equations make two real residuals."""
    plain = problem_for(problem, problem.model.residuals, problem.table)
    return plain.objective.complex_outputs


def with_gaps(values: Array, kept: Array) -> Array:
    if len(values) == len(kept):
        return values
    filled = np.full((len(kept), *values.shape[1:]), np.nan)
    filled[kept] = values
    return filled


def by_equation(problem: Problem, values: Array) -> Array:
    """Real and imaginary parts joined again, and a plain vector where there is one equation."""
    parts, is_complex = iter(values.T), problem.objective.complex_outputs
    joined = [next(parts) + 1j * next(parts) if has_two else next(parts) for has_two in is_complex]
    return joined[0] if len(joined) == 1 else np.column_stack(joined)
