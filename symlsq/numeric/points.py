"""What the iteration knows about one point: the system that its method reduces [J | r] to.

Everything here also works on many problems at once, along a leading axis.
"""

from functools import cache
from math import inf
from typing import Any, NamedTuple

import numpy as np

from symlsq.numeric.arithmetic import Arithmetic, Array
from symlsq.numeric.methods import Method


def choose(condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, for one problem or for each of many."""
    if type(condition) is not np.ndarray:
        return yes if condition else no
    if isinstance(yes, tuple):
        if condition.all():
            return yes
        return type(yes)(*map(choose, [condition] * len(yes), yes, no))
    trailing = max(getattr(yes, "ndim", 1), getattr(no, "ndim", 1), 1) - 1
    return np.where(condition.reshape(-1, *[1] * trailing) if trailing else condition, yes, no)


def anywhere(condition: Any) -> bool | np.bool_:
    return condition.any() if type(condition) is np.ndarray else condition


def dot(u: Array, v: Array) -> Any:
    """For one problem a plain Python number, on which logic is many times faster than NumPy's."""
    if u.ndim > 1:
        return np.einsum("...k,...k->...", u, v)
    product = u.dot(v)
    return float(product) if isinstance(product, float) else product


def times(number: Any, vector: Array) -> Array:
    return vector * (number[..., None] if type(number) is np.ndarray else number)


def all_of(truths: Array) -> Any:
    return truths.all(-1) if truths.ndim > 1 else np.count_nonzero(truths) == len(truths)


class Point(NamedTuple):
    p: Array
    system: Array
    gram: Array  # systemᵀ·system, or for many problems only its last row
    norms: Array  # the squared length of each column of J
    rss: Any  # rᵀr
    terms: Any  # Σ |column|²·p², the squared size of the terms that make up the model

    @property
    def is_finite(self) -> Any:
        return self.terms + self.rss < inf

    @property
    def gradient(self) -> Array:
        """Jᵀr, which is half the gradient of rss."""
        return self.gram[..., -1, :-1]

    def bending(self, step: Array) -> Any:
        """|Jδ|²."""
        R = self.system[..., :-1]
        change = R.dot(step) if step.ndim == 1 else np.einsum("...ij,...j->...i", R, step)
        return dot(change, change)


def point_at(p: Array, system: Array) -> Point:
    if p.ndim == 1:
        gram = system.T.dot(system)
        norms, rss = gram.diagonal()[:-1], gram.item(-1)
    else:
        gram = np.einsum("kij,kij->kj", system, system[..., -1:])[:, None]
        norms, rss = np.einsum("kij,kij->kj", system, system)[:, :-1], gram[:, -1, -1]
    return Point(p, system, gram, norms, rss, dot(norms * p, p))


def best_step(
    point: Point,
    method: Method,
    arithmetic: Arithmetic,
    frozen: Array | None,
    ridge: Array | None = None,
) -> Array:
    """The δ that makes |Jδ + r|² + Σ ridge·δ² least, with the `frozen` parameters left alone."""
    system = point.gram if method.takes_gram else point.system
    if frozen is not None or ridge is not None:
        restrain = _restrained_gram if method.takes_gram else _restrained
        system = method.reduce(restrain(system, frozen, ridge, arithmetic), arithmetic)
    return -method.solve(system, arithmetic)


def _restrained(system: Array, frozen: Array | None, ridge: Any, arithmetic: Arithmetic) -> Array:
    """Each term ridge·δ² is the square of one more row under the system."""
    weights = arithmetic.number(0) if ridge is None else arithmetic.sqrt(ridge)
    if frozen is not None:
        system = system.copy()
        system[..., :-1] *= ~frozen[..., None, :]
        weights = np.where(frozen, arithmetic.number(1), weights)
    rows = weights[..., None] * _identity(system.shape[-1] - 1, system.dtype)
    return np.concatenate([system, rows], axis=-2)


def _restrained_gram(gram: Array, frozen: Array | None, ridge: Any, _: Arithmetic) -> Array:
    """In the normal equations, those rows add to the diagonal."""
    gram = gram.copy()
    diagonal = gram.ravel()[: -1 : len(gram) + 1]
    if ridge is not None:
        diagonal += ridge
    if frozen is not None:
        held = frozen.nonzero()[0]
        gram[held] = gram[:, held] = 0
        diagonal[held] = 1
    return gram


@cache
def _identity(n: int, dtype: np.dtype) -> Array:
    return np.eye(n, n + 1, dtype=dtype)
