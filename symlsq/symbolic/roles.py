"""Which of a model's names are columns, once it has met a table."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import sympy as sp

from symlsq.errors import FormulaError, TableError
from symlsq.symbolic.model import Model
from symlsq.symbolic.parser import parse_formula
from symlsq.tables.heading import listed


def as_model(model: Any, has_e: bool, functions: tuple[str, ...] = ()) -> Model:
    """With `has_e`, e is a column or a declared name; otherwise e^x may be the exponential."""
    if isinstance(model, Model):
        return model
    return _parsed(model, has_e, functions) if isinstance(model, str) else Model(model)


def read_model(
    formula: Any, declares_e: bool, headers: Collection[str], functions: tuple[str, ...] = ()
) -> Model:
    """A column e, of errors most likely, must not quietly become the base of e^x."""
    model = as_model(formula, declares_e or "e" in headers, functions)
    is_doubtful = "e" in headers and not declares_e and "e" in model.names
    if is_doubtful and "e" not in as_model(formula, False, functions).names:
        raise FormulaError(
            "e is a column, and is also the base of the exponential. "
            "Write exp(...), or say --column e=e if the column is meant."
        )
    return model


@lru_cache(maxsize=256)
def _parsed(text: str, has_e: bool, functions: tuple[str, ...]) -> Model:
    declared = frozenset("e" if has_e else "")
    return Model(parse_formula(text, declared=declared, functions=frozenset(functions)))


def sides_of(model: Model) -> list[list[str]]:
    """The free names behind each side of each equation."""
    sides = (side for eq in model.equations for side in (eq.left, eq.right) if side is not None)
    return [sorted(symbol.name for symbol in model.residuals.sources(side)) for side in sides]


def settle_roles(model: Model, declared: tuple[str, ...], headers: tuple[str, ...]) -> Model:
    """The model whose variables are the `headers` that are not `declared` to be parameters."""
    Model(model.formula, declared, model.declared_variables)  # refuses a name the formula lacks
    variables = model.declared_variables
    if variables is None:
        variables = tuple(name for name in model.names if name in headers and name not in declared)
    else:  # a response that is a column need not be declared
        responses = (str(eq.left) for eq in model.equations if isinstance(eq.left, sp.Symbol))
        variables += tuple(name for name in responses if name in headers and name not in declared)
    settled = model.with_variables(variables)
    parameters = set(settled.parameters)
    for equation in model.equations if headers else ():
        sides = (equation.left or sp.S.Zero, equation.right)
        left, right = map(model.residuals.sources, sides)
        undeclared = sorted(symbol.name for symbol in left if symbol.name not in declared)
        is_response = right & parameters or isinstance(equation.left, sp.Symbol)
        if undeclared and left <= parameters and is_response:
            raise TableError(
                f"The response {undeclared[0]} is not a column. The columns are {listed(headers)}."
            )
    return settled
