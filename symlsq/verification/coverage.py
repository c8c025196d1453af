"""The proof is about one fixed sum of squares. Some options minimise something else."""

from symlsq.errors import LimitError
from symlsq.fitting.problem import Problem
from symlsq.fitting.weighting.errors_in_x import needs_projections, without_additive_errors
from symlsq.fitting.weighting.weights import own_errors, uncertain_variables
from symlsq.symbolic.linearity import is_linear

# Whitening in balls takes the cube of the rows.
MAX_CORRELATED_ROWS = 200


def not_covered(problem: Problem) -> tuple[str, bool]:
    """Why no proof would answer the user's question, if so, and whether digits can still be had."""
    errors, residuals = problem.errors, problem.model.residuals
    if problem.covariance and problem.rows > MAX_CORRELATED_ROWS:
        raise LimitError(f"The limit on a proof with a covariance is {MAX_CORRELATED_ROWS} rows.")
    uncertain = uncertain_variables(problem.model, errors)
    if uncertain and not is_linear(residuals, uncertain):
        _, curved = without_additive_errors(residuals, own_errors(problem.model, errors), uncertain)
        if needs_projections(residuals, list(curved)):
            return "the true values of the variables are only approached, to about 12 digits", False
        return "each row's true x is a stationary point, but is not shown to be the nearest", True
    if errors.loss:
        return "the loss's scale is itself an estimate, held here at its double value", True
    return "", True
