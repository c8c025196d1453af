"""Confidence intervals for the parameters, and for what is derived from them."""

import math
from collections.abc import Sequence
from typing import Any

from symlsq.errors import OptionError
from symlsq.fitting.result import Fit, Interval
from symlsq.statistics.distributions import check_level, quantile
from symlsq.tables.heading import listed

METHODS = ("linear", "profile", "bootstrap")


def reference_dof(fit: Fit) -> float:
    """Student's t has the fit's degrees of freedom, or infinitely many if the errors are known."""
    errors = fit.problem.errors
    return math.inf if errors.is_absolute and not errors.loss else fit.dof


def check_choice(level: float, method: str) -> None:
    check_level(level)
    if method not in METHODS:
        raise OptionError(f"There are no {method!r} intervals. Choose one of {', '.join(METHODS)}.")


def intervals(
    fit: Fit, level: float, method: str, names: Sequence[str]
) -> dict[str, Interval | None]:
    """By real unknown and derived quantity. A complex parameter z has "Re z" and "Im z"."""
    check_choice(level, method)
    found = _linear(fit, quantile(level, reference_dof(fit)))
    for name in set(names) - found.keys():
        raise OptionError(f"There is no interval for {name!r}, only for {listed(list(found))}.")
    found = {name: found[name] for name in names or found}
    if method == "profile" and fit.converged:
        from symlsq.statistics.profiles import profile_intervals

        return found | profile_intervals(fit, level, found)
    if method == "bootstrap" and fit.converged:
        from symlsq.statistics.bootstrap import bootstrap_intervals

        return bootstrap_intervals(fit, level, found)
    return found


def _linear(fit: Fit, q: float) -> dict[str, Interval | None]:
    def around(value: Any, error: Any) -> Interval | None:
        if error is None or isinstance(value, complex) or not error >= 0:
            return None
        return Interval(float(value) - q * float(error), float(value) + q * float(error))

    problem = fit.problem
    found: dict[str, Interval | None] = {
        part: None for name in fit.parameters for part in problem.parts(name)
    }
    values, variances = fit.solution.p.tolist(), fit.real_covariance.diagonal().tolist()
    for name, value, variance in zip(problem.names, values, variances, strict=True):
        found[name] = around(value, math.sqrt(variance) if variance >= 0 else None)
    for name in problem.derived:
        found[name] = around(fit.derived[name].value, fit.derived[name].stderr)
    return found
