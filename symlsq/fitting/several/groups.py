"""Several data sets in one table: each parameter that is not shared gets a value for each group."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from symlsq.errors import LimitError, OptionError, TableError
from symlsq.numeric.arithmetic import Array
from symlsq.symbolic.limits import MAX_PARAMETERS
from symlsq.symbolic.model import Model
from symlsq.symbolic.statements import Definition, Formula
from symlsq.tables.heading import listed
from symlsq.tables.memory import with_columns
from symlsq.tables.numbers import quoted
from symlsq.tables.table import Table

# The column that numbers each row's group.
GROUP = sp.Symbol("the group")


@dataclass(frozen=True)
class Groups:
    """`model` is the one that the user wrote. In the group "A", its `own` a is called a_A."""

    column: str
    labels: tuple[str, ...]
    model: Model
    own: tuple[str, ...]

    def names(self, name: str) -> list[str]:
        """What a parameter, or a quantity derived from one, is called in each group."""
        return [f"{name}_{suffix}" for suffix in _suffixes(self.labels)]

    def spread(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """A value given for `a` serves each group that has none of its own."""
        general = {n: values[name] for name in self.own if name in values for n in self.names(name)}
        return general | {name: value for name, value in values.items() if name not in self.own}

    def numbered(self, table: Table) -> Table:
        """The table with the column GROUP, which has a gap where the label is blank."""
        numbers = {"": np.nan} | {label: float(k) for k, label in enumerate(self.labels)}
        cells = labels_of(table, self.column)
        for label in set(cells) - numbers.keys():
            raise TableError(f"There is no group {quoted(label)}, only {listed(self.labels)}.")
        return with_columns(table, {GROUP.name: np.array([numbers[cell] for cell in cells])})

    def rows(self, table: Table) -> list[Array]:
        """The indices of each group's rows, in a numbered table."""
        numbers = table.column(GROUP.name).values
        for row in np.flatnonzero(np.isnan(numbers))[:1]:
            raise TableError(f"The group is missing on {table.place(row)}.")
        numbers = numbers.astype(int)
        ends = np.cumsum(np.bincount(numbers, minlength=len(self.labels)))
        return np.split(np.argsort(numbers, kind="stable"), ends[:-1])


def labels_of(table: Table, column: str) -> list[str]:
    """The number 2 is one label, whether it is written 2 or 2.0."""
    cells = table.labels(column)
    tidy = {cell: re.sub(r"^([+-]?\d+)\.0+$", r"\1", cell.strip()) for cell in set(cells)}
    return [tidy[cell] for cell in cells]


@lru_cache(maxsize=64)
def _suffixes(labels: tuple[str, ...]) -> tuple[str, ...]:
    """The labels as parts of names that a formula can use."""
    found: dict[str, None] = {}
    for label in labels:
        signed = re.sub(r"^-|-$", "minus", label).replace("+", "plus")
        suffix = re.sub(r"\W+", "_", signed).strip("_") or "group"
        while suffix in found:
            suffix += "_"
        found[suffix] = None
    return tuple(found)


def find_groups(model: Model, table: Table, column: str, shared: Collection[str]) -> Groups:
    """The groups of the given rows, in order of appearance."""
    parameters = [symbol.name for symbol in model.parameters]
    for name in set(shared) - set(parameters):
        raise OptionError(f"{name} cannot be shared: the parameters are {listed(parameters)}.")
    labels = tuple(label for label in dict.fromkeys(labels_of(table, column)) if label)
    if not labels:
        raise TableError(f"The column {quoted(column)} names no group.")
    return Groups(column, labels, model, tuple(name for name in parameters if name not in shared))


@lru_cache(maxsize=64)
def joint_model(groups: Groups) -> Model:
    """One model for all rows, in which a := Σ a_k·[group = k]. What was linear stays linear."""
    model = groups.model
    if len(groups.own) * len(groups.labels) > MAX_PARAMETERS:
        raise LimitError(
            f"{len(groups.labels):,} groups pass the limit of {MAX_PARAMETERS:,} parameters."
        )
    indicators = [
        Definition(sp.Dummy(), sp.Piecewise((1, sp.Eq(GROUP, k)), (0, True)))
        for k in range(len(groups.labels))
    ]
    selections, parameters = [], []
    for symbol in model.parameters:
        if symbol.name not in groups.own:
            parameters.append(symbol)
            continue
        values = [sp.Symbol(name) for name in groups.names(symbol.name)]
        terms = (value * each.symbol for value, each in zip(values, indicators, strict=True))
        selections.append(Definition(symbol, sp.Add(*terms)))
        parameters += values
    symbols = (*model.variables, GROUP, *parameters)
    names = [str(each) for each in (*symbols, *(q.symbol for q in model.definitions))]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise OptionError(f"{twice} would name both a group's parameter and something else.")
    formula = Formula((*indicators, *selections, *model.definitions), model.equations, symbols)
    return Model(formula, variables=[*model.variables, GROUP])
