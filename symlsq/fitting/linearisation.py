"""What the linear model r + Jδ says about a point: the step left to take, and the covariance."""

import math
import operator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.lapack import lapack_inverse
from symlsq.numeric.methods import METHODS

# The inflation up to which the normal equations leave the standard errors 12 digits.
MILD = 100


@dataclass(frozen=True, eq=False)
class Linearisation:
    """Doubles, or balls. Unknowns that are held or dependent have zeros in `inverse` and `step`."""

    gram: Array  # JᵀJ
    inverse: Array
    step: Array
    rss: Any  # at the point
    least_rss: Any  # after the step
    dependent: tuple[int, ...] = ()  # the columns that are combinations of earlier ones
    null_directions: tuple[Array, ...] = ()  # for each, a change that moves no residual

    @cached_property
    def norms(self) -> Array:
        """The length of each column of J."""
        return _root(self.gram.diagonal())

    @cached_property
    def widths(self) -> Array:
        """The standard errors, if those of the residuals were 1."""
        return _root(self.inverse.diagonal())

    @cached_property
    def inflation(self) -> Array:
        """How many times each unknown's error exceeds the one that it would have on its own."""
        with DOUBLE.context():
            return _root(self.gram.diagonal() * self.inverse.diagonal())

    @cached_property
    def worst_inflation(self) -> float:
        if not self.gram.dtype == self.inverse.dtype == float:
            return float(self.inflation.max())
        each = list(
            map(operator.mul, self.gram.diagonal().tolist(), self.inverse.diagonal().tolist())
        )
        return math.nan if math.isnan(sum(each)) else math.sqrt(max(map(abs, each)))

    @cached_property
    def condition(self) -> float:
        """Of J, with its columns scaled to length 1."""
        used = np.flatnonzero(self.inflation)
        block, norms = np.ix_(used, used), self.norms[used]
        with DOUBLE.context():
            scaled = (
                self.gram[block] / norms / norms[:, None],
                self.inverse[block] * norms * norms[:, None],
            )
            both = np.array(scaled, float)
        if self.dependent or not np.isfinite(both).all():
            return np.inf
        return float(np.sqrt(np.prod([np.linalg.eigvalsh(M).max(initial=1) for M in both])))

    def in_doubles(self) -> "Linearisation":
        """The same from balls. Call this in their context: the null directions need their bits."""
        directions = np.zeros((len(self.dependent), len(self.step)))
        for direction, k in zip(directions, self.dependent, strict=True):
            direction[:] = (-self.inverse @ self.gram[:, k]).astype(float)
            direction[abs(direction) * self.norms <= 1e-9 * self.norms[k]] = 0
            direction[k] = 1
        gram, inverse, step = _floats(self.gram), _floats(self.inverse), self.step.astype(float)
        rss, least_rss = float(self.rss), float(self.least_rss)
        return Linearisation(gram, inverse, step, rss, least_rss, self.dependent, tuple(directions))

    def terms(self, p: Array) -> float:
        """The length of the terms that make up the model."""
        return math.hypot(*map(operator.mul, _roots(self.gram), p.tolist()))

    def rounding_noise(self, p: Array, response: float) -> float:
        """Times `widths`, how far rounding in doubles may have moved the unknowns (Wedin, 1973)."""
        size = math.hypot(self.terms(p), math.sqrt(response))
        return DOUBLE.epsilon * (size + self.worst_inflation * math.sqrt(abs(self.rss)))

    def least_signal(self, p: Array) -> float:
        """The least of |p|/widths, over the unknowns that have a width."""
        pairs = zip(p.tolist(), _roots(self.inverse), strict=True)
        return min([abs(value) / width for value, width in pairs if width], default=math.inf)


def _roots(square: Array) -> list[float]:
    """Of the diagonal. Every fit asks for these, and on a few numbers Python is the quicker."""
    if square.dtype != float:
        return _root(square.diagonal()).tolist()
    return [abs(entry) ** 0.5 for entry in square.diagonal().tolist()]


def _root(squares: Array) -> Array:
    if squares.dtype == object:  # the root of a ball around zero would not be finite
        return np.array([float(ball.abs_upper().sqrt()) for ball in squares])
    return np.sqrt(abs(squares)).astype(float, copy=False)


def _floats(balls: Array) -> Array:
    """Doubles or, if need be, long doubles: the variance of an amplitude of 1e-200 is no double."""
    doubles = balls.astype(float)
    sizes = abs(doubles.diagonal())
    if not ((sizes > 1e300) | (sizes < 1e-300) & (balls.diagonal() != 0)).any():
        return doubles
    wide = doubles.astype(np.longdouble)
    for place, ball in np.ndenumerate(balls):
        if ball.is_finite():
            mantissa, exponent = map(int, ball.mid().man_exp())
            bits = mantissa.bit_length()
            wide[place] = np.ldexp(
                np.longdouble(mantissa / 2**bits), min(max(exponent + bits, -20_000), 20_000)
            )
    return wide


def unknown(n: int) -> Linearisation:
    """For a point that has not been looked at yet."""
    nothing = np.full((n, n), np.nan)
    return Linearisation(nothing, nothing, nothing[0], np.nan, np.nan)


def linearise_gram(gram: Array) -> Linearisation:
    """From [J | r]ᵀ[J | r] in doubles, which costs the square of the inflation in accuracy."""
    inverse, gradient, rss = lapack_inverse(gram[:-1, :-1]), gram[-1, :-1], gram[-1, -1]
    step = -inverse.dot(gradient)
    return Linearisation(gram[:-1, :-1], inverse, step, rss, rss + gradient.dot(step))


def linearise(system: Array, held: Array | None = None) -> Linearisation:
    """From the triangular [R | z] in doubles. A singular R gives values that are not finite."""
    gram = system.T.dot(system)
    free = np.flatnonzero(~held) if held is not None and np.count_nonzero(held) else None
    if free is not None:
        system = METHODS["lapack"].reduce(system[:, [*free, -1]], DOUBLE)
    root = lapack_inverse(system[:-1, :-1])
    if free is not None:
        root = np.eye(len(gram) - 1)[:, free] @ root
    step, least = -root.dot(system[:-1, -1]), system[-1, -1] ** 2
    return Linearisation(gram[:-1, :-1], root.dot(root.T), step, gram[-1, -1], least)
