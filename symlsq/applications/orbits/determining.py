"""`symlsq.applications.orbit`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from symlsq.applications.moments import day_of, moment_text
from symlsq.applications.orbits.gauss import FirstOrbit, first_orbits
from symlsq.applications.orbits.model import ELEMENTS, orbit_model, turned
from symlsq.applications.orbits.observations import (
    ROLES,
    Conventions,
    Observations,
    observations_in,
)
from symlsq.applications.orbits.result import Orbit
from symlsq.applications.sheets import SheetOptions, read_sheet, several, sources
from symlsq.applications.trials import local_fit
from symlsq.document.progress import progress
from symlsq.errors import OptionError
from symlsq.fitting.options import by_name
from symlsq.fitting.result import Fit
from symlsq.fitting.solution import Diagnosis
from symlsq.tables.numbers import exact_number

_POOR_RMS = 120  # seconds of arc, which Tycho bettered without a telescope


@progress("Finding the orbit")
def orbit(
    data: Any,
    *,
    noon: bool = False,
    meridian: Any = None,
    epoch: Any = None,
    frame: str | None = None,
    sun: str | None = None,
    astrometric: bool | None = None,
    omit: Any = (),
    predict: Any = (),
    sigma: Any = None,
    start: Mapping[str, Any] | None = None,
    step: str | None = None,
    **options: Unpack[SheetOptions],
) -> Orbit:
    """The elliptic orbit about the Sun that best fits dated directions, in one table or several.

    noon: put every observation at 12:00, whatever times of day the table has.
    meridian: degrees east of the place whose mean time the table keeps; otherwise it is UT.
    epoch: the moment t = 0; otherwise noon on the eve of the first observation.
    frame: "date" or "j2000", the equinox of the table; otherwise date for lon and J2000 for ra.
    sun: "formula", "erfa" or "table".
    astrometric: allow for light time, and weight longitudes by cos(lat); the default for ra.
    omit: days whose observations are left out. predict: moments in UT for the report.
    sigma: the error of an observation, in seconds of arc.
    start: all six elements. Without it, Gauss's method finds them from three observations.
    """
    sheets = [read_sheet(table, ROLES, **options) for table in several(data)]
    east = None if meridian is None else float(exact_number(meridian))
    if east is not None and abs(east) > 360:
        raise OptionError("The meridian is a longitude in degrees east, from -360 to 360.")
    seen = observations_in(sheets, Conventions(noon, east, epoch, frame, sun), sigma)
    seen, notes = _without(seen, _moments(omit))
    is_astrometric = seen.frame.equatorial if astrometric is None else astrometric
    model, start = orbit_model(is_astrometric), by_name(start, "start")
    if start and set(start) != set(ELEMENTS):
        raise OptionError(f"A start gives all of {', '.join(ELEMENTS)}. None is needed.")
    tried = [] if start else first_orbits(model, seen)
    first = tried[0] if tried else None
    start = first.ended if first else start

    found = local_fit(model, seen.columns, step, start=start, sigma=seen.sigma)
    usual = turned(found.parameters)
    if found.converged and any(abs(usual[k] - found.parameters[k]) > 1e-6 for k in ELEMENTS):
        found = local_fit(model, seen.columns, step, start=usual, sigma=seen.sigma)
    files = sources(*(sheet.table for sheet in sheets))
    shared, doubts = (found, (*seen.notes, *notes), files), tuple(_doubts(found, seen, tried))
    result = Orbit(*shared, seen, is_astrometric, first, _moments(predict), doubts=doubts)
    _ = result.predictions  # a bad date is refused now, and not in the middle of a report
    return result


def _moments(given: Any) -> tuple[Any, ...]:
    is_many = isinstance(given, Sequence | np.ndarray) and not isinstance(given, str)
    return tuple(given) if is_many else () if given is None else (given,)


def _without(seen: Observations, days: Sequence[Any]) -> tuple[Observations, list[str]]:
    if not days:
        return seen, []
    dates = [moment_text(np.floor(day_of(day, "A day to omit")))[:10] for day in days]
    observed = [label[:10] for label in seen.labels]
    for date in set(dates) - set(observed):
        raise OptionError(f"There is no observation to omit on {date} (UT).")
    kept = seen.take(~np.isin(observed, dates))
    if len(set(kept.t)) < 3:
        raise OptionError("An orbit needs three observations, so fewer must be omitted.")
    return kept, [f"Omitted as asked: {', '.join(dates)}."]


def _doubts(found: Fit, seen: Observations, tried: Sequence[FirstOrbit]) -> Iterator[Diagnosis]:
    rms = tried[0].rms if tried else 0
    if not found.converged and not tried:
        message = "The fit did not converge from the given start. Leave it out: none is needed."
        yield Diagnosis("not_converged", message)
    elif not found.converged:
        yield Diagnosis(
            "not_converged",
            f"No ellipse fits best. Either {np.ptp(seen.t):.0f} days are too short an arc to "
            "settle one, or the orbit is a parabola or a hyperbola, which this model leaves out, "
            "or the table has a mistake.",
        )
    elif rms > _POOR_RMS:
        yield Diagnosis(
            "poor_fit",
            "This orbit misses the observations widely. Check the times, the frame and the units. "
            "Observations that lie months apart may need a start.",
        )
    else:
        rivals = [each.ended for each in tried if each.is_minimum and each.rms < 1.5 * rms + 1e-5]
        sizes = {round(each["log_a"], 2) for each in rivals}
        for size in sorted(s for s in sizes if abs(s - found.parameters["log_a"]) > 0.015):
            yield Diagnosis(
                "ambiguous",
                f"Another orbit, with a near {10**size:.2g} au, fits about as well. "
                "More observations would decide.",
            )
