"""Householder's QR and Gauss's elimination as LAPACK does them, in double precision."""

from functools import cache

import numpy as np

from symlsq.numeric.arithmetic import Arithmetic, Array


@cache
def _upper_triangle(n: int) -> Array:
    return np.triu(np.ones((n, n)))


def lapack_factor(A: Array, _: Arithmetic) -> Array:
    """The triangular R of A = QR."""
    n = A.shape[-1]
    # The raw mode skips np.triu, which costs more than the factorisation of a small matrix.
    return np.linalg.qr(A, mode="raw")[0].mT[..., :n, :] * _upper_triangle(n)


def lapack_solve(M: Array, _: Arithmetic) -> Array:
    """Solve the square system [A | b] above M's last row. A zero pivot gives no number."""
    try:
        return np.linalg.solve(M[:-1, :-1], M[:-1, -1])
    except np.linalg.LinAlgError:
        return np.full(len(M) - 1, np.nan)


def lapack_inverse(A: Array) -> Array:
    """A singular matrix gives no numbers."""
    try:
        return np.linalg.inv(A)
    except np.linalg.LinAlgError:
        return np.full_like(A, np.nan)
