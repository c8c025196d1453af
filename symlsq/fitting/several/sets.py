"""Many data sets of one shape, as `fit_many` is given them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from symlsq.errors import OptionError, TableError
from symlsq.fitting.options import by_name
from symlsq.fitting.problem import Problem
from symlsq.numeric.arithmetic import Array
from symlsq.symbolic.model import names_of
from symlsq.tables.memory import lossless_array
from symlsq.tables.reading import read_table

# The options that may differ from set to set, and the columns that they become.
_COLUMN_OPTIONS = {"sigma": "the sigma", "sigma_x": "the sigma of x", "counts": "the counts"}


@dataclass(frozen=True, eq=False)
class Sets:
    shared: Mapping[str, Any]
    own: Mapping[str, Array]  # a row for each set
    starts: Mapping[str, Array]  # those that differ from set to set
    options: Mapping[str, Any]
    count: int
    rows: int

    def one(self, k: int) -> tuple[dict[str, Any], Any]:
        """The table and the options of a single fit."""
        table = {**self.shared, **{name: values[k] for name, values in self.own.items()}}
        start = by_name(self.options.get("start"), "start")
        start |= {name: values[k] for name, values in self.starts.items()}
        return table, {**self.options, "start": start}

    def numbers(self, name: str, problem: Problem) -> Array:
        """The column that `name` stands for in a single set's `problem`, for every set."""
        assert problem.table
        part, _, whole = name.partition(" ")
        if name not in problem.table.fields:
            values = self.numbers(whole, problem)
            return values.real if part == "Re" else values.imag
        field = problem.table.field(name)
        header = next(
            each for each in problem.table.heading.headers if problem.table.field(each) is field
        )
        if header not in self.own:
            return read_table({header: self.shared[header]}).column(header).values
        values = self.own[header]
        if values.dtype.kind in "fiuc":
            return values.astype(complex if values.dtype.kind == "c" else float, copy=False)
        return np.array([_row(header, row) for row in values])


def _row(header: str, cells: Array) -> Array:
    """Text and exact numbers as doubles. An unreadable set is left to the single fit to explain."""
    try:
        return read_table({header: cells}).column(header).values
    except TableError:
        return np.full(len(cells), np.nan)


def sets_of(data: Any, options: Mapping[str, Any]) -> Sets:
    if not hasattr(data, "items"):
        raise TableError(
            "fit_many takes a mapping of columns, in which a 2-D column holds one set a row."
        )
    columns, options = by_name(data, "data"), dict(options)
    if options.get("by") is not None and not names_of(options.get("shared")):
        raise OptionError("Groups that share nothing are separate sets: give each a row instead.")
    for option, label in _COLUMN_OPTIONS.items():
        if _dimensions(option, options.get(option)) == 2:
            columns[label], options[option] = options[option], label
    own = {name: _stacked(each) for name, each in columns.items() if _dimensions(name, each) == 2}
    shapes = {values.shape for values in own.values()}
    if len(shapes) != 1 or 0 in min(shapes):
        raise TableError(
            "fit_many needs one or more 2-D columns of the same shape: a row for each set."
        )
    count, rows = shapes.pop()
    given = by_name(options.get("start"), "start")
    starts = {name: np.asarray(value) for name, value in given.items() if _dimensions(name, value)}
    for name, values in starts.items():
        if values.shape != (count,) or values.dtype.kind not in "fiuc":
            raise OptionError(
                f"The start of {name} must be one number, or one for each of {count} sets."
            )
    sigma: Any = options.get("sigma")
    is_numbers = _dimensions("sigma", sigma) and not any(isinstance(each, str) for each in sigma)
    if is_numbers and len(sigma) == rows:  # or else it has one value for each equation
        columns["the sigma"], options["sigma"] = sigma, "the sigma"
    shared = {name: values for name, values in columns.items() if name not in own}
    return Sets(shared, own, starts, options, count, rows)


def _stacked(values: Any) -> Array:
    """A masked cell is a gap."""
    array = np.ma.asarray(values, order="K")
    return lossless_array(array) if np.ma.is_masked(array) else np.asarray(array)


def _dimensions(name: str, values: Any) -> int:
    try:
        return np.ndim(values)
    except ValueError:
        raise TableError(
            f"The sets in {name} differ in length. Pad the shorter ones with NaN."
        ) from None
