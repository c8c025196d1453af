"""A column of numbers: doubles to compute with, and the exact values behind them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from symlsq.errors import TableError
from symlsq.tables.numbers import exact_number, quoted

Rows = slice | np.ndarray
ALL = slice(None)
# Names a row in a message.
Where = Callable[[int], str]


@dataclass(eq=False)
class Column:
    """`values` are float64 or complex128, with NaN in the gaps.

    `cells` fetches some rows as they were given (plain decimal text, integers, fractions), and
    is None where `values` lose nothing. A complex column keeps such cells in its two `parts`.
    """

    name: str
    values: np.ndarray
    unit: str = ""
    cells: Callable[[Rows], list] | None = None
    parts: tuple["Column", "Column"] | None = None
    notes: tuple[str, ...] = ()
    may_have_gaps: bool = True

    @property
    def label(self) -> str:
        """What to write on a figure's axis."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def is_complex(self) -> bool:
        return self.values.dtype.kind == "c"

    @property
    def is_binary(self) -> bool:
        """Whether `values` are the data themselves, and not roundings of them."""
        return self.cells is None and self.parts is None

    @property
    def real(self) -> "Column":
        if not self.is_complex:
            return self
        cells = self.parts[0].cells if self.parts else None
        return Column(f"Re {self.name}", self.values.real, self.unit, cells)

    @property
    def imag(self) -> "Column":
        cells = self.parts[1].cells if self.parts else None
        return Column(f"Im {self.name}", self.values.imag, self.unit, cells)

    def exact(self, rows: Rows = ALL) -> list[Fraction]:
        """The exact values of a real column, in rows that have no gap."""
        values = self.values[rows]
        if self.is_complex or np.isnan(values).any():
            fault = "is complex" if self.is_complex else "has a gap"
            raise TableError(f"Column {quoted(self.name)} {fault}; real numbers are needed here.")
        if self.cells is None:
            return [Fraction(value) for value in values.tolist()]
        return [exact_number(cell) for cell in self.cells(rows)]

    def last_place(self) -> np.ndarray:
        """One unit in each cell's last printed digit, or the doubles' spacing if unprinted."""
        if self.is_complex:
            return np.maximum(self.real.last_place(), self.imag.last_place())
        places = np.spacing(np.abs(self.values))
        for row, cell in enumerate(self.cells(ALL) if self.cells else ()):
            if isinstance(cell, str | Decimal) and "/" not in str(cell):
                exponent = Decimal(cell).as_tuple().exponent
                if isinstance(exponent, int):
                    places[row] = float(f"1e{exponent}")
        return places

    def take(self, rows: Rows) -> "Column":
        """The same column, in the given rows only."""
        taken = replace(self, values=self.values[rows])
        if cells := self.cells:
            chosen = np.arange(*rows.indices(len(self.values))) if isinstance(rows, slice) else rows
            taken.cells = lambda some: cells(chosen[some])
        if self.parts:
            taken.parts = (self.parts[0].take(rows), self.parts[1].take(rows))
        return taken


def is_decimal_text(cells: Sequence) -> bool:
    """Whether NumPy can read these cells."""
    return set(map(type, cells)) <= {str} and "/" not in "".join(cells)


def pick(cells: Sequence, rows: Rows) -> list:
    """Index a list as one would an array."""
    return list(cells[rows]) if isinstance(rows, slice) else [cells[row] for row in rows.tolist()]
