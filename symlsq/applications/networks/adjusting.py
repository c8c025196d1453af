"""`symlsq.applications.network`."""

from collections.abc import Mapping
from fractions import Fraction
from statistics import median
from typing import Any, Unpack

import sympy as sp

from symlsq.applications.networks.placing import first_triangle, neighbours_in, placed
from symlsq.applications.networks.result import Network, coordinate
from symlsq.applications.networks.survey import (
    POINT_ROLES,
    ROLES,
    Place,
    Survey,
    fixed_places,
    points_in,
    survey_in,
)
from symlsq.applications.sheets import SheetOptions, read_sheet, sources
from symlsq.applications.trials import local_fit
from symlsq.document.progress import progress
from symlsq.errors import LimitError, OptionError
from symlsq.fitting.options import by_name
from symlsq.fitting.result import Fit
from symlsq.fitting.single import fit
from symlsq.fitting.solution import Diagnosis
from symlsq.symbolic.limits import MAX_PARAMETERS
from symlsq.symbolic.model import Model

MAX_CELLS = 10_000_000  # observations times coordinates, since the Jacobian is stored whole
_POOR_FIT = Diagnosis(
    "poor_fit",
    "The observations disagree widely. Look for a blunder where the studentised correction is "
    "largest, for a wrong unit, or for approximate coordinates on the wrong side of a line.",
)


@progress("Adjusting the network")
def network(
    data: Any,
    points: Any = None,
    *,
    fixed: Mapping[str, Any] | None = None,
    sigma: Any = None,
    relative_sigma: bool = True,
    **options: Unpack[SheetOptions],
) -> Network:
    """Adjust a levelling network (columns from, to, dh) or a plane one (from, to, distance).

    points: a table of point, fixed and x, y or h, with the known and the approximate places.
    fixed: more known places, by name: a height, or a pair (x, y).
    relative_sigma: rescale the errors to the misclosures, as surveyors do.
    """
    column = by_name(options.pop("column", None), "column")
    own = {role: column.pop(role) for role in POINT_ROLES if role in column}
    sheet = read_sheet(data, ROLES, **options, column=column)  # type: ignore[misc]
    survey = survey_in(sheet, sigma)
    _check_size(survey)
    places: dict[str, Place] = {}
    held: set[str] = set()
    files = sources(sheet.table)
    if points is not None:
        listing = read_sheet(points, POINT_ROLES, decimal=options.get("decimal"), column=own)
        places, held = points_in(listing, survey)
        files += sources(listing.table)
    given = fixed_places(by_name(fixed, "fixed"), survey)
    places = _everywhere(survey, places | given)
    known, notes = _datum(survey, places, held | set(given))

    values = {
        coordinate(axis, name): value
        for name, place in places.items()
        for axis, value in zip(survey.axes, place, strict=True)
    }
    start = {name: float(value) for name, value in values.items() if name not in known}
    if not start:
        raise OptionError("Every point is fixed, so there is nothing to adjust.")
    errors = [each.sigma for each in survey.sightings]
    has_sigma = errors[0] is not None
    # With no observation to spare there is no misclosure to rescale by.
    is_rescaled = relative_sigma and len(errors) > len(start)
    found = (fit if survey.axes == "h" else local_fit)(
        network_model(survey, {name: values[name] for name in known}, list(start)),
        None,
        start=start,
        sigma=errors if has_sigma else None,
        relative_sigma=has_sigma and (is_rescaled or not survey.has_errors),
    )
    constants = {name: float(values[name]) for name in known}
    doubts = (_POOR_FIT,) if found.is_unique and _fits_poorly(found, survey) else ()
    return Network(found, (*survey.notes, *notes), files, survey, constants, doubts=doubts)


def _fits_poorly(found: Fit, survey: Survey) -> bool:
    """Misclosures of five times the stated errors or, in distances, of one part in a thousand."""
    scatter = (found.rss / found.dof) ** 0.5 if found.dof > 0 else 0
    if survey.has_errors:
        return scatter > 5
    return survey.axes == "xy" and scatter > median(s.value for s in survey.sightings) / 1000


def network_model(survey: Survey, known: Mapping[str, Fraction], free: list[str]) -> Model:
    """One residual for each observation, and one parameter for each free coordinate."""
    terms = {name: sp.Symbol(name) for name in free} | {k: sp.Rational(v) for k, v in known.items()}
    residuals = []
    for each in survey.sightings:
        steps = [
            terms[coordinate(axis, each.end)] - terms[coordinate(axis, each.start)]
            for axis in survey.axes
        ]
        modelled = steps[0] if len(steps) == 1 else _length(steps)
        residuals.append(sp.Eq(sp.Rational(each.value), modelled, evaluate=False))
    return Model(residuals, free)


def _length(steps: list[sp.Expr]) -> sp.Expr:
    """Unevaluated, since SymPy would spend most of its time asking whether the root simplifies."""
    squares = (sp.Pow(step, 2, evaluate=False) for step in steps)
    return sp.Pow(sp.Add(*squares, evaluate=False), sp.S.Half, evaluate=False)


def _check_size(survey: Survey) -> None:
    count = len(survey.points) * len(survey.axes)
    if count > MAX_PARAMETERS or count * len(survey.sightings) > MAX_CELLS:
        raise LimitError(
            f"The network has {count:,} coordinates and {len(survey.sightings):,} observations. "
            f"The limits are {MAX_PARAMETERS:,} coordinates, and {MAX_CELLS:,} for the product."
        )


def _everywhere(survey: Survey, places: Mapping[str, Place]) -> dict[str, Place]:
    """A place for each observed point and no other: the given one, or a first guess."""
    if survey.axes == "h":
        return {name: places.get(name, (Fraction(0),)) for name in survey.points}
    ties = neighbours_in(survey)
    known = {name: complex(*map(float, place)) for name, place in places.items() if name in ties}
    guesses = placed(ties, known or first_triangle(ties))
    for each in (each for each in survey.sightings if guesses[each.start] == guesses[each.end]):
        raise OptionError(f"The points of {each.place} are given the same coordinates.")
    return {
        name: places.get(name) or (Fraction(guesses[name].real), Fraction(guesses[name].imag))
        for name in ties
    }


def _datum(
    survey: Survey, places: dict[str, Place], fixed: set[str]
) -> tuple[list[str], list[str]]:
    """The coordinates to hold: the fixed ones, and enough more that nothing can slide or turn."""
    anchors, notes = [name for name in places if name in fixed], []
    if not anchors:
        anchors = [next(iter(places))]
        at = ", ".join(f"{float(value):.12g}" for value in places[anchors[0]])
        notes.append(f"No point is fixed, so {anchors[0]} is held at {at}.")
    known = [coordinate(axis, name) for name in anchors for axis in survey.axes]
    if survey.axes == "xy" and len(anchors) == 1:
        x0, y0 = places[anchors[0]]
        offsets = {name: complex(float(x - x0), float(y - y0)) for name, (x, y) in places.items()}
        far = max(offsets, key=lambda name: abs(offsets[name]))
        axis = "y" if abs(offsets[far].real) > abs(offsets[far].imag) else "x"
        known.append(coordinate(axis, far))
        notes.append(f"The {axis} of {far} is held as well, or the network could turn.")
    return known, notes
