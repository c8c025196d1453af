"""Errors in x, the quick way: the true values x̂ are carried from each step to the next.

The objective finds every x̂ afresh whenever it is evaluated. Here each step of the parameters is
followed by one step for x̂, so the two converge together, as they do in ODRPACK
(Boggs, Byrd and Schnabel, 1987).
"""

from functools import lru_cache, reduce
from operator import and_
from typing import NamedTuple

import numpy as np
import sympy as sp

from symlsq.fitting.compiler import compile_program
from symlsq.fitting.evaluation import evaluate
from symlsq.fitting.objective import Objective, beside_derivatives
from symlsq.fitting.problem import Problem
from symlsq.fitting.tape import JUMPS, Tape
from symlsq.fitting.weighting.errors_in_x import (
    needs_projections,
    without_additive_errors,
)
from symlsq.fitting.weighting.tangents import Point, at_true_values, moved_to, tangent_to
from symlsq.fitting.weighting.weights import (
    Errors,
    in_terms_of,
    own_errors,
    repeated,
    uncertain_variables,
)
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.gauss_newton import Demands, Run, gauss_newton
from symlsq.numeric.iteration import NOT_YET
from symlsq.numeric.points import all_of
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.flattening import differentiate_flat, flatten
from symlsq.symbolic.linearity import is_linear
from symlsq.symbolic.model import Model
from symlsq.symbolic.statements import Definition

# J is held whole. A longer table is better served by blocks and a sample.
_MOST_CELLS = 2_000_000
# The sums lag a little behind the parameters, and even slow steps cost less than the objective's.
_DEMANDS = Demands(shrinking=1 / 4, rise=0.01)


class _Tapes(NamedTuple):
    """Each takes the true values, and then what the objective's tapes take."""

    better: Tape  # better true values
    system: Tape  # [J | r]
    places: tuple[int, ...]  # of the measured values among the columns


def carrying_true_values(
    problem: Problem, start: Array, tolerance: float, bounds: tuple[Array, Array] | None
) -> Run | None:
    """Plain Gauss-Newton, if the model suits. It stops only where the objective agrees with it."""
    tapes = _tapes(problem.model, problem.errors, problem.objective)
    if not tapes or problem.rows * len(start) > _MOST_CELLS:
        return None
    data, measured = problem.inputs(DOUBLE), [problem.columns[k].values for k in tapes.places]
    better = tapes.better.run_on(data, DOUBLE)
    system = tapes.system.matrix_on(data, (problem.rows,), DOUBLE)
    true = earlier = measured
    unknowns: list[float] = []

    def system_at(p: Array) -> Array:
        nonlocal true, earlier, unknowns
        earlier, unknowns = true, [*p]
        true = better(earlier + unknowns)
        return system(true + unknowns)

    run = gauss_newton(system_at, start, tolerance, problem.response, bounds, _DEMANDS)
    if not run.stop:
        return run
    is_clear = reduce(and_, map(_is_clear, measured, better(measured + unknowns), earlier, true))
    # A row that lies far from the curve may have leapt over a nearer stretch of it.
    # And a step across a corner shows nothing about the next.
    is_clear &= abs(run.system[:, -1]) < (3 if tapes.better.operations.isdisjoint(JUMPS) else 0)
    if all_of(is_clear) or _objective_agrees(problem, run, np.flatnonzero(~is_clear)):
        return run
    return run._replace(stop=NOT_YET)


def _is_clear(measured: Array, first: Array, earlier: Array, true: Array) -> Array:
    """Whether a true value has settled, where the objective's `first` step would lead as well."""
    miss = abs(first - true) + abs(earlier - true) * 1e3
    return miss * 4 <= abs(measured - true)


def _objective_agrees(problem: Problem, run: Run, rows: Array) -> bool:
    tape, p = problem.objective.residual_tape, run.history[-1].parameters
    gaps = evaluate(problem, tape, p, DOUBLE, rows)[:, 0] - run.system[rows, -1]
    return bool(gaps.dot(gaps) <= 1e-21 * run.history[-1].rss)


@lru_cache(maxsize=256)
def _tapes(model: Model, errors: Errors, objective: Objective) -> _Tapes | None:
    residuals, uncertain = model.residuals.pruned(), uncertain_variables(model, errors)
    if errors.loss or len(residuals.outputs) > 1 or is_linear(residuals, uncertain):
        return None
    sigma, sigma_x = without_additive_errors(residuals, own_errors(model, errors), uncertain)
    true = {x: sp.Dummy() for x in sigma_x}
    weighted = at_true_values(residuals, sigma, sigma_x, true)
    if errors.counts is not None:
        weighted = repeated(weighted, in_terms_of(model, errors.counts))
    unknowns = (*true.values(), *objective.unknowns)

    def compiled(program: Program, width: int) -> Tape:
        scalars = (*unknowns, *objective.fixed)
        return compile_program(
            program, scalars, objective.columns, width, len(unknowns), by_row=true.values()
        )

    n = len(objective.unknowns)
    return _Tapes(
        compiled(_better_true_values(residuals, sigma, sigma_x, true), 1),
        compiled(beside_derivatives(flatten(weighted), objective.unknowns), n + 1),
        tuple(map(objective.columns.index, sigma_x)),
    )


def _better_true_values(residuals: Program, sigma: Program, sigma_x: Point, true: Point) -> Program:
    """One step from `true` towards x̂, for one equation: Newton's, or else a projection."""
    definitions = list(sigma.definitions)
    if needs_projections(residuals, list(sigma_x)):
        shifts = tangent_to(residuals, sigma.outputs, sigma_x, true, definitions).shifts
        foot = (x + sigma_x[x] * shift for x, shift in zip(sigma_x, shifts, strict=True))
        return Program(tuple(definitions), tuple(foot)).pruned()
    ((x, error),), (own,), flat = sigma_x.items(), sigma.outputs, flatten(residuals)
    slopes = flatten(differentiate_flat(flat, [x]))
    bends = differentiate_flat(slopes, [x])
    at_x = Program(bends.definitions, flat.outputs + slopes.outputs + bends.outputs)
    moved = moved_to(at_x, true)
    R, G, H, shift, S = names = sp.symbols("R G H shift S", cls=sp.Dummy)
    values = (*moved.outputs, true[x] - x, error**2 * G**2 + own**2)
    definitions += [*moved.definitions, *map(Definition, names, values)]
    # Without a floor under the curvature, a maximum of the cost would attract x̂ as well.
    curvature = sp.Max(S + error**2 * R * H, S / 2, evaluate=False)
    step = (error**2 * R * G + own**2 * shift) / curvature
    return Program(tuple(definitions), (true[x] - step,)).pruned()
