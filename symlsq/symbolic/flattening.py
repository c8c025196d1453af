"""Cut a program into small named steps, whose derivatives are cheap and safe to compute."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import sympy as sp

from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.statements import Definition, Quantity, Root


class expm1(sp.Function):
    """exp(u) - 1, without the cancellation near u = 0."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.exp(self.args[0])


class log1p(sp.Function):
    """log(1 + u), likewise."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return 1 / (1 + self.args[0])


class log_or_zero(sp.Function):
    """log(u), but 0 at u = 0, where it only ever multiplies a power of u."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return reciprocal_or_zero(self.args[0])


class reciprocal_or_zero(sp.Function):
    """1/u, likewise."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return -(self**2)


class one_if_undefined(sp.Function):
    """For comparisons with 0, which a value that is no number should fail in every arithmetic."""

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return sp.S.Zero


def flatten(program: Program) -> Program:
    """The same program, with a name for each sum and call. Equal parts share one name."""
    definitions: list[Quantity] = []
    names: dict[sp.Basic, sp.Basic] = {}

    def small(node: sp.Basic) -> sp.Basic:
        if node not in names and node.args and node.free_symbols:
            stable = _without_cancellation(node)
            rebuilt = with_arguments(stable, map(small, stable.args))
            is_monomial = rebuilt.is_Mul or (rebuilt.is_Pow and rebuilt.exp.is_Integer)
            if isinstance(rebuilt, sp.Expr) and not is_monomial:
                definitions.append(Definition(sp.Dummy(), rebuilt))
                rebuilt = definitions[-1].symbol
            names[node] = rebuilt
        return names.get(node, node)

    for quantity in program.definitions:
        if isinstance(quantity, Root):
            definitions.append(quantity)
        else:
            definitions.append(replace(quantity, expression=small(quantity.expression)))
    outputs = tuple(map(small, program.outputs))
    return Program(tuple(definitions), outputs)


def with_arguments(node: sp.Basic, arguments: Iterable[sp.Basic]) -> sp.Basic:
    """Left to evaluate a function afresh, SymPy would take every name as complex, and expand."""
    if isinstance(node, sp.Function | sp.Max | sp.Min | sp.Rel):
        return node.func(*arguments, evaluate=False)
    return node.func(*arguments)


def _without_cancellation(node: sp.Basic) -> sp.Basic:
    if isinstance(node, sp.log) and node.args[0].is_Add:
        constant, rest = node.args[0].as_coeff_Add()
        return log1p(rest) if constant == 1 else node
    if node.is_Add and len(node.args) == 2:
        constant, rest = node.as_coeff_Add()
        factor, call = rest.as_coeff_Mul()
        if isinstance(call, sp.exp) and constant == -factor:
            return factor * expm1(call.args[0])
    return node


def differentiate_flat(
    program: Program, parameters: Sequence[sp.Symbol], only_once: bool = False
) -> Program:
    """Derivatives of a flattened program, in the form that is best to compute."""
    return differentiate(
        program, parameters, name=_name_sums, powers=_power_rule_at_zero, only_once=only_once
    )


def _name_sums(quantity: sp.Symbol, parameter: sp.Symbol, derivative: sp.Expr) -> sp.Expr:
    # A short product stays open, so that its constant factors can be gathered.
    is_short = len(derivative.args) <= 6 and not (derivative.is_Add or derivative.is_Piecewise)
    return derivative if is_short else sp.Dummy()


def _power_rule_at_zero(power: sp.Pow) -> tuple[sp.Expr, sp.Expr]:
    """A dose of 0 gives 0^n whatever the parameters, so its derivatives are 0, and not 0·∞."""
    base, exponent = power.args
    if exponent.is_Integer:
        return exponent * base ** (exponent - 1), sp.S.Zero
    if not base.free_symbols:  # a negative one has no real slope, though SymPy has a complex one
        return sp.S.Zero, power * sp.log(base, evaluate=not base.is_negative)
    return exponent * power * reciprocal_or_zero(base), power * log_or_zero(base)
