"""The proof is about one fixed sum of squares. Some options minimise something else."""

from symlsq.errors import LimitError
from symlsq.fitting.problem import Problem
from symlsq.fitting.weighting.correlated import MAX_PRECISE_ROWS
from symlsq.fitting.weighting.projections import PROJECTED_DIGITS, is_projected
from symlsq.fitting.weighting.weights import uncertain_variables
from symlsq.symbolic.linearity import is_linear


def not_covered(problem: Problem) -> tuple[str, bool]:
    """Why no proof would answer the user's question, if so, and whether digits can still be had."""
    errors, residuals = problem.errors, problem.model.residuals
    if problem.covariance and problem.rows > MAX_PRECISE_ROWS:
        raise LimitError(f"The limit on a proof with a covariance is {MAX_PRECISE_ROWS} rows.")
    if is_projected(problem.objective.whole):
        return f"the variables' true values are found only to {PROJECTED_DIGITS} digits", False
    if errors.sigma_x and not is_linear(residuals, uncertain_variables(problem.model, errors)):
        return "each row's true x is a stationary point, but is not shown to be the nearest", True
    if errors.loss:
        return "the loss's scale is itself an estimate, held here at its double value", True
    return "", True
