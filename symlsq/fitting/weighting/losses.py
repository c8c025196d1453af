"""Robust losses, as a change of the residuals: each r becomes the signed root of s²ρ((r/s)²)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy as sp

from symlsq.errors import OptionError
from symlsq.numeric.arithmetic import Array
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.statements import Definition, Shortcut

# The scatter of the good rows, which the objective takes as a fixed value.
SCALE = sp.Symbol("the scale")


@dataclass(frozen=True)
class Loss:
    """With u = r/(tuning·scale), a residual costs ρ(u²), which starts out as u²."""

    name: str
    is_convex: bool
    tuning: sp.Rational  # gives 95% of the efficiency of least squares on normal errors
    shrinking: Callable[[sp.Expr], sp.Expr] = field(compare=False)  # ρ(z)/z
    weight: Callable[[sp.Expr], sp.Expr] = field(compare=False)  # ρ'(z)
    influence: Callable[[Array], Array] = field(compare=False)  # ψ(u), half the slope of ρ(u²)
    bending: Callable[[Array], Array] = field(compare=False)  # ψ'(u)


def _huber_weight(z: sp.Expr) -> sp.Expr:
    return sp.Pow(sp.Max(z, 1, evaluate=False), -sp.S.Half, evaluate=False)


_HUBER = Loss(
    "Huber",
    True,
    sp.Rational("1.345"),
    lambda z: _huber_weight(z) * (2 - _huber_weight(z)),
    _huber_weight,
    lambda u: np.clip(u, -1, 1),
    lambda u: (abs(u) <= 1).astype(float),
)
_CAUCHY = Loss(
    "Cauchy",
    False,
    sp.Rational("2.385"),
    lambda z: sp.log(1 + z) / z,
    lambda z: 1 / (1 + z),
    lambda u: u / (1 + u**2),
    lambda u: (1 - u**2) / (1 + u**2) ** 2,
)
LOSSES = {"huber": _HUBER, "cauchy": _CAUCHY}


def loss_named(name: Any) -> Loss | None:
    if name is not None and str(name).lower() not in LOSSES:
        raise OptionError(f"There is no loss {name!r}. Choose {' or '.join(LOSSES)}.")
    return LOSSES.get(str(name).lower())


def softened(residuals: Program, loss: Loss) -> Program:
    """Written as r·√(ρ(z)/z), the signed root is smooth where r passes through zero."""
    definitions, outputs = list(residuals.definitions), []
    for residual in residuals.outputs:
        r, z, factor, slope, soft = sp.symbols("r z factor slope soft", cls=sp.Dummy)
        definitions += [
            Definition(r, residual),
            Definition(z, (r / (loss.tuning * SCALE)) ** 2),
            Definition(factor, sp.sqrt(loss.shrinking(z), evaluate=False)),
            Definition(slope, loss.weight(z) / factor),
            Shortcut(soft, r * factor, slope, r),
        ]
        outputs.append(soft)
    return Program(tuple(definitions), tuple(outputs))
