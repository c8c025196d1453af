"""A problem: a model that has met its table."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from symlsq.fitting.objective import Objective, objective_of
from symlsq.fitting.weighting.weights import Errors
from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Array, quietly
from symlsq.numeric.extended import EXTENDED
from symlsq.symbolic.complexes import part_names
from symlsq.symbolic.model import Model
from symlsq.tables.column import ALL, Column, Rows, is_decimal_text
from symlsq.tables.table import Table

if TYPE_CHECKING:
    from symlsq.fitting.several.groups import Groups
    from symlsq.fitting.weighting.correlated import Covariance

# A value as the user gave it: a float stands for its binary value.
Given = Fraction | float


class Irrational(Fraction):
    """Fifty digits of a constant such as pi. A proof needs the `expression` itself."""

    expression: sp.Expr


# Up to this many entries in [J | r], high precision costs too little to be worth avoiding.
SMALL_CELLS = 20_000
# Factoring a covariance matrix takes the cube of the rows.
SMALL_CORRELATED_ROWS = 40
_ONE = np.float64(1)


@dataclass(frozen=True, eq=False)
class Problem:
    """`start` and `bounds` go by the objective's real unknowns; a missing start is None."""

    model: Model
    errors: Errors
    objective: Objective
    table: Table | None  # the rows that are used
    left_out: tuple[str, ...]  # the places of the others
    columns: tuple[Column, ...]
    complex_names: frozenset[str]
    fixed: Mapping[str, Given]  # by the objective's real fixed values
    start: tuple[Given | None, ...]
    bounds: tuple[Sequence[Given], Sequence[Given]] | None
    covariance: "Covariance | None" = None
    groups: "Groups | None" = None
    derived: Mapping[str, sp.Expr] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # as the user gave them

    @property
    def rows(self) -> int:
        return 1 if self.table is None else len(self.table.lines)

    @property
    def residual_count(self) -> int:
        return self.rows * len(self.objective.residuals.outputs)

    @cached_property
    def counts(self) -> Array:
        """How many times each row occurred."""
        from symlsq.fitting.checking import values_of

        counts = self.errors.counts
        return np.ones(self.rows) if counts is None else values_of(counts, self.table)

    @property
    def observations(self) -> int:
        """The number of real residuals, each as often as its row occurred."""
        if self.errors.counts is None:
            return self.residual_count
        return self._total_count * len(self.objective.residuals.outputs)

    @cached_property
    def _total_count(self) -> int:
        return int(self.counts.sum())

    @property
    def fixed_names(self) -> frozenset[str]:
        names = (p.name for p in self.model.parameters) if self.fixed else ()
        return frozenset(name for name in names if self.parts(name)[0] in self.fixed)

    def with_errors(self, errors: Errors) -> "Problem":
        """The same model on the same rows, under errors that use no other columns."""
        if errors == self.errors:
            return self
        objective = objective_of(self.model, errors, self.complex_names, self.fixed_names)
        covariance = self.covariance if errors.is_correlated else None
        return self.with_objective(objective, errors=errors, covariance=covariance)

    def with_objective(self, objective: Objective, **changes: Any) -> "Problem":
        """Other residuals, with the columns and the fixed values that they take."""
        table: Any = changes.get("table", self.table)
        fixed = changes.pop("fixed", self.fixed)
        columns = tuple(real_column(table, symbol.name) for symbol in objective.columns)
        fixed = {symbol.name: fixed[symbol.name] for symbol in objective.fixed}
        return replace(self, objective=objective, columns=columns, fixed=fixed, **changes)

    def without_loss(self) -> "Problem":
        return self._without_loss if self.errors.loss else self

    @cached_property
    def _without_loss(self) -> "Problem":
        return self.with_errors(self.errors._replace(loss=None))

    @property
    def is_convex(self) -> bool:
        """Whether the only place without a slope is the lowest."""
        loss = self.errors.loss
        return (self.without_loss() if loss and loss.is_convex else self).objective.is_linear

    @property
    def needs_ordinary_fit(self) -> bool:
        """Whether a poor start is better mended under plainer errors first."""
        return self.errors.is_special and not self.objective.is_linear

    def ordinary(self) -> "Problem":
        """The fit with no more than a weight for each row."""
        return self.with_errors(self.errors._replace(sigma_x=(), loss=None, is_correlated=False))

    @property
    def names(self) -> list[str]:
        return self.objective.names

    def parts(self, name: str) -> tuple[str, ...]:
        """The names of the real numbers that make up a parameter."""
        return part_names(name) if name in self.complex_names else (name,)

    @property
    def is_small(self) -> bool:
        if self.covariance and self.rows > SMALL_CORRELATED_ROWS:
            return False
        return self.residual_count * (len(self.start) + 1) <= SMALL_CELLS

    def inputs(self, arithmetic: Arithmetic, rows: Rows = ALL) -> list[Any]:
        """What follows the unknowns on a tape: the fixed values, and the columns in `rows`."""
        columns = [numbers_of(column, rows, arithmetic) for column in self.columns]
        return [*map(arithmetic.number, self.fixed.values()), *columns]

    def count(self, rows: Rows) -> int:
        return len(range(self.rows)[rows] if isinstance(rows, slice) else rows)

    def limits(self, arithmetic: Arithmetic) -> tuple[Array, Array] | None:
        return self.bounds and (arithmetic.array(self.bounds[0]), arithmetic.array(self.bounds[1]))

    def sample(self, size: int) -> "Problem":
        """The same problem on `size` rows or fewer: one at random from each stretch of rows."""
        if self.table is None or self.rows <= size or self.covariance:
            return self
        return self.take(spread_rows(self.rows, size))

    def take(self, rows: Array) -> "Problem":
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, table=self.table and self.table.take(rows), columns=columns)

    @property
    def _stride(self) -> int:
        return 1 + self.rows // 4096

    @quietly
    def measured_sides(self) -> Sequence[Any]:
        """Their weighted values on evenly spaced rows, a few thousand at most."""
        if not (tape := self.objective.response_tape).results:
            return ()
        inputs = self.inputs(DOUBLE, slice(None, None, self._stride))
        return tape.run([_ONE] * len(self.start) + inputs, DOUBLE)

    @cached_property
    def response(self) -> float:
        """The squared norm of the measured sides, roughly."""
        total = 0.0
        for side in self.measured_sides():
            total += float(np.vdot(side, side)) * self._stride
        return total if total < np.inf else 0.0


def spread_rows(rows: int, size: int) -> Array:
    """One row at random from each of `size` stretches. Even steps could alias a frequency."""
    edges = np.linspace(0, rows, size + 1).astype(int)
    # Python's generator is loaded already, and NumPy's takes longer to load than a sample to fit.
    draws = np.frombuffer(random.Random(0).randbytes(4 * size), "<u4")
    return edges[:-1] + draws % np.diff(edges)


def real_column(table: Table, name: str) -> Column:
    """A column, or the part of a complex one that "Re z" or "Im z" names."""
    if name in table.fields:
        return table.column(name)
    part, _, whole = name.partition(" ")
    return table.column(whole).real if part == "Re" else table.column(whole).imag


def numbers_of(column: Column, rows: Rows, arithmetic: Arithmetic) -> Array:
    """A real column's exact values, rounded once into `arithmetic`."""
    if arithmetic is DOUBLE:
        return column.values[rows]
    if arithmetic is EXTENDED and column.cells and is_decimal_text(cells := column.cells(rows)):
        return np.array(cells, EXTENDED.dtype)
    return arithmetic.array(column.values[rows] if column.is_binary else column.exact(rows))
