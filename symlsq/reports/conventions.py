"""The words that say which convention a fit's errors follow."""

import sympy as sp

from symlsq.document.numbers import significant
from symlsq.fitting.result import Fit
from symlsq.fitting.weighting.stated_errors import is_array
from symlsq.fitting.weighting.weights import Errors
from symlsq.symbolic.printing import expression_text


def convention(errors: Errors) -> str:
    """As `--json` has it."""
    if errors.loss:
        return "robust"
    return "absolute" if errors.is_absolute else "relative" if errors.is_stated else "estimated"


def convention_line(errors: Errors) -> str:
    source = "covariance matrix" if errors.is_correlated else "sigma"
    return {
        "absolute": f"absolute, from the stated {source}",
        "relative": f"relative: the stated {source}, rescaled by √(χ²/dof)",
        "estimated": "estimated from the residuals' scatter",
        "robust": "robust, from the residuals' scatter",
    }[convention(errors)]


def sum_name(errors: Errors) -> str:
    if errors.loss:
        return f"sum of {errors.loss.name} losses"
    return "chi-square" if errors.is_stated else "sum of squares"


def stated_rows(errors: Errors) -> list[list[str]]:
    """What the user said of the errors."""
    rows = [[f"sigma of {name}", _text(each)] for name, each in errors.sigma_x]
    if errors.sigma and not errors.is_correlated:
        sigma = errors.sigma if len(set(errors.sigma)) > 1 else errors.sigma[:1]
        rows.insert(0, ["sigma", "; ".join(map(_text, sigma))])
    return rows


def _text(error: sp.Expr) -> str:
    if error.is_Rational:
        return significant(float(error))
    return "given as an array" if is_array(error) else expression_text(error)


def loss_line(fit: Fit) -> str:
    loss, unit = fit.problem.errors.loss, " sigma" if fit.problem.errors.is_stated else ""
    assert loss
    scale = significant(fit.influence.scale, 4)
    return f"{loss.name}, tuned to {float(loss.tuning):g} times a scale of {scale}{unit}"
