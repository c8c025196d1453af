"""Errors in the variables, as a change of the residuals (Deming, 1943).

A row costs the least of Σ (R(x̂)/σ)² + Σ ((x̂ - x)/σx)² over the true values x̂. With the slopes
G = ∂R/∂x̂ there, that is the squared length of N = R + G·(x - x̂) in the metric of
S = diag(σ²) + G·diag(σx²)·Gᵀ. So a row keeps one residual for each equation, N/√S, the work is
linear in the rows, and σx = 0 needs no special care. The Jacobian gives ODRPACK's covariance.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sympy as sp

from symlsq.fitting.weighting.corner_points import across_corners
from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.flattening import differentiate_flat, flatten
from symlsq.symbolic.linearity import is_linear
from symlsq.symbolic.statements import Definition, Minimum, Quantity, Root, Shortcut

# Where no single equation gives x̂, it is approached by this many projections onto the tangent.
PROJECTIONS = 12

Point = Mapping[sp.Symbol, sp.Expr]


class Tangent(NamedTuple):
    """The model, linearised at a guess of x̂."""

    residuals: list[sp.Expr]
    foot: Point  # the nearest point on the tangent, which is a better guess
    rounding: sp.Expr  # the squared size of the terms whose differences are the residuals
    misfits: list[sp.Expr]  # R there
    root: sp.Matrix  # of S


def with_errors_in_x(residuals: Program, sigma: Program, sigma_x: Point) -> Program:
    """`sigma` holds each residual's own error, and rests on the definitions of `residuals`."""
    definitions, point = list(sigma.definitions), {x: x for x in sigma_x}
    residuals = residuals.pruned()

    def tangent_at(point: Point) -> Tangent:
        return _tangent(residuals, sigma.outputs, sigma_x, point, definitions)

    if is_linear(residuals, sigma_x):
        outputs = tangent_at(point).residuals
    elif not needs_projections(residuals, list(sigma_x)):
        return _with_one_error(residuals, sigma, sigma_x)
    else:
        tangents = [tangent_at(point)]
        while len(tangents) < PROJECTIONS:
            tangents.append(tangent_at(tangents[-1].foot))
        outputs = _if_settled(*tangents[-2:])
    return Program(tuple(definitions), tuple(outputs)).pruned()


def _with_one_error(residuals: Program, sigma: Program, sigma_x: Point) -> Program:
    ((x, error),) = sigma_x.items()

    def nearest(curve: Program, guess: sp.Expr) -> Program:
        """The residuals, and then x̂."""
        point = _nearest_point(curve, sigma.outputs, x, error, guess)
        known = Program((*sigma.definitions, point), sigma.outputs)
        found = at_true_values(curve, known, sigma_x, {x: point.symbol})
        return Program(found.definitions, (*found.outputs, point.symbol))

    if len(residuals.outputs) == 1 and 0 not in (error, *sigma.outputs):
        if found := across_corners(residuals, sigma, x, error, nearest):
            return found
    found = nearest(residuals, x)
    return Program(found.definitions, found.outputs[:-1])


def at_true_values(residuals: Program, sigma: Program, sigma_x: Point, true: Point) -> Program:
    """The residuals, where `true` holds the x̂ that make the cost least."""
    definitions = list(sigma.definitions)
    if len(residuals.outputs) > 1:
        outputs = _tangent(residuals, sigma.outputs, sigma_x, true, definitions).residuals
    else:
        # The cost has no slope by x̂, so its first derivatives are those with x̂ held still.
        held, outputs = {x: sp.Dummy() for x in true}, [sp.Dummy()]
        definitions += [Shortcut(held[x], true[x], sp.S.Zero, sp.S.Zero) for x in true]
        (r,), _, _, (R,), L = _tangent(residuals, sigma.outputs, sigma_x, held, definitions)
        definitions.append(Shortcut(outputs[0], r, 1 / L[0, 0], R))
    return Program(tuple(definitions), tuple(outputs)).pruned()


def better_true_values(residuals: Program, sigma: Program, sigma_x: Point, true: Point) -> Program:
    """One step from `true` towards x̂, for one equation: Newton's, or else a projection."""
    definitions = list(sigma.definitions)
    if needs_projections(residuals, list(sigma_x)):
        foot = _tangent(residuals, sigma.outputs, sigma_x, true, definitions).foot
        return Program(tuple(definitions), tuple(foot.values())).pruned()
    ((x, error),), (own,), flat = sigma_x.items(), sigma.outputs, flatten(residuals)
    slopes = flatten(differentiate_flat(flat, [x]))
    bends = differentiate_flat(slopes, [x])
    moved = _moved(Program(bends.definitions, flat.outputs + slopes.outputs + bends.outputs), true)
    R, G, H, shift, S = names = sp.symbols("R G H shift S", cls=sp.Dummy)
    values = (*moved.outputs, true[x] - x, error**2 * G**2 + own**2)
    definitions += [*moved.definitions, *map(Definition, names, values)]
    # Without a floor under the curvature, a maximum of the cost would attract x̂ as well.
    curvature = sp.Max(S + error**2 * R * H, S / 2, evaluate=False)
    step = (error**2 * R * G + own**2 * shift) / curvature
    return Program(tuple(definitions), (true[x] - step,)).pruned()


def needs_projections(residuals: Program, uncertain: Sequence[sp.Symbol]) -> bool:
    """Whether x̂ is only approached: several variables on a curved model, or one under a root."""
    roots = [each.symbol for each in residuals.definitions if isinstance(each, Root)]
    is_implicit = any(residuals.sources(u) & set(uncertain) for u in roots)
    return is_implicit or (len(uncertain) > 1 and not is_linear(residuals, uncertain))


def _tangent(
    residuals: Program,
    sigma: Sequence[sp.Expr],
    sigma_x: Point,
    point: Point,
    definitions: list[Quantity],
) -> Tangent:
    def named(expression: sp.Expr) -> sp.Symbol:
        definitions.append(Definition(sp.Dummy(), expression))
        return definitions[-1].symbol

    slopes, xs = differentiate(residuals, list(sigma_x)), list(sigma_x)
    moved = _moved(Program(slopes.definitions, residuals.outputs + slopes.outputs), point)
    definitions += moved.definitions
    m, values = len(sigma), [named(output) for output in moved.outputs]
    G = sp.Matrix(m, len(xs), values[m:])
    N = sp.Matrix(values[:m]) + G * sp.Matrix([x - point[x] for x in xs])
    spread = sp.diag(*(error**2 for error in sigma_x.values())) * G.T
    S = sp.diag(*(error**2 for error in sigma)) + G * spread

    # S = L·Lᵀ (Cholesky), r = L⁻¹N, and the multipliers are λ = L⁻ᵀr.
    L, r, multipliers = sp.zeros(m, m), sp.zeros(m, 1), sp.zeros(m, 1)
    for i in range(m):
        for j in range(i + 1):
            rest = S[i, j] - L[i, :].dot(L[j, :])
            L[i, j] = named(sp.sqrt(rest, evaluate=False) if i == j else rest / L[j, j])
        r[i] = named((N[i] - L[i, :].dot(r)) / L[i, i])
    for i in reversed(range(m)):
        multipliers[i] = named((r[i] - L[:, i].dot(multipliers)) / L[i, i])
    foot = {x: named(x - shift) for x, shift in zip(xs, spread * multipliers, strict=True)}
    rounding = sum((G[i, k] * x / L[i, i]) ** 2 for i in range(m) for k, x in enumerate(xs))
    return Tangent(list(r), foot, rounding, values[:m], L)


def _moved(program: Program, point: Point) -> Program:
    """The program at another point, under new names."""
    names = {**point, **{each.symbol: sp.Dummy() for each in program.definitions}}
    definitions = (
        type(each)(*(part.xreplace(names) for part in vars(each).values()))
        for each in program.definitions
    )
    return Program(tuple(definitions), tuple(each.xreplace(names) for each in program.outputs))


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


def _if_settled(earlier: Tangent, last: Tangent) -> list[sp.Expr]:
    """A row on which the projections have not settled has no value, rather than a wrong one."""
    change = sum((a - b) ** 2 for a, b in zip(earlier.residuals, last.residuals, strict=True))
    allowed = sum(r**2 for r in last.residuals) / 10**12 + last.rounding / 10**24
    has_settled = sp.Le(change, allowed, evaluate=False)
    return [sp.Piecewise((r, has_settled), evaluate=False) for r in last.residuals]
