"""How the parameters' errors spread into anything computed from them: gᵀ(JᵀJ)⁻¹g, row by row."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from symlsq.fitting.evaluation import Result, evaluate, in_threads, reducer, row_blocks
from symlsq.fitting.prediction import cancels_heavily, stacked, values_at, values_on
from symlsq.fitting.problem import Problem
from symlsq.fitting.result import Fit
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.lapack import lapack_inverse
from symlsq.numeric.methods import METHODS
from symlsq.tables.column import ALL

# Up to this inflation the inverse serves as it is; up to the next, the triangular factor does.
_MILD, _SEVERE = 1e3, 1e9


class Spread(NamedTuple):
    """A block of rows. The arrays are rows by outputs."""

    rows: slice
    values: Array  # of the residuals
    spread: Array


def inverse_root(fit: Fit) -> Array:
    """B with B·Bᵀ = (JᵀJ)⁻¹, and zeros for held or dependent unknowns. J leaves out any loss.

    |gᵀB|² loses half as many digits to correlations as gᵀ(JᵀJ)⁻¹g does.
    """
    local, lapack = fit.solution.local, METHODS["lapack"]
    free = local.inflation.nonzero()[0]
    root = np.zeros((len(local.step), len(free)))
    with DOUBLE.context():
        system = reducer(fit.problem.without_loss(), lapack, DOUBLE)(fit.solution.p.astype(float))
        if len(free) < len(root):
            system = lapack.reduce(system[:, [*free, -1]], DOUBLE)
        root[free] = lapack_inverse(system[:-1, :-1])
    return root


def needs_high_precision(fit: Fit) -> bool:
    return fit.solution.unrounded is not None and fit.solution.local.worst_inflation > _SEVERE


def spread(fit: Fit, problem: Problem) -> Spread:
    """A problem's real residuals, with gᵀ(JᵀJ)⁻¹g for the gradient g of each.

    That is NaN for a quantity that the data do not determine.
    """
    if not fit.converged:
        found = values_at(problem, fit.solution)
        return Spread(ALL, found, found * np.nan)
    tape, blocks = problem.objective.system_tape, by_blocks(fit, problem, lambda block: block)
    values, spreads = [block.values for block in blocks], [block.spread for block in blocks]
    return Spread(ALL, stacked(values, tape), stacked(spreads, tape))


def by_blocks(fit: Fit, problem: Problem, use: Callable[[Spread], Result]) -> list[Result]:
    """What `use` makes of each block of rows, while that is in the cache."""
    tape, is_precise = problem.objective.system_tape, needs_high_precision(fit)
    on_rows, count = (_precisely if is_precise else _in_doubles)(fit, problem), tape.shape[0]
    in_balls = cancels_heavily(fit.solution)

    def block(rows: slice) -> Result:
        with DOUBLE.context():
            system, found = on_rows(rows)
            gradients, values = system[:, :-1], system[:, -1].copy().reshape(count, -1).T
            if in_balls:
                values = values_on(problem, fit.solution, rows)
            for direction in fit.solution.local.null_directions:
                found[abs(gradients @ direction) > 1e-7 * abs(gradients) @ abs(direction)] = np.nan
            return use(Spread(rows, values, found.reshape(count, -1).T))

    blocks = row_blocks(problem.rows, tape)
    # flint's precision is one setting for all threads.
    each = map if in_balls or len(blocks) == 1 else in_threads
    return list(each(block, blocks))


def _in_doubles(fit: Fit, problem: Problem) -> Callable[[slice], tuple[Array, Array]]:
    tape, p, local = problem.objective.system_tape, fit.solution.p.astype(float), fit.solution.local
    is_mild = local.worst_inflation < _MILD and local.inverse.dtype == float
    root = None if is_mild and not fit.problem.errors.loss else fit.inverse_root

    def on_rows(rows: slice) -> tuple[Array, Array]:
        system = evaluate(problem, tape, p, DOUBLE, rows, every_row=True)
        G = system.T[:-1]
        terms = local.inverse.dot(G) * G if root is None else np.square(root.T.dot(G))
        return system, np.add.reduce(terms)

    return on_rows


def _precisely(fit: Fit, problem: Problem) -> Callable[[slice], tuple[Array, Array]]:
    from symlsq.fitting.precision.precise import linearise_precisely, products
    from symlsq.fitting.precision.refinement import BITS
    from symlsq.numeric.balls import balls

    solution, arithmetic, p = fit.solution, balls(4 * BITS), fit.solution.unrounded
    assert p is not None
    with arithmetic.context():
        found = products(fit.problem.without_loss(), p, 4 * BITS)
        inverse = linearise_precisely(found, solution.held, solution.local.dependent).inverse

    def on_rows(rows: slice) -> tuple[Array, Array]:
        system = evaluate(problem, problem.objective.system_tape, p, arithmetic, rows, True)
        G = system[:, :-1]
        with arithmetic.context():
            return system.astype(float), ((G @ inverse) * G).sum(axis=1).astype(float)

    return on_rows
