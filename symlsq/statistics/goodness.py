"""How well the model fits as a whole: chi-square's probability, R², AIC and BIC."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from symlsq.fitting.prediction import problem_for, values_at
from symlsq.fitting.result import Fit
from symlsq.fitting.weighting.weights import side_errors
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.statistics.distributions import chi_square_tail
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.model import Model
from symlsq.symbolic.responses import measured_sides


@dataclass(frozen=True, eq=False)
class Goodness:
    """Each figure is None where it has no meaning, as all are where the fit did not converge."""

    fit: Fit

    @cached_property
    def probability(self) -> float | None:
        """Of a chi-square this large or larger, if the model and the absolute errors are right."""
        fit = self.fit
        if not (self._is_least_squares and fit.problem.errors.is_absolute and fit.dof > 0):
            return None
        return chi_square_tail(float(fit.rss), fit.dof)

    @property
    def residual_sd(self) -> float | None:
        """√(rss/dof): the scatter of the residuals, or the factor by which sigma falls short."""
        fit = self.fit
        return math.sqrt(fit.rss / fit.dof) if self._is_least_squares and fit.dof > 0 else None

    @cached_property
    def is_centred(self) -> bool:
        """R² compares with the mean, unless the model is linear and cannot fit a constant."""
        problem = self.fit.problem
        if not (problem.objective.is_linear and self._has_response):
            return True
        model = problem.groups.model if problem.groups else problem.model
        if _has_constant_term(model, problem.fixed_names):
            return True
        # The residuals are orthogonal to whatever the model can fit: a sum of dummy columns, say.
        one, r = self._weighted(self.fit.residuals.raw)
        with DOUBLE.context():
            return bool(abs(one @ r) < 1e-10 * np.sqrt(one @ one) * np.sqrt(r @ r))

    @cached_property
    def r_squared(self) -> float | None:
        """The share of the measured side's weighted sum of squares that the model explains."""
        if not self._has_response:
            return None
        problem = self.fit.problem
        measured = measured_sides(problem.model)
        (side,) = measured.outputs
        if problem.table and side in problem.model.variables:
            y = problem.table.column(side.name).values
        else:
            y = self._on_rows(measured)[:, 0]
        y = y - (y[0] if self.is_centred else 0)  # so that a large offset costs no digits
        if problem.errors.sigma or problem.errors.counts is not None:
            one, y = self._weighted(y)
            y -= one * (one.dot(y) / one.dot(one)) if self.is_centred else 0
        elif self.is_centred:
            y -= np.add.reduce(y) / len(y)
        total = float(y.dot(y))
        return 1 - float(self.fit.rss) / total if total > 0 else None

    @property
    def adjusted_r_squared(self) -> float | None:
        fit, r_squared = self.fit, self.r_squared
        if r_squared is None or fit.dof <= 0:
            return None
        return 1 - (1 - r_squared) * (fit.problem.observations - self.is_centred) / fit.dof

    @cached_property
    def log_likelihood(self) -> float | None:
        """Of the measured sides under normal errors, whose scale is the likeliest if not stated."""
        fit, problem = self.fit, self.fit.problem
        errors, n, rss = problem.errors, problem.observations, float(fit.rss)
        if not self._is_least_squares or (fit.is_exact and not errors.is_absolute):
            return None
        misfit = rss if errors.is_absolute else n * (1 + math.log(rss / n))
        widths = 0.0
        if errors.sigma:
            parts = problem.residual_count / self._sigma.size  # two for a complex residual
            widths = parts * float(problem.counts @ np.log(self._sigma).sum(axis=1))
        if problem.covariance:
            widths += float(np.log(problem.covariance.factor().diagonal()).sum())
        return -(misfit + n * math.log(2 * math.pi)) / 2 - widths

    @property
    def aic(self) -> float | None:
        """-2 log L + 2k, for k determined unknowns. An estimated scatter is not counted."""
        return self._penalised(2)

    @property
    def bic(self) -> float | None:
        """-2 log L + k log n."""
        return self._penalised(math.log(self.fit.problem.observations))

    def _penalised(self, price: float) -> float | None:
        unknowns = self.fit.problem.observations - self.fit.dof
        return None if self.log_likelihood is None else price * unknowns - 2 * self.log_likelihood

    @property
    def _is_least_squares(self) -> bool:
        return self.fit.converged and not self.fit.problem.errors.loss

    @cached_property
    def _has_response(self) -> bool:
        """Whether the fit explains one real quantity that is measured on each row."""
        problem = self.fit.problem
        is_single = problem.residual_count == problem.rows and not problem.errors.sigma_x
        return self._is_least_squares and is_single and _is_measured(problem.model)

    @cached_property
    def _sigma(self) -> Array:
        problem = self.fit.problem
        return self._on_rows(side_errors(problem.model, problem.errors.sigma))

    def _on_rows(self, program: Program) -> Array:
        problem = self.fit.problem
        return values_at(problem_for(problem, program, problem.table), self.fit.solution)

    def _weighted(self, vector: Array) -> tuple[Array, Array]:
        """A column of ones and `vector`, each as the fit would weigh it, were it the residuals."""
        problem, stacked = self.fit.problem, np.empty((2, len(vector)))
        stacked[0], stacked[1] = 1, vector
        with DOUBLE.context():
            if problem.errors.counts is not None:
                stacked *= np.sqrt(problem.counts)
            if problem.errors.sigma:
                stacked /= self._sigma[:, 0]
            stacked = problem.covariance.whiten(stacked.T).T if problem.covariance else stacked
        return stacked[0], stacked[1]


@lru_cache(maxsize=256)
def _is_measured(model: Model) -> bool:
    sources = model.residuals.sources(measured_sides(model).outputs[0])
    return set() < sources <= set(model.variables)


@lru_cache(maxsize=256)
def _has_constant_term(model: Model, fixed: frozenset[str]) -> bool:
    slopes = model.jacobian()
    return any(
        slope != 0 and slopes.sources(slope).isdisjoint(model.variables)
        for parameter, slope in zip(model.parameters, slopes.outputs, strict=True)
        if parameter.name not in fixed
    )
