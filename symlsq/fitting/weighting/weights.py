"""Stated errors turn a model's residuals into the ones whose squares are summed."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import sympy as sp

from symlsq.fitting.weighting.errors_in_x import with_errors_in_x
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.model import Model
from symlsq.symbolic.responses import error_slope, sides

if TYPE_CHECKING:
    from symlsq.fitting.weighting.losses import Loss


class Errors(NamedTuple):
    """What is known of the data's errors, as expressions in the columns."""

    sigma: tuple[sp.Expr, ...] = ()  # empty, or one for each equation
    sigma_x: tuple[tuple[str, sp.Expr], ...] = ()  # by the variable's name
    counts: sp.Expr | None = None
    loss: "Loss | None" = None
    is_relative: bool = False
    is_correlated: bool = False

    @property
    def is_stated(self) -> bool:
        return bool(self.sigma or self.sigma_x)

    @property
    def is_absolute(self) -> bool:
        """Whether the stated errors are taken at their word, and not rescaled to the scatter."""
        return self.is_stated and not self.is_relative

    @property
    def is_special(self) -> bool:
        """Whether this is more than a weight for each row."""
        return bool(self.sigma_x or self.loss or self.is_correlated)

    @property
    def names(self) -> list[str]:
        expressions = [*self.sigma, *dict(self.sigma_x).values(), self.counts or sp.S.One]
        return sorted({symbol.name for each in expressions for symbol in each.free_symbols})

    def columns(self, model: Model) -> list[sp.Symbol]:
        """The columns that only the errors use."""
        return [sp.Symbol(name) for name in self.names if name not in model.names]


def in_terms_of(model: Model, expression: sp.Expr) -> sp.Expr:
    """With the model's own symbols, which may carry assumptions, for the names that it has."""
    return expression.xreplace({sp.Symbol(symbol.name): symbol for symbol in model.variables})


@lru_cache(maxsize=256)
def side_errors(model: Model, sigma: tuple[sp.Expr, ...]) -> Program:
    """The error of each equation's measured side, which is 1 where none is stated."""
    definitions, outputs = list(model.definitions), []
    for k, equation in enumerate(model.equations):
        error = in_terms_of(model, sigma[k]) if sigma else sp.S.One
        if sigma and model.residuals.sources(sides(model, equation)[0]) & set(model.variables):
            slope = error_slope(model, equation)
            definitions += [each for each in slope.definitions if each not in model.definitions]
            error *= 1 if slope.outputs[0] == 1 else sp.Abs(slope.outputs[0], evaluate=False)
        outputs.append(error)
    return Program(tuple(definitions), tuple(outputs))


def weighted(model: Model, errors: Errors) -> tuple[Program, Program]:
    """The residuals and the measured sides, each over its standard error."""
    if errors.sigma_x:
        stated = own_errors(model, errors), uncertain_variables(model, errors)
        return with_errors_in_x(model.residuals, *stated), Program((), ())
    sigma = side_errors(model, errors.sigma)
    residuals, responses = [], []
    for equation, error in zip(model.equations, sigma.outputs, strict=True):
        measured, residual = sides(model, equation)[0], equation.residual
        residuals.append(residual if error == 1 else sp.Mul(1 / error, residual, evaluate=False))
        is_data = model.residuals.sources(measured) <= set(model.variables)
        responses.append(measured / error if is_data else sp.S.Zero)
    definitions = sigma.definitions
    return Program(definitions, tuple(residuals)), Program(definitions, tuple(responses))


def uncertain_variables(model: Model, errors: Errors) -> dict[sp.Symbol, sp.Expr]:
    own = {symbol.name: symbol for symbol in model.variables}
    return {own[name]: in_terms_of(model, error) for name, error in errors.sigma_x}


def own_errors(model: Model, errors: Errors) -> Program:
    """Of each equation, beside errors in x. With none, the true values satisfy it exactly."""
    sigma = side_errors(model, errors.sigma)
    return sigma if errors.sigma else Program(sigma.definitions, (sp.S.Zero,) * len(sigma.outputs))


def repeated(program: Program, counts: sp.Expr) -> Program:
    """A row that occurs n times adds n times its square."""
    root = sp.sqrt(counts, evaluate=False)
    outputs = (sp.Mul(root, output, evaluate=False) for output in program.outputs)
    return Program(program.definitions, tuple(outputs))
