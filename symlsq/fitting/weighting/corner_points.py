"""Errors in x on a curve with corners or jumps, which a walk downhill would not get past.

Each side of a corner offers its own nearest point, or else the corner itself. The cheapest wins.
A corner that has no place in closed form, such as a surface's crease, is found by projections.
"""

from collections.abc import Callable, Iterable
from functools import partial

import sympy as sp

from symlsq.fitting.weighting.projections import by_projections
from symlsq.fitting.weighting.tangents import Point, named
from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.flattening import one_if_undefined, with_arguments
from symlsq.symbolic.linearity import corner_gaps, is_linear

MAX_CORNERS = 6

# From a residual and a first guess of x̂, a program for the weighted residual and for x̂.
Nearest = Callable[[Program, Point], Program]


def across_corners(
    curve: Program, sigma: Program, sigma_x: Point, nearest: Nearest
) -> Program | None:
    """The weighted residual. None unless there are corners, and only a few."""
    (residual,) = curve.inlined()
    # A gap without a slope, as that of sign(x) > 0, changes sign only where another one does.
    slopes = {
        gap: differentiate(Program((), (gap,)), list(sigma_x)).outputs
        for gap in corner_gaps(Program((), (residual,)), sigma_x)
    }
    gaps = [gap for gap in slopes if any(slope != 0 for slope in slopes[gap])]
    straight = [gap for gap in gaps if is_linear(Program((), (gap,)), sigma_x)]
    if not 0 < len(gaps) <= MAX_CORNERS:
        return None
    definitions, (own,) = list(sigma.definitions), sigma.outputs
    xs, measured = list(sigma_x), {x: x for x in sigma_x}
    name = partial(named, definitions=definitions)

    def is_less(a: sp.Expr, b: sp.Expr) -> sp.Basic:
        return sp.Lt(name(one_if_undefined(a - b)), 0, evaluate=False)

    def either(test: sp.Basic, yes: sp.Expr, no: sp.Expr | None) -> sp.Symbol:
        cases = [(yes, test)] if no is None else [(yes, test), (no, True)]
        return name(sp.Piecewise(*cases, evaluate=False))

    def included(found: Program) -> tuple[sp.Expr, ...]:
        definitions.extend(found.definitions)
        return found.outputs

    def smooth(branch: sp.Expr, guess: Point) -> tuple[sp.Expr, ...]:
        return included(nearest(Program((), (branch,)), guess))

    def at(expression: sp.Expr, true: Iterable[sp.Expr]) -> sp.Expr:
        return expression.xreplace(dict(zip(xs, true, strict=True)))

    def corner(branch: sp.Expr, gap: sp.Expr, sign: int) -> tuple[sp.Expr, sp.Expr, Point]:
        """The misfit and the cost on the corner, and a guess of x̂ beside it."""
        if len(xs) > 1 or gap not in straight:
            errors = Program(sigma.definitions, (own, sp.S.Zero))
            r, across, *true = included(by_projections(Program((), (branch, gap)), errors, sigma_x))
            return at(branch, true), r**2 + across**2, measured
        ((x, error),), (slope,) = sigma_x.items(), slopes[gap]
        place = name(-at(gap, [sp.S.Zero]) / slope)
        R = name(at(branch, [place]))
        # Beyond its own side a branch may have no value.
        just_inside = place + sign * sp.sign(slope, evaluate=False) * error / 8
        guess = either(is_less(0, sign * gap), x, just_inside)
        return R, (R / own) ** 2 + ((place - x) / error) ** 2, {x: guess}

    def on_one_side(gap: sp.Expr, sign: int) -> sp.Expr:
        branch = _branch(residual, gap, sign)
        R, cost, guess = corner(branch, gap, sign)
        (r, *true), size = smooth(branch, guess), sp.sqrt(cost, evaluate=False)
        return either(is_less(0, sign * at(gap, true)), r, either(is_less(R, 0), -size, size))

    downhill = smooth(residual, measured)[0]
    offers = [] if len(slopes) == len(straight) == 1 else [downhill]
    offers += [on_one_side(gap, sign) for gap in gaps for sign in (-1, 1)]
    # An offer must rival the measured x itself, and a tie goes to the earlier one.
    unmoved = name(residual / own)
    least, r = 2 * unmoved**2 + 1, None
    for offer in offers:
        is_nearer = is_less(offer**2 + sp.Rational(1, 10**9), least)
        least, r = either(is_nearer, offer**2, least), either(is_nearer, offer, r)
    # An exact x may lie on the very corner, which belongs to neither side.
    spread = sum(error**2 for x, error in sigma_x.items() if sp.Tuple(*gaps).has(x))
    r = either(is_less(0, spread), r, unmoved if len(xs) == 1 else downhill)
    return Program(tuple(dict.fromkeys(definitions)), (r,)).pruned()


def _branch(node: sp.Basic, gap: sp.Expr, sign: int) -> sp.Basic:
    """The formula that holds where `gap` has this sign, continued to the other side."""

    def sign_of(difference: sp.Expr) -> int:
        return sign if difference == gap else -sign if difference == -gap else 0

    if isinstance(node, sp.Rel) and (known := sign_of(node.lhs - node.rhs)):
        return node.func(known, 0)
    arguments = tuple(_branch(argument, gap, sign) for argument in node.args)
    if isinstance(node, sp.Rel) and all(argument.is_number for argument in arguments):
        return node.func(*arguments)
    if isinstance(node, sp.Abs | sp.sign) and (known := sign_of(node.args[0])):
        return known * (arguments[0] if isinstance(node, sp.Abs) else sp.S.One)
    if isinstance(node, sp.Max | sp.Min):
        losing = -1 if isinstance(node, sp.Max) else 1
        is_out = [any(sign_of(a - b) == losing for b in node.args) for a in node.args]
        arguments = tuple(a for a, out in zip(arguments, is_out, strict=True) if not out)
        if len(arguments) == 1:
            return arguments[0]
    if isinstance(node, sp.Piecewise):
        arguments = tuple(case for case in arguments if case.cond is not sp.false)
        if arguments[0].cond is sp.true:
            return arguments[0].expr
    return node if arguments == node.args else with_arguments(node, arguments)
