"""The functions that a formula may call, under their common spellings."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import NamedTuple

import sympy as sp

from symlsq.errors import LimitError
from symlsq.symbolic.limits import MAX_EXPONENT
from symlsq.symbolic.operations import add, exponential, multiply, power


class Function(NamedTuple):
    build: Callable[..., sp.Expr]
    arguments: str = "x"  # as shown in messages; "..." stands for any number more

    def accepts(self, count: int) -> bool:
        named = self.arguments.split(", ")
        return count >= len(named) - 1 if named[-1] == "..." else count == len(named)


def _as_typed(function: type[sp.Function]) -> Callable[..., sp.Expr]:
    """Left alone, SymPy takes names as complex and expands: abs(exp(x)) becomes exp(re(x))."""
    return lambda *args: function(*args, evaluate=all(arg.is_number for arg in args))


def _bounded(function: type[sp.Function], evaluate: bool = True) -> Callable[..., sp.Expr]:
    """For functions whose work grows with a constant first argument, such as gamma(10^9)."""

    def build(first: sp.Expr, *others: sp.Expr) -> sp.Expr:
        if first.is_number and abs(first.evalf(5)) > MAX_EXPONENT:
            raise LimitError(f"{function.__name__} takes constants up to {MAX_EXPONENT:,} here.")
        return function(first, *others, evaluate=evaluate)

    return build


def _sqrt(x: sp.Expr) -> sp.Expr:
    return power(x, sp.S.Half)


def _cbrt(x: sp.Expr) -> sp.Expr:
    """The real cube root, which is negative for negative x."""
    return _as_typed(sp.sign)(x) * power(_as_typed(sp.Abs)(x), sp.Rational(1, 3))


def _where(condition: sp.Basic, then: sp.Expr, otherwise: sp.Expr) -> sp.Expr:
    return sp.Piecewise((then, condition), (otherwise, True))


_TRIGONOMETRIC = [
    inverse + name + hyperbolic
    for inverse in ("", "a")
    for name in ("sin", "cos", "tan", "cot", "sec", "csc")
    for hyperbolic in ("", "h")
]

FUNCTIONS: dict[str, Function] = {
    **{name: Function(_as_typed(getattr(sp, name))) for name in _TRIGONOMETRIC},
    "atan2": Function(_as_typed(sp.atan2), "y, x"),
    "exp": Function(exponential),
    "expm1": Function(lambda x: exponential(x) - 1),
    "log": Function(sp.log),
    "log10": Function(lambda x: sp.log(x, 10)),
    "log2": Function(lambda x: sp.log(x, 2)),
    "log1p": Function(lambda x: sp.log(1 + x)),
    "sqrt": Function(_sqrt),
    "cbrt": Function(_cbrt),
    "pow": Function(power, "x, y"),
    "hypot": Function(lambda *xs: _sqrt(add([multiply([x, x]) for x in xs])), "x, y, ..."),
    "abs": Function(_as_typed(sp.Abs)),
    "sign": Function(_as_typed(sp.sign)),
    "floor": Function(_as_typed(sp.floor)),
    "ceil": Function(_as_typed(sp.ceiling)),
    "min": Function(_as_typed(sp.Min), "x, y, ..."),
    "max": Function(_as_typed(sp.Max), "x, y, ..."),
    "where": Function(_where, "x < c, a, b"),
    "erf": Function(sp.erf),
    "erfc": Function(sp.erfc),
    "gamma": Function(_bounded(sp.gamma)),
    # SymPy would take a minus sign out of the argument, by way of complex powers.
    "besselj": Function(_bounded(sp.besselj, evaluate=False), "n, x"),
    "re": Function(_as_typed(sp.re)),
    "im": Function(_as_typed(sp.im)),
    "conj": Function(_as_typed(sp.conjugate)),
    "arg": Function(_as_typed(sp.arg)),
}

_SPELLINGS = {
    **{"arc" + name[1:]: name for name in FUNCTIONS if name in _TRIGONOMETRIC[12:]},
    **{"ar" + name[1:]: name for name in _TRIGONOMETRIC[13::2]},
    **{"ln": "log", "arctan2": "atan2", "power": "pow", "fabs": "abs", "sgn": "sign"},
    **{"ceiling": "ceil", "minimum": "min", "maximum": "max", "if": "where", "ifelse": "where"},
    **{"real": "re", "imag": "im", "conjugate": "conj", "angle": "arg", "jv": "besselj"},
}

# Names that mean different things in different programs, or that are easily written out.
_WRITE_INSTEAD = {
    "sinc": "sin(x)/x or sin(pi*x)/(pi*x)",
    "lg": "log10(x)",
    "heaviside": "where(x < 0, 0, 1)",
    "step": "where(x < 0, 0, 1)",
    "piecewise": "where(x < c, a, b)",
    "factorial": "gamma(n + 1)",
    "sqr": "x^2 or sqrt(x)",
}


def standard_name(name: str) -> str | None:
    """The key in FUNCTIONS for a name such as ln, Exp or np.arctan."""
    name = name.rpartition(".")[2].lower()
    name = _SPELLINGS.get(name, name)
    return name if name in FUNCTIONS else None


def advice_for_unknown(name: str) -> str:
    plain = name.rpartition(".")[2].lower()
    if plain in _WRITE_INSTEAD:
        return f"Write {_WRITE_INSTEAD[plain]}."
    near = get_close_matches(plain[:30], [*FUNCTIONS, *_SPELLINGS], n=1, cutoff=0.65)
    guess = f"Did you mean {near[0]}? " if near and len(plain) > 1 else ""
    return f"{guess}For a product write {name}*(...)."
