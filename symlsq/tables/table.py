"""A table: named columns, each turned into numbers when it is first used."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from symlsq.tables.column import ALL, Column, Rows, Where
from symlsq.tables.headers import title_and_unit
from symlsq.tables.heading import Heading
from symlsq.tables.numbers import quoted

_NO_ROWS = np.empty(0, dtype=np.intp)


@dataclass(eq=False)
class Field:
    """A column that may never be used: how to get its numbers, and how to get its text."""

    parse: Callable[[], Column]
    labels: Callable[[Rows], list[str]]
    parsed: Column | None = None

    def column(self) -> Column:
        if self.parsed is None:
            self.parsed = self.parse()
        return self.parsed

    def take(self, rows: np.ndarray) -> "Field":
        return Field(
            lambda: self.column().take(rows),
            lambda some: self.labels(rows[some]),
        )


@dataclass(frozen=True, eq=False)
class Table:
    """`lines` numbers the rows as the user would, and `row_word` is what the user calls them.

    `repeated` holds the headers that several columns share, with the names that they got instead.
    `header_hint` ends a message about a missing column, where the wrong line may be the header.
    """

    fields: Mapping[str, Field] = field(repr=False)
    lines: range | np.ndarray = field(repr=False)
    row_word: str = "row"
    source: Path | None = None
    remarks: tuple[str, ...] = ()
    has_header: bool = True
    header_hint: str = ""
    repeated: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    origins: Mapping[bool, str] = field(default_factory=dict)
    index: Any = field(default=None, repr=False)  # pandas' labels of the rows

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.fields)

    @property
    def heading(self) -> Heading:
        first: dict[Field, str] = {}
        header_of = tuple(map(first.setdefault, self.fields.values(), self.fields))
        repeated = tuple(self.repeated.items())
        return Heading(tuple(self.fields), header_of, self.has_header, self.header_hint, repeated)

    @property
    def rows(self) -> int:
        return len(self.lines)

    @property
    def notes(self) -> tuple[str, ...]:
        """How the table, and the columns used so far, were read: sentences for the report."""
        used = (each.parsed for each in self.fields.values() if each.parsed)
        return tuple(dict.fromkeys([*self.remarks, *(n for column in used for n in column.notes)]))

    @property
    def origin(self) -> str | None:
        """Whence the time columns used so far count. As `origin=`, it reads more rows alike."""
        return next(iter(self.origins.values()), None)

    def column(self, name: str) -> Column:
        return self.field(name).column()

    def labels(self, name: str) -> list[str]:
        """A column's cells as text, for names of points, groups and dates."""
        return self.field(name).labels(ALL)

    def field(self, name: str) -> Field:
        if name not in self.fields:
            raise self.heading.missing(name)
        return self.fields[name]

    def place(self, row: int) -> str:
        """Where the user finds a row, such as "line 12"."""
        return f"{self.row_word} {self.lines[row]}"

    def take(self, rows: Rows | Sequence[int]) -> "Table":
        """The given rows, which remember their places."""
        if isinstance(rows, slice):
            chosen = np.arange(*rows.indices(self.rows))
        else:
            chosen = np.asarray(rows)
            chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.intp)
        if isinstance(self.lines, range):
            lines = self.lines.start + np.where(chosen < 0, chosen + self.rows, chosen)
        else:
            lines = self.lines[chosen]
        fields = {name: each.take(chosen) for name, each in self.fields.items()}
        return replace(self, fields=fields, lines=lines, remarks=self.notes, index=None)

    def renamed(self, headers: Mapping[str, str]) -> "Table":
        """The table, with the column of each header also reachable under a name."""
        if not headers:
            return self
        fields = {**self.fields, **{name: self.fields[header] for name, header in headers.items()}}
        notes = [f"{name} is the column {quoted(header)}." for name, header in headers.items()]
        return replace(self, fields=fields, remarks=(*self.remarks, *notes))

    def complete(self, names: Iterable[str]) -> tuple["Table", np.ndarray]:
        """The rows with no gap in the named columns, and the indices of the other rows."""
        gaps = None
        for column in map(self.column, names):
            if column.may_have_gaps:
                gaps = np.isnan(column.values) if gaps is None else gaps | np.isnan(column.values)
        if gaps is None or not gaps.any():
            return self, _NO_ROWS
        return self.take(~gaps), np.flatnonzero(gaps)


def lazy_field(
    header: str,
    unit: str,
    parse: Callable[[str, Where], Column],
    labels: Callable[[Rows], list[str]],
    place: Where,
) -> Field:
    """A field whose `parse` gets the column's title, and a way to name a cell in a message."""

    def titled() -> Column:
        title, bracketed = title_and_unit(header)
        column = parse(title, lambda row: f"Column {quoted(header)}, {place(row)}")
        column.unit = column.unit or bracketed or unit
        return column

    return Field(titled, labels)
