"""Errors in several variables of a curved model, where x̂ is the foot of its own tangent.

Projections onto one tangent after another find x̂ in doubles. One step of Newton's method then
doubles its digits, and gives it the derivatives that the projections lack.
"""

from collections.abc import Sequence

import sympy as sp

from symlsq.fitting.weighting.tangents import Point, Tangent, at_true_values, named, tangent_to
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.flattening import differentiate_flat, flatten
from symlsq.symbolic.statements import FixedPoint, Quantity

PROJECTED_DIGITS = 20


def is_projected(program: Program) -> bool:
    return any(isinstance(each, FixedPoint) for each in program.definitions)


def by_projections(residuals: Program, sigma: Program, sigma_x: Point) -> Program:
    """The weighted residuals, and then x̂. A point goes by its shifts from x, in errors."""
    shifts, definitions = tuple(sp.Dummy() for _ in sigma_x), list(sigma.definitions)

    def point_at(shifts: Sequence[sp.Expr]) -> Point:
        pairs = zip(sigma_x.items(), shifts, strict=True)
        return {x: named(x + error * shift, definitions) for (x, error), shift in pairs}

    rough = tangent_to(residuals, sigma.outputs, sigma_x, point_at(shifts), definitions)
    moves = (to - shift for to, shift in zip(rough.shifts, shifts, strict=True))
    walk = flatten(Program(tuple(definitions), tuple(moves)))
    known = sp.Tuple(*sp.ordered(walk.sources(sp.Tuple(*walk.outputs)) - set(shifts)))
    slopes = differentiate_flat(walk, shifts)
    definitions = [*(FixedPoint(each, known, shifts, walk) for each in shifts), *slopes.definitions]

    step = _solved(slopes.outputs, walk.outputs, definitions)
    true = point_at([shift - change for shift, change in zip(shifts, step, strict=True)])
    found = at_true_values(residuals, Program(tuple(definitions), sigma.outputs), sigma_x, true)
    outputs = (*_if_settled(rough, found.outputs), *true.values())
    return Program(tuple(dict.fromkeys([*definitions, *found.definitions])), outputs).pruned()


def _solved(
    entries: Sequence[sp.Expr], right: Sequence[sp.Expr], definitions: list[Quantity]
) -> list[sp.Expr]:
    """By Gauss and Jordan's elimination. The matrix is usually close to -1, and needs no pivots."""
    n = len(right)
    rows = [[*entries[i * n : i * n + n], right[i]] for i in range(n)]
    for k in range(n):
        pivot = [named(entry / rows[k][k], definitions) for entry in rows[k]]
        rows = [
            [named(a - row[k] * b, definitions) for a, b in zip(row, pivot, strict=True)]
            for row in rows
        ]
        rows[k] = pivot
    return [row[n] for row in rows]


def _if_settled(rough: Tangent, residuals: Sequence[sp.Expr]) -> tuple[sp.Expr, ...]:
    """A row that Newton's step still changes has no value, rather than a wrong one."""
    change = sum((a - b) ** 2 for a, b in zip(rough.residuals, residuals, strict=True))
    allowed = (1 + sum(r**2 for r in residuals)) / 10**16 + rough.rounding / 10**24
    has_settled = sp.Le(change, allowed, evaluate=False)
    return tuple(sp.Piecewise((r, has_settled), evaluate=False) for r in residuals)
