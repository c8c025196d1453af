"""A user's table, with its columns found by the part that they play in an application."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from symlsq.applications.units import is_convertible, ratio
from symlsq.errors import OptionError, TableError
from symlsq.fitting.diagnoses import in_words
from symlsq.fitting.options import by_name
from symlsq.tables.column import Column
from symlsq.tables.headers import is_unit, title_and_unit
from symlsq.tables.heading import listed
from symlsq.tables.matching import match_columns
from symlsq.tables.memory import with_columns
from symlsq.tables.numbers import quoted
from symlsq.tables.options import ReadOptions
from symlsq.tables.reading import read_table
from symlsq.tables.spelling import is_value
from symlsq.tables.table import Table

# For each role, the other headers that mean it, in small letters and without a unit.
Roles = Mapping[str, Sequence[str]]

SIGMA: tuple[str, ...] = ("σ", "error", "err", "stderr", "std", "sd", "stdev", "uncertainty")
SIGMA += ("std_dev", "stddev", "std_error", "standard_deviation", "standard_error")


class SheetOptions(ReadOptions, total=False):
    """column: the header that plays each role, where the application would not know it."""

    column: Mapping[str, str | int] | None


def words_and_unit(header: str, whole: Sequence[str] = ()) -> tuple[str, str]:
    """A header as plain words, and its unit. The names in `whole` only seem to end in one.

    >>> words_and_unit("From point"), words_and_unit("dh_m"), words_and_unit("Sigma (mm)")
    (('from_point', ''), ('dh', 'm'), ('sigma', 'mm'))
    """
    title, unit = title_and_unit(header)
    words = re.findall(r"[^\W_]+", title)
    may_have_one = not unit and len(words) > 1 and "_".join(words).casefold() not in whole
    if may_have_one and (is_unit(words[-1]) or is_convertible(words[-1])):
        unit = words.pop()
    return "_".join(words).casefold(), unit


@dataclass(frozen=True, eq=False)
class Sheet:
    table: Table
    roles: Roles
    chosen: frozenset[str]  # the roles that the user has assigned
    options: ReadOptions

    def header(self, role: str) -> str | None:
        """The column that plays a role, if any does."""
        if role in self.chosen or role in self.table.fields:
            return role
        free = [name for name in self.table.names if name not in self.chosen]
        for alias in (role, *self.roles[role]):
            found = [name for name in free if words_and_unit(name, [alias])[0] == alias]
            if len(found) > 1:
                raise TableError(f"Which of {listed(found)} is {role}? Say --column {role}=HEADER.")
            if found:
                return found[0]
        return None

    def has(self, *roles: str) -> bool:
        return all(map(self.header, roles))

    def required(self, role: str) -> str:
        if header := self.header(role):
            return header
        raise TableError(
            f"No column gives {role}. The columns are {listed(self.table.names)}. "
            f"Name one {role}, or say --column {role}=HEADER.{self.table.header_hint}"
        )

    def labels(self, role: str) -> list[str]:
        return self.table.labels(self.required(role))

    def numbers(self, role: str, unit: str = "", header: str | None = None) -> Column:
        """A real column under its role's name. It is converted to `unit`, if one is asked for."""
        column = self.table.column(header or self.required(role))
        if column.is_complex:
            raise TableError(f"Column {quoted(column.name)} is complex; {role} must be real.")
        words, suffix = words_and_unit(column.name, self.roles[role])
        own = column.unit or suffix or (words if words == "hours" else "")
        factor = ratio(own, unit)
        if factor is None:
            raise TableError(
                f"Column {quoted(column.name)} is in {quoted(own)}, which cannot be turned into "
                f"{quoted(unit)}. Give {role} in that unit."
            )
        if factor == 1:
            return replace(column, name=role, unit=own)
        return Column(
            role,
            column.values * float(factor),
            unit,
            lambda rows: [value * factor for value in column.exact(rows)],
        )

    def lengths(self, *roles: str) -> dict[str, Column]:
        """Columns that belong together, in the unit of the first."""
        unit = self.numbers(roles[0]).unit
        return {role: self.numbers(role, unit) for role in roles}

    def errors(self, sigma: Any, unit: str = "") -> dict[str, Column]:
        """The column sigma, if errors are stated: as a header, as numbers or in the table."""
        if sigma is None and not self.has("sigma"):
            return {}
        if sigma is None or (isinstance(sigma, str) and not is_value(sigma)):
            column = self.numbers("sigma", unit, sigma)
        else:
            column = with_columns(self.table, {"sigma": sigma}).column("sigma")
        for row in np.flatnonzero(column.values <= 0).tolist():
            raise TableError(f"sigma must be positive, but is not in {self.table.place(row)}.")
        return {"sigma": column}

    def with_only(self, columns: Mapping[str, Any]) -> Table:
        """A table of these columns, whose rows keep their places in the user's file."""
        bare = replace(self.table, fields={}, repeated={}, remarks=self.table.notes)
        return replace(with_columns(bare, columns), has_header=True)


def read_sheet(data: Any, roles: Roles, **options: Unpack[SheetOptions]) -> Sheet:
    column = by_name(options.pop("column", None), "column")
    for role in column.keys() - roles.keys():
        raise OptionError(f"There is no role {quoted(role)}. The roles are {in_words([*roles])}.")
    reading: Any = options
    table = match_columns(read_table(data, **reading), [], column=column)
    return Sheet(table, roles, frozenset(column), reading)


def complete_rows(table: Table, least: int, what: str) -> np.ndarray:
    """Which rows have no gap, provided that there are enough of them."""
    complete = ~np.isnan([table.column(name).values for name in table.names]).any(axis=0)
    if complete.sum() < least:
        raise TableError(
            f"{what} needs at least {least} complete rows, but the table has {complete.sum()}."
        )
    return np.asarray(complete)


def sigma_of(table: Table) -> str | None:
    """What to tell `fit` about a table that `Sheet.errors` may have added to."""
    return "sigma" if "sigma" in table.fields else None


def left_out(table: Table, complete: np.ndarray) -> list[str]:
    """A note on the rows that have gaps, if there are any."""
    places = [table.place(row) for row in np.flatnonzero(~complete).tolist()]
    file = f" of {table.source.name}" if table.source else ""
    return [f"Left out, for a gap: {in_words(places)}{file}."] if places else []


def several(data: Any) -> list[Any]:
    """One table or a list of tables, as a list."""
    tables = list(data) if isinstance(data, list | tuple) else [data]
    if not tables:
        raise TableError("No table was given.")
    return tables


def sources(*tables: Table) -> tuple[Path, ...]:
    return tuple(table.source for table in tables if table.source)
