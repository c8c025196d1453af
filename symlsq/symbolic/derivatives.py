"""The chain rule, run forward through definitions without inlining them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp

from symlsq.document.progress import progress
from symlsq.errors import FormulaError, LimitError
from symlsq.symbolic.limits import MAX_WRITTEN_OUT
from symlsq.symbolic.statements import Definition, FixedPoint, Quantity, Root, Shortcut

ZERO = sp.S.Zero
_COMPACT = 3_000

# The nonzero derivatives of one quantity, by parameter.
Gradient = dict[sp.Symbol, sp.Expr]

# The derivatives of base**exponent by its base and by its exponent.
PowerRule = Callable[[sp.Pow], tuple[sp.Expr, sp.Expr]]


@dataclass(frozen=True)
class Program:
    """Expressions that rest on ordered definitions."""

    definitions: tuple[Quantity, ...]
    outputs: tuple[sp.Expr, ...]

    def inlined(self) -> tuple[sp.Expr, ...]:
        """The outputs with explicit definitions written out; implicit ones keep their names."""
        if self.definitions and self._written_size() > MAX_WRITTEN_OUT:
            raise LimitError(
                "This needs the formula's definitions written out, which would take over "
                f"{MAX_WRITTEN_OUT:,} symbols."
            )
        values: dict[sp.Symbol, sp.Expr] = {}
        for quantity in self.pruned().definitions if self.definitions else ():
            if not isinstance(quantity, Root | FixedPoint):
                values[quantity.symbol] = quantity.expression.xreplace(values)
        return tuple(output.xreplace(values) for output in self.outputs)

    @property
    def is_compact(self) -> bool:
        """Whether writing out the outputs is cheap. A chain of n definitions can take 2ⁿ terms."""
        return self._written_size() <= _COMPACT

    def _written_size(self) -> int:
        """The number of nodes in the largest output, once written out."""
        sizes: dict[sp.Basic, int] = {}

        def size(node: sp.Basic) -> int:
            if node not in sizes:
                sizes[node] = 1 + sum(map(size, node.args))
            return sizes[node]

        for quantity in self.definitions:
            if isinstance(quantity, Definition):
                sizes[quantity.symbol] = size(quantity.expression)
        return max(map(size, self.outputs), default=0)

    def sources(self, expression: sp.Expr) -> set[sp.Symbol]:
        """The free names on which `expression` depends, directly or through definitions."""
        return self._reached([expression]) - {quantity.symbol for quantity in self.definitions}

    def pruned(self) -> "Program":
        """The same outputs, without the definitions that they do not need."""
        reached = self._reached(self.outputs)
        return Program(tuple(q for q in self.definitions if q.symbol in reached), self.outputs)

    def _reached(self, expressions: Sequence[sp.Expr]) -> set[sp.Symbol]:
        found = {symbol for expression in expressions for symbol in expression.free_symbols}
        for quantity in reversed(self.definitions):
            if quantity.symbol in found:
                found |= quantity.expression.free_symbols
                if isinstance(quantity, Root):
                    found |= quantity.guess.free_symbols
                elif isinstance(quantity, Shortcut):
                    found |= quantity.slope.free_symbols
        return found


def power_rule(power: sp.Pow) -> tuple[sp.Expr, sp.Expr]:
    base, exponent = power.args
    return exponent * base ** (exponent - 1), power * sp.log(base)


def name_derivative(quantity: sp.Symbol, parameter: sp.Symbol, _: sp.Expr) -> sp.Expr:
    return sp.Dummy(f"{quantity.name}_{parameter.name}")


def differentiate(
    program: Program,
    parameters: Sequence[sp.Symbol],
    *,
    name: Callable[[sp.Symbol, sp.Symbol, sp.Expr], sp.Expr] = name_derivative,
    powers: PowerRule = power_rule,
    only_once: bool = False,
) -> Program:
    """The derivative of each output by each real parameter, the parameter running fastest.

    The derivative of a definition becomes a new definition, under the symbol that
    `name(quantity, parameter, derivative)` gives; if that returns the derivative itself,
    it is written out where it is used. Shortcuts serve only a program that is
    differentiated `only_once`.
    """
    known: dict[sp.Basic, Gradient] = {p: {p: sp.S.One} for p in parameters}
    definitions: list[Quantity] = []
    with progress("Differentiating", len(program.definitions)) as advance:
        for quantity in program.definitions:
            definitions.append(quantity)
            if only_once and isinstance(quantity, Shortcut):
                gradient = {p: quantity.slope * d for p, d in known.get(quantity.along, {}).items()}
            elif isinstance(quantity, FixedPoint):
                gradient = {}
            else:
                gradient = _gradient(quantity.expression, known, powers)
            if isinstance(quantity, Root) and gradient:
                # g(u, p) = 0 holds for every p, so g_u du/dp + g_p = 0.
                u = quantity.symbol
                slope = _gradient(quantity.expression, {u: {u: sp.S.One}}, powers).get(u, ZERO)
                gradient = {p: -partial / slope for p, partial in gradient.items()}
            known[quantity.symbol] = named = {}
            for parameter, derivative in gradient.items():
                named[parameter] = name(quantity.symbol, parameter, derivative)
                if named[parameter] is not derivative:
                    definitions.append(Definition(named[parameter], derivative))
            advance()
    gradients = (_gradient(output, known, powers) for output in program.outputs)
    outputs = tuple(gradient.get(p, ZERO) for gradient in gradients for p in parameters)
    return Program(tuple(definitions), outputs)


def _gradient(node: sp.Expr, known: Mapping[sp.Basic, Gradient], powers: PowerRule) -> Gradient:
    if not node.args:
        return known.get(node, {})
    is_cases = isinstance(node, sp.Piecewise)
    arguments = [value for value, _ in node.args] if is_cases else node.args
    inner = [_gradient(argument, known, powers) for argument in arguments]
    changes: dict[sp.Symbol, dict[int, sp.Expr]] = {}
    for position, gradient in enumerate(inner):
        for parameter, derivative in gradient.items():
            changes.setdefault(parameter, {})[position] = derivative
    derivatives = {p: _chain(node, change, powers) for p, change in changes.items()}
    return {p: derivative for p, derivative in derivatives.items() if derivative is not ZERO}


def _chain(node: sp.Expr, change: dict[int, sp.Expr], powers: PowerRule) -> sp.Expr:
    """How `node` changes when its k-th argument changes by `change[k]`."""
    if isinstance(node, sp.Piecewise):
        cases = [(change.get(k, ZERO), condition) for k, (_, condition) in enumerate(node.args)]
        return sp.Piecewise(*cases, evaluate=False)
    # These are linear over the reals, but have no complex derivative to multiply by.
    if isinstance(node, sp.re | sp.im | sp.conjugate):
        return node.func(change[0], evaluate=False)
    if isinstance(node, sp.arg):
        return sp.im(change[0] / node.args[0], evaluate=False)
    if isinstance(node, sp.Add):
        return sp.Add(*change.values())
    return sp.Add(*(_times(_partial(node, k, powers), step) for k, step in change.items()))


def _times(partial: sp.Expr, step: sp.Expr) -> sp.Expr:
    return partial if step is sp.S.One else partial * step


@lru_cache(maxsize=64)  # each parameter asks in turn
def _partial(node: sp.Expr, k: int, powers: PowerRule) -> sp.Expr:
    """The derivative of `node` by its k-th argument."""
    others = node.args[:k] + node.args[k + 1 :]
    if isinstance(node, sp.Mul):
        return sp.Mul(*others)
    if isinstance(node, sp.Pow):
        return powers(node)[k]
    if isinstance(node, sp.Abs):  # of a real: `complexes` writes the others as roots
        return sp.sign(node.args[0], evaluate=False)
    if isinstance(node, sp.Max | sp.Min):
        lead = node.args[k] - node.func(*others, evaluate=False)
        return sp.Heaviside(lead if isinstance(node, sp.Max) else -lead, evaluate=False)
    if isinstance(node, sp.sign | sp.floor | sp.ceiling | sp.Heaviside):
        return ZERO
    try:
        return node.fdiff(k + 1)
    except (AttributeError, sp.core.function.ArgumentIndexError):
        raise FormulaError(f"{node} has no known derivative by {node.args[k]}") from None
