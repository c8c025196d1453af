"""Model + options + data -> a problem and its exact data, or a message that says why not."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from symlsq.derivation.data import Data, from_symbols, from_table, is_symbolic
from symlsq.derivation.problem import Problem, Weighting, pose
from symlsq.errors import FormulaError, OptionError, TableError
from symlsq.symbolic.complexes import complex_outputs
from symlsq.symbolic.model import Model
from symlsq.symbolic.roles import read_model, settle_roles, sides_of
from symlsq.tables.heading import listed
from symlsq.tables.matching import match_columns
from symlsq.tables.options import ReadOptions
from symlsq.tables.reading import read_table


@dataclass(frozen=True)
class Request:
    """The options of `derive` that say what the problem is."""

    variables: tuple[str, ...] | None
    parameters: tuple[str, ...]
    functions: tuple[str, ...]
    sigma: Any
    weights: Any
    is_complex: bool
    real: tuple[str, ...]
    column: Mapping[str, str | int]
    reading: ReadOptions


def meet(given: Any, request: Request, data: Any, rows: Any) -> tuple[Problem, Data | None]:
    for option in request.reading.keys() - ReadOptions.__annotations__.keys():
        raise OptionError(f"There is no option {option}.")
    table = None if data is None or is_symbolic(data) else read_table(data, **request.reading)
    if rows is not None and (data is None or table is not None):
        raise OptionError("rows is the length of a rule in j, but no column is such a rule.")
    headers = table.names if table is not None else tuple(map(str, data or ()))
    named = {*request.column, *request.parameters, *(request.variables or ())}
    model = read_model(given, "e" in named, headers, request.functions)
    declared = tuple(dict.fromkeys([*model.declared_parameters, *request.parameters]))
    if request.variables is not None:
        model = Model(model.formula, declared, request.variables)
    weighting = Weighting.of(request.sigma, request.weights, headers)

    if table is not None:
        sides = [*sides_of(model), *([name] for name in weighting.names)]
        fitted = declared if model.declared_variables is None else list(map(str, model.parameters))
        table = match_columns(table, sides, parameters=fitted, column=request.column)
        headers = table.names
    model = settle_roles(model, declared, headers) if headers else _by_custom(model, declared)
    defined = {quantity.symbol.name for quantity in model.definitions}
    used = [
        name
        for name in dict.fromkeys([*map(str, model.variables), *weighting.names])
        if name not in defined
    ]
    exact = None
    if data is not None:
        if not model.variables:
            raise TableError(f"The formula uses no column. The columns are {listed(headers)}.")
        exact = from_table(table, used) if table is not None else from_symbols(data, used, rows)
        _refuse_negative_errors(weighting, exact)
    return pose(
        model, weighting, _complex_columns(model, request, exact, declared), request.real
    ), exact


def _by_custom(model: Model, declared: tuple[str, ...]) -> Model:
    """Without a table, x, y, z, t and a lone left side are variables, unless declared otherwise.

    Declared parameters are the whole list, unless they only claim names with a customary meaning.
    """
    if model.declared_variables is None and not model.declared_parameters:
        variables = set(map(str, model.variables))
        if set(declared) <= variables | set("eIij"):
            return Model(model.formula, declared, variables - set(declared))
    return Model(model.formula, declared, model.declared_variables)


def _refuse_negative_errors(weighting: Weighting, data: Data) -> None:
    """A weight squares its error, which would hide the mistake."""
    for name in (sigma.name for sigma in weighting.sigma if str(sigma) in data.columns):
        for row, cell in enumerate(data.cells(name)):
            if cell.is_number and not cell.is_positive:
                raise TableError(f"sigma must be positive, but is {cell} on {data.place(row)}.")


def _complex_columns(
    model: Model, request: Request, data: Data | None, declared: tuple[str, ...]
) -> set[str]:
    for name in set(request.real) - set(model.names):
        raise OptionError(f"{name} is declared real, but the formula has no such name.")
    if data is not None:
        names = data.complex_columns(request.is_complex)
    elif request.is_complex or any(complex_outputs(model.residuals)):
        names = {s.name for s in model.variables if not s.is_real} - set(request.real)
    else:
        names = set()
    if names or request.is_complex:
        unsure = set(map(str, model.parameters)) & set("Iij") - {*declared, *request.real}
        for name in sorted(unsure):
            raise FormulaError(
                f"On complex data, {name} is too easily taken for the imaginary unit, which is "
                f"written 1j. If {name} is a parameter, say --parameters {name}."
            )
    return names
