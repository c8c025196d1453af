"""`symlsq.fit_many`."""

import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from symlsq.document.display import Displayed
from symlsq.document.progress import progress
from symlsq.errors import OptionError, TableError
from symlsq.fitting.automatic import first_guess
from symlsq.fitting.checking import compiled, is_positive
from symlsq.fitting.options import ProblemOptions
from symlsq.fitting.posing import pose
from symlsq.fitting.problem import Problem
from symlsq.fitting.result import Fit
from symlsq.fitting.several.batches import Batch, solve_batch
from symlsq.fitting.several.sets import Sets, sets_of
from symlsq.fitting.single import fit
from symlsq.fitting.solution import Diagnosis
from symlsq.numeric.arithmetic import DOUBLE, Array

if TYPE_CHECKING:
    from symlsq.document.blocks import Block


@dataclass(frozen=True, eq=False, repr=False)
class Fits(Displayed):
    """The fields of a fit, with one entry for each data set, and NaN where there is no value."""

    parameters: dict[str, Array]
    stderr: dict[str, Array]
    covariance: Array
    rss: Array
    dof: Array
    converged: Array
    diagnoses: list[tuple[Diagnosis, ...]]
    model: Any
    sets: Sets

    def __len__(self) -> int:
        return len(self.rss)

    def __getitem__(self, k: int) -> Fit:
        """One data set's whole fit, with its history, statistics and figure."""
        return _fit_one(self.model, self.sets, range(len(self))[operator.index(k)])

    def blocks(self) -> "Sequence[Block]":
        from symlsq.reports.many_report import many_blocks

        return many_blocks(self)

    def __repr__(self) -> str:
        return f"Fits({self.converged.sum()} of {len(self)} converged)"


def fit_many(model: Any, data: Mapping[Any, Any], **options: Unpack[ProblemOptions]) -> Fits:
    """Fit one model to many data sets. A 2-D column holds one set a row; a 1-D one is shared.

    >>> lines = fit_many("y = a + b*x", {"x": [0, 1, 2], "y": [[1, 2, 3], [5, 3, 1]]})
    >>> lines.parameters["b"].round(12).tolist()
    [1.0, -2.0]

    A start is one value, or an array with one for each set. NaN pads a shorter set. A set that
    cannot be fitted is marked in `converged` and `diagnoses`, and spoils no other.
    """
    sets = sets_of(data, options)
    problem = _first_problem(model, sets)
    names = [symbol.name for symbol in problem.model.parameters]
    count, kind = sets.count, complex if problem.complex_names else float
    fits = Fits(
        {
            name: np.full(count, np.nan, kind if name in problem.complex_names else float)
            for name in names
        },
        {name: np.full(count, np.nan) for name in names},
        np.full((count, len(names), len(names)), np.nan, kind),
        np.full(count, np.nan),
        np.zeros(count, int),
        np.zeros(count, bool),
        [()] * count,
        model,
        sets,
    )
    if _suits_a_batch(problem):
        _record_batch(fits, problem, _solve_together(problem, sets))
    left = np.flatnonzero(~fits.converged)
    with progress("Fitting the harder sets", len(left)) as advance:
        for k in left:
            _record_one(fits, int(k))
            advance()
    return fits


def _fit_one(model: Any, sets: Sets, k: int) -> Fit:
    table, options = sets.one(k)
    return fit(model, table, **options)


def _first_problem(model: Any, sets: Sets) -> Problem:
    """The problem of the first set that has one. What is wrong with every set is bad input."""
    for k in range(sets.count):
        with suppress(TableError, OptionError):
            table, options = sets.one(k)
            return pose(model, table, **options)
    table, options = sets.one(0)
    return pose(model, table, **options)


def _suits_a_batch(problem: Problem) -> bool:
    has_start = problem.objective.is_linear or None not in problem.start
    errors = problem.errors
    return has_start and not (errors.is_special or errors.counts is not None or problem.groups)


def _solve_together(problem: Problem, sets: Sets) -> Batch:
    starts = np.tile(np.array(first_guess(problem), float), (sets.count, 1))
    for name, values in sets.starts.items():
        for part, numbers in zip(problem.parts(name), (values.real, values.imag), strict=False):
            if part in problem.names:
                starts[:, problem.names.index(part)] = numbers
    symbols = problem.objective.columns
    columns = {symbol.name: sets.numbers(symbol.name, problem) for symbol in symbols}
    if limits := problem.limits(DOUBLE):
        starts[((starts < limits[0]) | (starts > limits[1])).any(axis=1)] = np.nan
    for sigma in problem.errors.sigma:
        used, tape = compiled(sigma)
        with DOUBLE.context():
            (values,) = tape.run([sets.numbers(symbol.name, problem) for symbol in used], DOUBLE)
        is_bad = np.atleast_2d(~is_positive(values) & ~np.isnan(values)).any(axis=1)
        starts[np.broadcast_to(is_bad, sets.count)] = np.nan
    return solve_batch(problem, list(columns.values()), starts)


def _record_batch(fits: Fits, problem: Problem, batch: Batch) -> None:
    clean, names = batch.clean, list(fits.parameters)
    dof = batch.residual_count[clean] - len(problem.names)
    variance = np.ones(len(dof)) if problem.errors.is_absolute else batch.rss[clean] / dof
    # Each parameter is the sum of its real parts, each times 1 or i.
    units = np.zeros((len(names), len(problem.names)), fits.covariance.dtype)
    offsets = np.zeros(len(names), units.dtype)
    for k, name in enumerate(names):
        for part, unit in zip(problem.parts(name), (1, 1j), strict=False):
            if part in problem.fixed:
                offsets[k] += unit * float(problem.fixed[part])
            else:
                units[k, problem.names.index(part)] = unit
    covariance = units @ batch.inverse[clean] @ units.conj().T * variance[:, None, None]
    values = batch.p[clean] @ units.T + offsets
    for k, name in enumerate(names):
        fits.parameters[name][clean] = (
            values[:, k] if name in problem.complex_names else values[:, k].real
        )
        fits.stderr[name][clean] = np.sqrt(covariance[:, k, k].real) if units[k].any() else np.nan
    fits.covariance[clean], fits.rss[clean], fits.dof[clean] = covariance, batch.rss[clean], dof
    fits.converged[clean] = True
    full = fits.sets.rows * len(problem.objective.residuals.outputs)
    for k in np.flatnonzero(clean & (batch.residual_count < full)).tolist():
        gaps = (full - batch.residual_count[k]) * fits.sets.rows // full
        fits.diagnoses[k] = (Diagnosis("rows_left_out", f"Rows left out for a gap: {gaps}."),)


def _record_one(fits: Fits, k: int) -> None:
    try:
        one = fits[k]
    except (TableError, OptionError) as error:
        fits.diagnoses[k] = (Diagnosis("bad_input", str(error)),)
        return
    for name, value in one.parameters.items():
        fits.parameters[name][k] = value
        fits.stderr[name][k] = np.nan if one.stderr[name] is None else one.stderr[name]
    fits.covariance[k], fits.rss[k], fits.dof[k] = one.covariance, one.rss, one.dof
    fits.converged[k], fits.diagnoses[k] = one.converged, one.diagnoses
