"""A file's bytes as a table."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from charset_normalizer import from_bytes

from symlsq.errors import OptionError, TableError
from symlsq.tables.body import data_rows
from symlsq.tables.cells import column_of_cells
from symlsq.tables.column import Column, Rows, Where, pick
from symlsq.tables.delimited import split_text
from symlsq.tables.grid import Grid, Row
from symlsq.tables.headers import distinct_names, tidy
from symlsq.tables.heading import listed
from symlsq.tables.layout import SAMPLE_ROWS, Layout, find_layout
from symlsq.tables.notation import Notation, evident_mark
from symlsq.tables.options import ReadOptions
from symlsq.tables.spelling import is_gap
from symlsq.tables.table import Table, lazy_field
from symlsq.tables.workbooks import SIGNATURES, read_sheet

if TYPE_CHECKING:
    from symlsq.tables.splitting import Body

# From this many characters on, loading Arrow costs less than it saves.
BULK_SIZE = 1_500_000

# How to parse a column, and how to get its text.
Access = tuple[Callable[[str, Where], Column], Callable[[Rows], list[str]]]


def table_in_bytes(data: bytes, notation: Notation, options: ReadOptions) -> Table:
    sheet, header = options.get("sheet"), options.get("header")
    if data.startswith(SIGNATURES):
        grid, notes = read_sheet(data, sheet, notation.decimal)
        return _cell_by_cell(grid, header, notation, notes)
    if sheet is not None:
        raise OptionError("The file is not a workbook, so it has no sheet to choose.")
    text = _decoded(data)
    table = (
        _in_bulk(text, _in_utf_8(text, data), header, notation) if len(text) >= BULK_SIZE else None
    )
    return table or _cell_by_cell(split_text(text, notation.decimal), header, notation, [])


def _decoded(data: bytes) -> str:
    # The library scores readings as prose, which a table is not: valid UTF-8 is always meant.
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    best = max(readings, key=lambda reading: reading.encoding == "utf_8", default=None)
    if best is None:
        raise TableError("The file is neither a workbook nor text in UTF-8, UTF-16 or cp1252.")
    text = str(best)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _in_utf_8(text: str, data: bytes) -> bytes:
    """Most large files are that already, and a copy would take as long as to split them."""
    return (
        data if text.isascii() and len(text) == len(data) and b"\r" not in data else text.encode()
    )


def _cell_by_cell(grid: Grid, header: int | None, notation: Notation, notes: list[str]) -> Table:
    layout = find_layout(grid, header)
    _take_notice(notation, grid, layout)
    rows, left_out = data_rows(grid, layout)
    if not rows:
        but = f", only comments ({grid.places(grid.comments)})" if grid.comments else ""
        raise TableError(f"The table has no rows of data{but}.")

    def access(position: int) -> Access:
        def parse(name: str, where: Where) -> Column:
            return column_of_cells(name, [row.cell(position) for row in rows], notation, where)

        return parse, lambda some: [row.cell(position) for row in pick(rows, some)]

    lines = np.array([row.line for row in rows])
    columns = {n: access(n) for n in _kept_columns(layout, rows)}
    return _table(columns, lines, grid, layout, notation, notes + left_out)


def _in_bulk(text: str, data: bytes, header: int | None, notation: Notation) -> Table | None:
    from symlsq.tables.splitting import find_body, plain_numbers

    end = 0
    for _ in range(SAMPLE_ROWS + (header or 0)):
        end = text.find("\n", end) + 1
        if not end:
            return None
    head = split_text(text[:end], notation.decimal)
    layout = find_layout(head, header)
    if (body := find_body(data, head, layout)) is None:
        return None
    _take_notice(notation, head, layout)
    samples = ([row.cell(n) for row in head.rows[layout.start :]] for n in range(layout.width))
    is_numeric = layout.numeric == set(range(layout.width))
    has_points = is_numeric and all(evident_mark(each, notation) == "." for each in samples)
    if values := has_points and plain_numbers(body):
        rows, columns = len(values[0]), _parsed_already(values, body)
    else:
        from symlsq.tables import bulk

        cells = bulk.cells_in_bulk(body)
        if cells is None or not bulk.is_regular(cells, head, layout):
            return None
        rows, columns = (
            len(cells[0]),
            {
                n: (partial(bulk.column_in_bulk, column, notation), partial(bulk.texts, column))
                for n, column in enumerate(cells)
                if (layout.header and layout.header.cell(n)) or bulk.longest(column)
            },
        )
    first = head.rows[layout.start].line
    return _table(columns, range(first, first + rows), head, layout, notation, [])


def _parsed_already(values: list[np.ndarray], body: "Body") -> dict[int, Access]:
    """Few fits need the cells' text, so the file is split again only for those."""

    @cache
    def cells() -> Any:
        from symlsq.tables.bulk import cells_in_bulk

        return cells_in_bulk(body)

    def access(position: int) -> Access:
        def text(rows: Rows) -> list[str]:
            from symlsq.tables.bulk import texts

            return texts(cells()[position], rows)

        return lambda name, _: Column(name, values[position], cells=text, may_have_gaps=False), text

    return {position: access(position) for position in range(len(values))}


def _take_notice(notation: Notation, grid: Grid, layout: Layout) -> None:
    first_rows = grid.rows[layout.start : layout.start + SAMPLE_ROWS]
    notation.separator = grid.separator
    notation.sample = [c for r in first_rows for n, c in enumerate(r.cells) if n in layout.numeric]


def _kept_columns(layout: Layout, rows: list[Row]) -> list[int]:
    """The positions of the columns that have a name or a cell."""
    empty = {n for n in range(layout.width) if not (layout.header and layout.header.cell(n))}
    for row in rows:
        if not empty:
            break
        empty.difference_update(n for n, cell in enumerate(row.cells) if cell)
    return [n for n in range(layout.width) if n not in empty]


def _table(
    columns: dict[int, Access],
    lines: range | np.ndarray,
    grid: Grid,
    layout: Layout,
    notation: Notation,
    notes: list[str],
) -> Table:
    header, units = layout.header or Row(0, []), layout.units or Row(0, [])
    names, repeated = distinct_names([tidy(header.cell(n)) for n in columns])

    def place(row: int) -> str:
        return f"{grid.row_word} {lines[row]}"

    fields = {
        name: lazy_field(name, _bare_unit(units.cell(position)), parse, labels, place)
        for name, (position, (parse, labels)) in zip(names, columns.items(), strict=True)
    }
    hint = f" If the names are on another {grid.row_word}, give its number with --header."
    return Table(
        fields,
        lines,
        grid.row_word,
        remarks=(*_notes_on_layout(grid, layout, names), *notes),
        has_header=layout.header is not None,
        header_hint=hint if layout.start > 1 or not layout.header else "",
        repeated=repeated,
        origins=notation.origins,
    )


def _bare_unit(cell: str) -> str:
    unit = tidy(cell[1:-1] if cell[:1] + cell[-1:] in ("()", "[]") else cell)
    return "" if is_gap(unit) and not unit.isalpha() else unit


def _notes_on_layout(grid: Grid, layout: Layout, names: list[str]) -> list[str]:
    notes = []
    titles = [row for row in grid.rows[: layout.start] if row not in (layout.header, layout.units)]
    if titles:
        notes.append(f"Skipped above the table: {grid.places(titles)}.")
    first = grid.rows[layout.start].line
    if comments := [row for row in grid.comments if row.line > first and row.filled]:
        notes.append(f"Skipped as comments: {grid.places(comments)}.")
    if layout.header is None:
        notes.append(f"The table has no header; its columns are called {listed(names)}.")
    if layout.units:
        notes.append(f"The units are taken from {grid.places([layout.units])}.")
    return notes
