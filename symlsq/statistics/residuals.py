"""What the fit leaves over, row by row, and the rows that it leaves too much of."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from symlsq.fitting.prediction import complex_equations, problem_for, values_at
from symlsq.fitting.problem import Problem
from symlsq.fitting.result import Fit
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.statistics.distributions import threshold
from symlsq.statistics.spread import Spread, by_blocks, spread
from symlsq.symbolic.responses import sides

# The chance that a sound table, however long, has any row named as an outlier.
FALSE_ALARM = 0.05


class Outlier(NamedTuple):
    place: str  # such as "line 12"
    row: int  # among the fitted rows, from 0
    studentised: float


@dataclass(frozen=True, eq=False)
class Residuals:
    """Measured minus modelled. Where a row has several real residuals, each is a column.

    With counts, every figure is that of one of the row's observations.
    """

    fit: Fit

    @property
    def lines(self) -> Array:
        """Where each row stands in its file."""
        table = self.fit.problem.table
        return np.asarray(table.lines if table else [1])

    @cached_property
    def raw(self) -> Array:
        problem = self.fit.problem
        plain = problem_for(problem, problem.model.residuals, problem.table)
        return self._oriented(values_at(plain, self.fit.solution))

    @cached_property
    def weighted(self) -> Array:
        """Over their stated errors, those of the variables included."""
        return self._oriented(values_at(self._single, self.fit.solution))

    @cached_property
    def leverage(self) -> Array:
        """The share of its own fitted value that a row decides: the hat matrix's diagonal."""
        return _squeezed(spread(self.fit, self._single).spread)

    @cached_property
    def studentised(self) -> Array:
        """Over their own standard errors. An estimated scatter is that of the other rows."""
        with DOUBLE.context():
            return self._studentised(self.weighted, self.leverage)

    def _studentised(self, weighted: Array, leverage: Array) -> Array:
        fit, errors, freedom = self.fit, self.fit.problem.errors, 1 - leverage
        # The fit goes through a row of leverage 1, whatever that row holds.
        r = weighted / np.sqrt(np.where(freedom > 1e-9, freedom, np.nan))
        if errors.is_absolute or errors.is_correlated or errors.loss:
            return r / fit.scatter
        others = np.maximum(float(fit.rss) - r**2, 0)
        return r / np.sqrt(others / (fit.dof - 1) if fit.dof > 1 else np.nan)

    @cached_property
    def outliers(self) -> tuple[Outlier, ...]:
        """The rows that fail Bonferroni's test, the worst first."""
        fit, problem = self.fit, self.fit.problem
        if not fit.converged or fit.is_exact or problem.table is None:
            return ()
        dof = math.inf if problem.errors.is_absolute else fit.dof - 1
        if dof < 2:  # too few other rows to say what is usual
            return ()
        limit = threshold(FALSE_ALARM / problem.observations, dof)
        single, signs, table = self._single, self._signs, problem.table

        def outliers_in(block: Spread) -> list[Outlier]:
            rows, r, leverage = block
            if self._studentised(abs(r).max(), leverage.max()) <= limit:
                return []
            t = self._studentised(r, leverage)
            far = np.flatnonzero((abs(t) > limit).any(axis=1))
            t = t[far] * signs
            worst = t[np.arange(len(far)), np.nanargmax(abs(t), axis=1)].tolist()
            places = (rows.start + far).tolist()
            return list(map(Outlier, map(table.place, places), places, worst))

        found = chain.from_iterable(by_blocks(fit, single, outliers_in))
        return tuple(sorted(found, key=lambda outlier: -abs(outlier.studentised)))

    @cached_property
    def _single(self) -> Problem:
        """Each row once, over its own error, with no loss and no mixing of rows."""
        problem = self.fit.problem
        if problem.errors.counts is None and not (problem.errors.loss or problem.covariance):
            return problem
        plain = problem.errors._replace(counts=None, loss=None)
        return replace(problem.with_errors(plain), covariance=None)

    @property
    def _signs(self) -> Array:
        """The solver's residuals are right side minus left. A bare one keeps its sign."""
        problem = self.fit.problem
        model = problem.model
        signs = [-1 if sides(model, eq)[0] == eq.left else 1 for eq in model.equations]
        return np.repeat(signs, np.add(complex_equations(problem), 1))

    def _oriented(self, values: Array) -> Array:
        return _squeezed(values * self._signs)


def _squeezed(values: Array) -> Array:
    return values[:, 0] if values.shape[1] == 1 else values
