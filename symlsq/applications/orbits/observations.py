"""Tables of dated directions, brought into one frame and given the Sun's position."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symlsq.applications.moments import dates_in, day_of, days_of, is_dated, moment_text
from symlsq.applications.orbits import sky
from symlsq.applications.orbits.angles import angle_in, angles_of, directions
from symlsq.applications.sheets import SIGMA, Sheet, complete_rows, left_out
from symlsq.errors import OptionError, TableError
from symlsq.tables.heading import listed

_PALERMO = "derived_transit_palermo_mean_time"  # the times of day in Piazzi's table
PALERMO_EAST = 13.3578
_SHORT_ARC = 60  # days, in which precession comes to 8″

ROLES = {
    "date": ("datetime", "date_time", "date_ut", "date_utc", "utc", "ut", "time"),
    "time": ("time_ut", "time_utc", "ut", "utc", "local_time", _PALERMO),
    "year": (),
    "month": (),
    "day": ("day_ut",),
    "jd": ("julian_date", "julian_day"),
    "mjd": (),
    "t": ("days", "time"),
    "lon": ("longitude", "long", "lambda", "λ"),
    "lat": ("latitude", "beta", "β"),
    "ra": ("right_ascension", "alpha", "α"),
    "dec": ("declination", "delta", "δ"),
    "sun_x": ("x", "x_sun"),
    "sun_y": ("y", "y_sun"),
    "sun_z": ("z", "z_sun"),
    "sigma": SIGMA,
}
SUNS = {"formula": "the short formula", "erfa": "ERFA's ephemeris", "table": "the table"}


@dataclass(frozen=True)
class Conventions:
    """What the user may say about the observations. None leaves it to the table."""

    noon: bool = False
    meridian: float | None = None
    epoch: Any = None
    frame: str | None = None
    sun: str | None = None


@dataclass(frozen=True, eq=False)
class Observations:
    """`columns` are the model's: t, X, Y, Z, lon, lat and perhaps sigma, in order of time."""

    columns: dict[str, np.ndarray]
    frame: sky.Frame
    is_dated: bool
    sun: str
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.t)

    @property
    def t(self) -> np.ndarray:
        return self.columns["t"]

    @property
    def labels(self) -> list[str]:
        if self.is_dated:
            return [moment_text(self.frame.epoch + t) for t in self.t]
        return [f"t = {t:g}" for t in self.t]

    @property
    def sigma(self) -> str | None:
        return "sigma" if "sigma" in self.columns else None

    def take(self, rows: Any) -> "Observations":
        return replace(self, columns={name: each[rows] for name, each in self.columns.items()})


@dataclass(frozen=True, eq=False)
class _Listed:
    """One table's complete rows, as it gives them."""

    columns: dict[str, np.ndarray]  # "day" in UT, or "t" from the epoch
    equatorial: bool
    meridian: float
    notes: list[str]


def observations_in(sheets: Sequence[Sheet], given: Conventions, sigma: Any) -> Observations:
    tables = [_listed(sheet, given, sigma) for sheet in sheets]
    first = tables[0]
    if len({(*table.columns, table.equatorial) for table in tables}) > 1:
        raise TableError("The tables must all have the same kinds of column.")
    columns = {k: np.concatenate([table.columns[k] for table in tables]) for k in first.columns}
    clock = "day" if "day" in columns else "t"
    columns = {k: each[np.argsort(columns[clock], kind="stable")] for k, each in columns.items()}
    if len(set(columns[clock])) < 3:
        raise TableError("An orbit needs complete observations at three different times at least.")

    epoch = _epoch(columns, first.meridian, given)
    zero = sky.J2000 if epoch is None else epoch
    t = columns["day"] - zero if clock == "day" else columns["t"]
    frame = _frame(first.equatorial, given, epoch, np.ptp(t), "sun_x" in columns)
    source, sun = _sun(columns, zero + t, frame, given.sun, epoch is not None)
    lon, lat = columns["lon"], columns["lat"]
    if not frame.drifting:
        lon, lat = angles_of(frame.from_table(directions(lon, lat), zero + t))
    model_columns = {"t": t, **dict(zip("XYZ", sun.T, strict=True)), "lon": lon, "lat": lat}
    model_columns |= {"sigma": columns["sigma"]} if "sigma" in columns else {}
    notes = dict.fromkeys(note for table in tables for note in table.notes)
    return Observations(model_columns, frame, epoch is not None, source, tuple(notes))


def _listed(sheet: Sheet, given: Conventions, sigma: Any) -> _Listed:
    times, meridian, notes = _times(sheet, given)
    for pair in (("lon", "lat"), ("ra", "dec")):
        lon, lat = (angle_in(sheet, role) for role in pair)
        if lon is not None and lat is not None:
            break
    else:
        raise TableError(
            "An orbit needs the columns lon and lat, or ra and dec. The columns are "
            f"{listed(sheet.table.names)}. Say which is which with --column lon=HEADER."
        )
    for row in np.flatnonzero(abs(lat) > 90).tolist():
        raise TableError(f"{pair[1]} lies beyond ±90° in {sheet.table.place(row)}.")
    columns = times | {"lon": lon, "lat": lat} | sheet.errors(sigma, "arcsec")
    if given.sun == "table" or (given.sun is None and sheet.has("sun_x", "sun_y")):
        columns |= {role: sheet.numbers(role, "au") for role in ("sun_x", "sun_y")}
        is_flat = pair[0] == "lon" and not sheet.has("sun_z")
        columns["sun_z"] = 0.0 if is_flat else sheet.numbers("sun_z", "au")
    table = sheet.with_only(columns)
    rows = complete_rows(table, 1, "An orbit")
    notes += [*table.notes, *left_out(table, rows)]
    values = {name: table.column(name).values[rows] for name in columns}
    return _Listed(values, pair[0] == "ra", meridian, notes)


def _times(sheet: Sheet, given: Conventions) -> tuple[dict[str, Any], float, list[str]]:
    """The column day or t, the meridian whose mean time the table keeps, and notes."""
    clock = None
    if is_dated(sheet, "date"):
        if not given.noon and sheet.header("time") != sheet.header("date"):
            clock = sheet.header("time")
        days = dates_in(sheet, "date", clock)
        is_timed = bool(clock) or any(":" in cell for cell in sheet.labels("date"))
    elif sheet.has("year", "month", "day"):
        days = _calendar_days(sheet)
        is_timed = bool(np.any(days % 1 > 0))
    elif sheet.has("jd") or sheet.has("mjd"):
        role, zero = ("jd", sky.JULIAN_ZERO) if sheet.has("jd") else ("mjd", 51544)
        days, is_timed = sheet.numbers(role).values - zero, True
    elif sheet.has("t"):
        if given.noon:
            raise OptionError("--noon needs dates, but the table counts days in its column t.")
        return {"t": sheet.numbers("t", "days")}, given.meridian or 0.0, []
    else:
        raise TableError(
            "An orbit needs the times: a column date (such as 1801-01-01 20:43), the columns year, "
            f"month and day, or jd, mjd or t in days. The columns are {listed(sheet.table.names)}."
        )
    east = given.meridian if given.meridian is not None else PALERMO_EAST * (clock == _PALERMO)
    zone = f"mean time at {east:g}° east" if east else "UT"
    if given.noon or not is_timed:
        note = f"Every observation is taken to be at 12:00 {zone}."
        return {"day": np.floor(days) + 0.5 - east / 360}, east, [note]
    return {"day": days - east / 360}, east, [f"The table's times are read as {zone}."]


def _calendar_days(sheet: Sheet) -> np.ndarray:
    """From a year, a month and a day with a fraction, as the Minor Planet Center has them."""
    parts = np.column_stack([sheet.numbers(role).values for role in ("year", "month", "day")])
    cells = ["" if np.isnan(y + m + d) else f"{y:04g}-{m:g}-{d // 1:g}" for y, m, d in parts]
    return days_of(cells, lambda row: sheet.table.place(row).capitalize()) + parts[:, 2] % 1


def _epoch(columns: dict[str, np.ndarray], east: float, given: Conventions) -> float | None:
    """Unless given, noon on the eve of the first observation, as Gauss had it."""
    if given.epoch is not None:
        return day_of(given.epoch, "The epoch") - east / 360
    if "day" not in columns:
        return None
    return math.floor(columns["day"][0] + east / 360) - 0.5 - east / 360


def _frame(
    equatorial: bool, given: Conventions, epoch: float | None, span: float, has_sun: bool
) -> sky.Frame:
    name = str(given.frame or ("j2000" if equatorial else "date")).lower()
    if name not in ("date", "j2000"):
        raise OptionError("The frame is date or j2000.")
    # With the table's own Sun and no word on the frame, the axes are whatever the table's are.
    is_as_given = span <= _SHORT_ARC or epoch is None or (has_sun and given.frame is None)
    drifting = name == "date" and not equatorial and is_as_given
    of_date = name == "date" and epoch is not None
    return sky.Frame(equatorial, of_date, sky.J2000 if epoch is None else epoch, drifting)


def _sun(
    columns: dict[str, np.ndarray],
    days: np.ndarray,
    frame: sky.Frame,
    source: str | None,
    is_dated: bool,
) -> tuple[str, np.ndarray]:
    if source not in (None, *SUNS):
        raise OptionError("The Sun comes from formula, erfa or table.")
    if "sun_x" in columns:
        sun = np.column_stack([columns[f"sun_{axis}"] for axis in "xyz"])
        return "table", frame.from_table(sun, days)
    if not is_dated:
        raise TableError(
            "To place the Sun, say with --epoch which moment t = 0 is, "
            "or give the columns sun_x, sun_y and sun_z."
        )
    if source == "formula" or (source is None and frame.drifting and sky.formula_holds(days)):
        sun = sky.formula_sun(days)
        return "formula", replace(frame, equatorial=False, of_date=True).from_table(sun, days)
    return "erfa", sky.erfa_sun(days, frame)
