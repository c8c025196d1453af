"""Fits that stay with their start, for applications that know where to begin."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from symlsq.fitting.descent import descend, describe, iterate, solver_for
from symlsq.fitting.judging import in_double
from symlsq.fitting.options import ProblemOptions
from symlsq.fitting.posing import pose
from symlsq.fitting.result import Fit
from symlsq.fitting.single import fit
from symlsq.numeric.arithmetic import DOUBLE
from symlsq.numeric.methods import METHODS
from symlsq.numeric.steps import RULES
from symlsq.symbolic.model import Model


def trial(
    model: Model, data: Any, steps: int, step: str = "damped", **options: Unpack[ProblemOptions]
) -> Fit:
    """A few steps downhill in double precision, taken at their word. A bad start costs little."""
    problem = pose(model, data, **options)
    solver = replace(solver_for(problem, METHODS["lapack"], 1e-9, steps), rule=RULES[step])
    with DOUBLE.context():
        outcome = iterate(problem, np.array(problem.start, float), solver)
        return Fit(problem, in_double(problem, outcome, describe(solver)))


def local_fit(
    model: Model, data: Any, step: str | None = None, **options: Unpack[ProblemOptions]
) -> Fit:
    """The default fit without its search for another start, or the `step` rule that was chosen."""
    if step is not None:
        return fit(model, data, step=step, **options)
    problem = pose(model, data, **options)
    with DOUBLE.context():
        return Fit(problem, descend(problem, np.array(problem.start, float)))
