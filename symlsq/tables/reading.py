"""One way in for every kind of table."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import IO, Any, Unpack

from symlsq.errors import LimitError, OptionError, TableError
from symlsq.tables.memory import table_in_memory
from symlsq.tables.notation import Notation
from symlsq.tables.numbers import quoted
from symlsq.tables.options import ReadOptions
from symlsq.tables.table import Table
from symlsq.tables.times import DATE_ORDERS

MAX_FILE_BYTES = 1_000_000_000
_CHUNK = 2**26


def read_table(data: Any, **options: Unpack[ReadOptions]) -> Table:
    """A path ("-" is standard input), a mapping of columns, a data frame or a structured array.

    >>> read_table({"x": ["0.1", "0.25"]}).column("x").exact()
    [Fraction(1, 10), Fraction(1, 4)]
    """
    if options:
        _check(options)
    if isinstance(data, Table):
        return data
    notation = Notation(options.get("decimal"), options.get("date_order"), options.get("origin"))
    if not isinstance(data, str | PathLike):
        return table_in_memory(data, notation)

    from symlsq.tables.files import table_in_bytes  # columns in memory need none of its libraries

    source = None if data == "-" or data == Path("-") else Path(data)
    return replace(table_in_bytes(_contents(source), notation, options), source=source)


def table_for(data: Any, options: Mapping[str, Any]) -> Table | None:
    """The table, if there are data, read with those of `options` that are about reading."""
    reading = {name: each for name, each in options.items() if name in ReadOptions.__annotations__}
    return None if data is None else read_table(data, **reading)


def _check(options: ReadOptions) -> None:
    for name in options.keys() - ReadOptions.__annotations__.keys():
        raise OptionError(f"There is no option {quoted(name)}.")
    if options.get("decimal") not in (None, ".", ","):
        raise OptionError("The decimal mark must be '.' or ','.")
    if options.get("date_order") not in (None, *DATE_ORDERS):
        raise OptionError("The order of dates must be dmy, mdy or ymd.")
    header = options.get("header")
    if header is not None and (type(header) is not int or header < 0):
        raise OptionError("The header must be a line's number, or 0 if there is no header.")
    if options.get("origin") is not None:
        options["origin"] = str(options["origin"]).strip()


def _contents(source: Path | None) -> bytes:
    try:
        if source is None:
            return _limited(sys.stdin.buffer)
        _check_size(source.stat().st_size)
        with source.open("rb") as stream:
            return _limited(stream)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise TableError(f"Cannot read {str(source or '-')!r}: {reason}.") from None


def _limited(stream: IO[bytes]) -> bytes:
    """A pipe does not tell its size, and may never end."""
    chunks: list[bytes] = []
    while chunk := stream.read(_CHUNK):
        chunks.append(chunk)
        _check_size(sum(map(len, chunks)))
    return b"".join(chunks)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"The file is over {MAX_FILE_BYTES:,} bytes. Pass its columns as arrays.")
