"""One sheet of an Excel or OpenDocument workbook, as cells of text."""

import io
from datetime import timedelta
from typing import Any

from symlsq.errors import LimitError, OptionError, TableError
from symlsq.tables.grid import Grid, Row
from symlsq.tables.heading import listed
from symlsq.tables.numbers import quoted
from symlsq.tables.spelling import is_value

MAX_SHEET_CELLS = 50_000_000
# How a zip file (.xlsx, .ods) and a compound file (.xls) begin.
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_sheet(data: bytes, sheet: str | int | None, decimal: str | None) -> tuple[Grid, list[str]]:
    """The chosen sheet, or the only one with numbers in it; and a note if there were others."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names if sheet is None else [_chosen(book.sheet_names, sheet)]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        grids = {each.name: _grid(each, decimal or ".") for each in sheets}
    except CalamineError as error:
        raise TableError(f"The file is not a workbook that can be read: {error}.") from None
    useful = [n for n, g in grids.items() if any(is_value(c) for r in g.rows for c in r.cells)]
    if len(useful) > 1:
        raise TableError(f"The workbook has the sheets {listed(useful)}. Choose one with --sheet.")
    if not names:
        raise TableError("The workbook has no sheets.")
    name = (useful or names)[0]
    return grids[name], [f"The sheet is {quoted(name)}."] if len(book.sheet_names) > 1 else []


def _chosen(names: list[str], sheet: str | int) -> str:
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    by_name = {name.strip().casefold(): name for name in names}
    choices = by_position if isinstance(sheet, int) else by_position | by_name
    if (name := choices.get(str(sheet).strip().casefold())) is None:
        raise OptionError(f"There is no sheet {quoted(sheet)}. The sheets are {listed(names)}.")
    return name


def _grid(sheet: Any, mark: str) -> Grid:
    if sheet.height * sheet.width > MAX_SHEET_CELLS:
        raise LimitError(f"Sheet {quoted(sheet.name)} spans more than {MAX_SHEET_CELLS:,} cells.")
    top = sheet.start[0] if sheet.start else 0
    rows, comments = [], []
    for line, values in enumerate(sheet.to_python(), top + 1):
        cells = [_text(value, mark) for value in values]
        if cells[0].startswith("# "):
            comments.append(Row(line, [cells[0][2:], *cells[1:]]))
        elif any(cells):
            rows.append(Row(line, cells))
    return Grid(rows, comments)


def _text(value: object, mark: str) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, bool):
        value = int(value)
    if isinstance(value, float):
        # A workbook stores a double. The shortest decimal that gives it is the one that was typed.
        return repr(value).removesuffix(".0").replace(".", mark)
    return str(value).strip()
