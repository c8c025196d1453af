"""The ways to solve a linear least-squares problem, behind one seam."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Array
from symlsq.numeric.elimination import back_substitute, cholesky_factor, solve_normal_equations
from symlsq.numeric.givens import givens_factor
from symlsq.numeric.householder import householder_factor
from symlsq.numeric.jacobi import solve_by_jacobi
from symlsq.numeric.lapack import lapack_factor, lapack_solve

Stage = Callable[[Array, Arithmetic], Array]


@dataclass(frozen=True)
class Method:
    """`reduce` shrinks [A | b] to a system with the same solution, and `solve` finishes."""

    description: str
    reducer: Stage | None
    solve: Stage
    takes_gram: bool = False  # `solve` takes [A | b]ᵀ[A | b], which an iteration has at hand

    def reduce(self, system: Array, arithmetic: Arithmetic) -> Array:
        if self.reducer is None:
            return system
        if system.shape[-2] < system.shape[-1]:
            # Rows of zeros change no sum of squares, and make R square.
            *many, m, n = system.shape
            zeros = np.full((*many, n - m, n), arithmetic.number(0), system.dtype)
            system = np.concatenate([system, zeros], axis=-2)
        return self.reducer(system, arithmetic)


METHODS = {
    "normal": Method("normal equations by elimination", None, solve_normal_equations),
    "jacobi": Method("normal equations by Jacobi's rotations", None, solve_by_jacobi),
    "givens": Method("Givens QR", givens_factor, back_substitute),
    "householder": Method("Householder QR", householder_factor, back_substitute),
    "lapack": Method("LAPACK QR", lapack_factor, lapack_solve),
}

# The cheapest steps for one problem. Their errors slow the iteration, but do not move its goal.
BY_GRAM = Method("normal equations", None, lapack_solve, takes_gram=True)
# For well-conditioned problems that are too large or too many for QR's cost.
CHOLESKY = Method("Cholesky's factorisation", cholesky_factor, back_substitute)
# For many problems on a leading axis.
MANY_BY_QR = Method("LAPACK QR", lapack_factor, back_substitute)


def least_squares(
    A: Any, b: Any, method: str = "householder", arithmetic: Arithmetic = DOUBLE
) -> Array:
    """The x that makes |Ax - b| least. A and b hold numbers of `arithmetic`, real or complex.

    >>> from symlsq.numeric.arithmetic import EXACT
    >>> A, b = EXACT.array([[1, 0], [1, 1], [1, 2]]), EXACT.array([0, 1, 1])
    >>> least_squares(A, b, "normal", EXACT)
    array([Fraction(1, 6), Fraction(1, 2)], dtype=object)
    """
    system = np.column_stack([A, b])
    if system.dtype.kind in "iu":
        system = arithmetic.array(system)
    chosen = METHODS[method]
    with arithmetic.context():
        return chosen.solve(chosen.reduce(system, arithmetic), arithmetic)
