"""Symmetric matrices of balls: their pivots, rank and inverse."""

from typing import Any

import numpy as np
from flint import arb, arb_mat

from symlsq.document.progress import progress
from symlsq.numeric.arithmetic import Array

_PANEL = 16  # rows of an elimination


def to_flint(M: Array) -> arb_mat:
    rows, columns = M.shape
    return arb_mat(rows, columns, M.ravel().tolist())


def from_flint(M: arb_mat) -> Array:
    entries = np.empty(M.nrows() * M.ncols(), object)
    entries[:] = M.entries()
    return entries.reshape(M.nrows(), M.ncols())


def pivots(M: Array, negligible: Any = 0) -> list[arb | None]:
    """The pivots of elimination, with None for each that is not surely above `negligible` times
    its diagonal entry. Such a row is passed over: in A*A, it depends on the earlier ones.
    """
    U, found = M.copy(), list[arb | None]()
    with progress("Finding the rank", len(M)) as advance:
        for first in range(0, len(M), _PANEL):
            end = min(first + _PANEL, len(M))
            for k in range(first, end):
                found.append(U[k, k] if U[k, k] > abs(M[k, k]) * negligible else None)
                if found[k] is not None:
                    rest = _filled(U[[k]], k + 1)
                    near = rest[rest < end]
                    U[np.ix_(near, rest)] -= np.outer(U[k, near] / U[k, k], U[k, rest])
            # flint takes a whole panel from the later rows at once, many times sooner than Python.
            kept = first + np.flatnonzero([pivot is not None for pivot in found[first:]])
            if len(rest := _filled(U[kept], end)):
                rows = U[np.ix_(kept, rest)]
                taken = to_flint(rows.T / U.diagonal()[kept]) * to_flint(rows)
                U[np.ix_(rest, rest)] -= from_flint(taken)
            advance(end - first)
    return found


def _filled(rows: Array, first: int) -> Array:
    """The columns from `first` on that are not all zeros. In a network those are few."""
    return first + np.flatnonzero([not all(map(arb.is_zero, each)) for each in rows.T[first:]])


def partial_inverse(M: Array, kept: Array) -> Array:
    """The inverse of the rows and columns `kept`, among zeros; not finite if it cannot be had."""
    inverse, block = np.full(M.shape, arb(0)), np.ix_(kept, kept)
    if len(kept):
        inverse[block] = from_flint(to_flint(M[block]).inv(nonstop=True))
    return inverse
