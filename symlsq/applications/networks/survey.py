"""The observations between named points, and what is known of the points."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from symlsq.applications.sheets import SIGMA, Sheet, complete_rows, left_out
from symlsq.errors import OptionError, TableError
from symlsq.tables.heading import listed
from symlsq.tables.numbers import exact_number, quoted
from symlsq.tables.spelling import is_gap

ROLES = {
    "from": ("from_point", "from_station", "start", "station"),
    "to": ("to_point", "to_station", "end", "target"),
    "dh": ("δh", "dz", "delta_h", "height_difference", "rise"),
    "distance": ("dist", "length", "d"),
    "sigma": SIGMA,
    "weight": ("weights", "w"),
}
POINT_ROLES = {
    "point": ("name", "id", "station"),
    "fixed": ("fix", "known", "control"),
    "x": ("east", "easting", "e"),
    "y": ("north", "northing", "n"),
    "h": ("height", "z", "elevation"),
}
_YES, _NO = ("1", "1.0", "true", "yes", "y", "x", "fixed"), ("0", "0.0", "false", "no", "n", "free")

Place = tuple[Fraction, ...]  # a height, or x and y


@dataclass(frozen=True)
class Sighting:
    start: str
    end: str
    value: Fraction  # end minus start for a height, or else the distance
    sigma: Fraction | None
    place: str  # in the table


@dataclass(frozen=True)
class Survey:
    sightings: list[Sighting]
    axes: str  # "h" or "xy"
    unit: str
    has_errors: bool  # whether sigma is in that unit, and not a mere weight
    notes: list[str]

    @property
    def points(self) -> list[str]:
        return list(dict.fromkeys(name for s in self.sightings for name in (s.start, s.end)))


def survey_in(sheet: Sheet, sigma: Any) -> Survey:
    if not (sheet.has("dh") or sheet.has("distance")):
        raise TableError(
            "A network needs a column dh, for levelling, or distance. The columns are "
            f"{listed(sheet.table.names)}. Say which with --column dh=HEADER."
        )
    role, notes = "dh" if sheet.has("dh") else "distance", []
    measured = sheet.numbers(role)
    columns: dict[str, Any] = {"value": measured} | sheet.errors(sigma, measured.unit)
    has_errors = "sigma" in columns
    if not has_errors and sheet.has("weight"):
        columns["sigma"] = 1 / np.sqrt(_positive(sheet, "weight"))
        notes.append("Each observation's weight is taken to be one over its variance.")
    elif not has_errors and role == "dh" and sheet.has("distance"):
        columns["sigma"] = np.sqrt(_positive(sheet, "distance"))
        notes.append("Each line's error is taken to grow with the square root of its length.")
    table = sheet.with_only(columns)
    rows = np.flatnonzero(complete := complete_rows(table, 1, "A network"))
    errors = table.column("sigma").exact(rows) if "sigma" in columns else [None] * len(rows)
    starts, ends = sheet.labels("from"), sheet.labels("to")
    sightings = [
        Sighting(starts[row], ends[row], value, error, table.place(row))
        for row, value, error in zip(rows.tolist(), measured.exact(rows), errors, strict=True)
    ]
    for each in sightings:
        if not each.start or not each.end or each.start == each.end:
            raise TableError(f"The observation in {each.place} must name two different points.")
        if role == "distance" and each.value <= 0:
            raise TableError(f"The distance in {each.place} is not positive.")
    notes += [*table.notes, *left_out(table, complete)]
    return Survey(sightings, "h" if role == "dh" else "xy", measured.unit, has_errors, notes)


def _positive(sheet: Sheet, role: str) -> np.ndarray:
    values = sheet.numbers(role).values
    for row in np.flatnonzero(values <= 0).tolist():
        raise TableError(f"The {role} in {sheet.table.place(row)} is not positive.")
    return values


def points_in(sheet: Sheet, survey: Survey) -> tuple[dict[str, Place], set[str]]:
    """The places that a table of points gives, and the names of those that it calls fixed."""
    names = sheet.labels("point")
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise TableError(f"The table of points has {listed(twice)} more than once.")
    columns = [sheet.numbers(axis, survey.unit) for axis in survey.axes]
    rows = np.flatnonzero(~np.isnan([column.values for column in columns]).any(axis=0))
    exact = zip(*(column.exact(rows) for column in columns), strict=True)
    places = {names[row]: place for row, place in zip(rows, exact, strict=True)}
    if not sheet.has("fixed"):
        # Heights need no approximations, so a table of them can only mean benchmarks.
        return places, set(places) if survey.axes == "h" else set()
    fixed = set()
    for name, mark in zip(names, sheet.labels("fixed"), strict=True):
        if mark.lower() not in (*_YES, *_NO) and not is_gap(mark):
            raise TableError(f"Is {quoted(name)} fixed? Write 1 or 0, not {quoted(mark)}.")
        if mark.lower() in _YES and name not in places:
            raise TableError(
                f"{quoted(name)} is fixed, but the table of points does not say where."
            )
        fixed |= {name} if mark.lower() in _YES else set()
    return places, fixed


def fixed_places(given: Mapping[str, Any], survey: Survey) -> dict[str, Place]:
    """The option `fixed`: by name, a height or a pair x, y."""
    places = {}
    for name, value in given.items():
        if name not in survey.points:
            raise OptionError(f"There is no point {quoted(name)} among {listed(survey.points)}.")
        parts = value.replace(":", ",").split(",") if isinstance(value, str) else np.ravel(value)
        if len(parts) != len(survey.axes):
            form = "HEIGHT" if survey.axes == "h" else "X,Y"
            raise OptionError(f"In this network a point is fixed as {name}={form}.")
        places[name] = tuple(map(exact_number, parts))
    return places
