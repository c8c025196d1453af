"""Where a solver ended, in terms of the objective's real unknowns."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from symlsq.fitting.linearisation import Linearisation
from symlsq.numeric.arithmetic import DOUBLE, Arithmetic, Array
from symlsq.numeric.iteration import Step


class Verdict(Enum):
    """Why the work stopped, in the report's words."""

    SOLVED = "the model is linear, so one step solves it"
    SMALL_STEP = "the next step would change none of the parameters' digits"
    ROUNDING = "the next step would be smaller than the rounding errors"
    CORNER = "the minimum lies on a corner of the model"
    RUNAWAY = "the sum of squares keeps falling as parameters grow without limit"
    SADDLE = "the gradient is zero, but this is a saddle or a maximum"
    STALLED = "no step lowered the sum of squares, although this is no minimum"
    STEP_LIMIT = "the limit on the number of steps was reached"
    UNDEFINED = "the model or its derivatives have no finite value at the start"
    OUT_OF_RANGE = "a parameter would be too large or too small for double precision"
    ROUNDED_AWAY = "rounding errors swamp the answer at this precision"

    @property
    def is_minimum(self) -> bool:
        return self in _MINIMA


_MINIMA = (Verdict.SOLVED, Verdict.SMALL_STEP, Verdict.ROUNDING, Verdict.CORNER)


@dataclass(frozen=True)
class Diagnosis:
    """Something that the user should know about a fit. docs/fitting.md lists the kinds."""

    kind: str
    message: str


@dataclass(frozen=True, eq=False)
class Solution:
    p: Array  # numbers of `arithmetic`
    rss: Any
    inverse: Array  # (JᵀJ)⁻¹
    local: Linearisation  # in doubles
    held: Array  # which unknowns rest on a bound
    verdict: Verdict
    method: str
    precision: str
    history: tuple[Step, ...] = ()
    arithmetic: Arithmetic = DOUBLE
    remarks: tuple[Diagnosis, ...] = ()
    unrounded: Array | None = None  # p as balls, where it was found in high precision

    @property
    def is_unique_minimum(self) -> bool:
        return self.verdict.is_minimum and not self.local.dependent
