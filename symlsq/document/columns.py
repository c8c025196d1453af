"""Sharing a line's width among a table's columns, so that no number is cut or squeezed."""

from collections.abc import Sequence

from rich.cells import cell_len

from symlsq.document.text import is_number

GAP = 2  # between columns


def fit_columns(rows: Sequence[Sequence[str]], width: int) -> list[dict[int, int]]:
    """The widths of the columns, by column number, for each part of the table.

    Words wrap within their cells. Columns that still do not fit continue in a further part.
    """
    columns = list(zip(*rows, strict=True))
    most = [max(map(cell_len, column)) for column in columns]
    has_room = sum(most) + GAP * (len(most) - 1) <= width
    least = most if has_room else [max(map(_least_width, column)) for column in columns]
    return [_narrowed({j: most[j] for j in part}, least, width) for part in _parts(least, width)]


def _least_width(cell: str) -> int:
    words = [cell] if is_number(cell) else cell.split()
    return max([*map(cell_len, words), min(cell_len(cell), 12)])


def _parts(least: list[int], width: int) -> list[list[int]]:
    """Runs of columns that fit side by side, each led by the first, which names the rows."""
    parts = [[0]] if least else []
    for column in range(1, len(least)):
        if len(parts[-1]) > 1 and sum(least[j] + GAP for j in parts[-1]) + least[column] > width:
            parts.append([0])
        parts[-1].append(column)
    return parts


def _narrowed(natural: dict[int, int], least: list[int], width: int) -> dict[int, int]:
    """Narrow the columns that can wrap; only when none can, fold the widest."""
    widths = {j: min(size, width) for j, size in natural.items()}
    for _ in range(sum(widths.values()) + GAP * (len(widths) - 1) - width):
        wrappable = [j for j, size in widths.items() if size > least[j]]
        widths[max(wrappable or widths, key=widths.__getitem__)] -= 1
    return widths
