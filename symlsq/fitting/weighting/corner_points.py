"""Errors in x on a curve with corners or jumps, which a walk downhill would not get past.

Each side of a corner offers its own nearest point, or else the corner itself. The cheapest wins.
"""

from collections.abc import Callable

import sympy as sp

from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.flattening import with_arguments
from symlsq.symbolic.linearity import corner_gaps, is_linear
from symlsq.symbolic.statements import Definition, Quantity

MAX_CORNERS = 6

# From a residual and a first guess of x̂, a program for the weighted residual and for x̂.
Nearest = Callable[[Program, sp.Expr], Program]


def across_corners(
    curve: Program, sigma: Program, x: sp.Symbol, error: sp.Expr, nearest: Nearest
) -> Program | None:
    """The weighted residual. None unless there are a few corners, with places in closed form."""
    (residual,) = curve.inlined()
    gaps = corner_gaps(Program((), (residual,)), [x])
    straight = [gap for gap in gaps if is_linear(Program((), (gap,)), [x])]
    if not 0 < len(straight) <= MAX_CORNERS:
        return None
    definitions: dict[Quantity, None] = dict.fromkeys(sigma.definitions)
    (own,) = sigma.outputs

    def named(expression: sp.Expr) -> sp.Symbol:
        definitions[Definition(name := sp.Dummy(), expression)] = None
        return name

    def is_less(a: sp.Expr, b: sp.Expr) -> sp.Basic:
        return sp.Lt(named(a - b), 0, evaluate=False)

    def either(test: sp.Basic, yes: sp.Expr, no: sp.Expr | None) -> sp.Symbol:
        cases = [(yes, test)] if no is None else [(yes, test), (no, True)]
        return named(sp.Piecewise(*cases, evaluate=False))

    def smooth(branch: sp.Expr, guess: sp.Expr) -> tuple[sp.Expr, ...]:
        found = nearest(Program((), (branch,)), guess)
        definitions.update(dict.fromkeys(found.definitions))
        return found.outputs

    def on_one_side(gap: sp.Expr, sign: int) -> sp.Expr:
        slope = differentiate(Program((), (gap,)), [x]).outputs[0]
        branch, place = _branch(residual, gap, sign), named(-gap.xreplace({x: sp.S.Zero}) / slope)
        # Beyond its own side a branch may have no value.
        just_inside = place + sign * sp.sign(slope, evaluate=False) * error / 8
        r, true_x = smooth(branch, either(is_less(0, sign * gap), x, just_inside))
        R = named(branch.xreplace({x: place}))
        size = sp.sqrt((R / own) ** 2 + ((place - x) / error) ** 2, evaluate=False)
        is_inside = is_less(0, sign * gap.xreplace({x: true_x}))
        return either(is_inside, r, either(is_less(R, 0), -size, size))

    offers = [smooth(residual, x)[0]] if len(gaps) > 1 else []
    offers += [on_one_side(gap, sign) for gap in straight for sign in (-1, 1)]
    # An offer must rival the measured x itself, and a tie goes to the earlier one.
    unmoved = named(residual / own)
    least, r = 2 * unmoved**2 + 1, None
    for offer in offers:
        is_nearer = is_less(offer**2 + sp.Rational(1, 10**9), least)
        least, r = either(is_nearer, offer**2, least), either(is_nearer, offer, r)
    r = either(is_less(0, error), r, unmoved)
    return Program(tuple(definitions), (r,)).pruned()


def _branch(node: sp.Basic, gap: sp.Expr, sign: int) -> sp.Basic:
    """The formula that holds where `gap` has this sign, continued to the other side."""

    def sign_of(difference: sp.Expr) -> int:
        return sign if difference == gap else -sign if difference == -gap else 0

    if isinstance(node, sp.Rel) and (known := sign_of(node.lhs - node.rhs)):
        return node.func(known, 0)
    arguments = tuple(_branch(argument, gap, sign) for argument in node.args)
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
