"""The sums over rows that make up the gradient and the Hessian, enclosed in balls.

Unlike the fitter's sums, these never patch a row by a numerical limit, which would prove nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from symlsq.document.progress import progress
from symlsq.fitting.compiler import compile_program
from symlsq.fitting.evaluation import row_blocks
from symlsq.fitting.objective import Objective
from symlsq.fitting.precision.precise import accumulate
from symlsq.fitting.problem import Given, Irrational, Problem
from symlsq.fitting.tape import Tape
from symlsq.numeric.arithmetic import Array
from symlsq.numeric.ball_matrices import from_flint, to_flint
from symlsq.numeric.balls import balls
from symlsq.symbolic.derivatives import Program
from symlsq.tables.column import ALL, Rows

# Small blocks keep exact sums short, and the progress line moving.
_BLOCK_CELLS = 600


class Block(NamedTuple):
    rows: Array  # their numbers in the table
    columns: list[Array]  # exact


class Part(NamedTuple):
    """Rows that share their formula."""

    objective: Objective
    blocks: list[Block]


class Local(NamedTuple):
    """Of half the sum of squares, at a point or over a box."""

    products: Array  # [J | r]ᵀ [J | r]
    curvature: Array

    @property
    def gram(self) -> Array:
        return self.products[:-1, :-1]

    @property
    def gradient(self) -> Array:
        return self.products[:-1, -1]

    @property
    def hessian(self) -> Array:
        return self.gram + self.curvature

    @property
    def rss(self) -> arb:
        return self.products[-1, -1]

    @property
    def is_finite(self) -> bool:
        return bool((self.products.sum() + self.curvature.sum()).is_finite())


@dataclass(frozen=True, eq=False)
class Sums:
    """Call the methods inside `balls(bits).context()`."""

    problem: Problem
    parts: Sequence[Part]
    exact: Array | None = None  # a linear model's products at p = 0, as rationals
    at_origin: dict[int, Local] = field(default_factory=dict)  # the same in balls, by their bits

    @cached_property
    def is_linear(self) -> bool:
        return all(part.objective.is_linear for part in self.parts)

    def at(self, p: Array, bits: int, curved: bool = True) -> Local:
        if not self.is_linear:
            return self._summed(p, bits, curved)
        # [J | r(p)] = [J | r(0)] T, so the rows need only be visited once.
        origin = self._origin(bits)
        T = np.eye(len(p) + 1, dtype=int).astype(object)
        T[:-1, -1] = p
        shift = to_flint(T)
        products = shift.transpose() * to_flint(origin.products) * shift
        return Local(from_flint(products), origin.curvature)

    def _origin(self, bits: int) -> Local:
        n = len(self.problem.names)
        if self.exact is not None:
            return Local(self.exact, _zeros(n))
        if bits not in self.at_origin:
            self.at_origin[bits] = self._summed(np.full(n, fmpq(0)), bits, curved=False)
        return self.at_origin[bits]

    def _summed(self, p: Array, bits: int, curved: bool) -> Local:
        totals = []
        for objective, blocks in self.parts:
            tape = objective.newton_tape if curved else objective.system_tape
            matrices: Iterable[Array] = self.matrices(tape, blocks, p, bits)
            if covariance := self.problem.covariance:
                matrices = [covariance.whiten(np.concatenate(list(matrices)), balls(bits))]
            found = accumulate(objective, matrices, len(blocks), bits, curved)
            totals.append((found.gram, found.curvature if curved else _zeros(len(p))))
        return Local(*(sum(each[1:], each[0]) for each in zip(*totals, strict=True)))

    def matrices(self, tape: Tape, blocks: Sequence[Block], p: Array, bits: int) -> Iterator[Array]:
        fixed = [as_given(value, bits) for value in self.problem.fixed.values()]
        for rows, columns in blocks:
            yield tape.matrix([*p, *fixed, *columns], rows.shape, balls(bits))


def _zeros(n: int) -> Array:
    return np.full((n, n), arb(0))


def sums_of(problem: Problem) -> Sums:
    return Sums(problem, [Part(problem.objective, blocks_of(problem))])


def blocks_of(problem: Problem, rows: Rows = ALL) -> list[Block]:
    numbers = np.arange(problem.rows)[rows]
    blocks = []
    with progress("Reading the exact data") as advance:
        for some in row_blocks(len(numbers), problem.objective.system_tape, _BLOCK_CELLS):
            columns = [rationals(column.exact(numbers[some])) for column in problem.columns]
            blocks.append(Block(numbers[some], columns))
            advance()
    return blocks


def rationals(values: Sequence[Any]) -> Array:
    return np.array([fmpq(*value.as_integer_ratio()) for value in values], object)


def as_given(value: Given, bits: int) -> Any:
    """A fixed value or a bound: a rational, or a ball where it was given as pi or the like."""
    if not isinstance(value, Irrational):
        return fmpq(*value.as_integer_ratio())
    return compile_program(Program((), (value.expression,)), [], []).run([], balls(bits))[0]
