"""Errors that are correlated from row to row. With their correlation L·Lᵀ, L⁻¹ makes them white."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from symlsq.document.progress import progress
from symlsq.errors import LimitError, OptionError
from symlsq.fitting.problem import numbers_of
from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Array, quietly
from symlsq.numeric.extended import EXTENDED
from symlsq.tables.column import ALL, Column
from symlsq.tables.reading import read_table

MAX_CORRELATED_ROWS = 5_000
# Whitening in balls takes the cube of the rows.
MAX_PRECISE_ROWS = 200
_BLOCK_ROWS, _STRIP = 32, 128


@dataclass(frozen=True, eq=False)
class Covariance:
    """The covariance of the rows' errors. `columns` has the exact values, if doubles round them."""

    values: Array
    columns: tuple[Column, ...] = ()
    source: Path | None = None
    factors: dict[Arithmetic, Array] = field(default_factory=dict, repr=False)

    @cached_property
    def sigma(self) -> Array:
        """The residuals are divided by exactly these doubles, so their rounding does no harm."""
        return np.sqrt(self.values.diagonal())

    @cached_property
    def least_share(self) -> float:
        """Of a row's variance, that which the earlier rows leave open. NaN unless all have some."""
        try:
            return float(self.factor().diagonal().min()) ** 2
        except np.linalg.LinAlgError:
            return np.nan

    @property
    def rounding(self) -> float:
        """Roughly the relative error of whitening in doubles."""
        return DOUBLE.epsilon / self.least_share

    def take(self, rows: Array) -> "Covariance":
        columns = tuple(self.columns[k].take(rows) for k in rows) if self.columns else ()
        return Covariance(self.values[np.ix_(rows, rows)], columns, self.source)

    def _exact(self, arithmetic: Arithmetic) -> Array:
        if arithmetic is DOUBLE:
            return self.values
        if self.columns:
            return np.column_stack([numbers_of(column, ALL, arithmetic) for column in self.columns])
        return arithmetic.array(self.values)

    def factor(self, arithmetic: Arithmetic = DOUBLE) -> Array:
        """L, by Cholesky's method. Call this in the arithmetic's context.

        In balls it is the factor of what `_roughly_white` leaves of the correlation.
        """
        if arithmetic not in self.factors:
            C, sigma = self._exact(arithmetic), arithmetic.array(self.sigma)[:, None]
            if arithmetic.encloses:
                half = self._roughly_white(C / sigma / sigma.T)
                self.factors[arithmetic] = _cholesky(self._roughly_white(half.T), arithmetic)
            else:
                self.factors[arithmetic] = L = _cholesky(C, arithmetic)
                L /= sigma
        return self.factors[arithmetic]

    @cached_property
    def _rough_inverse(self) -> Array:
        return np.tril(np.linalg.inv(self.factor()))

    def _roughly_white(self, balls: Array) -> Array:
        """Times L⁻¹ in doubles. Radii would swell with each row of strongly correlated errors."""
        from symlsq.numeric.ball_matrices import from_flint, to_flint

        return from_flint(to_flint(self._rough_inverse) * to_flint(balls))

    def whiten(self, matrix: Array, arithmetic: Arithmetic = DOUBLE) -> Array:
        """L⁻¹·matrix, by forward substitution: a block of rows at a time, where LAPACK can help."""
        L = self.factor(arithmetic)
        white = self._roughly_white(matrix) if arithmetic.encloses else matrix.copy()
        size = _BLOCK_ROWS if arithmetic is DOUBLE else 1
        for k in range(0, len(L), size):
            rows = slice(k, k + size)
            rest = white[rows] - L[rows, :k] @ white[:k] if k else white[rows]
            white[rows] = np.linalg.solve(L[rows, rows], rest) if size > 1 else rest / L[k, k]
        return white

    def solve(self, system: Array) -> Array:
        """C⁻¹·system for the correlation C, in doubles."""
        return np.linalg.solve(self.values / (self.sigma * self.sigma[:, None]), system)

    def gram(self, system: Array, solved: Array) -> Array:
        """systemᵀ·C⁻¹·system in long doubles. Only the squares of the errors of `solved` enter."""
        Z: Array = solved.astype(EXTENDED.dtype)
        products, scaled = system.T.dot(Z), Z / self.sigma[:, None]
        return products + products.T - scaled.T.dot(self._exact(EXTENDED).dot(scaled))


def _cholesky(C: Array, arithmetic: Arithmetic) -> Array:
    if arithmetic is DOUBLE:
        return np.linalg.cholesky(C)
    if "sqrt" not in arithmetic.operations:
        raise OptionError("A covariance matrix needs square roots. Choose a precision in digits.")
    L = C * 0
    with progress("Factoring the covariance", len(C)) as advance:
        for k in range(len(C)):
            rest = C[k:, k] - L[k:, :k] @ L[k, :k]
            L[k:, k] = rest / arithmetic.sqrt(rest[0])
            advance()
    return L


def read_covariance(matrix: Any, rows: int) -> Covariance:
    """From a square array, or from a file that holds one, with a header or without."""
    if rows > MAX_CORRELATED_ROWS:
        raise LimitError(f"The limit on a covariance matrix is {MAX_CORRELATED_ROWS:,} rows.")
    is_array = type(matrix) is np.ndarray and matrix.dtype == float and matrix.ndim == 2
    # Transposed, it lies in memory as LAPACK wants it.
    covariance = Covariance(matrix.copy().T) if is_array else _from_cells(matrix)
    height, width = matrix.shape if is_array else covariance.values.shape
    if not height == width == rows:
        raise OptionError(f"The covariance is {height} by {width}, but the table has {rows} rows.")
    _check(covariance)
    return covariance


def _from_cells(matrix: Any) -> Covariance:
    if not isinstance(matrix, str | PathLike):
        if not np.iterable(matrix):
            raise OptionError("The covariance is a square matrix, or the path of a file with one.")
        matrix = {str(k): row for k, row in enumerate(getattr(matrix, "values", matrix), 1)}
    table = read_table(matrix)
    columns = tuple(map(table.column, table.names))
    values = np.array([column.values for column in columns]).reshape(len(columns), table.rows)
    return Covariance(values.T, columns, table.source)


@quietly
def _check(covariance: Covariance) -> None:
    C = covariance.values
    is_definite = C.dtype == float and covariance.least_share > 1e-14
    if is_definite and len(C) > MAX_PRECISE_ROWS and covariance.rounding * len(C) ** 0.5 > 5e-5:
        raise LimitError(
            "The covariance is too nearly singular for double precision: other rows fix all but "
            f"{covariance.least_share:.0e} of one row's variance. The limit on such a matrix is "
            f"{MAX_PRECISE_ROWS} rows. Add the rows' independent variances to its diagonal."
        )
    if is_definite and _is_symmetric(C):
        return
    if C.dtype != float or not np.isfinite(C).all():
        raise OptionError("Every entry of the covariance must be a finite real number.")
    is_uneven = abs(C - C.T) > 1e-9 * np.outer(covariance.sigma, covariance.sigma)
    for i, j in np.argwhere(is_uneven)[:1] + 1:
        raise OptionError(f"The covariance is not symmetric: see row {i}, column {j}.")
    if not is_definite:
        raise OptionError(
            "The covariance is not positive definite: some combination of rows would have no error."
        )


def _is_symmetric(C: Array) -> bool:
    """A strip at a time, so that its mirror image stays in the cache."""
    for k in range(0, len(C), _STRIP):
        if np.count_nonzero(C[k : k + _STRIP, k:] != C[k:, k : k + _STRIP].T):
            return False
    return True
