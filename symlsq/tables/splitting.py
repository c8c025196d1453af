"""Arrow's CSV reader, on the rows of a large file that has nothing but rows below its header."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from symlsq.tables.grid import Grid
from symlsq.tables.layout import Layout
from symlsq.tables.numbers import MAX_NUMBER_LENGTH

# What comments and ruled lines are made of; and a quotation mark that Arrow would not see.
_IRREGULAR = (b"#", b"%", b"!", b"`", b"//", b"=", b' "')


class Body(NamedTuple):
    """The rows of data are `data[start:end]`, in UTF-8."""

    data: bytes
    start: int
    end: int
    separator: str
    width: int

    def has(self, mark: bytes) -> bool:
        """The search for a single character is many times the faster, so it comes first."""
        return all(self.data.find(each, self.start) >= 0 for each in (mark[-1:], mark))

    def split(self, kind: pa.DataType) -> list[pa.ChunkedArray] | None:
        """The columns, unless a row is ragged or a cell is not of this kind."""
        names = [str(position) for position in range(self.width)]
        try:
            return pyarrow.csv.read_csv(
                pa.py_buffer(memoryview(self.data)[self.start : self.end]),
                pyarrow.csv.ReadOptions(column_names=names),
                pyarrow.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, kind), null_values=[]),
            ).columns
        except pa.ArrowInvalid:
            return None


def find_body(data: bytes, head: Grid, layout: Layout) -> Body | None:
    if layout.start >= len(head.rows) or not head.separator.isascii():
        return None
    start, tail = 0, data[-1000:]
    for _ in range(head.rows[layout.start].line - 1):
        start = data.index(b"\n", start) + 1
    end = len(data) - len(tail) + len(tail.rstrip(b"\n"))
    body = Body(data, start, end, head.separator, layout.width)
    return None if any(map(body.has, _IRREGULAR)) else body


def plain_numbers(body: Body) -> list[np.ndarray] | None:
    """The columns, if every cell is a number that a double holds, and the last row is no total."""
    if body.has(b'"') or _may_be_out_of_range(body) or not (columns := body.split(pa.float64())):
        return None
    values = [joined(column.chunks, np.float64) for column in columns]
    is_finite = all(np.isfinite(column).all() for column in values)
    return values if is_finite and not all(ends_in_a_leap(each[-50:]) for each in values) else None


def _may_be_out_of_range(body: Body) -> bool:
    """Whether a cell may be past a limit, or so small that it would pass for zero."""
    data, stretch = body.data, MAX_NUMBER_LENGTH // 2
    if any(data.find(b"\n", k, k + stretch) < 0 for k in range(0, body.end - stretch, stretch)):
        return True
    exponents = (mark + rb"[-+]?\d{3}" for mark in (b"e", b"E") if body.has(mark))
    return b"0" * 200 in data or any(re.search(pattern, data) for pattern in exponents)


def ends_in_a_leap(tail: np.ndarray) -> bool:
    """Whether the last number is so large that it may be the sum of the others."""
    return bool(abs(tail[-1]) / 2 > abs(tail[:-1]).max(initial=0))


def joined(chunks: list[pa.Array], dtype: type) -> np.ndarray:
    """By way of the buffers, since Arrow's own `to_numpy` loads pandas."""
    return np.concatenate(
        [
            np.frombuffer(c.buffers()[1], dtype)[c.offset : c.offset + len(c)]
            for c in chunks
            if len(c)
        ]
    )
