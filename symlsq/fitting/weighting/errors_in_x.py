"""Errors in the variables, as a change of the residuals (Deming, 1943).

A row costs the least of Σ (R(x̂)/σ)² + Σ ((x̂ - x)/σx)² over the true values x̂. At the best x̂, that
is also its cost on the tangent. So a row keeps one residual for each equation, the work is linear
in the rows, and σx = 0 needs no special care. The Jacobian gives ODRPACK's covariance.
"""

from collections.abc import Sequence

import sympy as sp

from symlsq.fitting.weighting.corner_points import across_corners
from symlsq.fitting.weighting.projections import by_projections
from symlsq.fitting.weighting.tangents import Point, at_true_values, tangent_to
from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.linearity import is_linear
from symlsq.symbolic.statements import Definition, Minimum, Quantity, Root


def with_errors_in_x(residuals: Program, sigma: Program, sigma_x: Point) -> Program:
    """`sigma` holds each residual's own error, and rests on the definitions of `residuals`."""
    residuals = residuals.pruned()
    sigma, sigma_x = without_additive_errors(residuals, sigma, sigma_x)
    sigma_x = {x: error for x, error in sigma_x.items() if error != 0} or sigma_x
    measured = {x: x for x in sigma_x}
    if is_linear(residuals, sigma_x):
        definitions = list(sigma.definitions)
        outputs = tangent_to(residuals, sigma.outputs, sigma_x, measured, definitions).residuals
        return Program(tuple(definitions), tuple(outputs)).pruned()
    is_walked = needs_projections(residuals, list(sigma_x))

    def nearest(curve: Program, guess: Point) -> Program:
        if is_walked:
            return by_projections(curve, sigma, sigma_x)
        return _with_one_error(curve, sigma, sigma_x, guess)

    has_all_errors = len(sigma.outputs) == 1 and 0 not in (*sigma_x.values(), *sigma.outputs)
    is_explicit = has_all_errors and not _is_under_a_root(residuals, list(sigma_x))
    if is_explicit and (found := across_corners(residuals, sigma, sigma_x, nearest)):
        return found
    found = nearest(residuals, measured)
    return Program(found.definitions, found.outputs[: len(sigma.outputs)]).pruned()


def without_additive_errors(
    residuals: Program, sigma: Program, sigma_x: Point
) -> tuple[Program, Point]:
    """A variable that is merely added to the one residual, as y is, only widens its sigma."""
    if len(residuals.outputs) > 1 or is_linear(residuals, sigma_x):
        return sigma, sigma_x
    # A staircase has a constant slope too.
    straight = [x for x in sigma_x if is_linear(residuals, [x])]
    slopes = ((x, *differentiate(residuals, [x]).outputs) for x in straight)
    if not (added := {x: slope * sigma_x[x] for x, slope in slopes if slope.is_Rational}):
        return sigma, sigma_x
    variance = sum(each**2 for each in (*sigma.outputs, *added.values()))
    rest = {x: error for x, error in sigma_x.items() if x not in added}
    return Program(sigma.definitions, (sp.sqrt(variance),)), rest


def needs_projections(residuals: Program, uncertain: Sequence[sp.Symbol]) -> bool:
    """Whether no one equation gives x̂: several variables on a curve, or one under a root."""
    is_surface = len(uncertain) > 1 and not is_linear(residuals, uncertain)
    return is_surface or _is_under_a_root(residuals, uncertain)


def _is_under_a_root(residuals: Program, uncertain: Sequence[sp.Symbol]) -> bool:
    roots = [each.symbol for each in residuals.definitions if isinstance(each, Root)]
    return any(residuals.sources(u) & set(uncertain) for u in roots)


def _with_one_error(curve: Program, sigma: Program, sigma_x: Point, guess: Point) -> Program:
    """The weighted residuals, and then x̂."""
    ((x, error),) = sigma_x.items()
    point = _nearest_point(curve, sigma.outputs, x, error, guess[x])
    known = Program((*sigma.definitions, point), sigma.outputs)
    found = at_true_values(curve, known, sigma_x, {x: point.symbol})
    return Program(found.definitions, (*found.outputs, point.symbol))


def _nearest_point(
    residuals: Program, sigma: Sequence[sp.Expr], x: sp.Symbol, error: sp.Expr, guess: sp.Expr
) -> Quantity:
    """The x̂ at which a row's cost is least. It is multiplied out, so that an error may be zero."""
    true_x = sp.Dummy("true_x")
    if error == 0:
        return Definition(true_x, x)
    R, G = (
        [each.xreplace({x: true_x}) for each in program.inlined()]
        for program in (residuals, differentiate(residuals, [x]))
    )
    weights, own = ([1], sigma[0]) if len(R) == 1 else ([each**-2 for each in sigma], 1)
    cost = error**2 * sum(w * r**2 for w, r in zip(weights, R, strict=True))
    pull = error**2 * sum(w * r * g for w, r, g in zip(weights, R, G, strict=True))
    shift = true_x - x
    return Minimum(true_x, pull + own**2 * shift, guess, cost + own**2 * shift**2, error)
