"""Columns that are already in memory: mappings, data frames and structured arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from symlsq.errors import TableError
from symlsq.tables.cells import column_of_cells
from symlsq.tables.column import Column, Rows, Where
from symlsq.tables.headers import distinct_names
from symlsq.tables.notation import Notation
from symlsq.tables.numbers import quoted
from symlsq.tables.table import Field, Table, lazy_field
from symlsq.tables.times import durations, elapsed

# Every integer up to this size is a double.
_EXACT_INTEGERS = 2**53
_UNORDERED = set | frozenset | dict


def table_in_memory(data: Any, notation: Notation) -> Table:
    headers, columns = _headers_and_columns(data)
    names, repeated = distinct_names(headers)
    rows = next((n for n in map(_length, columns) if n is not None), 1 if columns else 0)
    named, lines = list(zip(names, columns, strict=True)), range(1, rows + 1)
    fields, index = _fields_of(named, lines, "row", notation), _common_index(named)
    return Table(fields, lines, repeated=repeated, origins=notation.origins, index=index)


def with_columns(table: Table, columns: Mapping[Any, Any]) -> Table:
    """The table with more columns (sequences, arrays or Columns), or with some replaced."""
    _common_index(columns.items(), table.index)
    added = _fields_of(columns.items(), table.lines, table.row_word, Notation())
    return replace(table, fields={**table.fields, **added})


def _common_index(columns: Iterable[tuple[Any, Any]], index: Any = None) -> Any:
    """Rows pair by position, so pandas columns may not hold the same labels in different orders."""
    for name, data in columns:
        own: Any = getattr(data, "index", None)
        if not hasattr(own, "equals"):
            continue
        if index is None:
            index = own
        elif len(own) == len(index) and not own.equals(index) and own.isin(index).all():
            raise TableError(
                f"Column {quoted(str(name))} has the same row labels as the others, in another "
                "order. Align it with .reindex(), or pass .to_numpy() to pair the rows by position."
            )
    return index


def _fields_of(
    columns: Iterable[tuple[Any, Any]],
    lines: range | np.ndarray,
    row_word: str,
    notation: Notation,
) -> dict[str, Field]:
    """Fields of as many rows as there are `lines`. A single number serves for every row."""

    def place(row: int) -> str:
        return f"{row_word} {lines[row]}"

    fields = {}
    for key, data in columns:
        name, length = str(key), _length(data)
        if length is None:
            data = np.broadcast_to(lossless_array([data]), len(lines))
        elif length != len(lines):
            raise TableError(
                f"Column {quoted(name)} has length {length:,}, but the table's is {len(lines):,}."
            )
        if isinstance(data, Column):
            fields[name] = Field(partial(replace, data), partial(_labels, data.values))
        else:
            parse = partial(_column, data, notation)
            fields[name] = lazy_field(name, "", parse, partial(_labels, data), place)
    return fields


def _headers_and_columns(data: Any) -> tuple[list[str], list]:
    if hasattr(data, "items") and not hasattr(data, "dtype"):  # mappings and pandas
        pairs = list(data.items())
        index = getattr(data, "index", None)
        for level in getattr(index, "names", ()):
            if level is not None and level not in data:
                pairs.append((level, index.get_level_values(level)))  # type: ignore[union-attr]
    elif names := (
        getattr(getattr(data, "dtype", None), "names", None)  # structured arrays
        or getattr(getattr(data, "schema", None), "names", None)  # Arrow and Polars
    ):
        pairs = [(name, data[name]) for name in (names() if callable(names) else names)]
    else:
        raise TableError(
            "The data must be a file's path, a data frame or a mapping of columns such as "
            f"{{'x': [1, 2], 'y': [3, 5]}}, not {type(data).__name__}."
        )
    return [str(name).strip() for name, _ in pairs], [column for _, column in pairs]


def _length(data: Any) -> int | None:
    """None for a single value."""
    if isinstance(data, np.ndarray):
        return len(data) if data.ndim else None
    if isinstance(data, Column):
        return len(data.values)
    if isinstance(data, str | bytes) or not hasattr(data, "__len__"):
        return None
    return None if getattr(data, "ndim", 1) == 0 else len(data)


def lossless_array(data: Any) -> np.ndarray:
    """An array that loses nothing, as NumPy's own choice for [0.1, "0.2"] or [2**60, 0.5] would."""
    if type(data) is np.ndarray:
        return data
    if isinstance(data, np.ma.MaskedArray):
        if data.dtype.kind in "fc":
            return data.filled(np.nan)
        return np.where(np.ma.getmaskarray(data), np.array(None), data.data.astype(object))
    if hasattr(data, "isna") and not isinstance(data.dtype, np.dtype):  # pandas' own types
        return data.to_numpy(dtype=object)
    if hasattr(data, "__array__"):
        return np.asarray(data)
    kinds = set(map(type, data))
    if kinds <= {float, complex, np.float64, np.complex128}:
        return np.array(list(data))
    if kinds <= {int, float} and all(abs(cell) <= _EXACT_INTEGERS for cell in data):
        return np.array(list(data), dtype=float if float in kinds else np.int64)
    return np.fromiter(data, dtype=object, count=len(data))


def _column(data: Any, notation: Notation, name: str, where: Where) -> Column:
    array = lossless_array(data)
    kind = array.dtype.kind
    if array.ndim != 1 or isinstance(data, _UNORDERED):
        raise TableError(f"Column {quoted(name)} must be a sequence of one value for each row.")
    if kind in "fc" and array.itemsize <= (8 if kind == "f" else 16):
        values = array.astype(float if kind == "f" else complex, copy=False)
        return _checked(name, values, where)
    if kind in "iub":
        exact = not array.size or max(int(array.max()), -int(array.min())) <= _EXACT_INTEGERS
        cells = None if exact else lambda rows: array[rows].tolist()
        return Column(name, array.astype(float), cells=cells, may_have_gaps=False)
    if kind in "mM":
        spans = _nanoseconds(array)
        return durations(name, spans) if kind == "m" else elapsed(name, spans, notation)
    return column_of_cells(name, list(map(_cell, array)), notation, where)


def _checked(name: str, values: np.ndarray, where: Where) -> Column:
    finite = np.count_nonzero(np.isfinite(values)) == values.size
    if not finite and (infinite := np.isinf(values)).any():
        row = int(infinite.argmax())
        raise TableError(f"{where(row)}: the value is infinite. Make it NaN to leave the row out.")
    return Column(name, values, may_have_gaps=not finite)


def _nanoseconds(array: np.ndarray) -> list[int | None]:
    """As Python's integers, since 64 bits of nanoseconds span only six centuries."""
    seconds = array.astype(f"{array.dtype.kind}8[s]")
    rest = (array - seconds.astype(array.dtype)).astype("m8[ns]")
    parts = (seconds.astype(np.int64), rest.astype(np.int64), np.isnat(array))
    rows = zip(*(part.tolist() for part in parts), strict=True)
    return [None if gap else second * 10**9 + nanos for second, nanos, gap in rows]


def _cell(value: Any) -> Any:
    """One of Python's objects as text or as a real number."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, str | date | time | np.datetime64):
        return str(value).strip()
    if isinstance(value, timedelta | np.timedelta64):
        (span,) = _nanoseconds(np.array([value], dtype="m8[us]"))
        return "" if span is None else Decimal(span) / 10**9
    if isinstance(value, complex | np.complexfloating):  # a double's decimal expansion is exact
        return (
            "" if value != value else f"{Decimal(float(value.real))}{Decimal(float(value.imag)):+}j"
        )
    if isinstance(value, Decimal):
        return "" if value.is_nan() else value
    if isinstance(value, float | np.floating):
        return "" if value != value else value
    if isinstance(value, np.bool_):
        return int(value)
    if getattr(value, "is_real", None) is False or hasattr(value, "_mpc_"):
        return _complex_text(value)
    return "" if value is None or type(value).__name__ == "NAType" else value


def _complex_text(value: Any) -> str:
    """SymPy's 1 + 2*I and mpmath's (1.0 + 2.0j) print as cells are written."""
    return "1j" if str(value) == "I" else "-1j" if str(value) == "-I" else str(value)


def _labels(data: Any, rows: Rows) -> list[str]:
    cells = map(_cell, lossless_array(data)[rows])
    return [cell if isinstance(cell, str) else str(cell).removesuffix(".0") for cell in cells]
