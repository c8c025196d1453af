"""First guesses at the points of a distance network, from the points already placed."""

from collections import deque
from collections.abc import Mapping

import numpy as np

from symlsq.applications.networks.survey import Survey
from symlsq.errors import TableError
from symlsq.tables.heading import listed

Neighbours = dict[str, dict[str, float]]


def neighbours_in(survey: Survey) -> Neighbours:
    """For each point, the others that it is tied to, and a value measured between them."""
    ties: Neighbours = {name: {} for name in survey.points}
    for each in survey.sightings:
        ties[each.start][each.end] = ties[each.end][each.start] = float(each.value)
    return ties


def first_triangle(ties: Neighbours) -> dict[str, complex]:
    """Three points of a network that has no coordinates at all: on the x axis, and above it."""
    for a, from_a in ties.items():
        for b, base in from_a.items():
            for c in (c for c in from_a if c in ties[b]):
                x = (base**2 + from_a[c] ** 2 - ties[b][c] ** 2) / (2 * base)
                if from_a[c] ** 2 - x**2 > (0.05 * base) ** 2:
                    return {a: 0j, b: complex(base), c: complex(x, (from_a[c] ** 2 - x**2) ** 0.5)}
    return {}


def placed(ties: Neighbours, known: Mapping[str, complex]) -> dict[str, complex]:
    """Every point as x + iy. Two circles meet twice, so it takes three distances to place one."""
    places, waiting = dict(known), deque(ties)
    while waiting:
        name = waiting.popleft()
        if name not in places and (place := _crossing(ties[name], places)) is not None:
            places[name] = place
            waiting.extend(ties[name])
    if lost := [name for name in ties if name not in places]:
        raise TableError(
            f"Approximate coordinates are needed for {listed(lost)}: two distances leave a choice "
            "of two places. Give them with --points, in a table of point, fixed, x and y."
        )
    return places


def _crossing(ties: Mapping[str, float], places: Mapping[str, complex]) -> complex | None:
    others = [name for name in ties if name in places]
    if len(others) < 3:
        return None
    centres, radii = np.array([places[k] for k in others]), np.array([ties[k] for k in others])
    offsets = centres - centres.mean()
    # The equations of the circles differ from their mean by linear ones.
    sides = (abs(offsets) ** 2 - radii**2) / 2
    matrix = np.column_stack([offsets.real, offsets.imag])
    point, _, rank, _ = np.linalg.lstsq(matrix, sides - sides.mean(), rcond=0.03)
    return centres.mean() + complex(*point) if rank == 2 else None
