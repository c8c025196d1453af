"""The real residuals whose squares are summed, with their derivatives compiled on demand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import sympy as sp

from symlsq.fitting.compiler import compile_program
from symlsq.fitting.tape import Tape
from symlsq.fitting.weighting.weights import Errors, in_terms_of, repeated, weighted
from symlsq.numeric.arithmetic import Array
from symlsq.symbolic.complexes import complex_outputs, from_parts, parts_of, real_outputs
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.flattening import differentiate_flat, flatten
from symlsq.symbolic.linearity import is_linear, linear_parameters
from symlsq.symbolic.model import Model


@dataclass(frozen=True, eq=False)
class Objective:
    """Every tape here takes the unknowns, then the fixed values, then the columns. All are real."""

    whole: Program  # the residuals, before complex ones are split in two
    responses: Program  # what each residual is measured from, which sets its rounding error
    unknowns: tuple[sp.Symbol, ...]
    fixed: tuple[sp.Symbol, ...]
    columns: tuple[sp.Symbol, ...]

    def compile(self, program: Program, width: int = 1, at_zero: bool = False) -> Tape:
        scalars = (*self.unknowns, *self.fixed)
        return compile_program(program, scalars, self.columns, width, len(self.unknowns), at_zero)

    def with_derivatives(self, program: Program, by: Sequence[sp.Symbol]) -> Tape:
        """For each output f of a flattened program, the row [∂f/∂by | f]."""
        return self.compile(beside_derivatives(program, by), len(by) + 1)

    @cached_property
    def names(self) -> list[str]:
        return [symbol.name for symbol in self.unknowns]

    @cached_property
    def complex_outputs(self) -> tuple[bool, ...]:
        """Which outputs of `whole` make two real residuals."""
        return complex_outputs(self.whole)

    @cached_property
    def residuals(self) -> Program:
        return real_outputs(self.whole)

    @cached_property
    def flat(self) -> Program:
        return flatten(self.residuals)

    @cached_property
    def residual_tape(self) -> Tape:
        return self.compile(self.flat)

    @cached_property
    def response_tape(self) -> Tape:
        return self.compile(self.responses)

    @cached_property
    def system_tape(self) -> Tape:
        """[J | r]."""
        return self.compile(self._system, len(self.unknowns) + 1)

    @cached_property
    def origin_tape(self) -> Tape:
        """[J | r] where every unknown is zero, which says all about a linear model."""
        return self.compile(self._system, len(self.unknowns) + 1, at_zero=True)

    @cached_property
    def _system(self) -> Program:
        return beside_derivatives(self.flat, self.unknowns)

    @cached_property
    def newton_tape(self) -> Tape:
        """[J | r | H], where H holds ∂²r/∂p_k∂p_l for each (k, l) in `curved_pairs`."""
        first, second = self._two_derivatives
        n, outputs = len(self.unknowns), []
        for i, residual in enumerate(self.flat.outputs):
            outputs += [*first.outputs[i * n : i * n + n], residual]
            outputs += [second.outputs[(i * n + k) * n + m] for k, m in self.curved_pairs]
        width = n + 1 + len(self.curved_pairs)
        return self.compile(Program(second.definitions, tuple(outputs)), width)

    @cached_property
    def curved_pairs(self) -> tuple[tuple[int, int], ...]:
        """The pairs k ≤ l of unknowns for which some residual has a second derivative."""
        n, entries = len(self.unknowns), enumerate(self._two_derivatives[1].outputs)
        pairs = {divmod(place % n**2, n) for place, entry in entries if entry is not sp.S.Zero}
        return tuple(sorted((k, m) for k, m in pairs if k <= m))

    @cached_property
    def _two_derivatives(self) -> tuple[Program, Program]:
        first = differentiate_flat(self.flat, self.unknowns)
        return first, differentiate_flat(first, self.unknowns)

    @cached_property
    def is_linear(self) -> bool:
        return is_linear(self.residuals, self.unknowns)

    @cached_property
    def linear_unknowns(self) -> tuple[sp.Symbol, ...]:
        return linear_parameters(self.residuals, self.unknowns)

    @cached_property
    def linear_mask(self) -> Array | None:
        """Marks the linear unknowns, where there are both kinds."""
        mask = np.array([unknown in self.linear_unknowns for unknown in self.unknowns])
        return mask if mask.any() and not mask.all() else None


def beside_derivatives(program: Program, by: Sequence[sp.Symbol]) -> Program:
    derivatives, n = differentiate_flat(program, by, only_once=True), len(by)
    rows = [(*derivatives.outputs[i * n : i * n + n], f) for i, f in enumerate(program.outputs)]
    return Program(derivatives.definitions, tuple(entry for row in rows for entry in row))


@lru_cache(maxsize=256)
def objective_of(
    model: Model, errors: Errors, complex_names: frozenset[str], fixed_names: frozenset[str]
) -> Objective:
    """Cached, so that a model is differentiated and compiled once however often it is fitted."""
    variables = [*model.variables, *errors.columns(model)]
    residuals, responses = weighted(model, errors)
    objective = real_objective(
        residuals, responses, model.parameters, variables, complex_names, fixed_names
    )
    if errors.loss:
        from symlsq.fitting.weighting.losses import SCALE, softened

        whole = softened(objective.residuals, errors.loss)
        objective = replace(objective, whole=whole, fixed=(*objective.fixed, SCALE))
    if errors.counts is not None:
        counts = in_terms_of(model, errors.counts)
        whole, responses = repeated(objective.whole, counts), repeated(objective.responses, counts)
        objective = replace(objective, whole=whole, responses=responses)
    return objective


def real_objective(
    residuals: Program,
    responses: Program,
    parameters: Sequence[sp.Symbol],
    variables: Sequence[sp.Symbol],
    complex_names: frozenset[str],
    fixed_names: frozenset[str],
) -> Objective:
    parts = {s: parts_of(s) for s in (*parameters, *variables) if s.name in complex_names}

    def real_symbols(symbols: Iterable[sp.Symbol]) -> tuple[sp.Symbol, ...]:
        return tuple(part for symbol in symbols for part in parts.get(symbol, [symbol]))

    return Objective(
        from_parts(residuals, parts),
        real_outputs(from_parts(responses, parts)),
        real_symbols(p for p in parameters if p.name not in fixed_names),
        real_symbols(p for p in parameters if p.name in fixed_names),
        real_symbols(variables),
    )
