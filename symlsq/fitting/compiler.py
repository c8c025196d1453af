"""From SymPy expressions to a tape. No operation is done twice, and scalars meet before columns."""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, cast

import sympy as sp

from symlsq.errors import FormulaError
from symlsq.fitting.tape import Coordinate, Instruction, Operator, Tape, Walk
from symlsq.numeric.arithmetic import DOUBLE
from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.flattening import one_if_undefined
from symlsq.symbolic.statements import FixedPoint, Minimum, Root

_RENAMED = {
    "Abs": "abs",
    "Max": "max",
    "Min": "min",
    "And": "and",
    "Or": "or",
    "Not": "not",
    "StrictLessThan": "less",
    "LessThan": "less_equal",
    "Equality": "equal",
    "Pi": "pi",
    "ImaginaryUnit": "i",
}
_RECIPROCALS = {
    "cot": "tan",
    "sec": "cos",
    "csc": "sin",
    "coth": "tanh",
    "sech": "cosh",
    "csch": "sinh",
}


class _Node(NamedTuple):
    operation: Operator | Fraction | sp.Symbol  # the last two are a constant and an input
    arguments: tuple[int, ...] = ()


def compile_program(
    program: Program,
    scalars: Sequence[sp.Symbol],
    columns: Sequence[sp.Symbol],
    width: int = 1,
    unknowns: int = 0,
    at_zero: bool = False,
    by_row: Collection[sp.Symbol] = (),
) -> Tape:
    """A tape whose inputs are `scalars` and then `columns`, with `width` outputs to a row.

    What does not depend on the first `unknowns` scalars goes in its prelude.
    With `at_zero`, those are taken to be zero, and the terms that they multiply are left out.
    The scalars in `by_row` have a value for each row, as a column has.
    """
    graph = _Graph((*scalars, *columns), {*by_row, *columns})
    if at_zero:
        graph.zero = graph.apply(Fraction(0))
        graph.values |= dict.fromkeys(scalars[:unknowns], graph.zero)
    for quantity in program.definitions:
        if isinstance(quantity, Root):
            graph.values[quantity.symbol] = graph.root(quantity)
        elif isinstance(quantity, FixedPoint):
            graph.values[quantity.symbol] = graph.fixed_point(quantity)
        else:
            graph.values[quantity.symbol] = graph.value(quantity.expression)
    kept = {k: output for k, output in enumerate(program.outputs) if output is not sp.S.Zero}
    results = [graph.value(output) for output in kept.values()]
    places = tuple(divmod(k, width) for k in kept)
    shape = (len(program.outputs) // width, width)
    prelude, body = _schedule(graph.nodes, results, unknowns)
    allocated = _allocate(graph.nodes, prelude + body, results)
    return Tape(*allocated, places, shape, unknowns, len(prelude))


class _Graph:
    """Numbers each distinct operation once, which is all it takes to share subexpressions."""

    def __init__(self, inputs: Sequence[sp.Symbol], columns: Collection[sp.Symbol]) -> None:
        self.nodes = [_Node(symbol) for symbol in inputs]
        self.numbers: dict[_Node, int] = {}
        self.is_column = [symbol in columns for symbol in inputs]
        self.values: dict[sp.Basic, int] = {s: k for k, s in enumerate(inputs)}
        self.walks: dict[Program, Walk] = {}
        self.zero = -1  # the node, if any, that products and sums are simplified by

    def apply(self, operation: Operator | Fraction, *arguments: int) -> int:
        if self.zero in arguments:
            first_is_zero = arguments[0] == self.zero
            if operation in ("multiply", "negative") or (operation == "divide" and first_is_zero):
                return self.zero
            if operation == "add" or (operation == "subtract" and not first_is_zero):
                return arguments[first_is_zero]
            if operation == "subtract":
                return self.apply("negative", arguments[1])
        node = _Node(operation, arguments)
        if node not in self.numbers:
            self.numbers[node] = len(self.nodes)
            self.nodes.append(node)
            self.is_column.append(any(self.is_column[k] for k in arguments))
        return self.numbers[node]

    def fold(self, operation: str, arguments: Iterable[int]) -> int:
        return reduce(lambda a, b: self.apply(operation, a, b), arguments)

    def value(self, node: sp.Basic) -> int:
        if node not in self.values:
            self.values[node] = self._lower(node)
        return self.values[node]

    def root(self, quantity: Root) -> int:
        u, g = quantity.symbol, quantity.expression
        slope = differentiate(Program((), (g,)), [u]).outputs[0]
        if slope == 0:
            raise FormulaError(f"The equation for {u} does not involve {u}.")
        outputs = (
            g,
            slope,
            *((quantity.cost, quantity.stride) if isinstance(quantity, Minimum) else ()),
        )
        known = list(sp.ordered(sp.Tuple(*outputs).free_symbols - {u}))
        by_row = {u, *(symbol for symbol in known if self.is_column[self.value(symbol)])}
        equation = compile_program(Program((), outputs), [u, *known], [], by_row=by_row)
        return self.apply(equation, *map(self.value, (quantity.guess, *known)))

    def fixed_point(self, quantity: FixedPoint) -> int:
        known, coordinates, moves = quantity.expression.args, quantity.coordinates, quantity.moves
        if moves not in self.walks:
            by_row = {*coordinates, *(each for each in known if self.is_column[self.value(each)])}
            tape = compile_program(moves, [*coordinates, *known], [], by_row=by_row)
            self.walks[moves] = Walk(tape)
        point = self.apply(self.walks[moves], *map(self.value, known))
        return self.apply(Coordinate(coordinates.index(quantity.symbol)), point)

    def _lower(self, node: sp.Basic) -> int:
        if node.is_Rational:
            return self.apply(Fraction(int(node.p), int(node.q)))
        if node.is_Add:
            return self._sum(node.args)
        if node.is_Mul or (node.is_Pow and node.exp.is_Integer):
            return self._product(node)
        if node.is_Pow:
            return self._power(*node.args)
        if isinstance(node, sp.Piecewise):
            return self._cases(node.args)
        return self._call(node)

    def _sum(self, terms: Sequence[sp.Expr]) -> int:
        signed = [(term.as_coeff_Mul()[0] == -1, term) for term in terms]
        parts = [(minus, self.value(-term if minus else term)) for minus, term in signed]
        # A difference such as t - t0 comes first, while it is still exact.
        parts.sort(key=lambda part: (self.is_column[part[1]], part))
        first = next((k for k, (minus, _) in enumerate(parts) if not minus), 0)
        minus, total = parts.pop(first)
        total = self.apply("negative", total) if minus else total
        for minus, part in parts:
            total = self.apply("subtract" if minus else "add", total, part)
        return total

    def _product(self, node: sp.Expr) -> int:
        groups: dict[tuple[bool, bool], list[int]] = {}
        for factor in sp.Mul.make_args(node):
            base, n = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, 1)
            value = self._whole_power(self.value(base), abs(int(n)))
            groups.setdefault((self.is_column[value], bool(n < 0)), []).append(value)
        scalar, below, column, column_below = (
            self.fold("multiply", sorted(groups[key])) if key in groups else None
            for key in ((False, False), (False, True), (True, False), (True, True))
        )
        if below is not None:
            scalar = self._quotient(scalar, below)
        if column_below is not None and column is None:
            return self._quotient(scalar, column_below)
        if column_below is not None:
            column = self._quotient(column, column_below)
        return self.fold("multiply", (part for part in (scalar, column) if part is not None))

    def _quotient(self, above: int | None, below: int) -> int:
        return self.apply("divide", self.apply(Fraction(1)) if above is None else above, below)

    def _whole_power(self, base: int, n: int) -> int:
        if n == 1:
            return base
        if n % 2:
            return self.apply("multiply", base, self._whole_power(base, n - 1))
        return self.apply("square", self._whole_power(base, n // 2))

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> int:
        if not (exponent.is_Rational and exponent.q == 2):
            return self.apply("power", self.value(base), self.value(exponent))
        power = self._whole_power(self.apply("sqrt", self.value(base)), abs(exponent.p))
        return power if exponent > 0 else self._quotient(None, power)

    def _cases(self, cases: Sequence[sp.Tuple]) -> int:
        if not cases:
            return self._quotient(self.value(sp.S.Zero), self.value(sp.S.Zero))
        (value, condition), *others = cases
        if condition is sp.true:
            return self.value(value)
        return self.apply("where", self.value(condition), self.value(value), self._cases(others))

    def _call(self, node: sp.Basic) -> int:
        if (rewritten := _in_simpler_terms(node)) is not None:
            return self.value(rewritten)
        if node in (sp.zoo, sp.nan):
            raise FormulaError("Some case of this formula divides by zero.")
        if isinstance(node, one_if_undefined):
            u = self.value(node.args[0])
            return self.apply("where", self.apply("is_finite", u), u, self.value(sp.S.One))
        name = _RENAMED.get(type(node).__name__, type(node).__name__)
        if name not in DOUBLE.operations or isinstance(node, sp.core.function.AppliedUndef):
            raise FormulaError(f"{name} is not among the functions that symlsq can compute.")
        arguments = list(map(self.value, node.args))
        if name in ("max", "min", "and", "or"):
            return self.fold(name, arguments)
        return self.apply(name, *arguments)


def _in_simpler_terms(node: sp.Basic) -> sp.Basic | None:
    name, u = type(node).__name__, next(iter(node.args), sp.nan)
    if name in _RECIPROCALS:
        return sp.Pow(getattr(sp, _RECIPROCALS[name])(u), -1, evaluate=False)
    if name[0] == "a" and name[1:] in _RECIPROCALS:
        return getattr(sp, "a" + _RECIPROCALS[name[1:]])(1 / u)
    match name:
        case "StrictGreaterThan" | "GreaterThan":
            return node.reversed
        case "Unequality":
            return sp.Not(sp.Eq(*node.args, evaluate=False), evaluate=False)
        case "Heaviside":
            return (1 + sp.sign(u, evaluate=False)) / 2
        case "DiracDelta":
            return sp.S.Zero
        case "ceiling":
            return -sp.floor(-node.args[0], evaluate=False)
        case "sinc":
            return sp.sin(u) / u
        case "Exp1":
            return sp.exp(1, evaluate=False)
        case "GoldenRatio":
            return node.rewrite(sp.sqrt)
    return None


def _schedule(nodes: list[_Node], results: list[int], unknowns: int) -> tuple[list[int], list[int]]:
    """The operations that some result needs: those without the unknowns, and those with them."""
    needed, varying = set(results), set(range(unknowns))
    for k in reversed(range(len(nodes))):
        needed.update(nodes[k].arguments if k in needed else ())
    order = [k for k in sorted(needed) if isinstance(nodes[k].operation, Operator)]
    for k in order:
        if not varying.isdisjoint(nodes[k].arguments):
            varying.add(k)
    return [k for k in order if k not in varying], [k for k in order if k in varying]


def _allocate(
    nodes: list[_Node], order: list[int], results: list[int]
) -> tuple[tuple[Fraction, ...], int, tuple[Instruction, ...], tuple[int, ...]]:
    """Reuse each register as soon as it is free, so that a block stays in the cache."""
    last_use = {argument: k for k in order for argument in nodes[k].arguments}
    last_use |= dict.fromkeys(results, len(nodes))
    inputs = [k for k, node in enumerate(nodes) if isinstance(node.operation, sp.Symbol)]
    constants = {
        k: node.operation for k, node in enumerate(nodes) if isinstance(node.operation, Fraction)
    }
    registers = {k: register for register, k in enumerate([*inputs, *constants])}
    reserved = total = len(registers)
    spare: list[int] = []
    instructions = []
    for k in order:
        operation, arguments = nodes[k]
        spare += {registers[a] for a in arguments if last_use[a] == k and registers[a] >= reserved}
        if not spare:
            spare, total = [total], total + 1
        registers[k] = spare.pop()
        fetched = tuple(map(registers.__getitem__, arguments))
        instructions.append(Instruction(cast(Operator, operation), fetched, registers[k]))
    outputs = tuple(registers[k] for k in results)
    return tuple(constants.values()), total - reserved, tuple(instructions), outputs
