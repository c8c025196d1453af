"""A curve seen from a point with errors: its tangent there, and the nearest place on that.

With the slopes G = ∂R/∂x̂ at x̂, the tangent misses the measured x by N = R + G·(x - x̂). The row's
least cost on the tangent is the squared length of N in the metric S = diag(σ²) + G·diag(σx²)·Gᵀ.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import sympy as sp

from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.statements import Definition, Quantity, Shortcut

Point = Mapping[sp.Symbol, sp.Expr]


class Tangent(NamedTuple):
    """The model, linearised at a guess of x̂."""

    residuals: list[sp.Expr]
    shifts: list[sp.Expr]  # in errors, to the tangent's nearest point, which is a better guess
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
    name = partial(named, definitions=definitions)
    slopes, xs = differentiate(residuals, list(sigma_x)), list(sigma_x)
    moved = moved_to(Program(slopes.definitions, residuals.outputs + slopes.outputs), point)
    definitions += moved.definitions
    m, values = len(sigma), [name(output) for output in moved.outputs]
    G = sp.Matrix(m, len(xs), values[m:])
    N = sp.Matrix(values[:m]) + G * sp.Matrix([x - point[x] for x in xs])
    spread = G * sp.diag(*sigma_x.values())
    S = sp.diag(*(error**2 for error in sigma)) + spread * spread.T

    # S = L·Lᵀ (Cholesky), r = L⁻¹N, and the multipliers are λ = L⁻ᵀr.
    L, r, multipliers = sp.zeros(m, m), sp.zeros(m, 1), sp.zeros(m, 1)
    for i in range(m):
        for j in range(i + 1):
            rest = S[i, j] - L[i, :].dot(L[j, :])
            L[i, j] = name(sp.sqrt(rest, evaluate=False) if i == j else rest / L[j, j])
        r[i] = name((N[i] - L[i, :].dot(r)) / L[i, i])
    for i in reversed(range(m)):
        multipliers[i] = name((r[i] - L[:, i].dot(multipliers)) / L[i, i])
    shifts = list(map(name, -spread.T * multipliers))
    rounding = sum((G[i, k] * x / L[i, i]) ** 2 for i in range(m) for k, x in enumerate(xs))
    return Tangent(list(r), shifts, rounding, values[:m], L)


def named(expression: sp.Expr, definitions: list[Quantity]) -> sp.Symbol:
    definitions.append(Definition(sp.Dummy(), expression))
    return definitions[-1].symbol


def moved_to(program: Program, point: Point) -> Program:
    """The program at another point, under new names."""
    names = {**point, **{each.symbol: sp.Dummy() for each in program.definitions}}
    definitions = (
        type(each)(*(part.xreplace(names) for part in vars(each).values()))
        for each in program.definitions
    )
    return Program(tuple(definitions), tuple(each.xreplace(names) for each in program.outputs))


def at_true_values(residuals: Program, sigma: Program, sigma_x: Point, true: Point) -> Program:
    """The residuals, where `true` holds the x̂ that make the cost least."""
    definitions = list(sigma.definitions)
    if len(residuals.outputs) > 1:
        outputs = tangent_to(residuals, sigma.outputs, sigma_x, true, definitions).residuals
    else:
        # The cost has no slope by x̂, so its first derivatives are those with x̂ held still.
        held, outputs = {x: sp.Dummy() for x in true}, [sp.Dummy()]
        definitions += [Shortcut(held[x], true[x], sp.S.Zero, sp.S.Zero) for x in true]
        (r,), _, _, (R,), L = tangent_to(residuals, sigma.outputs, sigma_x, held, definitions)
        definitions.append(Shortcut(outputs[0], r, 1 / L[0, 0], R))
    return Program(tuple(definitions), tuple(outputs)).pruned()
