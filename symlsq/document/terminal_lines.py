"""Fitting styled text and tables to the terminal's width. Nothing is ever cut off."""

from collections.abc import Sequence
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text as Styled

from symlsq.document.columns import GAP, fit_columns
from symlsq.document.progress import progress

Cell = str | Styled

_ALIGN = {"l": 0.0, "c": 0.5, "r": 1.0}


@cache
def _console() -> Console:
    return Console(force_jupyter=False)


def wrap(text: Styled, width: int) -> list[Styled]:
    if text.cell_len <= width:
        return [text]
    lines = list(text.wrap(_console(), max(width, 2), overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines


def hanging(mark: Styled, lines: Sequence[Styled], repeat: bool = False) -> list[Styled]:
    """The lines indented, with the mark before the first of them, or before all."""
    blank = mark if repeat else " " * mark.cell_len
    return [Styled.assemble(blank if n else mark, line) for n, line in enumerate(lines)]


def table_lines(
    header: list[Styled], rows: list[list[Cell]], align: str, width: int
) -> list[Styled]:
    """Words wrap within their cells. Columns that still do not fit continue in a table below."""
    if header:
        rows = [[*header, *[""] * (len(align) - len(header))], *rows]
    lines: list[Styled] = []
    parts = fit_columns([list(map(str, row)) for row in rows], width)
    with progress("Laying out a table", len(parts) * len(rows)) as advance:
        for widths in parts:
            sizes, sides = [*widths.values()], [align[j] for j in widths]
            lines.append(Styled())
            for number, row in enumerate(rows):
                cells = [row[j] for j in widths]
                lines += _plain_row(cells, sizes, sides) or _row(cells, sizes, sides)
                if header and number == 0:
                    lines.append(Styled((" " * GAP).join("─" * size for size in sizes), "dim"))
                advance()
    return lines[1:]


def _plain_row(cells: list[Cell], widths: list[int], align: list[str]) -> list[Styled] | None:
    """Most rows of a long table have no style and need no wrapping, which Rich is slow at."""
    line = ""
    for cell, size, side in zip(cells, widths, align, strict=True):
        if not isinstance(cell, str) or (spare := size - cell_len(cell)) < 0:
            return None
        left = int(spare * _ALIGN[side])
        line += " " * left + cell + " " * (spare - left + GAP)
    return [Styled(line)]


def _row(row: list[Cell], widths: list[int], align: list[str]) -> list[Styled]:
    cells = (Styled(cell) if isinstance(cell, str) else cell for cell in row)
    wrapped = [wrap(cell, size) for cell, size in zip(cells, widths, strict=True)]
    lines = [Styled() for _ in range(max(map(len, wrapped)))]
    for parts, size, side in zip(wrapped, widths, align, strict=True):
        for number, line in enumerate(lines):
            part = parts[number] if number < len(parts) else Styled()
            spare = size - part.cell_len
            left = int(spare * _ALIGN[side]) if len(parts) == 1 else 0
            line.append(" " * left).append(part).append(" " * (spare - left + GAP))
    return lines
