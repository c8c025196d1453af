"""A compiled program: a list of elementary operations that runs in any arithmetic.

This is our `lambdify`. SymPy's own writes Python source, in which 1/3 is a float and a name can
capture a constant. A tape holds no source, and takes each number and function from the arithmetic.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from symlsq.errors import OptionError
from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Array
from symlsq.numeric.roots import find_root
from symlsq.numeric.settling import settle

JUMPS = {"where", "sign", "floor", "atan2", "arg"}

# A function, the registers of its one or two arguments, and the register for its value.
Code = list[tuple[Callable[..., Any], Any, int | None, int]]


@dataclass(frozen=True)
class Walk:
    """Follows the outputs of a tape to the point where they vanish."""

    moves: "Tape"


@dataclass(frozen=True)
class Coordinate:
    """Takes one coordinate from such a point."""

    place: int


class Instruction(NamedTuple):
    operation: "Operator"
    arguments: tuple[int, ...]
    target: int


class _Loaded(NamedTuple):
    """A tape in the numbers and functions of one arithmetic."""

    registers: list[Any]  # those that follow the inputs
    prelude: Code
    body: Code


@dataclass(frozen=True, eq=False)
class Tape:
    """The registers hold the inputs, then the constants, then `temporaries` reusable values."""

    constants: tuple[Fraction, ...]
    temporaries: int
    instructions: tuple[Instruction, ...]
    results: tuple[int, ...]  # the registers of the outputs that are not plainly zero,
    places: tuple[tuple[int, int], ...]  # and their rows and columns
    shape: tuple[int, int]
    unknowns: int  # so many inputs come first, and change from one step of a fit to the next
    prelude: int  # so many instructions come first, and need none of those
    loaded: dict[Arithmetic, _Loaded] = field(default_factory=dict, repr=False)

    @cached_property
    def operations(self) -> set[str]:
        used = {each.operation for each in self.instructions}
        names = {each for each in used if isinstance(each, str)}
        return names.union(*(each.operations for each in used if isinstance(each, Tape)))

    @cached_property
    def has_roots(self) -> bool:
        return any(isinstance(each.operation, Tape | Walk) for each in self.instructions)

    def runs_in(self, arithmetic: Arithmetic) -> bool:
        """Whether the arithmetic has every function, and its own way to any roots."""
        needed = self.operations | {"root"} if self.has_roots else self.operations
        return needed <= arithmetic.operations.keys()

    def run(self, inputs: Sequence[Any], arithmetic: Arithmetic) -> list[Any]:
        """The outputs that are not plainly zero."""
        return [*map(self._registers(inputs, arithmetic).__getitem__, self.results)]

    def matrix(
        self, inputs: Sequence[Any], shape: tuple[int, ...], arithmetic: Arithmetic
    ) -> Array:
        """Real outputs for inputs that broadcast to `shape`: (data rows,) or (sets, data rows).

        Each row of outputs becomes a block of as many rows as the data have.
        """
        return self._stored(self._registers(inputs, arithmetic), shape, arithmetic)

    def run_on(
        self, data: Sequence[Any], arithmetic: Arithmetic
    ) -> Callable[[Iterable[Any]], list[Any]]:
        """`run` as a function of the unknowns. What needs only the data is done here, once."""
        body, known = self._after_prelude(data, arithmetic)
        return lambda p: [*map(_execute(body, [*p, *known]).__getitem__, self.results)]

    def matrix_on(
        self, data: Sequence[Any], shape: tuple[int, ...], arithmetic: Arithmetic
    ) -> Callable[[Iterable[Any]], Array]:
        """`matrix`, likewise."""
        body, known = self._after_prelude(data, arithmetic)
        return lambda p: self._stored(_execute(body, [*p, *known]), shape, arithmetic)

    def _registers(self, inputs: Sequence[Any], arithmetic: Arithmetic) -> list[Any]:
        rest, prelude, body = self._in(arithmetic)
        return _execute(body, _execute(prelude, [*inputs, *rest]))

    def _after_prelude(self, data: Sequence[Any], arithmetic: Arithmetic) -> tuple[Code, list[Any]]:
        rest, prelude, body = self._in(arithmetic)
        return body, _execute(prelude, [*[None] * self.unknowns, *data, *rest])[self.unknowns :]

    def _stored(
        self, registers: list[Any], shape: tuple[int, ...], arithmetic: Arithmetic
    ) -> Array:
        """By columns, which is how both the tape and LAPACK go through the matrix."""
        (blocks, columns), many, rows = self.shape, shape[:-1], shape[-1]
        stored: Array = np.empty((*many, columns * blocks, rows), arithmetic.dtype)
        if len(self.results) < blocks * columns:
            stored.fill(arithmetic.number(0))
        outputs = stored.swapaxes(0, 1) if many else stored
        for slot, result in self._slots:
            outputs[slot] = registers[result]
        return (stored if blocks == 1 else stored.reshape(*many, columns, blocks * rows)).mT

    @cached_property
    def _slots(self) -> list[tuple[int, int]]:
        slots = (column * self.shape[0] + block for block, column in self.places)
        return list(zip(slots, self.results, strict=True))

    def _in(self, arithmetic: Arithmetic) -> _Loaded:
        if arithmetic not in self.loaded:
            rest = [*map(arithmetic.number, self.constants), *[None] * self.temporaries]
            code = [
                (*_operands(_function(operation, arithmetic), arguments), target)
                for operation, arguments, target in self.instructions
            ]
            self.loaded[arithmetic] = _Loaded(rest, code[: self.prelude], code[self.prelude :])
        return self.loaded[arithmetic]


# A tape as an operator gives g(u) and g'(u), and the instruction solves g(u) = 0.
Operator = str | Tape | Walk | Coordinate


def _execute(code: Code, values: list[Any]) -> list[Any]:
    for function, a, b, target in code:
        values[target] = function(values[a]) if b is None else function(values[a], values[b])
    return values


def _operands(
    function: Callable[..., Any], arguments: tuple[int, ...]
) -> tuple[Any, Any, int | None]:
    """The few functions of neither one argument nor two get all the registers to pick from."""
    if len(arguments) in (1, 2):
        return function, arguments[0], arguments[1] if len(arguments) == 2 else None
    return lambda values: function(*[values[k] for k in arguments]), slice(None), None


def _function(operation: Operator, arithmetic: Arithmetic) -> Callable[..., Any]:
    if isinstance(operation, Coordinate):
        return itemgetter(operation.place)
    if isinstance(operation, Walk):
        moves = operation.moves
        walk = partial(settle, partial(moves.run, arithmetic=DOUBLE), len(moves.results))
        return lambda *known: arithmetic.in_doubles(walk, known)
    needed = "sqrt" if isinstance(operation, Tape) else operation
    if needed not in arithmetic.operations:
        wanted = "an implicit quantity" if isinstance(operation, Tape) else operation
        raise OptionError(
            f"The model needs {wanted}, which {arithmetic.name} cannot give. "
            "Choose a precision in digits."
        )
    if isinstance(operation, str):
        return arithmetic.operations[operation]
    solve = arithmetic.operations.get("root", find_root)
    may_jump = not operation.operations.isdisjoint(JUMPS)
    return lambda guess, *known: solve(
        lambda u: operation.run([u, *known], arithmetic), guess, arithmetic, may_jump
    )
