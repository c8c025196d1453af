"""A complex problem is a real one in twice the unknowns, since |r|² = (Re r)² + (Im r)².

That puts every conjugate where it belongs, also in models with `abs` or with some real parameters.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import sympy as sp

from symlsq.errors import FormulaError
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.flattening import with_arguments
from symlsq.symbolic.printing import expression_text
from symlsq.symbolic.statements import Definition

Parts = Mapping[sp.Symbol, tuple[sp.Symbol, sp.Symbol]]

_REAL_ONLY = (
    sp.Lt,
    sp.Le,
    sp.Gt,
    sp.Ge,
    sp.Max,
    sp.Min,
    sp.floor,
    sp.ceiling,
    sp.atan2,
    sp.besselj,
)


def part_names(name: str) -> tuple[str, str]:
    return f"Re {name}", f"Im {name}"


def parts_of(symbol: sp.Symbol) -> tuple[sp.Symbol, sp.Symbol]:
    real, imaginary = part_names(symbol.name)
    return sp.Symbol(real), sp.Symbol(imaginary)


def from_parts(program: Program, parts: Parts) -> Program:
    """The same program, with each complex name built from its two real parts."""
    built = tuple(Definition(z, x + sp.I * y) for z, (x, y) in parts.items())
    return Program(built + program.definitions, program.outputs)


def _complexity(program: Program) -> Callable[[sp.Basic], bool]:
    """The test of whether a part of the program may be complex, when all free names are real."""
    complex_names = {sp.I}

    def may_be_complex(node: sp.Basic) -> bool:
        if isinstance(node, sp.Abs | sp.re | sp.im | sp.arg):
            return False
        return node in complex_names or any(map(may_be_complex, node.args))

    for quantity in program.definitions:
        if may_be_complex(quantity.expression):
            complex_names.add(quantity.symbol)
    return may_be_complex


def complex_outputs(program: Program) -> tuple[bool, ...]:
    return tuple(map(_complexity(program), program.outputs))


def real_outputs(program: Program) -> Program:
    """Each complex output becomes two, and each complex modulus is written in its parts."""
    may_be_complex = _complexity(program)

    def parts(z: sp.Expr) -> list[sp.Expr]:
        return [sp.re(z, evaluate=False), sp.im(z, evaluate=False)]

    def smooth(node: sp.Basic) -> sp.Basic:
        arguments = tuple(map(smooth, node.args))
        must_be_real = node.args[:1] if isinstance(node, sp.besselj) else node.args
        if isinstance(node, _REAL_ONLY) and any(map(may_be_complex, must_be_real)):
            raise FormulaError(
                f"{expression_text(node)} needs real numbers. "
                "Take re(), im() or abs() first, or keep a parameter real with --real."
            )
        if isinstance(node, sp.Abs | sp.sign) and may_be_complex(node.args[0]):
            modulus = sp.sqrt(sp.Add(*(part**2 for part in parts(arguments[0]))))
            return modulus if isinstance(node, sp.Abs) else arguments[0] / modulus
        if (
            node.is_Pow
            and node.base.is_number
            and node.base.is_negative
            and may_be_complex(node.exp)
        ):
            # As a power it would have no slope, since the logarithm is taken to be real.
            return sp.exp(arguments[1] * sp.log(node.base), evaluate=False)
        return node if arguments == node.args else with_arguments(node, arguments)

    definitions = (replace(q, expression=smooth(q.expression)) for q in program.definitions)
    outputs = (parts(smooth(z)) if may_be_complex(z) else [smooth(z)] for z in program.outputs)
    return Program(tuple(definitions), tuple(part for output in outputs for part in output))
