"""`symlsq.applications.conic`."""

from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np

from symlsq.applications.conics.comparison import Comparison
from symlsq.applications.conics.model import DERIVED, linear_model
from symlsq.applications.conics.result import Conic
from symlsq.applications.sheets import (
    SheetOptions,
    complete_rows,
    read_sheet,
    several,
    sources,
)
from symlsq.document.progress import progress
from symlsq.errors import LimitError, TableError
from symlsq.fitting.options import by_name
from symlsq.fitting.single import fit
from symlsq.fitting.solution import Diagnosis
from symlsq.tables.numbers import quoted
from symlsq.tables.table import Table

ROLES = {"x": ("u", "col1"), "y": ("v", "col2"), "by": ("halo", "group", "conic", "painter")}
MAX_CONICS = 100
_UNDETERMINED = Diagnosis(
    "undetermined",
    "Many conics fit equally well. It takes five different points, no four of them on one line.",
)


@progress("Fitting the conic")
def conic(
    data: Any, *, by: str | None = None, raw: bool = False, **options: Unpack[SheetOptions]
) -> Conic | Comparison:
    """Fit A·x² + 2B·xy + C·y² - D·x - E·y = 1 to points, and say what curve it is.

    That form depends on the origin, so x and y are measured from the points' mean, unless `raw`.
    Several tables, or one with a column `by` that names groups, give a comparison.
    """
    if by is not None:
        options["column"] = by_name(options.get("column"), "column") | {"by": by}
    groups = dict(_groups(several(data), options))
    conics = {name: _conic(name, table, raw) for name, table in groups.items()}
    return Comparison(conics) if len(conics) > 1 else conics.popitem()[1]


def _groups(tables: list[Any], options: SheetOptions) -> Iterator[tuple[str, Table]]:
    sheets = [read_sheet(data, ROLES, **options) for data in tables]
    stems = [sheet.table.source.stem if sheet.table.source else "" for sheet in sheets]
    if "" in stems or len(set(stems)) < len(stems):
        stems = [f"table {k + 1}" for k in range(len(sheets))]
    unit = sheets[0].numbers("x").unit
    for stem, sheet in zip(stems, sheets, strict=True):
        table = sheet.with_only({axis: sheet.numbers(axis, unit) for axis in "xy"})
        labels = sheet.labels("by") if sheet.has("by") else []
        if len(set(labels)) > MAX_CONICS:
            raise LimitError(f"There are {len(set(labels)):,} groups; the limit is {MAX_CONICS}.")
        if "" in labels:
            raise TableError(f"The point in {table.place(labels.index(''))} belongs to no group.")
        if not labels:
            yield stem if len(sheets) > 1 else "", table
        for label in dict.fromkeys(labels):
            name = f"{stem}: {label}" if len(sheets) > 1 else label
            yield name, table.take(np.array(labels) == label)


def _conic(name: str, table: Table, raw: bool) -> Conic:
    rows = complete_rows(table, 5, f"The conic {quoted(name)}" if name else "A conic")
    x0, y0 = (0.0 if raw else float(table.column(axis).values[rows].mean()) for axis in "xy")
    found = fit(linear_model(), table, fixed={"x0": x0, "y0": y0}, derived=DERIVED)
    doubts = () if found.is_unique else (_UNDETERMINED,)
    return Conic(found, table.notes, sources(table), doubts=doubts)
