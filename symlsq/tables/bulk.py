"""The cells of a large, regular file, as text that Arrow checks and converts.

This is only a faster way to the same table. Whatever is out of the ordinary is declined, and
then read cell by cell like a small file.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from symlsq.tables.body import LABELS, is_remark
from symlsq.tables.cells import DECIMAL_COMMA, are_in_range, column_of_cells
from symlsq.tables.column import ALL, Column, Rows, Where
from symlsq.tables.grid import Grid, Row
from symlsq.tables.layout import SAMPLE_ROWS, Layout
from symlsq.tables.notation import Notation, evident_mark
from symlsq.tables.spelling import GAPS, is_gap, is_value, plain_number
from symlsq.tables.splitting import Body, ends_in_a_leap, joined


def cells_in_bulk(body: Body) -> list[pa.ChunkedArray] | None:
    """The text of each column."""
    columns = body.split(pa.string())
    if columns and body.has(b" ") and body.separator != " ":
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
    if columns and body.has(b'"'):
        data, start, end = body[:3]
        if data.count(b'"', start) % 2 or len(columns[0]) != data.count(b"\n", start, end) + 1:
            return None
    return columns


def is_regular(columns: list[pa.ChunkedArray], head: Grid, layout: Layout) -> bool:
    """Whether there are no blank rows, no totals and no remarks at the foot."""
    last = Row(0, [column[-1].as_py() for column in columns])
    if is_remark(last, layout) or not all(is_value(last.cell(n)) for n in layout.numeric):
        return False
    if all(ends_in_a_leap(_tail(columns[position])) for position in layout.numeric):
        return False
    shortest = [pc.min(pc.binary_length(column)).as_py() for column in columns]
    if head.separator == " " and not all(shortest):
        return False
    if not any(shortest):
        lengths = sum(joined(pc.binary_length(column).chunks, np.int32) for column in columns)
        if not np.all(lengths):
            return False
    words = [column for n, column in enumerate(columns) if n not in layout.numeric]
    # A label may also be the first cell of its row that is not empty. Letters sort after digits.
    leading = next((n for n, length in enumerate(shortest) if length), len(columns)) + 1
    words += [
        columns[n] for n in layout.numeric if n < leading and pc.max(columns[n]).as_py() >= "A"
    ]
    totals = (pc.match_substring_regex(each, LABELS, ignore_case=True) for each in words)
    return not any(pc.any(found).as_py() for found in totals)


def _tail(cells: pa.ChunkedArray) -> np.ndarray:
    tail = texts(cells, slice(-50, None))
    return np.array([float(plain_number(c, ".") or plain_number(c, ",") or 0) for c in tail])


def longest(cells: pa.ChunkedArray) -> int:
    return pc.max(pc.binary_length(cells)).as_py()


def texts(cells: pa.ChunkedArray, rows: Rows) -> list[str]:
    if isinstance(rows, slice):
        return cells[rows].to_pylist()
    indices = np.ascontiguousarray(rows % len(cells), dtype=np.int64)
    chosen = pa.Array.from_buffers(pa.int64(), len(indices), [None, pa.py_buffer(indices)])
    return cells.take(chosen).to_pylist()


def column_in_bulk(cells: pa.ChunkedArray, notation: Notation, name: str, where: Where) -> Column:
    mark = evident_mark(texts(cells, slice(SAMPLE_ROWS)), notation)
    if mark == "." or (mark and _takes_points(cells)):
        plain = cells if mark == "." else pc.replace_substring(cells, ",", ".")
        values = _doubles(plain)
        if values is not None and are_in_range(values, partial(texts, plain), longest(plain)):
            notes = (DECIMAL_COMMA,) if mark == "," and not plain.equals(cells) else ()
            return Column(name, values, cells=partial(texts, plain), notes=notes)
    return column_of_cells(name, texts(cells, ALL), notation, where)


def _takes_points(cells: pa.ChunkedArray) -> bool:
    """Whether commas can become points. Unlike "38." and ".", "38," and "," are faults."""
    # A look through the bytes at once is much faster than one at each cell.
    has_points = any(b"." in bytes(chunk.buffers()[2] or b"") for chunk in cells.chunks)
    return not (has_points or pc.any(pc.ends_with(cells, ",")).as_py())


def _doubles(cells: pa.ChunkedArray) -> np.ndarray | None:
    for with_gaps in (False, True):
        if with_gaps:
            # The replacement is a pattern: a Python value handed to Arrow would load pandas.
            gap = "|".join(f"\\Q{spelling}\\E" for spelling in GAPS)
            cells = pc.replace_substring_regex(cells, f"(?i)^(?:{gap})$", "nan")
        try:
            with ThreadPoolExecutor(pa.cpu_count()) as threads:
                chunks = list(threads.map(lambda chunk: chunk.cast(pa.float64()), cells.chunks))
        except pa.ArrowInvalid:
            continue
        values = joined(chunks, np.float64)
        # Arrow takes more than we do for NaN, such as nan(1).
        gaps = set(texts(cells, np.flatnonzero(np.isnan(values))))
        return values if all(map(is_gap, gaps)) else None
    return None
