"""The result of a fit, in terms of the model's own parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from symlsq.fitting.problem import Problem
from symlsq.fitting.reported import Reported
from symlsq.fitting.solution import Diagnosis, Solution
from symlsq.numeric.arithmetic import DOUBLE, EXACT, Array, quietly
from symlsq.symbolic.model import Names, names_of

if TYPE_CHECKING:
    from symlsq.document.blocks import Block
    from symlsq.document.figures import Figure
    from symlsq.reports.wishes import Wishes
    from symlsq.statistics.bands import Bands
    from symlsq.statistics.goodness import Goodness
    from symlsq.statistics.propagation import Estimate
    from symlsq.statistics.residuals import Outlier, Residuals
    from symlsq.statistics.robust import Influence


class Interval(NamedTuple):
    low: Any
    high: Any


@dataclass(frozen=True)
class Trial:
    """One line of a fit's history. The first is the start."""

    parameters: dict[str, Any]
    rss: Any  # None outside the model's domain
    accepted: bool
    damping: float  # Levenberg's λ
    fraction: float  # of the Gauss-Newton step


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Reported):
    """Numbers are floats, unless a `precision` was chosen: then mpmath numbers or fractions."""

    problem: Problem
    solution: Solution

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """The estimates by name, with the fixed values among them."""
        return self.by_parameter(self.solution.p)

    @cached_property
    def stderr(self) -> dict[str, Any]:
        """Standard errors by name; None where a parameter is fixed, on a bound or undetermined."""
        variances = dict(
            zip(self.problem.names, self.real_covariance.diagonal().tolist(), strict=True)
        )
        errors = {}
        for name in self.parameters:
            variance = variances.get(name, np.nan)
            if name in self.problem.complex_names:
                variance = sum(variances.get(part, np.nan) for part in self.problem.parts(name))
            errors[name] = _plain(variance**0.5) if variance >= 0 else None
        return errors

    @cached_property
    def covariance(self) -> Array:
        """In the order of `parameters`: zero for fixed ones, NaN where it is undefined."""
        place = {name: k for k, name in enumerate(self.problem.names)}
        C = self.real_covariance
        is_complex = any(len(self.problem.parts(name)) > 1 for name in self.parameters)
        # Each parameter is Σ unit·part over its real parts, and cov(z, w) = E[δz conj(δw)].
        terms = [
            [
                (place[part], unit)
                for part, unit in zip(self.problem.parts(name), (1, 1j), strict=False)
                if part in place
            ]
            for name in self.parameters
        ]
        entries = [
            [sum(u * v.conjugate() * C[k, m] for k, u in z for m, v in w) for w in terms]
            for z in terms
        ]
        return np.array(entries, complex if is_complex and C.dtype != object else C.dtype)

    @cached_property
    @quietly
    def real_covariance(self) -> Array:
        """The covariance of the real unknowns, in the order of `problem.names`."""
        solution, is_robust = self.solution, self.problem.errors.loss is not None
        inverse = self.inverse_root @ self.inverse_root.T if is_robust else solution.inverse
        covariance = inverse * self.variance
        if solution.is_unique_minimum and not np.count_nonzero(solution.held):
            return covariance
        undefined = solution.held | self.undetermined | (not self.converged)
        covariance[undefined] = covariance[:, undefined] = np.nan
        return covariance

    @property
    def variance(self) -> Any:
        """Of one weighted residual: 1 where sigma is absolute, and otherwise estimated."""
        if self.problem.errors.loss:
            return self.influence.variance
        if self.problem.errors.is_absolute:
            return 1
        if (dof := self.dof) <= 0:
            return np.nan
        return (float(self.rss) if self.solution.arithmetic is EXACT else self.rss) / dof

    @property
    def scatter(self) -> float:
        """The standard deviation that the fit takes a sound row's weighted residual to have."""
        return self.influence.scale if self.problem.errors.loss else float(self.variance) ** 0.5

    @property
    def undetermined(self) -> Array:
        """Which real unknowns the data do not pin down."""
        return np.any([self.solution.held & False, *self.solution.local.null_directions], axis=0)

    @property
    def rss(self) -> Any:
        """The sum of squared residuals, which is chi-square where sigma is stated."""
        rss = self.solution.rss
        return float(rss) if self.solution.arithmetic is DOUBLE else rss

    @property
    def dof(self) -> int:
        """Residuals less determined unknowns; a complex number counts as two."""
        return self.problem.observations - len(self.solution.p) + len(self.solution.local.dependent)

    @property
    def condition(self) -> float:
        """The condition number of the Jacobian, with its columns scaled to length 1."""
        return self.solution.local.condition

    @property
    def converged(self) -> bool:
        """True only at a finite minimum."""
        return self.solution.verdict.is_minimum

    @property
    def is_unique(self) -> bool:
        """Whether the fit converged with every parameter determined: exit status 0."""
        return self.solution.is_unique_minimum

    @cached_property
    def is_exact(self) -> bool:
        """Whether the residuals are no more than the rounding errors of doubles."""
        size = self.problem.response
        if self.solution.unrounded is None or not size > 0:
            terms = self.solution.local.terms(self.solution.p.astype(float))
            size += terms * terms
        return bool(self.rss <= 1e-28 * size)

    @property
    def stop(self) -> str:
        """Why the solver stopped."""
        return self.solution.verdict.value

    @cached_property
    def history(self) -> tuple[Trial, ...]:
        """The start and every step, rejected ones too. A linear model needs no steps."""
        is_finite = self.solution.arithmetic.is_finite
        return tuple(
            Trial(
                self.by_parameter(p),
                _plain(rss) if is_finite(rss) else None,
                bool(accepted),
                float(damping),
                float(fraction),
            )
            for p, rss, accepted, damping, fraction in self.solution.history
        )

    @cached_property
    def diagnoses(self) -> tuple[Diagnosis, ...]:
        from symlsq.fitting.diagnoses import diagnose

        return tuple(diagnose(self.problem, self.solution))

    def by_parameter(self, p: Array) -> dict[str, Any]:
        """Values of the real unknowns, as values of the model's parameters."""
        arithmetic = self.solution.arithmetic
        values = dict(zip(self.problem.names, p.tolist(), strict=True))
        for name, value in self.problem.fixed.items():
            values[name] = _plain(arithmetic.number(value))
        for name in self.problem.complex_names:
            real, imaginary = self.problem.parts(name)
            if real in values:  # and so no column
                values[name] = _complex(values[real], values[imaginary], arithmetic is EXACT)
        return {symbol.name: values[symbol.name] for symbol in self.problem.model.parameters}

    def predict(self, data: Any = None) -> Any:
        """The model's values on the rows of `data`, or of the fitted table."""
        from symlsq.fitting.prediction import predict

        return predict(self.problem, self.solution, data)

    def bands(self, data: Any = None, level: float = 0.95, sigma: Any = None) -> "Bands":
        """The values of `predict` with their `confidence` and `prediction` bands.

        `sigma` is the error of the new points, where the fit's own does not carry over to them.
        """
        from symlsq.statistics.bands import bands

        return bands(self, data, level, sigma)

    def intervals(
        self, level: float = 0.95, method: str = "linear", names: Names = None
    ) -> dict[str, Interval | None]:
        """Confidence intervals, of all or of `names`: "linear", "profile" or "bootstrap"."""
        from symlsq.statistics.intervals import intervals

        return intervals(self, level, method, names_of(names))

    @cached_property
    def correlation(self) -> Array:
        """In the order of `parameters`; NaN where one has no standard error."""
        C, kind = self.covariance, complex if self.problem.complex_names else float
        with DOUBLE.context():
            C = C.astype(kind) if C.dtype == object else C
            errors = np.sqrt(C.diagonal().real)
            return (C / errors / errors[:, None]).astype(kind)

    @cached_property
    def derived(self) -> "dict[str, Estimate]":
        """The quantities of the option `derived`, each with its `value` and `stderr`."""
        from symlsq.statistics.propagation import propagate

        return propagate(self, self.problem.derived)

    def propagate(self, formula: Any) -> "Estimate":
        """One formula in the parameters, such as "log(2)/b", with its standard error."""
        from symlsq.statistics.propagation import propagate_one

        return propagate_one(self, formula)

    @cached_property
    def goodness(self) -> "Goodness":
        """`probability` of chi-square, `r_squared`, `aic`, `bic` and their kin."""
        from symlsq.statistics.goodness import Goodness

        return Goodness(self)

    @cached_property
    def residuals(self) -> "Residuals":
        """Arrays by row: `raw`, `weighted`, `leverage`, `studentised` and `lines`."""
        from symlsq.statistics.residuals import Residuals

        return Residuals(self)

    @property
    def outliers(self) -> "tuple[Outlier, ...]":
        return self.residuals.outliers

    @cached_property
    def influence(self) -> "Influence":
        """The `scale` of a robust loss, and what the loss does to the errors."""
        from symlsq.statistics.robust import influence

        return influence(self)

    @cached_property
    def inverse_root(self) -> Array:
        """B with B·Bᵀ = (JᵀJ)⁻¹."""
        from symlsq.statistics.spread import inverse_root

        return inverse_root(self)

    def figure(self, level: float = 0.95) -> "Figure":
        """Data, curve, band and residuals, as a block."""
        from symlsq.reports.fit_figure import fit_figure

        return fit_figure(self, level)

    def report(self, wishes: "Wishes | None" = None) -> "Sequence[Block]":
        """The whole story: model, derivation, estimates, figure and verified digits."""
        from symlsq.reports.full_report import full_report

        return full_report(self, wishes) if wishes else full_report(self)

    def blocks(self) -> "Sequence[Block]":
        from symlsq.reports.fit_report import fit_blocks

        return fit_blocks(self)

    def as_dict(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        from symlsq.reports.fit_fields import fit_fields

        return fit_fields(self)

    def input_files(self) -> Sequence[Path]:
        inputs = (self.problem.table, self.problem.covariance)
        return [each.source for each in inputs if each and each.source]

    def __repr__(self) -> str:
        return f"Fit(parameters={self.parameters}, rss={self.rss}, converged={self.converged})"


def _plain(number: Any) -> Any:
    return float(number) if isinstance(number, np.floating) else number


def _complex(real: Any, imaginary: Any, is_exact: bool) -> Any:
    if is_exact:
        import sympy as sp

        return sp.Rational(real) + sp.I * sp.Rational(imaginary)
    return real + 1j * imaginary
