"""A linear model on rational data needs no rounding at all: its answer and its rank are exact."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq, fmpq_mat

from symlsq.document.progress import progress
from symlsq.fitting.problem import Irrational
from symlsq.numeric.arithmetic import EXACT, Array
from symlsq.numeric.balls import balls
from symlsq.verification.sums import Sums, rationals, sums_of

# With a new denominator in every row, as from a column of sigmas, exact sums grow with the rows
# and their cost with the square. Past this length balls take over.
MAX_EXACT_BITS = 100_000

_BITS = 256


class Exact(NamedTuple):
    p: Array  # with the dependent unknowns at zero
    rss: fmpq
    independent: Array
    undetermined: Array  # a mask


def exact_products(sums: Sums) -> Array | None:
    """[J | r]ᵀ [J | r] at p = 0, if it is rational and of a length worth having."""
    problem, counts = sums.problem, None
    if problem.covariance:
        return None
    if problem.errors.counts is not None and len(sums.parts) == 1:
        # The residuals carry the counts' square roots, which only their products are free of.
        counts = rationals(problem.counts.tolist())
        sums = sums_of(problem.with_errors(problem.errors._replace(counts=None)))
    width = len(problem.names) + 1
    total = fmpq_mat(width, width)
    with balls(_BITS).context(), progress("Summing exactly") as advance:
        blocks = (block for part in sums.parts for block in part.blocks)
        for (rows, _), matrix in zip(blocks, _systems(sums), strict=True):
            entries: Any = [e if type(e) is fmpq else _rational(e) for e in matrix.flat]
            if any(entry is None for entry in entries):
                return None
            system = weighted = fmpq_mat(len(matrix), width, entries)
            if counts is not None:
                weights = np.resize(counts[rows], len(matrix)).repeat(width)
                weighted = fmpq_mat(len(matrix), width, (weights * entries).tolist())
            total += system.transpose() * weighted
            if any(total[k, k].q.bit_length() > MAX_EXACT_BITS for k in range(width)):
                return None
            advance()
    return np.array(total.tolist(), object)


def _systems(sums: Sums) -> Iterator[Array]:
    problem = sums.problem
    n, fixed = len(problem.names), problem.fixed.values()
    is_rational = not any(isinstance(value, Irrational) for value in fixed)
    for objective, blocks in sums.parts:
        tape = objective.system_tape
        if is_rational and "i" in tape.operations and tape.operations <= EXACT.operations.keys():
            # flint has no complex rationals.
            for rows, _ in blocks:
                inputs = [*[Fraction(0)] * n, *problem.inputs(EXACT, rows)]
                yield tape.matrix(inputs, rows.shape, EXACT)
        else:
            yield from sums.matrices(tape, blocks, np.full(n, fmpq(0)), _BITS)


def _rational(value: Any) -> fmpq | None:
    if isinstance(value, Fraction | int):
        return fmpq(*value.as_integer_ratio())
    if isinstance(value, arb) and value.is_finite() and value.is_exact():
        return value.fmpq() if abs(value.man_exp()[1]) < MAX_EXACT_BITS else None
    return None


def solve_exactly(products: Array) -> Exact:
    n = len(products) - 1
    gram, gradient = fmpq_mat(products[:n, :n].tolist()), products[:n, n]
    independent, undetermined = np.arange(n), np.zeros(n, bool)
    try:
        p = np.array(gram.solve(fmpq_mat(n, 1, list(-gradient))).entries(), object)
    except ZeroDivisionError:
        reduced, rank = fmpq_mat(products[:n].tolist()).rref()
        rows = np.array(reduced.tolist(), object)[:rank]
        independent = (rows != 0).argmax(axis=1)
        p = np.full(n, fmpq(0))
        p[independent] = -rows[:, n]
        # An unknown is determined if its row of the reduced system mentions no other.
        undetermined[:] = True
        undetermined[independent] = (rows[:, :n] != 0).sum(axis=1) > 1
    return Exact(p, products[n, n] + gradient @ p, independent, undetermined)
