"""`symlsq.applications.camera`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from symlsq.applications.cameras import polyhedron
from symlsq.applications.cameras.model import PARAMETERS, camera_model, project
from symlsq.applications.cameras.result import Camera, Drawing
from symlsq.applications.cameras.starting import Guess, guesses
from symlsq.applications.sheets import (
    SIGMA,
    Sheet,
    SheetOptions,
    complete_rows,
    read_sheet,
    sigma_of,
    sources,
)
from symlsq.applications.trials import local_fit, trial
from symlsq.document.progress import progress
from symlsq.errors import OptionError, TableError
from symlsq.fitting.options import by_name, real_values
from symlsq.fitting.result import Fit
from symlsq.tables.column import Column
from symlsq.tables.memory import with_columns
from symlsq.tables.numbers import exact_number
from symlsq.tables.table import Table

ROLES = {
    "u": ("image_x", "photo_x"),
    "v": ("image_y", "photo_y"),
    "x": ("east", "easting"),
    "y": ("north", "northing"),
    "z": ("altitude", "height", "elevation"),
    "sigma": SIGMA,
    "name": ("point", "label", "id", "k"),
}
_FEWEST_VERTICES = 10


@dataclass(frozen=True, eq=False)
class _Scene:
    """The table to fit, and its complete rows as points in space and points u + iv."""

    table: Table
    points: np.ndarray
    seen: np.ndarray
    definitions: str = ""


@dataclass(frozen=True)
class _Trial:
    guess: Guess
    rss: float
    is_in_front: bool


@progress("Locating the camera")
def camera(
    data: Any,
    *,
    start: Mapping[str, Any] | None = None,
    centre: Sequence[Any] | None = None,
    v_down: bool = False,
    sigma: Any = None,
    step: str | None = None,
    **options: Unpack[SheetOptions],
) -> Camera:
    """Find the camera that saw the points (x, y, z) at (u, v) in its picture.

    u runs to the right and v upwards, from the picture's centre. For pixels, give that `centre`
    and `v_down`. A table of u and v alone is read as a drawing of an icosidodecahedron, such as
    Leonardo's. No `start` is needed; one that leads to the scene behind the camera is set aside.
    """
    sheet = read_sheet(data, ROLES, **options)
    picture = _picture(sheet, centre, v_down)
    is_drawing = not any(map(sheet.has, "xyz"))
    space = {} if is_drawing else sheet.lengths("x", "y", "z")
    table = sheet.with_only(picture | space | sheet.errors(sigma, picture["u"].unit))
    rows = complete_rows(table, 4, "A camera")
    seen = (picture["u"].values + 1j * picture["v"].values)[rows]
    if is_drawing:
        scene, vertices = _drawn_solid(sheet, table, rows, seen)
    else:
        points = np.column_stack([table.column(axis).values[rows] for axis in "xyz"])
        scene = _Scene(table, points, seen)
    _check_spread(scene)

    guess, notes = _start(scene, by_name(start, "start"))
    model = camera_model(guess.up, scene.definitions)
    found = local_fit(model, scene.table, step, start=guess.camera, sigma=sigma_of(table))
    if not _is_in_front(scene, found, guess.up):
        raise TableError("Every camera that fits these points has some of them behind it.")
    if guess.up != "z":
        notes.append("The camera looks along the z axis, so its roll is measured from y.")
    names = sheet.labels("name") if sheet.has("name") else map(str, range(1, table.rows + 1))
    shared = (found, (*table.notes, *notes), sources(table), np.array([*names])[rows].tolist())
    if is_drawing:
        return Drawing(*shared, scene.points, seen, guess.up, None, vertices)
    return Camera(*shared, scene.points, seen, guess.up, _mirrored_rss(scene, found))


def _picture(sheet: Sheet, centre: Sequence[Any] | None, v_down: bool) -> dict[str, Column]:
    """u and v from the picture's centre, with v upwards."""
    columns = sheet.lengths("u", "v")
    if centre is None and not v_down:
        return columns
    if centre is not None and (np.ndim(centre) != 1 or len(centre) != 2):
        raise OptionError("The picture's centre is a pair of numbers, u and v.")
    origin = [float(exact_number(each)) for each in ((0, 0) if centre is None else centre)]
    return {
        name: Column(name, sign * (column.values - zero), column.unit)
        for (name, column), zero, sign in zip(
            columns.items(), origin, (1, -1 if v_down else 1), strict=True
        )
    }


def _check_spread(scene: _Scene) -> None:
    if np.linalg.matrix_rank(scene.points - scene.points[0]) < 2:
        raise TableError("The points lie on one line, about which the camera could turn freely.")
    if (scene.seen == scene.seen[0]).all():
        raise TableError("All the points are at one place in the picture.")


def _start(scene: _Scene, given: Mapping[str, Any]) -> tuple[Guess, list[str]]:
    if not given:
        return _best(scene).guess, []
    if set(given) != set(PARAMETERS):
        raise OptionError(f"A start gives all of {', '.join(PARAMETERS)}. None is needed.")
    guess = Guess({k: float(v) for k, v in real_values(given, (), "start").items()}, "z")
    if _descend(scene, guess).is_in_front:
        return guess, []
    note = "The given start leads to no camera with the scene in front, so it was set aside."
    return _best(scene).guess, [note]


def _best(scene: _Scene, count: int = 4) -> _Trial:
    trials = [_descend(scene, guess) for guess in guesses(scene.points, scene.seen, count)]
    return min(trials, key=lambda each: (not each.is_in_front, each.rss))


def _descend(scene: _Scene, guess: Guess) -> _Trial:
    columns = dict(zip("xyz", scene.points.T, strict=True), u=scene.seen.real, v=scene.seen.imag)
    found = trial(camera_model(guess.up), columns, 60, start=guess.camera)
    ended = found.parameters | {"theta": math.remainder(found.parameters["theta"], math.tau)}
    rss = found.rss if math.isfinite(found.rss) else math.inf
    return _Trial(Guess(ended, guess.up), rss, _is_in_front(scene, found, guess.up))


def _is_in_front(scene: _Scene, found: Fit, up: str) -> bool:
    return bool((project(scene.points, found.parameters, up)[2] > 0).all())


def _mirrored_rss(scene: _Scene, found: Fit) -> float | None:
    """The least sum of squares with the scene behind the camera, which mirrors the picture."""
    mirrored = _best(replace(scene, seen=scene.seen.conj()), count=2)
    u, v = found.predict().T
    rss = np.sum(abs(u + 1j * v - scene.seen) ** 2)
    # The mirror image must be a thousand times as likely, and by more than rounding.
    floor = 1e-20 * np.vdot(scene.seen, scene.seen).real
    if mirrored.is_in_front and rss > max(4, 1e3 ** (2 / found.dof)) * (mirrored.rss + floor):
        raise TableError(
            "The picture fits only with the scene behind the camera, so it is a mirror image. "
            "u must run to the right and v upwards (or say --v-down), and x, y and z must be "
            "right-handed, like east, north and up."
        )
    return mirrored.rss if mirrored.is_in_front else None


def _drawn_solid(
    sheet: Sheet, table: Table, rows: np.ndarray, seen: np.ndarray
) -> tuple[_Scene, np.ndarray]:
    """The scene of a drawing, and the number of the vertex that each of its points stands for."""
    is_possible = _FEWEST_VERTICES <= len(set(seen)) == len(seen) <= len(polyhedron.VERTICES)
    trials = [
        (_best(_Scene(table, polyhedron.VERTICES[vertices], seen), count=1).rss, vertices)
        for vertices in (polyhedron.matchings(seen) if is_possible else ())
    ]
    rss, vertices = min(trials, key=lambda each: round(each[0] / seen.var(), 9), default=(0, []))
    # Points strewn at random come within about a sixth of the picture's radius of some vertex.
    if not trials or rss > len(seen) * seen.var() / 12**2:
        sheet.required("x")
    everywhere = np.zeros(table.rows, int)
    everywhere[rows] = vertices
    table = with_columns(table, polyhedron.scene_columns(everywhere))
    return _Scene(table, polyhedron.VERTICES[vertices], seen, polyhedron.SCENE), np.array(vertices)
