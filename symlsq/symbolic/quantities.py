"""Quantities that follow from the parameters, such as `half_life = log(2)/b`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp

from symlsq.errors import OptionError
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.model import Model
from symlsq.symbolic.parser import parse_expression
from symlsq.symbolic.printing import expression_text
from symlsq.symbolic.statements import Definition
from symlsq.tables.heading import listed


def plain_expression(value: Any) -> sp.Expr:
    """A SymPy expression with its floats made exact and its symbols known by name alone."""
    expression = Model(value).equations[0].residual
    return expression.xreplace({s: sp.Symbol(s.name) for s in expression.free_symbols})


def quantities_of(given: Any, model: Model, more: Sequence[sp.Symbol] = ()) -> dict[str, sp.Expr]:
    """Each as an expression in the model's parameters, and in any `more`."""
    known = {symbol.name: symbol for symbol in (*model.parameters, *more)}
    for each in model.definitions:
        if isinstance(each, Definition) and each.expression.free_symbols <= set(known.values()):
            known[each.symbol.name] = each.symbol
    found: dict[str, sp.Expr] = {}
    for name, formula in _statements(given):
        expression = _expression(formula, known)
        name = name or expression_text(plain_expression(expression))
        if known.setdefault(name, expression) != expression or name in model.names:
            raise OptionError(f"{name} is taken, so it cannot name a derived quantity.")
        (found[name],) = Program(model.definitions, (expression,)).inlined()
    return found


def _statements(given: Any) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(name), formula) for name, formula in given.items()]
    if isinstance(given, list | tuple):
        return [statement for each in given for statement in _statements(each)]
    if isinstance(given, sp.Eq):
        return [(str(given.lhs), given.rhs)]
    if not isinstance(given, str):
        return [("", given)]
    parts = (part for part in re.split(r"[;\n]", given) if part.strip())
    matches = (re.fullmatch(r"\s*(?:([^\W\d]\w*)\s*:?=(?!=))?(.*)", part) for part in parts)
    return [(match[1] or "", match[2]) for match in matches if match]


def _expression(formula: Any, known: Mapping[str, sp.Expr]) -> sp.Expr:
    if isinstance(formula, str):
        formula = parse_expression(formula, declared=frozenset(known))
    expression = plain_expression(formula)
    for name in sorted(symbol.name for symbol in expression.free_symbols):
        if name not in known:
            raise OptionError(
                f"A derived quantity may use {listed(list(known))}, but not {name!r}."
            )
    return expression.xreplace({s: known[s.name] for s in expression.free_symbols})
