"""What a syntax tree means: names, constants, calls and conditions as SymPy objects."""

import re
from collections.abc import Callable, Sequence, Set
from typing import Any

import sympy as sp

from symlsq.errors import SymlsqError
from symlsq.symbolic import operations
from symlsq.symbolic.functions import FUNCTIONS, advice_for_unknown, standard_name
from symlsq.symbolic.limits import bounded_work
from symlsq.symbolic.syntax import COMPARISONS, Node, decimal_comma_advice
from symlsq.symbolic.tokens import mark

_OPERATORS: dict[str, Any] = {
    "+": lambda *terms: operations.add(terms),
    "*": lambda *factors: operations.multiply(factors),
    "^": lambda base, exponent: operations.checked(operations.power(base, exponent)),
    "negative": lambda x: operations.multiply([sp.S.NegativeOne, x]),
    "reciprocal": lambda x: operations.power(x, sp.S.NegativeOne),
}
# Functions whose names are just as often given to parameters.
_ALSO_NAMES = {"gamma", "re", "im", "arg", "min", "max", "sign", "floor", "ceil", "sec", "pow"}
_ONLY_FUNCTIONS = {*FUNCTIONS, "ln"} - _ALSO_NAMES


class Builder:
    """Builds the expressions of one formula, and notes where each name first appears."""

    def __init__(
        self, text: str, statements: Sequence[Node], declared: Set[str], functions: Set[str]
    ) -> None:
        self.text = text
        self.declared = declared
        self.functions = functions
        self.first_seen: dict[str, int] = {}
        nodes = [node for statement in statements for node in statement.walk()]
        self.constants = {"pi": sp.pi, "π": sp.pi}
        # Square brackets on a capitalised function mark text pasted from Mathematica.
        pasted = re.search(r"\b[A-Z]\w+\[", text) is not None
        if pasted and "Pi" not in declared:
            self.constants["Pi"] = sp.pi
        for name in ("e", "E") if pasted else ("e",):
            if name not in declared and self._is_eulers_number(name, nodes):
                self.constants[name] = sp.E

    def error(self, node: Node, message: str) -> SymlsqError:
        return mark(self.text, node.token.start, message)

    def knows_function(self, node: Node) -> bool:
        return node.token.text in self.functions or standard_name(node.token.text) is not None

    def expression(self, node: Node) -> sp.Expr:
        if node.kind == "number":
            return self._apply(node, operations.number, [node.token.text])
        if node.kind == "name":
            return self._name(node)
        if node.kind == "call":
            return self._call(node)
        if node.kind in ("=", ":="):
            raise self.error(node, f"'{node.kind}' cannot stand inside an expression.")
        if node.kind not in _OPERATORS:
            raise self.error(node, "A condition belongs in where(x < c, a, b).")
        return self._apply(node, _OPERATORS[node.kind], [self.expression(c) for c in node.children])

    def _condition(self, node: Node) -> sp.Basic:
        if node.kind in ("and", "or"):
            join = sp.And if node.kind == "and" else sp.Or
            return join(*map(self._condition, node.children))
        if node.kind not in COMPARISONS:
            raise self.error(node, "Expected a comparison here, such as x < c or x == 0.")
        sides = [self.expression(child) for child in node.children]
        if any(side.has(sp.Piecewise) for side in sides):
            # SymPy would multiply the cases out.
            raise self.error(node, "Name the inner where(...) with := before comparing it.")
        comparison = self._apply(node, sp.Rel, [*sides, node.kind])
        if comparison.args and not comparison.free_symbols:
            raise self.error(node, "These constants cannot be compared.")
        return comparison

    def _apply(self, node: Node, operation: Callable[..., sp.Expr], arguments: Sequence) -> sp.Expr:
        try:
            if not any(isinstance(a, sp.Basic) and a.has(sp.Function) for a in arguments):
                return operation(*arguments)
            # Asked whether nested functions are real or zero, SymPy may take exponential time.
            with bounded_work(500_000 + 5_000 * len(arguments), "This is nested too intricately."):
                return operation(*arguments)
        except SymlsqError as error:
            raise mark(self.text, node.token.start, str(error), type(error)) from None
        except (TypeError, ValueError, ArithmeticError, AttributeError, RecursionError):
            # SymPy's ways of refusing, for instance, the larger of two complex numbers.
            raise self.error(node, "This is not defined for these values.") from None

    def _name(self, node: Node) -> sp.Expr:
        name = node.token.text
        if "." in name:
            constant = {"pi": sp.pi, "e": sp.E}.get(name.rpartition(".")[2].lower())
            if constant is None:
                raise self.error(node, f"Unknown constant '{name}'. A function needs brackets.")
            return constant
        if name in self.constants:
            if name in self.declared:
                other = "π" if name == "pi" else "pi"
                message = f"'{name}' is the constant. Write {other} for it, or use another name."
                raise self.error(node, message)
            return self.constants[name]
        if name not in self.declared:
            if name in ("Pi", "PI"):
                raise self.error(node, f"Write pi for the constant, or declare {name} a parameter.")
            if name in self.functions or name in _ONLY_FUNCTIONS:
                message = f"{name} needs brackets, as in {name}(x); a power of it is {name}(x)^2."
                raise self.error(node, message)
        self.first_seen.setdefault(name, node.token.start)
        return sp.Symbol(name)

    def _call(self, node: Node) -> sp.Expr:
        typed = node.token.text
        if typed in self.functions:
            return sp.Function(typed)(*map(self.expression, node.children))
        if typed == "root":
            raise self.error(node, "root stands alone in a definition: u := root(u^3 = x, 1).")
        name = standard_name(typed)
        if name is None:
            raise self.error(node, f"Unknown function '{typed}'. {advice_for_unknown(typed)}")
        function = FUNCTIONS[name]
        if not function.accepts(len(node.children)):
            advice = decimal_comma_advice(self.text[node.token.end : node.children[-1].token.end])
            if name == "log" and not advice:
                advice = " For the base b write log(x)/log(b)."
            raise self.error(node, f"Write {name}({function.arguments}).{advice}")
        first, *others = node.children
        arguments = [self._condition(first) if name == "where" else self.expression(first)]
        arguments += map(self.expression, others)
        return self._apply(node, lambda *a: operations.checked(function.build(*a)), arguments)

    def _is_eulers_number(self, name: str, nodes: Sequence[Node]) -> bool:
        """In e^(-x) it is; in an orbit's 1 - e^2, with a whole number for exponent, it is not."""
        uses = [node for node in nodes if node.kind == "name" and node.token.text == name]
        bases = [
            node.children[0]
            for node in nodes
            if node.kind == "^"
            and node.children[0].kind == "name"
            and node.children[0].token.text == name
            and not _is_whole_number(node.children[1])
        ]
        if bases and len(bases) < len(uses):
            message = (
                f"'{name}' is used both as a name and as the base of a power. Write exp(...) for "
                f"the exponential, or declare {name} a parameter."
            )
            raise mark(self.text, bases[0].token.start, message)
        return bool(bases)


def _is_whole_number(node: Node) -> bool:
    return node.kind == "number" and node.token.text.isdigit()
