"""One model fitted to many data sets at once, along a leading axis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symlsq.document.progress import progress
from symlsq.fitting.checking import SIZES
from symlsq.fitting.descent import solver_for
from symlsq.fitting.evaluation import in_threads
from symlsq.fitting.problem import Problem
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.elimination import triangular_inverse
from symlsq.numeric.iteration import TOLERANCE
from symlsq.numeric.methods import CHOLESKY, MANY_BY_QR, Method
from symlsq.numeric.minimising import minimise_many

BATCH_CELLS = 500_000

# Each method with the worst conditioning at which it leaves the standard errors 7 digits.
_ATTEMPTS = ((CHOLESKY, 3e3), (MANY_BY_QR, 1e7))


class Batch(NamedTuple):
    """A row for each data set. Only those that are `clean` ended at a plain, unique minimum."""

    p: Array
    rss: Array
    inverse: Array  # (JᵀJ)⁻¹
    residual_count: Array
    clean: Array


def solve_batch(problem: Problem, columns: Sequence[Array], starts: Array) -> Batch:
    """`columns` stand in for the problem's: 2-D with a row a set, or 1-D for all. NaN is a gap."""
    sets, n = starts.shape
    batch = Batch(
        starts.copy(),
        np.full(sets, np.nan),
        np.full((sets, n, n), np.nan),
        np.zeros(sets, int),
        np.zeros(sets, bool),
    )
    rows = columns[0].shape[-1] * len(problem.objective.residuals.outputs)
    size = 1 + BATCH_CELLS // (rows * (n + 1))
    with progress("Fitting", sets) as advance:
        for method, limit in _ATTEMPTS:
            left = np.flatnonzero(~batch.clean)
            chunks = [left[first : first + size] for first in range(0, len(left), size)]

            def attempt(chunk: Array, method: Method = method, limit: float = limit) -> Batch:
                with DOUBLE.context():
                    return _solve(problem, _of(columns, chunk), starts[chunk], method, limit)

            for chunk, found in zip(chunks, in_threads(attempt, chunks), strict=True):
                for whole, part in zip(batch, found, strict=True):
                    whole[chunk] = part
                advance(int(found.clean.sum()))
    return batch


def _of(columns: Sequence[Array], sets: Array) -> list[Array]:
    return [column[sets] if column.ndim == 2 else column for column in columns]


def _solve(
    problem: Problem, columns: list[Array], starts: Array, method: Method, limit: float
) -> Batch:
    objective, (sets, n), rows = problem.objective, starts.shape, columns[0].shape[-1]
    tape, fixed = objective.system_tape, list(map(DOUBLE.number, problem.fixed.values()))
    is_gap = np.tile(np.isnan(sum(columns, np.zeros((sets, 1)))), tape.shape[0])
    has_gaps = is_gap.any()

    def reduced(which: Array, p: Array) -> Array:
        data = columns if len(which) == sets else _of(columns, which)
        system = tape.matrix([*p.T[..., None], *fixed, *data], (len(p), rows), DOUBLE)
        if has_gaps:
            system[is_gap[which]] = 0
        return method.reduce(system, DOUBLE)

    sides = objective.response_tape.matrix(
        [*starts.T[..., None], *fixed, *columns], (sets, rows), DOUBLE
    )
    response = np.nansum(sides**2, axis=(1, 2))
    solver = solver_for(problem, method, TOLERANCE, max_steps=60)
    p, system, _, _ = outcome = minimise_many(reduced, starts, solver, response)

    root = triangular_inverse(system[:, :n, :n])
    inverse = root @ root.swapaxes(1, 2)
    squared_norms = np.einsum("kij,kij->kj", system[:, :, :n], system[:, :, :n])
    variances = inverse.diagonal(0, 1, 2)
    inflation = np.sqrt(squared_norms * variances).max(axis=1)
    # The rest need the single fit's closer look: at a bound, a saddle, or bad conditioning.
    has_moved = objective.is_linear | (p != starts).all(axis=1)
    clean = outcome.has_settled & (inflation < limit) & has_moved
    if bounds := solver.bounds:
        clean &= ((bounds[0] < p) & (p < bounds[1])).all(axis=1)
    count = (~is_gap).sum(axis=1)
    # Where the fit is exact, a parameter may be nothing but rounding error.
    # Where the data are all zero, the start's terms give the scale.
    size = np.where(response > 0, response, np.vecdot(squared_norms, starts**2) + outcome.rss)
    rounding = DOUBLE.epsilon * np.sqrt(size[:, None] * variances)
    clean &= (rounding <= 1e-10 * abs(p)).all(axis=1) | (outcome.rss > 1e-23 * count * size)
    clean &= (SIZES[0] ** 2 < size) & (size < SIZES[1] ** 2)
    return Batch(p, outcome.rss, inverse, count, clean & (count > n))
