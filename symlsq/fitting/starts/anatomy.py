"""The parts of an objective that the search needs to know, worked out once for each model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy as sp

from symlsq.fitting.objective import Objective
from symlsq.fitting.tape import Tape
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.symbolic.derivatives import Program, differentiate
from symlsq.symbolic.statements import FixedPoint, Quantity, Root

WAVES = (sp.sin, sp.cos, sp.tan)


@dataclass(frozen=True, eq=False)
class Anatomy:
    objective: Objective
    _tapes: dict[sp.Expr, Tape] = field(default_factory=dict)
    _sources: dict[sp.Basic, tuple[frozenset[sp.Symbol], bool]] = field(default_factory=dict)

    def unknowns_in(self, node: sp.Basic) -> frozenset[sp.Symbol]:
        return self._dependence(node)[0]

    def varies(self, node: sp.Basic) -> bool:
        """Whether a part of the formula differs from row to row."""
        return self._dependence(node)[1]

    def _dependence(self, node: sp.Basic) -> tuple[frozenset[sp.Symbol], bool]:
        if node not in self._sources:
            sources = self.objective.whole.sources(node)
            unknowns = frozenset(sources.intersection(self.objective.unknowns))
            self._sources[node] = unknowns, not sources.isdisjoint(self.objective.columns)
        return self._sources[node]

    def value(self, node: sp.Expr, inputs: Sequence[Any]) -> Any:
        if node not in self._tapes:
            program = Program(self.objective.whole.definitions, (node,))
            self._tapes[node] = self.objective.compile(program.pruned())
        return sum(self._tapes[node].run(inputs, DOUBLE))

    @cached_property
    def definitions(self) -> dict[sp.Symbol, tuple[sp.Basic, ...]]:
        """What each defined name stands for: an implicit one, for its guess and its parameters."""
        return {q.symbol: _parts(q) for q in self.objective.whole.definitions}

    @cached_property
    def is_linear(self) -> Array:
        linear = self.objective.linear_unknowns
        return np.array([unknown in linear for unknown in self.objective.unknowns])

    @cached_property
    def design_tape(self) -> Tape:
        """[∂r/∂linear | r]."""
        return self.objective.with_derivatives(self.objective.flat, self.objective.linear_unknowns)

    @cached_property
    def abscissae(self) -> list[int]:
        """The places of the columns that the nonlinear unknowns act on."""
        objective = self.objective
        responses = set().union(*map(objective.responses.sources, objective.responses.outputs))
        places = [k for k, column in enumerate(objective.columns) if column not in responses]
        return places or list(range(len(objective.columns)))

    @cached_property
    def components(self) -> list[tuple[int, ...]]:
        """The places of the nonlinear unknowns that shape each linear one's term: a peak's, say."""
        objective = self.objective
        design = differentiate(objective.residuals, objective.linear_unknowns)
        groups = (design.sources(term) for term in design.outputs)
        places = (
            tuple(k for k, u in enumerate(objective.unknowns) if u in group) for group in groups
        )
        return [group for group in dict.fromkeys(places) if group]

    @cached_property
    def angles(self) -> list[sp.Expr]:
        """The arguments of the periodic functions, where they hold an unknown."""
        program = self.objective.whole
        wholes = (*(quantity.expression for quantity in program.definitions), *program.outputs)
        calls = {call for whole in wholes for call in whole.atoms(*WAVES, sp.exp)}
        periodic = (c.args[0] for c in calls if isinstance(c, WAVES) or c.args[0].has(sp.I))
        return list(sp.ordered({angle for angle in periodic if self.unknowns_in(angle)}))

    @cached_property
    def phases(self) -> dict[int, sp.Expr]:
        """For each unknown that shifts an angle alike on every row, how fast it does so."""
        found = {}
        for angle in self.angles:
            program = Program(self.objective.whole.definitions, (angle,)).pruned()
            slopes = differentiate(program, self.objective.unknowns)
            for k, slope in enumerate(slopes.inlined() if slopes.is_compact else ()):
                if slope != 0 and not self.varies(slope) and not slope.has(sp.Dummy):
                    found[k] = slope
        return found


def _parts(quantity: Quantity) -> tuple[sp.Basic, ...]:
    if isinstance(quantity, Root):
        return quantity.guess, *sp.ordered(quantity.expression.free_symbols - {quantity.symbol})
    return () if isinstance(quantity, FixedPoint) else (quantity.expression,)


@lru_cache(maxsize=64)
def anatomy_of(objective: Objective) -> Anatomy:
    return Anatomy(objective)
