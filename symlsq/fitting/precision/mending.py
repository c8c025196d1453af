"""Rows where a formula fails as written although it has a value: ∞/∞ in a tail, 0/0 at a point."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb

from symlsq.fitting.tape import Tape
from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Array
from symlsq.numeric.balls import UNDEFINED, as_ball, balls, bits_of
from symlsq.numeric.wide import WIDE, narrowed, widened


def mend(
    matrix: Array, tape: Tape, inputs: Sequence[Any], arithmetic: Arithmetic, every_row: bool
) -> Array:
    """Redo the rows that are not finite: with a wider range, and failing that as a limit."""
    if arithmetic.epsilon == 0:
        return matrix
    blocks, width = tape.shape
    by_row = matrix.reshape(blocks, -1, width)

    def bad_rows() -> Array:
        return np.flatnonzero(~arithmetic.is_finite(by_row).all(axis=(0, 2)))

    def on(rows: Array) -> list[Any]:
        return [value[rows] if np.ndim(value) else value for value in inputs]

    # Implicit quantities and complex numbers are left to the limit.
    if arithmetic is DOUBLE and "i" not in tape.operations and not tape.has_roots:
        rows = bad_rows()
        values = tape.run([widened(value) for value in on(rows)], WIDE)
        is_too_large = False
        for (block, column), value in zip(tape.places, values, strict=True):
            by_row[block, rows, column] = double = narrowed(value)
            is_too_large |= bool(np.any(np.isinf(double) & np.isfinite(value.mantissa)))
        if is_too_large and not every_row:
            return by_row.reshape(-1, width)
    # A trial outside the domain fails on its first row, so the others are spared.
    for rows in np.split(bad_rows(), [] if every_row else [1]):
        if len(rows):
            limits = _limits(tape, on(rows), len(rows), bits_of(arithmetic))
            by_row[:, rows] = arithmetic.array(limits).reshape(blocks, -1, width)
            if not arithmetic.is_finite(by_row[:, rows]).all():
                break
    return by_row.reshape(-1, width)


def _limits(tape: Tape, inputs: Sequence[Any], rows: int, bits: int) -> Array:
    """Step aside by ε and by ε², with enough digits to survive the cancellation."""
    arithmetic = balls(28 * bits)

    def nudged(epsilon: arb, slant: int) -> Array:
        # Each input moves by its own amount, so that x - x0 moves too, and x/y has no limit.
        moved = [
            np.frompyfunc(lambda v, k=k: as_ball(v) + epsilon * arb(k + slant).sqrt(), 1, 1)(value)
            for k, value in enumerate(inputs)
        ]
        return tape.matrix(moved, (rows,), arithmetic)

    def limit(near: Any, nearer: Any, opposite: Any) -> arb:
        near, nearer, opposite = map(as_ball, (near, nearer, opposite))
        if abs(nearer) <= abs(near) * tolerance or (nearer.contains(0) and nearer.rad() < epsilon):
            return arb(0) if not abs(opposite) * tolerance > abs(near) + epsilon else UNDEFINED
        slack = abs(nearer) * tolerance
        if abs(near - nearer) <= slack and not abs(opposite - nearer) > slack:
            return arb(nearer.mid(), slack)
        return UNDEFINED

    with arithmetic.context():
        epsilon, tolerance = arb((1, -4 * bits)), arb((1, -bits))
        near = nudged(epsilon, 2)
        if not arithmetic.is_finite(near).any():  # outside the domain, where roots are slow to fail
            return near
        others = nudged(epsilon * epsilon, 2), nudged(-epsilon, 3)
        return np.frompyfunc(limit, 3, 1)(near, *others)
