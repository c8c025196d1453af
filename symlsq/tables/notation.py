"""How one table writes its numbers and dates, and what a comma or a point means in a column."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from symlsq.errors import TableError
from symlsq.tables.column import Where
from symlsq.tables.numbers import quoted
from symlsq.tables.spelling import in_ascii, plain_number

OTHER_MARK = {".": ",", ",": "."}


@dataclass
class Notation:
    """The user's options, and what the table shows of itself.

    `separator` stands between a file's cells, and `sample` holds the cells of its first rows.
    `origins` fills as time columns are read, so that they all count from the same moment.
    """

    decimal: str | None = None
    date_order: str | None = None
    origin: str | None = None
    separator: str = ""
    sample: Sequence[str] = ()
    origins: dict[bool, str] = field(default_factory=dict)

    @property
    def usual_mark(self) -> str:
        """Semicolons separate cells in the countries where the comma is taken."""
        return "," if self.separator == ";" else "."


def evident_mark(sample: list[str], notation: Notation) -> str | None:
    """The decimal mark of a column, if the first rows leave no doubt of it."""
    if notation.decimal:
        return notation.decimal
    marks = list(proved_marks(sample) or proved_marks(notation.sample))
    if not marks and notation.separator == ",":
        return "."
    return marks[0] if len(marks) == 1 else None


def decimal_mark(cells: Sequence[str], notation: Notation, where: Where) -> str:
    """The decimal mark of a column. A cell such as 1,234 is read only on evidence."""
    if notation.decimal:
        return notation.decimal
    if notation.separator == "," and not any("," in "".join(c) for c in (cells, notation.sample)):
        return "."
    proofs = proved_marks(cells)
    if len(proofs) == 2:
        first, second = sorted(proofs.values())
        raise TableError(
            f"{where(second)}: {quoted(cells[second])} and the earlier {quoted(cells[first])} "
            "have different decimal marks. Correct one of them."
        )
    proved = next(iter(proofs), None)
    # With the mark proved, only a cell that holds the other one can be in doubt.
    suspect = OTHER_MARK[proved] if proved else ""
    doubtful = next((n for n, c in enumerate(cells) if suspect in c and _is_doubtful(c)), None)
    if doubtful is None:
        return proved or "."
    cell = in_ascii(cells[doubtful])
    if proved and any(suspect in c and _marks(c) == [proved] for c in cells):
        return proved  # 1,234 beside 1,234.5; beside 1.5 alone it may be a slip of the finger
    if not proved and (mark := _mark_from_table(cells, "," if "," in cell else ".", notation)):
        return mark
    raise TableError(
        f"{where(doubtful)}: {quoted(cell)} is {plain_number(cell, '.')} if the decimal mark is a "
        f"point, and {plain_number(cell, ',')} if it is a comma. "
        "Say which with --decimal . or --decimal ,"
    )


def _mark_from_table(cells: Sequence[str], written: str, notation: Notation) -> str | None:
    """The decimal mark of a column that proves none, from the other columns or from custom."""
    if any(OTHER_MARK[written] in cell and _is_doubtful(cell) for cell in cells):
        return None
    elsewhere = list(proved_marks(notation.sample))
    if elsewhere in ([written], [notation.usual_mark]):
        return elsewhere[0]
    # 950 beside 1.020 suggests thousands.
    hundreds = notation.separator and any(len(cell) == 3 and cell.isdigit() for cell in cells)
    return written if written == notation.usual_mark and not elsewhere and not hundreds else None


def _marks(cell: str) -> list[str]:
    return [mark for mark in ".," if plain_number(cell, mark) is not None]


def _is_doubtful(cell: str) -> bool:
    return not cell.isdigit() and len({plain_number(cell, mark) for mark in ".,"} - {None}) == 2


def proved_marks(cells: Sequence[str]) -> dict[str, int]:
    """For each decimal mark, the first cell that is a number with that mark only."""
    proofs: dict[str, int] = {}
    for mark, other in OTHER_MARK.items():
        for row, cell in enumerate(map(in_ascii, cells)):
            if (mark in cell or cell.count(other) > 1) and _marks(cell) == [mark]:
                proofs[mark] = row
                break
    return proofs
