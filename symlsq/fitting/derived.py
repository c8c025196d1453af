"""The option `derived`, on a model that may have groups."""

from typing import TYPE_CHECKING, Any

import sympy as sp

from symlsq.symbolic.model import Model
from symlsq.symbolic.quantities import quantities_of

if TYPE_CHECKING:
    from symlsq.fitting.several.groups import Groups


def derived_quantities(given: Any, model: Model, groups: "Groups | None") -> dict[str, sp.Expr]:
    """Each as an expression in the parameters. One that differs by group is given for each."""
    if groups is None:
        return quantities_of(given, model)
    found = {}
    for name, expression in quantities_of(given, groups.model, model.parameters).items():
        own = [symbol for symbol in expression.free_symbols if symbol.name in groups.own]
        for k, each in enumerate(groups.names(name) if own else [name]):
            found[each] = expression.xreplace({s: sp.Symbol(groups.names(s.name)[k]) for s in own})
    return found
