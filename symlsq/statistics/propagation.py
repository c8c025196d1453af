"""Quantities derived from the parameters, with errors by Gauss's law: var f = ∇fᵀ C ∇f."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from symlsq.document.numbers import with_error
from symlsq.errors import OptionError
from symlsq.fitting.derived import derived_quantities
from symlsq.fitting.evaluation import evaluate
from symlsq.fitting.prediction import by_equation, problem_for
from symlsq.fitting.result import Fit
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.statistics.spread import spread
from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.tables.reading import read_table


@dataclass(frozen=True)
class Estimate:
    """`stderr` is None where the data do not determine the quantity, or give it no error."""

    value: Any
    stderr: float | None
    formula: sp.Expr

    @property
    def gradient(self) -> dict[str, sp.Expr]:
        """The formula's derivative by each parameter that it holds."""
        symbols = sorted(self.formula.free_symbols, key=str)
        slopes = differentiate(Program((), (self.formula,)), symbols).outputs
        return dict(zip(map(str, symbols), slopes, strict=True))

    def __str__(self) -> str:
        return with_error(self.value, self.stderr)


def propagate(fit: Fit, formulas: Mapping[str, sp.Expr]) -> dict[str, Estimate]:
    return {name: _estimate(fit, formula) for name, formula in formulas.items()}


def propagate_one(fit: Fit, formula: Any) -> Estimate:
    found = derived_quantities(formula, fit.problem.model, fit.problem.groups)
    if len(found) != 1:
        raise OptionError(f"That is {len(found)} quantities. For several, use the option derived.")
    return _estimate(fit, *found.values())


def jointly(fit: Fit, expressions: Sequence[sp.Expr], data: Any = None) -> tuple[Array, Array]:
    """Real expressions in the model's parameters, definitions and columns, on each row of `data`.

    Gives their values, rows by expressions, and for each row their covariance matrix.
    """
    program = Program(fit.problem.model.definitions, tuple(expressions))
    problem = problem_for(fit.problem, program, None if data is None else read_table(data))
    p = fit.solution.p.astype(float)
    system = evaluate(problem, problem.objective.system_tape, p, DOUBLE, every_row=True)
    system = system.reshape(len(expressions), problem.rows, -1).swapaxes(0, 1)
    root = system[..., :-1] @ fit.inverse_root
    return system[..., -1], float(fit.variance) * root @ root.swapaxes(1, 2)


def _estimate(fit: Fit, formula: sp.Expr) -> Estimate:
    problem = problem_for(fit.problem, Program((), (formula,)), None)
    found = spread(fit, problem)
    value, unscaled = by_equation(problem, found.values)[0].item(), found.spread.sum()
    variance = float(fit.variance) * unscaled
    has_error = unscaled > 0 and np.isfinite([variance, value]).all()
    return Estimate(value, float(np.sqrt(variance)) if has_error else None, formula)
