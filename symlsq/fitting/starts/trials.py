"""Many candidates tried at once on a small problem."""

import numpy as np

from symlsq.fitting.descent import solver_for
from symlsq.fitting.problem import Problem
from symlsq.fitting.starts.anatomy import anatomy_of
from symlsq.fitting.tape import Tape
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.methods import CHOLESKY, MANY_BY_QR, Method
from symlsq.numeric.minimising import Outcome, minimise_many

_BATCH_CELLS = 150_000


def matrices(problem: Problem, tape: Tape, candidates: Array) -> Array:
    inputs = [*candidates.T[..., None], *problem.inputs(DOUBLE)]
    return tape.matrix(inputs, (len(candidates), problem.rows), DOUBLE)


def project(problem: Problem, candidates: Array, method: Method = CHOLESKY) -> tuple[Array, Array]:
    """The candidates with their linear unknowns solved for, and their sums of squares."""
    anatomy = anatomy_of(problem.objective)
    tape, linear = anatomy.design_tape, anatomy.is_linear
    limits = problem.limits(DOUBLE) or (-np.inf, np.inf)
    projected, rss = np.where(linear, 0, np.clip(candidates, *limits)), np.empty(len(candidates))
    size = 1 + _BATCH_CELLS // (problem.residual_count * tape.shape[1])
    for batch in (slice(first, first + size) for first in range(0, len(candidates), size)):
        system = matrices(problem, tape, projected[batch])
        scale = abs(system).max(axis=1, keepdims=True)
        scale[scale == 0] = 1
        x = -np.nan_to_num(
            method.solve(method.reduce(system / scale, DOUBLE), DOUBLE), posinf=0, neginf=0
        )
        projected[batch, linear] = x * scale[:, 0, -1:] / scale[:, 0, :-1]
        projected[batch] = np.clip(projected[batch], *limits)
        residuals = system[..., -1] + (system[..., :-1] @ projected[batch][:, linear, None])[..., 0]
        rss[batch] = np.vecdot(residuals, residuals)
    return projected, np.where(np.isfinite(rss), rss, np.inf)


def polish(problem: Problem, candidates: Array, max_steps: int) -> Outcome:
    """Levenberg-Marquardt from every candidate, to just enough digits to rank them."""

    def reduced(_: Array, p: Array) -> Array:
        system = matrices(problem, problem.objective.system_tape, p)
        if not np.isfinite(system.sum()):
            # A derivative that overflows beside a finite residual lies in a flat tail.
            np.nan_to_num(system[..., :-1], copy=False, posinf=0, neginf=0)
        return MANY_BY_QR.reduce(system, DOUBLE)

    solver = solver_for(problem, MANY_BY_QR, 1e-4, max_steps)
    return minimise_many(reduced, candidates, solver, problem.response)
