"""`symlsq.applications.glacier`."""

from dataclasses import replace
from fractions import Fraction
from typing import Any, Unpack

import numpy as np
import sympy as sp

from symlsq.applications.glaciers.result import Forecast
from symlsq.applications.glaciers.stake import fit_stake
from symlsq.applications.moments import dates_in, day_of, is_dated
from symlsq.applications.sheets import (
    SIGMA,
    Sheet,
    SheetOptions,
    complete_rows,
    read_sheet,
    sources,
)
from symlsq.document.progress import progress
from symlsq.errors import OptionError, TableError
from symlsq.statistics.distributions import check_level
from symlsq.tables.column import Column
from symlsq.tables.numbers import exact_number
from symlsq.tables.spelling import is_moment

ROLES = {
    "date": ("datetime", "date_time", "timestamp", "time", "t"),
    "time": (),
    "t": ("time", "day", "days", "hours"),
    "s": ("position", "displacement", "distance", "travel"),
    "sigma": SIGMA,
}


@progress("Fitting the glacier")
def glacier(
    data: Any,
    *,
    n: Any = "1/2",
    level: float = 0.95,
    until: Any = None,
    sigma: Any = None,
    **options: Unpack[SheetOptions],
) -> Forecast:
    """Forecast when ice will fall whose speed is v0 + a0/(t_inf - t)^n, from a stake's positions.

    n: the exponent, or "free" to fit it too.
    level: that of the interval for the break-off.
    until: use only the measurements up to this date or day.
    origin: the moment t = 0. It turns a table of days into a forecast with a date.
    """
    check_level(level)
    exponent = _exponent(n)
    origin = options.pop("origin", None)
    sheet = read_sheet(data, ROLES, **options)
    times, zero = _days(sheet, origin)
    positions = sheet.numbers("s")
    table = sheet.with_only({"t": times, "s": positions} | sheet.errors(sigma, positions.unit))
    if until is not None:
        table = table.take(~(times.values > _last_day(until, zero, sheet)))
    least = 4 if exponent else 5
    rows = complete_rows(table, least, "A forecast")
    t = table.column("t").values[rows]
    if len(set(t)) < least:
        raise TableError(f"A forecast needs measurements at {least} different times at least.")
    since = sp.Rational(min(0.0, t.min()))  # so that t_inf lies after it
    found = fit_stake(table, exponent, since)
    return Forecast(found, table.notes, sources(table), zero, exponent, since, level)


def _exponent(n: Any) -> Fraction | None:
    if n is None or n == "free":
        return None
    exponent = exact_number(n)
    if not 0 < exponent <= 10:
        raise OptionError("The exponent n lies above 0 and not above 10, or is free.")
    return exponent


def _days(sheet: Sheet, origin: Any) -> tuple[Column, float | None]:
    """The times in days, and the day on which they are zero if that is known."""
    order = sheet.options.get("date_order")
    zero = None if origin is None else day_of(origin, "The origin", order)
    if is_dated(sheet, "date"):
        has_clock = sheet.has("time") and sheet.header("time") != sheet.header("date")
        is_clock = has_clock and any(":" in cell for cell in sheet.labels("time"))
        days = dates_in(sheet, "date", sheet.header("time") if is_clock else None)
        zero = float(np.nanmin(days)) if zero is None else zero
        return Column("t", np.round((days - zero) * 86400, 3) / 86400, "days"), zero
    return replace(sheet.numbers("t", "days"), unit="days"), zero


def _last_day(until: Any, zero: float | None, sheet: Sheet) -> float:
    if not is_moment(str(until)):
        return float(exact_number(until))
    if zero is None:
        raise OptionError("The table has no dates. Give --until as a day, or add --origin.")
    # A date without a time of day means the whole of that day.
    end = day_of(until, "--until", sheet.options.get("date_order")) - zero
    return end + (1e-9 if ":" in str(until) else 1 - 1e-9)
