"""A fixed point in several coordinates, on every row at once, in doubles."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symlsq.numeric.arithmetic import Array, quietly

MAX_STEPS = 200
_TOLERANCE = 1e-11

# From the coordinates of a point, and then the known values, to the move in each coordinate.
Moves = Callable[[list[Any]], list[Any]]


@quietly
def settle(moves: Moves, size: int, known: Sequence[Array]) -> list[Array]:
    """Follow `moves` from near the origin until they die away. A step of 1 counts as long.

    Taken as they come, moves may crawl, or swing ever wider. So each is scaled by how the last two
    differed (Barzilai and Borwein, 1988). A row that does not settle is left where it got to.
    """
    shape = np.broadcast_shapes(*map(np.shape, known))
    known = [np.broadcast_to(each, shape).ravel() if each.ndim else each for each in known]
    rows: Array = np.arange(np.prod(shape))
    # The origin itself may be a centre of symmetry, or a 0/0.
    found, point = np.full((2, size, len(rows)), 1e-3)

    def move_from(point: Array) -> Array:
        return np.array(moves([*point, *(each[rows] if each.ndim else each for each in known)]))

    move, (scale, reach) = move_from(point), np.ones((2, len(rows)))
    for _ in range(MAX_STEPS):
        found[:, rows], length = point, _length(move)
        is_moving = (length > _TOLERANCE) & (reach > _TOLERANCE)
        if not is_moving.any():
            break
        rows, point, move, length, scale, reach = (
            each[..., is_moving] for each in (rows, point, move, length, scale, reach)
        )
        stride = np.minimum(scale * length, reach)
        step = move * (stride / length)
        following = move_from(point + step)
        # A step is taken back if it leaves the domain, or lands further beyond than it began.
        is_taken = _dot(following, move) > -(length**2)
        change = move - following
        scale = _dot(step, change) / _dot(change, change)
        scale = np.where(scale > 0, scale, 4 * stride / length)
        point, move = np.where(is_taken, point + step, point), np.where(is_taken, following, move)
        reach = np.where(is_taken, np.minimum(2 * reach, 1 + _length(point) / 2), stride / 2)
    return list(found.reshape(size, *shape))


def _dot(a: Array, b: Array) -> Array:
    return np.add.reduce(a * b)


def _length(vectors: Array) -> Array:
    return np.sqrt(_dot(vectors, vectors))
