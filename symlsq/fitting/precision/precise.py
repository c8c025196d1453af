"""The normal equations in high precision, from the data's exact values.

With hundreds of bits to spare, squaring the condition number costs nothing, and flint forms
JᵀJ far faster than it could reflect columns one entry at a time.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat

from symlsq.document.progress import progress
from symlsq.fitting.evaluation import evaluate, row_blocks
from symlsq.fitting.linearisation import Linearisation
from symlsq.fitting.objective import Objective
from symlsq.fitting.problem import Problem
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.ball_matrices import from_flint, partial_inverse, pivots, to_flint
from symlsq.numeric.balls import balls
from symlsq.tables.column import Column


class Products(NamedTuple):
    gram: Array  # [J | r]ᵀ [J | r]
    curvature: Array | None  # Σ r ∂²r/∂p∂p, the part of the Hessian that Gauss-Newton drops
    epsilon: arb  # a relative error that the entries of [J | r] are safely within
    is_quick: bool = False


def products(
    problem: Problem, p: Array, bits: int, curved: bool = False, quick: bool = False
) -> Products:
    """Call this inside `balls(bits).context()`. With `quick`, a large table gets only 30 digits."""
    objective = problem.objective
    tape = objective.newton_tape if curved else objective.system_tape
    if quick and not problem.is_small and not problem.covariance:
        from symlsq.fitting.precision.large_tables import EPSILON, sums_in_pairs

        if sums := sums_in_pairs(problem, tape, p):
            return Products(
                sums[0], _curvature(objective, sums[1]) if curved else None, EPSILON, True
            )
    blocks = row_blocks(problem.rows, tape, cells=20_000)
    matrices = (evaluate(problem, tape, p, balls(bits), rows) for rows in blocks)
    return accumulate(objective, matrices, len(blocks), bits, curved)


def accumulate(
    objective: Objective, matrices: Iterable[Array], count: int, bits: int, curved: bool
) -> Products:
    """The products, summed over `count` blocks of rows."""
    n = len(objective.unknowns)
    gram, weighted = arb_mat(n + 1, n + 1), arb_mat(1, len(objective.curved_pairs) if curved else 0)
    with progress("Summing in high precision", count) as advance:
        for matrix in matrices:
            system = to_flint(matrix[:, : n + 1])
            gram += system.transpose() * system
            if weighted.ncols():
                weighted += to_flint(matrix[:, n, None].T) * to_flint(matrix[:, n + 1 :])
            advance()
    curvature = _curvature(objective, weighted.entries()) if curved else None
    return Products(from_flint(gram), curvature, arb((1, -bits * 2 // 5)))


def _curvature(objective: Objective, totals: Iterable[arb]) -> Array:
    curvature = np.full((len(objective.unknowns),) * 2, arb(0))
    for (k, m), total in zip(objective.curved_pairs, totals, strict=True):
        curvature[k, m] = curvature[m, k] = total
    return curvature


def linearise_precisely(
    found: Products, held: Array, dependent: tuple[int, ...] = ()
) -> Linearisation:
    gram, gradient, rss = found.gram[:-1, :-1], found.gram[:-1, -1], found.gram[-1, -1]
    inverse = partial_inverse(
        gram, np.array([k for k in np.flatnonzero(~held) if k not in dependent], int)
    )
    step = -inverse @ gradient
    return Linearisation(gram, inverse, step, rss, rss + gradient @ step, dependent)


def dependent_columns(
    problem: Problem, p: Array, found: Products, held: Array, bits: int
) -> tuple[int, ...]:
    """The columns of J that are combinations of earlier ones, but for the data's rounding."""
    free = np.flatnonzero(~held)
    block = np.ix_(free, free)

    def pivots_of(problem: Problem, bits: int) -> list[arb | None]:
        with balls(bits).context():
            sums = products(problem, p, bits)
            return pivots(sums.gram[block], sums.epsilon**2)

    exact = pivots(found.gram[block], found.epsilon**2)
    suspect = [
        pivot is None or pivot < found.gram[k, k] * 1e-24
        for k, pivot in zip(free, exact, strict=True)
    ]
    # Columns that depend on each other do so on any rows, and still do with many more bits.
    sample = problem.sample(max(500, 4 * len(p)))
    if None in exact or sample is not problem:
        exact = pivots_of(sample, 4 * bits)
    shaken = pivots_of(_shaken(sample), bits)
    return tuple(
        int(k)
        for k, is_suspect, pivot, other in zip(free, suspect, exact, shaken, strict=True)
        if is_suspect and (pivot is None or (other is not None and other > 4 * pivot))
    )


def _shaken(problem: Problem) -> Problem:
    """The data moved by a few roundings: all that keeps a computed x1 + x2 independent."""
    random = np.random.default_rng(0)

    def shake(column: Column) -> Column:
        values = column.values
        if (values == np.round(values)).all() or (column.last_place() < abs(values) * 1e-19).any():
            return column  # whole numbers, or more digits than a double would have left
        return Column(
            column.name, values * (1 + DOUBLE.epsilon * random.integers(-8, 9, len(values)))
        )

    return replace(problem, columns=tuple(map(shake, problem.columns)))
