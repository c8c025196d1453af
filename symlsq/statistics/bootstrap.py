"""Bootstrap intervals: refit tables drawn from the rows with replacement, and see the spread.

They assume neither normal errors nor that sigma is right. A plain percentile interval is too
narrow on few rows, so its ends are moved out as Student's t would move them (Hesterberg, 2015).
"""

import math
from collections.abc import Iterator, Mapping
from statistics import NormalDist

import numpy as np

from symlsq.document.progress import progress
from symlsq.errors import LimitError, OptionError
from symlsq.fitting.descent import descend
from symlsq.fitting.prediction import problem_for
from symlsq.fitting.problem import Problem
from symlsq.fitting.result import Fit, Interval
from symlsq.fitting.several.batches import solve_batch
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.statistics.distributions import quantile
from symlsq.symbolic.derivatives import Program

SAMPLES = 2000
MAX_BOOTSTRAP_ROWS = 100_000
_CELLS = 2_000_000  # of resampled rows held at once


def bootstrap_intervals(
    fit: Fit, level: float, linear: Mapping[str, Interval | None]
) -> dict[str, Interval | None]:
    """What has no `linear` interval, for lack of an error, has none here either."""
    if not (fit.is_unique and fit.dof > 0):
        return dict.fromkeys(linear)
    samples = _estimates(fit, level)
    values = dict(zip(fit.problem.names, samples.T, strict=True))
    for name, formula in fit.problem.derived.items():
        quantity = problem_for(fit.problem, Program((), (formula,)), None)
        with DOUBLE.context():
            inputs = [*samples.T, *quantity.inputs(DOUBLE)]
            values[name] = quantity.objective.residual_tape.matrix(inputs, (len(samples),), DOUBLE)
    widening = math.sqrt(fit.problem.observations / fit.dof)
    tail = NormalDist().cdf(-widening * quantile(level, fit.dof))

    def percentiles(name: str) -> Interval | None:
        if not ((linear[name] or name in fit.problem.names) and np.isfinite(values[name]).all()):
            return None
        return Interval(*np.quantile(values[name], [tail, 1 - tail]).tolist())

    return {name: percentiles(name) if name in values else None for name in linear}


def _estimates(fit: Fit, level: float) -> Array:
    """The unknowns of each resampled table that has a unique fit."""
    problem = fit.problem
    if problem.table is None or problem.covariance:
        raise OptionError("The bootstrap needs a table whose rows are independent.")
    if problem.counts.sum() > MAX_BOOTSTRAP_ROWS:
        raise LimitError(f"The limit on the bootstrap is {MAX_BOOTSTRAP_ROWS:,} rows.")
    single = problem.with_errors(problem.errors._replace(counts=None))
    start, found, failures = fit.solution.p.astype(float), [], 0
    with progress("Resampling", SAMPLES) as advance, DOUBLE.context():
        for draws in _draws(problem):
            columns = [column.values[draws] for column in single.columns]
            batch = solve_batch(single, columns, np.tile(start, (len(draws), 1)))
            found += list(batch.p[batch.clean])
            advance(int(batch.clean.sum()))
            for rows in draws[~batch.clean]:
                solution = descend(single.take(rows), start)
                found += [solution.p] if solution.is_unique_minimum else []
                failures += not solution.is_unique_minimum
                if failures > SAMPLES * (1 - level) / 2:  # enough to fill one of the tails
                    raise OptionError(
                        "Too many resampled tables have no unique fit for the bootstrap to be "
                        "trusted. Choose profile intervals."
                    )
                advance()
    return np.array(found)


def _draws(problem: Problem) -> Iterator[Array]:
    """Row numbers, a table to a row. Each group keeps its size."""
    assert problem.table
    random = np.random.default_rng(0)
    strata = problem.groups.rows(problem.table) if problem.groups else [np.arange(problem.rows)]
    pools = [np.repeat(rows, problem.counts[rows].astype(int)) for rows in strata]
    size = 1 + _CELLS // sum(map(len, pools))
    for first in range(0, SAMPLES, size):
        tables = min(size, SAMPLES - first)
        yield np.hstack([random.choice(pool, (tables, len(pool))) for pool in pools])
