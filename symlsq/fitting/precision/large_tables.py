"""The normal equations of a large table to some 30 digits, at a few times a plain fit's cost."""

import numpy as np
from flint import arb

from symlsq.document.progress import progress
from symlsq.fitting.problem import Problem
from symlsq.fitting.tape import Tape
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.double_double import DOUBLE_DOUBLE, NotAvailable
from symlsq.numeric.pairs import Pair, two_product
from symlsq.numeric.slicing import MAX_ROWS, as_balls, sliced_gram
from symlsq.tables.column import Column, is_decimal_text

EPSILON = arb((1, -90))
_POWERS_OF_TEN = 10.0 ** np.arange(23)  # all exact


def sums_in_pairs(problem: Problem, tape: Tape, p: Array) -> tuple[Array, Array] | None:
    """[J | r]ᵀ[J | r], and rᵀ times any further columns of the tape, as balls without a radius.

    None if the model has a function, or meets a value, that double-double arithmetic lacks.
    """
    (residuals, width), n = tape.shape, len(p)
    if not tape.runs_in(DOUBLE_DOUBLE) or residuals > MAX_ROWS // 16:
        return None
    scalars = [DOUBLE_DOUBLE.number(value) for value in (*p, *problem.fixed.values())]

    def summed(rows: slice) -> tuple[Array, Array, Array] | None:
        parts = np.zeros((2, width, residuals, problem.count(rows)))
        with DOUBLE.context():
            columns = [_in_pairs(column, rows) for column in problem.columns]
            try:
                values = tape.run([*scalars, *columns], DOUBLE_DOUBLE)
            except NotAvailable:
                return None
            for (block, column), value in zip(tape.places, values, strict=True):
                parts[0, column, block], parts[1, column, block] = value.high, value.low
            high, low = parts.reshape(2, width, -1)
            if not np.isfinite(parts.sum()):
                return None
            return *sliced_gram(high[: n + 1], low[: n + 1]), high[n + 1 :] @ high[n]

    size = MAX_ROWS // residuals
    blocks = [slice(first, first + size) for first in range(0, problem.rows, size)]
    gram, weighted = np.full((n + 1, n + 1), arb(0)), np.full(width - n - 1, arb(0))
    with progress("Summing in higher precision", len(blocks)) as advance:
        for sums in map(summed, blocks):
            if sums is None:
                return None
            gram, weighted = gram + as_balls(*sums[:2]), weighted + sums[2]
            advance()
    return gram, weighted


def _in_pairs(column: Column, rows: slice) -> Pair:
    """The doubles, and what they lack of the data's decimal text."""
    high = column.values[rows]
    if column.cells is None:
        return Pair(high)
    # No two decimals of up to 15 digits round to the same double, so the double gives them back.
    scale = _POWERS_OF_TEN[np.clip(14 - np.floor(np.log10(abs(high))), 0, 22).astype(int)]
    digits, scaled = np.rint(high * scale), two_product(high, scale)
    low = ((digits - scaled.high) - scaled.low) / scale
    longer = np.flatnonzero((digits / scale != high) | (abs(high) > 1e15))
    if len(longer):
        cells = column.cells(rows.start + longer)
        if is_decimal_text(cells):
            low[longer] = np.array(cells, np.longdouble) - high[longer]
        else:
            low[longer] = [DOUBLE_DOUBLE.number(x).low for x in column.exact(rows.start + longer)]
    return Pair(high, low)
