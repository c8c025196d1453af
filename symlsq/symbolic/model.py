"""A model: ordered definitions, equations, and which of its names are columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import sympy as sp

from symlsq.errors import FormulaError, LimitError
from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.limits import MAX_PARAMETERS
from symlsq.symbolic.linearity import is_linear, linear_parameters
from symlsq.symbolic.objects import formula_from_objects, root
from symlsq.symbolic.parser import parse_formula
from symlsq.symbolic.statements import Equation, Formula, Quantity

__all__ = ["Model", "Names", "names_of", "root"]

Names: TypeAlias = str | sp.Symbol | Iterable[str | sp.Symbol] | None


def names_of(names: Names) -> tuple[str, ...]:
    """Names as strings, from symbols, strings or one string such as "x, y"."""
    if names is None:
        return ()
    if isinstance(names, str):
        return tuple(names.replace(",", " ").split())
    if isinstance(names, sp.Symbol):
        return (names.name,)
    return tuple(dict.fromkeys(map(str, names)))


@dataclass(frozen=True, init=False, repr=False)
class Model:
    """A least-squares model, from formula text or from SymPy objects.

    >>> model = Model("y = a*exp(-b*x)", variables=["x", "y"])
    >>> model.parameters, model.linear_parameters
    ((a, b), (a,))
    >>> model.jacobian().inlined()
    (exp(-b*x), -a*x*exp(-b*x))

    `formula` is text, an `Eq`, a bare residual or a list of those. With SymPy objects,
    `definitions` maps symbols to expressions or to `root(equation, guess)`, in order.
    Roles that are not declared here are settled by the table that the model meets.
    """

    formula: Formula
    declared_parameters: tuple[str, ...]
    declared_variables: tuple[str, ...] | None

    def __init__(
        self,
        formula: "str | sp.Basic | Sequence[sp.Basic] | Formula",
        parameters: Names = None,
        variables: Names = None,
        *,
        definitions: Mapping[sp.Symbol, Any] | None = None,
        functions: Names = None,
    ) -> None:
        parameters = names_of(parameters)
        variables = None if variables is None else names_of(variables)
        if isinstance(formula, str):
            if definitions:
                raise FormulaError("in formula text, write a definition as `name := expression`")
            declared = frozenset(parameters + (variables or ()))
            formula = parse_formula(
                formula, declared=declared, functions=frozenset(names_of(functions))
            )
        elif not isinstance(formula, Formula):
            formula = formula_from_objects(formula, definitions or {})
        object.__setattr__(self, "formula", formula)
        object.__setattr__(self, "declared_parameters", parameters)
        object.__setattr__(self, "declared_variables", variables)
        self._check_roles()

    def _check_roles(self) -> None:
        for name in self.declared_parameters:
            if name not in self.names:
                known = ", ".join(self.names)
                raise FormulaError(f"{name!r} is not a free name of the formula, which has {known}")
            if name in (self.declared_variables or ()):
                raise FormulaError(f"{name!r} cannot be both a parameter and a variable")
        if self.declared_variables is not None and len(self.parameters) > MAX_PARAMETERS:
            raise LimitError(
                f"the model has {len(self.parameters)} parameters; the limit is {MAX_PARAMETERS}"
            )

    def with_variables(self, variables: Names) -> "Model":
        """The same model with every role settled: all other names are parameters."""
        return Model(self.formula, self.declared_parameters, names_of(variables))

    @property
    def definitions(self) -> tuple[Quantity, ...]:
        return self.formula.definitions

    @property
    def equations(self) -> tuple[Equation, ...]:
        return self.formula.equations

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(symbol.name for symbol in self.formula.symbols)

    @cached_property
    def variables(self) -> tuple[sp.Symbol, ...]:
        """The names that are columns. Undeclared, they are whatever is not declared a parameter."""
        if self.declared_variables is not None:
            names = set(self.declared_variables)
        elif self.declared_parameters:
            names = set(self.names) - set(self.declared_parameters)
        else:
            responses = (eq.left for eq in self.equations if isinstance(eq.left, sp.Symbol))
            names = {"x", "y", "z", "t", *map(str, responses)}
        return tuple(symbol for symbol in self.formula.symbols if symbol.name in names)

    @cached_property
    def parameters(self) -> tuple[sp.Symbol, ...]:
        """In the declared order if all are declared, and otherwise in order of appearance."""
        variables = set(self.variables)
        found = {s.name: s for s in self.formula.symbols if s not in variables}
        order = self.declared_parameters if len(self.declared_parameters) == len(found) else found
        return tuple(found[name] for name in order)

    @cached_property
    def residuals(self) -> Program:
        """Right side minus left, for each equation."""
        return Program(self.definitions, tuple(equation.residual for equation in self.equations))

    def jacobian(self) -> Program:
        """∂r_i/∂p_k, with k running fastest."""
        return differentiate(self.residuals, self.parameters)

    def hessian(self) -> Program:
        """∂²r_i/∂p_k∂p_l, with l running fastest."""
        return differentiate(self.jacobian(), self.parameters)

    @cached_property
    def is_linear(self) -> bool:
        return is_linear(self.residuals, self.parameters)

    @cached_property
    def linear_parameters(self) -> tuple[sp.Symbol, ...]:
        """Parameters in which the residuals are jointly linear; no other can join them."""
        return linear_parameters(self.residuals, self.parameters)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        # Models are the keys of the compiler's cache, which every fit consults.
        return hash((self.formula, self.declared_parameters, self.declared_variables))

    def __str__(self) -> str:
        from symlsq.symbolic.printing import formula_text

        return formula_text(self.formula)

    def __repr__(self) -> str:
        return f"Model({str(self)!r})"
