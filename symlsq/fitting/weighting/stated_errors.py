"""The user's errors, in all the forms that they come in, as expressions in the columns."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from symlsq.errors import OptionError
from symlsq.fitting.options import ProblemOptions, real_values
from symlsq.fitting.weighting.correlated import Covariance, read_covariance
from symlsq.fitting.weighting.weights import Errors
from symlsq.symbolic.model import Model
from symlsq.symbolic.parser import parse_expression
from symlsq.symbolic.quantities import plain_expression
from symlsq.symbolic.responses import response_names
from symlsq.tables.heading import listed
from symlsq.tables.memory import with_columns
from symlsq.tables.table import Table

_NO_ERRORS = Errors()
# Stands for "the model's variable" until the table has shown which one that is.
_UNNAMED = ""


def stated_errors(
    model: Model, table: Table | None, options: ProblemOptions
) -> tuple[Errors, Table | None, Covariance | None]:
    """The errors, and the table with a column added for each one that came as an array."""
    sigma, matrix = options.get("sigma"), options.get("covariance")
    sigma_x, counts, loss = options.get("sigma_x"), options.get("counts"), options.get("loss")
    is_relative, covariance = bool(options.get("relative_sigma")), None
    if sigma is matrix is sigma_x is counts is loss is None:
        return _NO_ERRORS, table, None
    if matrix is None and len(model.equations) == 1 and getattr(sigma, "ndim", 0) == 2:
        sigma, matrix = None, sigma  # as SciPy's curve_fit takes it
    if matrix is not None:
        others = {"sigma": sigma, "sigma_x": sigma_x, "counts": counts, "loss": loss}
        covariance = _covariance(matrix, table, others)
        sigma = covariance.sigma
    in_y, table = ((), table) if sigma is None else for_each_equation(model, table, sigma)
    in_x = {}
    if sigma_x is not None:
        by_variable = sigma_x if isinstance(sigma_x, Mapping) else {_UNNAMED: sigma_x}
        for name, each in by_variable.items():
            in_x[str(name)], table = column_expression(each, f"the sigma of {name or 'x'}", table)
    if counts is not None:
        counts, table = column_expression(counts, "the counts", table)
    errors = Errors(in_y, tuple(in_x.items()), counts, None, is_relative, matrix is not None)
    if loss is not None:
        from symlsq.fitting.weighting.losses import loss_named

        errors = errors._replace(loss=loss_named(loss))
    return errors, table, covariance


def _covariance(matrix: Any, table: Table | None, others: Mapping[str, Any]) -> Covariance:
    if given := [name for name, value in others.items() if value is not None]:
        raise OptionError(f"A covariance matrix cannot be combined with {given[0]}.")
    if table is None:
        raise OptionError("A covariance matrix is that of a table's rows, and there is no table.")
    return read_covariance(matrix, table.rows)


def settle_sigma_x(errors: Errors, model: Model) -> Errors:
    """Say which variable each of `sigma_x` belongs to, now that the model's roles are settled."""
    variables = [symbol.name for symbol in model.variables]
    responses = set(response_names(model)) - {""}
    others = [name for name in variables if name not in responses]
    sigma_x = dict(errors.sigma_x)
    if _UNNAMED in sigma_x:
        if len(others) != 1 and "x" not in others:
            raise OptionError(
                "Say which variable has the error, as in --sigma-x NAME=ERROR. "
                f"The model has {listed(others)}."
            )
        sigma_x["x" if "x" in others else others[0]] = sigma_x.pop(_UNNAMED)
    for name in sigma_x.keys() - set(variables):
        raise OptionError(f"sigma_x names {name!r}, but the variables are {listed(variables)}.")
    for name in sorted(responses & sigma_x.keys()) if errors.sigma else ():
        raise OptionError(f"{name} is the response, whose error is sigma. Leave it out of sigma_x.")
    for name in () if errors.sigma else sorted(responses - sigma_x.keys()):
        raise OptionError(
            f"An error in a variable must be weighed against the error in {name}: give sigma too. "
            f"If {name} is exact, say --sigma-x {name}=0."
        )
    return errors._replace(sigma_x=tuple(sigma_x.items()))


def for_each_equation(
    model: Model, table: Table | None, sigma: Any
) -> tuple[tuple[sp.Expr, ...], Table | None]:
    count = len(model.equations)
    is_list = isinstance(sigma, list | tuple) or (table is None and np.ndim(sigma) == 1)
    if not is_list or (len(sigma) != count and table is not None and len(sigma) == table.rows):
        sigma = [sigma] * count
    if len(sigma) != count:
        raise OptionError(
            f"{len(sigma)} values of sigma were given. Give one for each residual ({count}), "
            "one for each row, or one for all."
        )
    expressions = []
    for k, each in enumerate(sigma, 1):
        expression, table = column_expression(
            each, f"the sigma {k}" if count > 1 else "the sigma", table
        )
        expressions.append(expression)
    return tuple(expressions), table


def column_expression(value: Any, label: str, table: Table | None) -> tuple[sp.Expr, Table | None]:
    """A header, formula text, a SymPy expression, a number or an array, as an expression."""
    if isinstance(value, str):
        is_header = table is not None and value in table.fields
        return _symbol(value) if is_header else _parsed(value), table
    if isinstance(value, sp.Expr):
        return plain_expression(value), table
    if isinstance(value, float | int):
        return _remembered_number(value, label), table
    if np.ndim(value) == 0:
        return _number(value, label), table
    if table is None:
        raise OptionError(f"Without a table, {label} must be a number.")
    return _symbol(label), with_columns(table, {label: value})


def _number(value: Any, label: str) -> sp.Expr:
    return sp.Rational(real_values({label: value}, (), "value")[label])


# SymPy takes longer to make one of these than a small fit takes to step.
_remembered_number = lru_cache(maxsize=256, typed=True)(_number)
_symbol, _parsed = lru_cache(maxsize=256)(sp.Symbol), lru_cache(maxsize=256)(parse_expression)


def is_array(expression: sp.Expr) -> bool:
    """Whether it is one of the columns that `column_expression` adds."""
    return expression.is_Symbol and expression.name.startswith(("the sigma", "the counts"))
