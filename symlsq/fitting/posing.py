"""Model + table + options -> a problem, or a message that says why there is none."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
import sympy as sp

from symlsq.errors import FormulaError, OptionError, TableError
from symlsq.fitting.casting import Cast, cast_names
from symlsq.fitting.checking import check_errors, check_size, values_of
from symlsq.fitting.objective import objective_of
from symlsq.fitting.options import (
    PARAMETER_OPTIONS,
    ProblemOptions,
    by_name,
    interval,
    named_in,
    real_bounds,
    real_values,
)
from symlsq.fitting.problem import Given, Problem, real_column
from symlsq.fitting.weighting.stated_errors import stated_errors
from symlsq.symbolic.model import Model, names_of
from symlsq.symbolic.roles import read_model
from symlsq.tables.heading import listed
from symlsq.tables.reading import table_for
from symlsq.tables.table import Table

if TYPE_CHECKING:
    from symlsq.fitting.several.groups import Groups
    from symlsq.fitting.weighting.correlated import Covariance


class Meeting(NamedTuple):
    """A model whose roles a table has settled, and that table's usable rows."""

    cast: Cast
    table: Table | None
    left_out: tuple[str, ...]
    covariance: "Covariance | None"
    groups: "Groups | None"


def pose(model: Any, data: Any = None, **options: Unpack[ProblemOptions]) -> Problem:
    return problem_of(meet(model, data, options), options)


def meet(model: Any, data: Any, options: ProblemOptions) -> Meeting:
    _refuse_unknown(options)
    table = table_for(data, options)
    column, declared = _chosen_columns(options), _declared(options)
    model = read_model(model, "e" in declared or "e" in column, table.fields if table else ())
    by = _grouping_column(options, table)
    errors, table, covariance = stated_errors(model, table, options)
    heading = table.heading if table else None
    cast = cast_names(model, errors, heading, declared, tuple(column.items()), by)
    if table is None:
        return Meeting(cast, None, (), covariance, None)
    table = table.renamed(cast.renamed)
    meeting = _complete_rows(Meeting(cast, table, (), covariance, None), table, cast.used)
    if errors.counts is not None:
        meeting = _occurring_rows(meeting)
    return meeting if by is None else _in_groups(meeting, by, options)


def problem_of(meeting: Meeting, options: ProblemOptions) -> Problem:
    cast, table, left_out, covariance, groups = meeting
    model, errors = cast.model, cast.errors
    start, bounds = by_name(options.get("start"), "start"), by_name(options.get("bounds"), "bounds")
    fixed = by_name(options.get("fixed"), "fixed")
    real: Collection[str] = names_of(options.get("real"))
    if groups:
        from symlsq.fitting.several.groups import joint_model

        model, real = joint_model(groups), groups.spread(dict.fromkeys(real))
        start, bounds, fixed = map(groups.spread, (start, bounds, fixed))
        Model(model.formula, [*start, *bounds, *fixed, *real])  # refuses a name that it lacks
    complex_names = _complex_names(model, cast, table, real)
    objective = objective_of(model, errors, complex_names, frozenset(fixed))
    if not objective.unknowns:
        raise FormulaError("There is nothing to fit: every name is a column or is fixed.")

    unknowns = objective.names
    held = real_values(fixed, complex_names, "fixed value")
    guesses = real_values(start, complex_names, "start")
    _check_within(bounds, guesses | held)
    problem = Problem(
        model,
        errors,
        objective,
        table,
        left_out,
        tuple(real_column(table, symbol.name) for symbol in objective.columns) if table else (),
        complex_names,
        {s.name: held.get(s.name, 1.0) for s in objective.fixed},  # 1.0 is for a loss's scale
        tuple(map(guesses.get, unknowns)),
        real_bounds(bounds, unknowns, complex_names) if bounds else None,
        covariance,
        groups,
        _derived(options.get("derived"), model, groups),
        options,
    )
    check_errors(problem)
    check_size(problem)
    _check_special(problem)
    # With a complete start, the solver decides whether it wants a better one.
    lacks_start = (errors.is_special or groups) and None in problem.start
    if objective.is_linear or not (errors.loss or lacks_start):
        return problem
    from symlsq.fitting.preparing import prepared

    return prepared(problem)


def _declared(options: ProblemOptions) -> tuple[str, ...]:
    """The names that the options show to be parameters."""
    names: dict[str, Any] = {}
    for option in PARAMETER_OPTIONS:
        if (given := options.get(option)) is not None:
            names |= named_in(option, given)
    return tuple(names)


def _chosen_columns(options: ProblemOptions) -> dict[str, Any]:
    if (given := options.get("column")) is None:
        return {}
    choices = by_name(given, "column").items()
    return {name: each if isinstance(each, Integral) else str(each) for name, each in choices}


def _derived(given: Any, model: Model, groups: "Groups | None") -> dict[str, sp.Expr]:
    if given is None:
        return {}
    from symlsq.fitting.derived import derived_quantities

    return derived_quantities(given, model, groups)


def _grouping_column(options: ProblemOptions, table: Table | None) -> str | None:
    by = options.get("by")
    if by is None and names_of(options.get("shared")):
        raise OptionError("Parameters are shared among groups. Name the groups' column with --by.")
    if by is not None and (table is None or not isinstance(by, str | sp.Symbol)):
        raise OptionError("by is the name of the table's column that holds each row's group.")
    return None if by is None else str(by)


def _in_groups(meeting: Meeting, by: str, options: ProblemOptions) -> Meeting:
    from symlsq.fitting.several.groups import GROUP, find_groups

    assert meeting.table
    fixed = by_name(options.get("fixed"), "fixed").keys() & set(meeting.cast.model.names)
    shared = [*names_of(options.get("shared")), *fixed]
    groups = find_groups(meeting.cast.model, meeting.table, by, shared)
    numbered = groups.numbered(meeting.table)
    return _complete_rows(meeting._replace(groups=groups), numbered, [GROUP.name])


def _check_special(problem: Problem) -> None:
    if problem.covariance and problem.residual_count != problem.rows:
        raise OptionError("A covariance matrix needs a model with one real residual a row.")
    if problem.errors.sigma_x and any(problem.objective.complex_outputs):
        raise OptionError("Errors in the variables need a real model and real data.")


def _refuse_unknown(options: Mapping[str, Any]) -> None:
    for name in options.keys() - ProblemOptions.__annotations__.keys():
        near = get_close_matches(name, list(ProblemOptions.__annotations__), n=1)
        raise OptionError(
            f"There is no option {name}." + "".join(f" Did you mean {n}?" for n in near)
        )


def _complete_rows(meeting: Meeting, table: Table, used: Sequence[str]) -> Meeting:
    complete, gaps = table.complete(used)
    if not len(gaps) and table is meeting.table and table.rows:
        return meeting
    if not complete.rows:
        raise TableError(f"No row of the table has a number in each of {listed(used)}.")
    covariance = meeting.covariance
    if covariance and len(gaps):
        covariance = covariance.take(np.delete(np.arange(table.rows), gaps))
    left_out = (*meeting.left_out, *map(table.place, gaps))
    return meeting._replace(table=complete, left_out=left_out, covariance=covariance)


def _occurring_rows(meeting: Meeting) -> Meeting:
    """A row with a count of zero is no observation, whatever else it holds."""
    assert meeting.table
    occurs = values_of(meeting.cast.errors.counts, meeting.table) != 0
    if not occurs.any():
        raise TableError("Every count is zero, so there is nothing to fit.")
    return meeting if occurs.all() else meeting._replace(table=meeting.table.take(occurs))


def _complex_names(
    model: Model, cast: Cast, table: Table | None, real: Collection[str]
) -> frozenset[str]:
    names = {name for name in cast.used if table and table.column(name).is_complex}
    if names:
        parameters = {symbol.name for symbol in model.parameters}
        for name in parameters & set("Iij") - set(cast.declared):
            raise FormulaError(
                f"On complex data, {name} is too easily taken for the imaginary unit, which is "
                f"written 1j. If {name} is to be fitted, say --parameters {name}."
            )
        names |= parameters - set(real)
    return frozenset(names)


def _check_within(bounds: Mapping[str, Any], values: Mapping[str, Given]) -> None:
    for name in bounds.keys() & values.keys():
        low, high = interval(bounds[name], name)
        if not float(low) <= float(values[name]) <= float(high):
            raise OptionError(
                f"{name} = {float(values[name]):g} lies outside its bounds, "
                f"{float(low):g} to {float(high):g}."
            )
