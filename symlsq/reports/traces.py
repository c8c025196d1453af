"""What there is to draw of a fit: measured points, their errors, and the curve with its bands."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import sympy as sp

from symlsq.fitting.checking import values_of
from symlsq.fitting.prediction import (
    columns_of,
    complex_equations,
    modelled,
    problem_for,
    values_at,
)
from symlsq.fitting.result import Fit, Interval
from symlsq.fitting.weighting.weights import side_errors
from symlsq.numeric.arithmetic import Array
from symlsq.symbolic.printing import expression_text
from symlsq.symbolic.responses import sides

# The abscissa of a model that has no variable, such as a mean.
ROW = "the row"
_GRID_POINTS = (500, 4000)


@dataclass(frozen=True, eq=False)
class Curve:
    x: Array
    y: Array
    confidence: Interval | None = None
    prediction: Interval | None = None
    is_fit: bool = True  # and not just where the solver gave up


@dataclass(frozen=True, eq=False)
class Trace:
    """One real measured quantity of one group. With no single variable, x is the fitted value."""

    name: str  # of the quantity, as on its axis
    group: str
    x: Array
    y: Array
    x_error: Array | None
    y_error: Array | None
    counts: Array | None
    residuals: Array  # over their errors, where those are stated
    outliers: dict[int, str]  # the places of some of these rows
    curve: Curve


def abscissa(fit: Fit) -> str | None:
    """The one real column that the model depends on, if there is just one."""
    problem = fit.problem
    model = problem.groups.model if problem.groups else problem.model
    columns = columns_of(modelled(model), model)
    if not columns:
        return ROW
    is_single = len(columns) == 1 and columns[0].name not in problem.complex_names
    return columns[0].name if is_single else None


def is_geometric(x: Array) -> bool:
    """Whether the values spread over decades, and more evenly on a logarithmic axis."""
    low, high = x.min(), x.max()
    return bool(low > 0 and high > 300 * low and np.median(x) < high / 20)


def traces(fit: Fit, level: float, x_name: str | None, outliers: dict[int, str]) -> Iterator[Trace]:
    problem, model, table = fit.problem, fit.problem.model, fit.problem.table
    assert table
    measured = tuple(sides(model, equation)[0] for equation in model.equations)
    is_complex = complex_equations(problem)
    names = [
        part + axis_label(fit, side)
        for side, has_two in zip(measured, is_complex, strict=True)
        for part in (("Re ", "Im ") if has_two else ("",))
    ]
    fitted = _parts(fit.predict(), is_complex)
    y = fitted + fit.residuals.raw.reshape(problem.rows, -1)
    residuals = pulls(fit)
    x_error, y_error = _error_bars(fit, x_name, is_complex)
    counts = None if problem.errors.counts is None else problem.counts
    groups = problem.groups
    members = (
        zip(groups.labels, groups.rows(table), strict=True)
        if groups
        else [("", np.arange(problem.rows))]
    )
    for label, rows in members:
        x = None if x_name is None else _along(fit, x_name)[rows]
        curves = None
        if x_name and x is not None:
            grid = _grid(x, 0 if x_error is None else x_error[rows])
            curves = _curves(fit, level, {x_name: grid}, label, is_complex)
        marked = np.flatnonzero(np.isin(rows, list(outliers))).tolist()
        for k, name in enumerate(names):
            ends = np.array([fitted[rows, k].min(), fitted[rows, k].max()])
            yield Trace(
                name,
                label,
                fitted[rows, k] if x is None else x,
                y[rows, k],
                None if x_error is None else x_error[rows],
                None if y_error is None else y_error[rows, k],
                None if counts is None else counts[rows],
                residuals[rows, k],
                {i: outliers[rows[i]] for i in marked if abs(residuals[rows[i]]).argmax() == k},
                curves[k] if curves else Curve(ends, ends, is_fit=fit.converged),
            )


def _along(fit: Fit, x_name: str) -> Array:
    assert fit.problem.table
    return fit.residuals.lines if x_name == ROW else fit.problem.table.column(x_name).values


def axis_label(fit: Fit, side: sp.Expr) -> str:
    table = fit.problem.table
    if table and side == sp.Symbol(ROW):
        return table.row_word
    is_column = side.is_Symbol and side.name in map(str, fit.problem.model.variables)
    return table.column(side.name).label if table and is_column else expression_text(side)


def _parts(values: Array, is_complex: tuple[bool, ...]) -> Array:
    """A column for each real residual."""
    pairs = zip(values.reshape(len(values), -1).T, is_complex, strict=True)
    return np.column_stack(
        [part for z, has_two in pairs for part in (z.real, z.imag)[: 1 + has_two]]
    )


def pulls(fit: Fit) -> Array:
    """The residuals, over their error bars if they have any, with a column for each."""
    return fit.residuals.weighted.reshape(fit.problem.rows, -1) / _rescaling(fit)


def _rescaling(fit: Fit) -> float:
    """Relative errors are drawn as the fit has rescaled them."""
    is_rescaled = fit.problem.errors.is_stated and fit.converged and not fit.is_exact
    return fit.scatter if is_rescaled and fit.scatter > 0 else 1


def _error_bars(
    fit: Fit, x_name: str | None, is_complex: tuple[bool, ...]
) -> tuple[Array | None, Array | None]:
    problem, errors, scale = fit.problem, fit.problem.errors, _rescaling(fit)
    sigma_x = dict(errors.sigma_x).get(x_name or "")
    x_error = None if sigma_x is None else scale * values_of(sigma_x, problem.table)
    if not errors.sigma:
        return x_error, None
    sigma = problem_for(problem, side_errors(problem.model, errors.sigma), problem.table)
    return x_error, scale * np.repeat(values_at(sigma, fit.solution), np.add(is_complex, 1), axis=1)


def _grid(x: Array, x_error: Array | float) -> Array:
    count = int(np.clip(4 * len(x), *_GRID_POINTS))
    if is_geometric(x):
        return np.geomspace(x.min(), x.max(), count)
    return np.linspace((x - x_error).min(), (x + x_error).max(), count)


def _curves(
    fit: Fit, level: float, points: dict[str, Array], label: str, is_complex: tuple[bool, ...]
) -> list[Curve]:
    (grid,), groups = points.values(), fit.problem.groups
    data = {**points, **({groups.column: [label] * len(grid)} if groups else {})}
    if not fit.converged:
        return [Curve(grid, y, is_fit=False) for y in _parts(fit.predict(data), is_complex).T]
    bands = fit.bands(data, level)

    def split(band: Interval) -> list[Interval]:
        return list(map(Interval, *(_parts(end, is_complex).T for end in band)))

    values = _parts(bands.value, is_complex).T
    # Error bars show the scatter where it is stated, and elsewhere the prediction band does.
    outer = [None] * len(values) if fit.problem.errors.is_stated else split(bands.prediction)
    return [Curve(grid, *each) for each in zip(values, split(bands.confidence), outer, strict=True)]
