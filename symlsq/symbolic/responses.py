"""Which side of an equation was measured, and how an error in a column reaches it."""

from functools import lru_cache

import sympy as sp

from symlsq.errors import OptionError
from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.model import Model
from symlsq.symbolic.statements import Equation


@lru_cache(maxsize=1024)
def sides(model: Model, equation: Equation) -> tuple[sp.Expr, sp.Expr]:
    """The measured side and the modelled side. A bare residual is measured as zero."""
    if equation.left is None:
        return sp.S.Zero, equation.right
    left, right = (model.residuals.sources(side) for side in (equation.left, equation.right))
    is_backwards = right and right <= set(model.variables) and not left <= set(model.variables)
    return (equation.right, equation.left) if is_backwards else (equation.left, equation.right)


@lru_cache(maxsize=1024)
def response_of(model: Model, equation: Equation) -> sp.Symbol | None:
    """The column that an equation explains: y in `log(y/x) = a + b*x`."""
    measured, modelled = (model.residuals.sources(side) for side in sides(model, equation))
    columns = measured & set(model.variables)
    if len(columns) > 1:
        columns -= modelled
    return columns.pop() if len(columns) == 1 else None


@lru_cache(maxsize=256)
def response_names(model: Model) -> tuple[str, ...]:
    """The column that each equation explains, or "" where there is no single one."""
    responses = (response_of(model, equation) for equation in model.equations)
    return tuple("" if response is None else response.name for response in responses)


@lru_cache(maxsize=256)
def measured_sides(model: Model) -> Program:
    return Program(model.definitions, tuple(sides(model, eq)[0] for eq in model.equations))


def error_slope(model: Model, equation: Equation) -> Program:
    """An error in y becomes this many times itself in the measured side: 1/y for log(y)."""
    measured, response = sides(model, equation)[0], response_of(model, equation)
    if response is None:
        raise OptionError(
            f"sigma is the error of one column, but {measured} has several. "
            "Leave one on that side, or write the equation as a bare residual, which sigma divides."
        )
    return differentiate(Program(model.definitions, (measured,)), [response])
