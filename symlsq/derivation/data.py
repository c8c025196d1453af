"""Exact data for a derivation: a table, columns of symbols, or a rule in j."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import sympy as sp

from symlsq.derivation import limits
from symlsq.derivation.sizes import check_formula
from symlsq.errors import LimitError, OptionError, TableError
from symlsq.symbolic.model import Model
from symlsq.symbolic.parser import parse_expression
from symlsq.tables.column import Column
from symlsq.tables.heading import listed
from symlsq.tables.numbers import exact_number, quoted
from symlsq.tables.table import Table

INDEX, COUNT = sp.symbols("j N")


@dataclass(frozen=True)
class Data:
    """Each column's cells; or, if the number of rows is a symbol, each column's rule in j and N."""

    columns: dict[str, Any]
    rows: int | sp.Symbol
    table: Table | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_rule(self) -> bool:
        return isinstance(self.rows, sp.Symbol)

    @property
    def source(self) -> Path | None:
        return self.table.source if self.table else None

    def cells(self, name: str) -> list[sp.Expr]:
        return [self.columns[name]] if self.is_rule else self.columns[name]

    def _others(self, name: str) -> Iterable[sp.Expr]:
        return (cell for cell in self.cells(name) if not cell.is_Rational)

    @property
    def symbols(self) -> set[sp.Symbol]:
        found = {s for name in self.columns for c in self._others(name) for s in c.free_symbols}
        return found - {INDEX, COUNT} if self.is_rule else found

    def complex_columns(self, is_declared: bool) -> set[str]:
        """Symbols count as real, unless they or some cells are complex, or that `is_declared`."""
        is_complex = is_declared or any(s.is_complex and not s.is_real for s in self.symbols)
        is_complex = is_complex or any(c.has(sp.I) for n in self.columns for c in self._others(n))
        unreal = [sp.I, *(s for s in self.symbols if not s.is_real)] if is_complex else []
        return {name for name in self.columns if any(c.has(*unreal) for c in self._others(name))}

    def place(self, row: int) -> str:
        return self.table.place(row) if self.table else f"row {row + 1}"


def is_symbolic(data: Any) -> bool:
    """Whether `data` is a mapping that holds a rule, or cells that no table can."""
    if not isinstance(data, Mapping):
        return False
    if any(isinstance(column, str | sp.Expr) for column in data.values()):
        return True
    lists = (c for c in data.values() if isinstance(c, Iterable) and not hasattr(c, "dtype"))
    arrays = (c for c in data.values() if getattr(c, "dtype", None) == "object")
    cells = (cell for column in (*lists, *arrays) for cell in column)
    return any(isinstance(cell, sp.Expr) and not cell.is_Number for cell in cells)


def from_table(table: Table, names: Iterable[str]) -> Data:
    names = list(names)
    complete, gaps = table.complete(names)
    if not complete.rows:
        raise TableError(f"No row of the table has a number in each of {listed(names)}.")
    if complete.rows > limits.MAX_PRODUCTS // 3:
        raise LimitError(
            f"The table has {complete.rows:,} rows; exact arithmetic takes at most "
            f"{limits.MAX_PRODUCTS // 3:,}. Use fit."
        )
    columns = {name: _exact(complete.column(name)) for name in names}
    notes = complete.notes
    if len(gaps):
        places = ", ".join(map(table.place, gaps[:5])) + (", …" if len(gaps) > 5 else "")
        notes += (f"Left out for missing values: {places}.",)
    return Data(columns, complete.rows, complete, notes)


def _exact(column: Column) -> list[sp.Expr]:
    real = [sp.Rational.from_coprime_ints(*x.as_integer_ratio()) for x in column.real.exact()]
    if not column.is_complex:
        return real
    return [x + sp.I * sp.Rational(y) for x, y in zip(real, column.imag.exact(), strict=True)]


def from_symbols(data: Mapping[Any, Any], names: Iterable[str], rows: Any) -> Data:
    given = {str(name): column for name, column in data.items()}
    columns: dict[str, Any] = {}
    for name in names:
        if name not in given:
            raise TableError(
                f"There is no column {quoted(name)}. The columns are {listed([*given])}."
            )
        is_list = isinstance(given[name], Iterable) and not isinstance(given[name], str)
        columns[name] = [*map(exact_cell, given[name])] if is_list else exact_cell(given[name])
    rules = {name: rule for name, rule in columns.items() if not isinstance(rule, list)}
    rows = _count(
        rows, {len(cells) for cells in columns.values() if isinstance(cells, list)}, rules
    )
    for name, rule in rules.items():
        rule = rule.xreplace(
            {s: sp.Symbol(s.name) for s in rule.free_symbols if s.name in ("j", "N")}
        )
        if isinstance(rows, sp.Symbol):
            columns[name] = rule.xreplace({rows: COUNT})
        else:
            columns[name] = [rule_at(rule, j + 1, rows) for j in range(rows)]
    if len(rules) == len(columns) and not any(
        s.name == "j" for r in rules.values() for s in r.free_symbols
    ):
        raise TableError("No column depends on j, the number of the row: write a rule such as j^2.")
    return Data(columns, rows)


def rule_at(rule: sp.Expr, j: int, rows: int) -> sp.Expr:
    values = {INDEX: sp.Integer(j), COUNT: sp.Integer(rows)}
    for call in sorted(rule.atoms(sp.Pow, sp.gamma), key=sp.count_ops):
        size = call.args[-1].xreplace(values)
        if size.is_Rational and abs(size) > limits.MAX_RULE_EXPONENT:
            raise LimitError(f"An exponent in a rule may be at most {limits.MAX_RULE_EXPONENT:,}.")
    value = rule.xreplace(values)
    if value.has(sp.zoo, sp.nan, sp.oo, -sp.oo):
        raise TableError(f"The rule {rule} has no finite value at j = {j}.")
    return value


def _count(rows: Any, lengths: set[int], rules: dict[str, sp.Expr]) -> int | sp.Symbol:
    if rows is None and not lengths:
        own = (s for rule in rules.values() for s in rule.free_symbols if s.name == "N")
        return next(own, COUNT)
    if isinstance(rows, sp.Symbol) and not lengths:
        return rows
    if rows is not None and not isinstance(rows, Integral):
        raise OptionError(f"rows must be a whole number, not {quoted(rows)}.")
    lengths |= set() if rows is None else {int(rows)}
    if len(lengths) > 1:
        raise TableError(f"The columns differ in length: {sorted(lengths)}.")
    (length,) = lengths
    if length < 1:
        raise TableError("The data have no rows.")
    if length > limits.MAX_SYMBOLIC_ROWS:
        raise LimitError(
            f"Symbolic data and rules may have {limits.MAX_SYMBOLIC_ROWS} rows, not {length:,}."
        )
    return length


def exact_cell(value: Any) -> sp.Expr:
    """Formula text, a SymPy expression or a number, exactly."""
    if isinstance(value, str):
        value = parse_expression(value)
    if isinstance(value, sp.Expr):
        if value.has(sp.zoo, sp.nan, sp.oo, -sp.oo):
            raise TableError(f"{value} is not a finite value.")
        check_formula((), [value], is_written_out=True)
        return Model(value).equations[0].right
    if isinstance(value, complex):
        return exact_cell(value.real) + sp.I * exact_cell(value.imag)
    return sp.Rational(exact_number(value))
