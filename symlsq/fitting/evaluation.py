"""The system [J | r] at given parameters: whole, or reduced a block of rows at a time."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from symlsq.fitting.problem import Problem
from symlsq.fitting.tape import Tape
from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Array
from symlsq.numeric.elimination import factor_gram
from symlsq.numeric.iteration import Reducer
from symlsq.numeric.methods import CHOLESKY, Method, Stage
from symlsq.tables.column import ALL, Rows

# A block of [J | r] with this many entries stays in the processor's cache.
BLOCK_CELLS = 150_000
_STACKED = 32

Item = TypeVar("Item")
Result = TypeVar("Result")


def evaluate(
    problem: Problem,
    tape: Tape,
    p: Sequence[Any] | Array,
    arithmetic: Arithmetic,
    rows: Rows = ALL,
    every_row: bool = False,
) -> Array:
    """A tape's matrix on the given rows, mended where it overflows or meets 0/0.

    Mending stops at a row that has no value, unless `every_row` is wanted for its own sake.
    """
    covariance = problem.covariance  # which mixes every row into the later ones
    needed = ALL if covariance else rows
    inputs = [*p, *problem.inputs(arithmetic, needed)]
    with arithmetic.context():
        matrix = tape.matrix(inputs, (problem.count(needed),), arithmetic)
        matrix = mended(matrix, tape, inputs, arithmetic, every_row)
        return covariance.whiten(matrix, arithmetic)[rows] if covariance else matrix


def _is_finite(matrix: Array, arithmetic: Arithmetic) -> bool:
    """A sum is far cheaper than a look at each entry, and a sum of squares cheaper still."""
    if arithmetic is DOUBLE and (entries := matrix.ravel("K")).dot(entries) < np.inf:
        return True
    return bool(arithmetic.is_finite(matrix.sum()))


def mended(
    matrix: Array,
    tape: Tape,
    inputs: Sequence[Any],
    arithmetic: Arithmetic,
    every_row: bool = False,
) -> Array:
    if _is_finite(matrix, arithmetic):
        return matrix
    from symlsq.fitting.precision.mending import mend  # loads flint

    return mend(matrix, tape, inputs, arithmetic, every_row)


def reducer(
    problem: Problem, method: Method, arithmetic: Arithmetic, tape: Tape | None = None
) -> Reducer:
    """The function that takes p to [J | r], or to another tape's matrix, reduced by `method`."""
    tape = tape or problem.objective.system_tape
    if problem.covariance:
        return lambda p: method.reduce(evaluate(problem, tape, p, arithmetic), arithmetic)
    blocks = row_blocks(problem.rows, tape)
    if len(blocks) == 1 or method.reducer is None or arithmetic.dtype is object:
        return _block_reducer(problem, tape, ALL, method.reduce, arithmetic)

    def by_summing(p: Array) -> Array:
        grams = (
            _block_reducer(problem, tape, rows, lambda A, _: A.T @ A, arithmetic)(p)
            for rows in blocks
        )
        return factor_gram(reduce(np.add, grams), arithmetic)

    def by_stacking(p: Array) -> Array:
        # Each block's R has the same products as the block, and so has the R of all those.
        factors: list[Array] = []
        for rows in blocks:
            factors.append(_block_reducer(problem, tape, rows, method.reduce, arithmetic)(p))
            if len(factors) == _STACKED or rows is blocks[-1]:
                factors = [method.reduce(np.concatenate(factors), arithmetic)]
        return factors[0]

    # A block alone is often singular, which QR takes in its stride and Cholesky does not.
    return by_summing if method is CHOLESKY else by_stacking


def _block_reducer(
    problem: Problem, tape: Tape, rows: Rows, shrink: Stage, arithmetic: Arithmetic
) -> Reducer:
    data, in_doubles = problem.inputs(arithmetic, rows), arithmetic.dtype is not object
    with arithmetic.context():
        system_at = tape.matrix_on(data, (problem.count(rows),), arithmetic)

    def reduced(p: Array) -> Array:
        system = system_at(p)
        if in_doubles:
            small = shrink(system, arithmetic)
            if _is_finite(small, arithmetic):
                return small
        system = mended(system, tape, [*p, *data], arithmetic)
        if _is_finite(system, arithmetic):
            return shrink(system, arithmetic)
        return np.full((tape.shape[1],) * 2, np.nan, arithmetic.dtype)

    return reduced


def row_blocks(rows: int, tape: Tape, cells: int = BLOCK_CELLS) -> list[slice]:
    residuals, width = tape.shape
    size = max(cells // width, 32 * width) // residuals + 1
    return [slice(first, first + size) for first in range(0, rows, size)]


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, on every core. Leaving early, by Ctrl-C too, cancels what has not begun."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
