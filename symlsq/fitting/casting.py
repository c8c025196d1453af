"""What the names alone settle: which are columns, which are parameters, and whose the errors are.

None of it needs a number, so it is worked out once however many tables have the same heading.
"""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from symlsq.errors import OptionError, TableError
from symlsq.fitting.weighting.stated_errors import settle_sigma_x
from symlsq.fitting.weighting.weights import Errors
from symlsq.symbolic.model import Model
from symlsq.symbolic.roles import settle_roles, sides_of
from symlsq.tables.heading import Heading, listed
from symlsq.tables.matching import renamings


class Cast(NamedTuple):
    model: Model
    errors: Errors
    declared: tuple[str, ...]  # the names that are parameters whatever the table holds
    renamed: Mapping[str, str]  # the header behind each name that is spelled otherwise
    used: tuple[str, ...]  # the columns that the model or the errors need


@lru_cache(maxsize=256)
def cast_names(
    model: Model,
    errors: Errors,
    heading: Heading | None,
    declared: tuple[str, ...],
    column: tuple[tuple[str, str | int], ...],
    by: str | None,
) -> Cast:
    error_names, renamed = errors.names, {}
    if by is not None:  # the others may be a group's own, which `problem_of` checks
        declared = tuple(name for name in declared if name in model.names)
    declared = (*model.declared_parameters, *declared)
    if heading:
        sides = [*sides_of(model), *([name] for name in [*error_names, by] if name is not None)]
        renamed = renamings(heading, sides, declared, dict(column))
    model = settle_roles(model, declared, (*heading.names, *renamed) if heading else ())
    _check_columns(model, error_names, heading)
    if errors.sigma_x:
        errors = settle_sigma_x(errors, model)
    used = dict.fromkeys([*(symbol.name for symbol in model.variables), *error_names])
    return Cast(model, errors, declared, renamed, tuple(used))


def _check_columns(model: Model, error_names: Collection[str], heading: Heading | None) -> None:
    if heading is None:
        is_explained = any(isinstance(equation.left, sp.Symbol) for equation in model.equations)
        lacks_data = is_explained and len(model.equations) < len(model.parameters)
        if model.variables or error_names or lacks_data:
            raise TableError("This model needs a table of data.")
        return
    if not model.variables:
        raise TableError(f"The formula uses no column. The columns are {listed(heading.headers)}.")
    for name in set(error_names) & {symbol.name for symbol in model.parameters}:
        raise OptionError(f"An error cannot depend on the parameter {name}.")
