"""A curve seen from a point with errors: its tangent there, and the nearest place on that.

With the slopes G = ∂R/∂x̂ at x̂, the tangent misses the measured x by N = R + G·(x - x̂). The row's
least cost on the tangent is the squared length of N in the metric S = diag(σ²) + G·diag(σx²)·Gᵀ.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sympy as sp

from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.flattening import reciprocal_or_zero
from symlsq.symbolic.statements import Definition, Quantity

# So many projections go no further than one error each, and then so many go all the way.
_SHORT_MOVES, PROJECTIONS = 2, 12

Point = Mapping[sp.Symbol, sp.Expr]


class Tangent(NamedTuple):
    """The model, linearised at a guess of x̂."""

    residuals: list[sp.Expr]
    foot: Point  # the nearest point on the tangent, which is a better guess
    rounding: sp.Expr  # the squared size of the terms whose differences are the residuals
    misfits: list[sp.Expr]  # R there
    root: sp.Matrix  # of S


def tangent_to(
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
    moved = moved_to(Program(slopes.definitions, residuals.outputs + slopes.outputs), point)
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


def moved_to(program: Program, point: Point) -> Program:
    """The program at another point, under new names."""
    names = {**point, **{each.symbol: sp.Dummy() for each in program.definitions}}
    definitions = (
        type(each)(*(part.xreplace(names) for part in vars(each).values()))
        for each in program.definitions
    )
    return Program(tuple(definitions), tuple(each.xreplace(names) for each in program.outputs))


def by_projections(residuals: Program, sigma: Program, sigma_x: Point) -> Program:
    """The weighted residuals, with x̂ approached by projecting onto one tangent after another."""
    definitions: list[Quantity] = list(sigma.definitions)

    def tangent_at(point: Point) -> Tangent:
        return tangent_to(residuals, sigma.outputs, sigma_x, point, definitions)

    point: Point = {x: x for x in sigma_x}
    for _ in range(_SHORT_MOVES):
        point = _towards(point, tangent_at(point).foot, sigma_x, definitions)
    tangents = [tangent_at(point)]
    while len(tangents) < PROJECTIONS:
        tangents.append(tangent_at(tangents[-1].foot))
    return Program(tuple(definitions), tuple(_if_settled(*tangents[-2:]))).pruned()


def _towards(point: Point, foot: Point, sigma_x: Point, definitions: list[Quantity]) -> Point:
    """At most one error on the way to `foot`, which a flat tangent puts far too far away."""
    moves = (
        ((foot[x] - point[x]) * reciprocal_or_zero(error)) ** 2 for x, error in sigma_x.items()
    )
    squared, share = sp.Dummy(), sp.Dummy()
    definitions.append(Definition(squared, sp.Max(sum(moves), 1, evaluate=False)))
    definitions.append(Definition(share, 1 / sp.sqrt(squared)))
    moved = {x: Definition(sp.Dummy(), point[x] + share * (foot[x] - point[x])) for x in point}
    definitions += moved.values()
    return {x: each.symbol for x, each in moved.items()}


def _if_settled(earlier: Tangent, last: Tangent) -> list[sp.Expr]:
    """A row on which the projections have not settled has no value, rather than a wrong one."""
    change = sum((a - b) ** 2 for a, b in zip(earlier.residuals, last.residuals, strict=True))
    allowed = sum(r**2 for r in last.residuals) / 10**12 + last.rounding / 10**24
    has_settled = sp.Le(change, allowed, evaluate=False)
    return [sp.Piecewise((r, has_settled), evaluate=False) for r in last.residuals]
