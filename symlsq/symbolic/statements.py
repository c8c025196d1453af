"""What a formula can say, and the kinds of quantity that weighting adds to it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import sympy as sp

if TYPE_CHECKING:
    from symlsq.symbolic.derivatives import Program


@dataclass(frozen=True)
class Definition:
    """A named intermediate quantity: `symbol := expression`."""

    symbol: sp.Symbol
    expression: sp.Expr


@dataclass(frozen=True)
class Shortcut(Definition):
    """A definition whose first derivatives are known to be `slope` times those of `along`.

    The chain rule would give the same, but with much work that cancels or repeats.
    """

    slope: sp.Expr
    along: sp.Expr


@dataclass(frozen=True)
class FixedPoint(Definition):
    """One of the `coordinates` at which the outputs of `moves` vanish, as a mere number.

    It has a double's digits and no derivatives. `expression` lists what else `moves` takes.
    """

    coordinates: tuple[sp.Symbol, ...]
    moves: "Program"


@dataclass(frozen=True)
class Root:
    """An implicit quantity: the value of `symbol`, near `guess`, that makes `expression` zero."""

    symbol: sp.Symbol
    expression: sp.Expr
    guess: sp.Expr


@dataclass(frozen=True)
class Minimum(Root):
    """The root that a walk down `cost` reaches from `guess`, in steps of about `stride`.

    `expression` is a positive multiple of the cost's slope, and so is zero at a maximum too.
    """

    cost: sp.Expr
    stride: sp.Expr


@dataclass(frozen=True)
class Equation:
    """`left = right` on every row. With no left side, `right` is a bare residual."""

    left: sp.Expr | None
    right: sp.Expr

    @property
    def residual(self) -> sp.Expr:
        return self.right if self.left is None else self.right - self.left


Quantity = Definition | Root


@dataclass(frozen=True)
class Formula:
    """Ordered definitions, equations, and the names they leave free, in order of appearance."""

    definitions: tuple[Quantity, ...]
    equations: tuple[Equation, ...]
    symbols: tuple[sp.Symbol, ...]
