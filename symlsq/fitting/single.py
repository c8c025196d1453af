"""`symlsq.fit`."""

from functools import partial
from typing import Any, Unpack

from symlsq.document.progress import progress
from symlsq.fitting.automatic import solve
from symlsq.fitting.options import ProblemOptions
from symlsq.fitting.posing import Meeting, meet, problem_of
from symlsq.fitting.problem import Problem
from symlsq.fitting.result import Fit
from symlsq.fitting.solution import Solution
from symlsq.symbolic.model import names_of


@progress("Fitting")
def fit(
    model: Any,
    data: Any = None,
    *,
    method: str | None = None,
    step: str | None = None,
    precision: int | str | None = None,
    **options: Unpack[ProblemOptions],
) -> Fit:
    """Fit a model to a table by least squares.

    >>> line = fit("y = a + b*x", {"x": [0, 1, 2], "y": [1, 2, 4]}, precision="exact")
    >>> line.parameters
    {'a': Fraction(5, 6), 'b': Fraction(3, 2)}

    `model` is a Model, formula text or a SymPy equation. `data` is a path, a mapping of columns
    or a data frame. `ProblemOptions` lists the keywords that shape the problem. Choosing a
    `method`, `step` or `precision` shows that solver's own behaviour, with no rescue.

    With `by` and nothing `shared`, the groups are separate fits, and the result is a `GroupFits`.
    """
    meeting, solver = meet(model, data, options), solve
    if not (method is None and step is None and precision is None):
        chosen: Any = {"method": method, "step": step, "precision": precision}
        solver, options = partial(as_chosen, **chosen), options | chosen  # a report repeats them
    if meeting.groups and not (names_of(options.get("shared")) or meeting.covariance):
        return _separately(meeting, options, solver)
    problem = problem_of(meeting, options)
    return Fit(problem, solver(problem))


def _separately(meeting: Meeting, options: ProblemOptions, solver: Any) -> Any:
    from symlsq.fitting.several.separate import fit_separately

    return fit_separately(meeting, options, solver)


def as_chosen(problem: Problem, method: str | None, step: str | None, precision: Any) -> Solution:
    from symlsq.fitting.automatic import first_guess
    from symlsq.fitting.chosen import choose_solver, solve_as_chosen

    solver = choose_solver(problem, method, step, precision)
    return solve_as_chosen(problem, solver, solver.arithmetic.array(first_guess(problem)))
