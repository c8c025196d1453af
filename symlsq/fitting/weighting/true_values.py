"""Errors in x, the quick way: the true values x̂ are carried from each step to the next.

The objective finds every x̂ afresh whenever it is evaluated. Here each step of the parameters is
followed by one step of Newton's method for x̂, so the two converge together, as they do in ODRPACK
(Boggs, Byrd and Schnabel, 1987).
"""

from functools import lru_cache
from typing import NamedTuple

import sympy as sp

from symlsq.fitting.compiler import compile_program
from symlsq.fitting.objective import Objective, beside_derivatives
from symlsq.fitting.problem import Problem
from symlsq.fitting.tape import Tape
from symlsq.fitting.weighting.errors_in_x import at_true_x, needs_projections, newton_step
from symlsq.fitting.weighting.weights import (
    Errors,
    in_terms_of,
    repeated,
    side_errors,
    uncertain_variables,
)
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.gauss_newton import Run, gauss_newton
from symlsq.numeric.iteration import NOT_YET
from symlsq.numeric.points import all_of
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.flattening import flatten
from symlsq.symbolic.linearity import is_linear
from symlsq.symbolic.model import Model

# J is held whole. A longer table is better served by blocks and a sample.
_MOST_CELLS = 2_000_000


class _Tapes(NamedTuple):
    """Each takes x̂, and then what the objective's tapes take."""

    step: Tape  # a better x̂
    system: Tape  # [J | r]
    place: int  # of the measured x among the columns


def carrying_true_values(
    problem: Problem, start: Array, tolerance: float, bounds: tuple[Array, Array] | None
) -> Run | None:
    """Plain Gauss-Newton, if the model suits. It stops only where the objective has the same x̂."""
    tapes = _tapes(problem.model, problem.errors, problem.objective)
    if not tapes or problem.rows * len(start) > _MOST_CELLS:
        return None
    data, x = problem.inputs(DOUBLE), problem.columns[tapes.place].values
    improved, system = tapes.step.bound(data, DOUBLE), tapes.system.on_data(data, x.shape, DOUBLE)
    carried = [x]

    def system_at(p: Array) -> Array:
        carried[1:] = p
        carried[:1] = improved(carried)
        return system(carried)

    # Even slow steps cost less than the objective's own.
    run = gauss_newton(system_at, start, tolerance, problem.response, bounds, slowest=0.5)
    if not run.stop:
        return run
    # The objective sets out from the measured x, and its first step must lead close to our x̂.
    true_x, (first,) = carried[0], improved([x, *carried[1:]])
    is_same = abs(first - true_x) <= abs(x - true_x) / 4 + abs(x) * 1e-14
    return run if all_of(is_same) else run._replace(stop=NOT_YET)


@lru_cache(maxsize=256)
def _tapes(model: Model, errors: Errors, objective: Objective) -> _Tapes | None:
    residuals, sigma_x = model.residuals.pruned(), uncertain_variables(model, errors)
    is_simple = len(residuals.outputs) == len(sigma_x) == 1 and errors.sigma and not errors.loss
    if not is_simple or is_linear(residuals, sigma_x) or needs_projections(residuals, [*sigma_x]):
        return None
    sigma, true_x = side_errors(model, errors.sigma), sp.Dummy("true_x")
    weighted = at_true_x(residuals, sigma, sigma_x, true_x)
    if errors.counts is not None:
        weighted = repeated(weighted, in_terms_of(model, errors.counts))
    unknowns = (true_x, *objective.unknowns)

    def compiled(program: Program, width: int) -> Tape:
        scalars = (*unknowns, *objective.fixed)
        return compile_program(
            program, scalars, objective.columns, width, len(unknowns), by_row=[true_x]
        )

    return _Tapes(
        compiled(newton_step(residuals, sigma, sigma_x, true_x), 1),
        compiled(beside_derivatives(flatten(weighted), objective.unknowns), len(unknowns)),
        objective.columns.index(*sigma_x),
    )
