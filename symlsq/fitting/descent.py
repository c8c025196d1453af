"""The default way down from a start: Levenberg-Marquardt, then a hard look at where it ended."""

from dataclasses import replace

import numpy as np

from symlsq.document.progress import progress
from symlsq.fitting.evaluation import reducer
from symlsq.fitting.judging import in_double, is_trustworthy, on_bounds
from symlsq.fitting.linearisation import linearise
from symlsq.fitting.plain import plain_solution, plain_steps
from symlsq.fitting.problem import Problem
from symlsq.fitting.solution import Solution, Verdict
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.iteration import TOLERANCE, Solver, Stop
from symlsq.numeric.methods import BY_GRAM, CHOLESKY, METHODS, Method
from symlsq.numeric.minimising import Outcome, minimise

SAMPLE_ROWS = 4_000
# Up to this inflation, the normal equations get the first four digits of each step right.
_GRAM_INFLATION = 1e6


def descend(problem: Problem, start: Array, max_steps: int = 400) -> Solution:
    if not _is_modest(problem):
        if plain := descend_plainly(problem, start):
            return plain
    elif quick := iterate_quickly(problem, start, TOLERANCE, max_steps // 4):
        return _checked(problem, quick)
    solver = solver_for(problem, METHODS["lapack"], TOLERANCE, max_steps)
    shortcut = _by_way_of_a_sample(problem, start, solver)
    outcome, method = shortcut or (iterate(problem, start, solver), describe(solver))
    has_idle_unknown = outcome.has_settled and outcome.idle.any()
    if outcome.stop in (Stop.NO_PROGRESS, Stop.STEP_LIMIT) or has_idle_unknown:
        from symlsq.fitting.corners import around_corners

        outcome, is_on_corner = around_corners(problem, outcome, solver)
        if is_on_corner:
            # The linear model promises a lower sum, but only beyond the corner.
            solution = in_double(problem, outcome, method)
            return replace(solution, rss=float(outcome.rss), verdict=Verdict.CORNER)
    solution = in_double(problem, outcome, method)
    return solution if outcome.stop is Stop.OUTSIDE_DOMAIN else _checked(problem, solution)


def _checked(problem: Problem, solution: Solution) -> Solution:
    is_small_linear = problem.is_small and problem.objective.is_linear
    if not is_small_linear and is_trustworthy(problem, solution):
        return solution
    from symlsq.fitting.precision.finishing import finish  # loads flint

    return finish(problem, solution)


def solver_for(problem: Problem, method: Method, tolerance: float, max_steps: int) -> Solver:
    bounds, linear = problem.limits(DOUBLE), problem.objective.linear_mask
    return Solver(method, tolerance=tolerance, max_steps=max_steps, bounds=bounds, linear=linear)


def _is_modest(problem: Problem) -> bool:
    """Whether [J | r] may be held whole, as steps by the normal equations hold it."""
    cells = problem.residual_count * (len(problem.start) + 1)
    return cells <= 1_000_000 and problem.rows < 8 * SAMPLE_ROWS


def descend_plainly(problem: Problem, start: Array) -> Solution | None:
    """The minimum, if plain Gauss-Newton leads straight to it."""
    solution = plain_solution(problem, plain_steps(problem, start, TOLERANCE), TOLERANCE)
    return solution and _checked(problem, solution)


def iterate_quickly(
    problem: Problem, start: Array, tolerance: float, max_steps: int
) -> Solution | None:
    """Plain steps, then guarded ones, by the normal equations if they suit. None if in doubt."""
    run, lapack = plain_steps(problem, start, tolerance), METHODS["lapack"]
    if plain := plain_solution(problem, run, tolerance):
        return plain
    start, earlier = (run.p, run.history) if run and not run.stop else (start, ())
    solver = solver_for(problem, BY_GRAM if _is_modest(problem) else lapack, tolerance, max_steps)
    p, system, stop, history = outcome = iterate(problem, start, solver)
    if not outcome.has_settled:
        return None
    history = earlier + history[1:] if earlier else history
    outcome = Outcome(p, lapack.reduce(system, DOUBLE), stop, history)
    solution = in_double(problem, outcome, f"{describe(solver)} and a final {lapack.description}")
    is_mild = solution.local.worst_inflation < _GRAM_INFLATION
    return solution if is_mild and not outcome.idle.any() else None


def _by_way_of_a_sample(
    problem: Problem, start: Array, solver: Solver
) -> tuple[Outcome, str] | None:
    """On a large table, take the early steps on some of the rows. None if these mislead."""
    size = max(SAMPLE_ROWS, 100 * len(start), min(problem.rows // 50, 50_000))
    if problem.rows < 8 * size or problem.covariance:
        return None
    rough = iterate(problem.sample(size), start, replace(solver, tolerance=1e-4))
    if not rough.has_settled:
        return None
    # Cholesky's errors slow the steps a little, but do not move the point that they lead to.
    is_mild = linearise(rough.system, on_bounds(problem, rough.p)).worst_inflation < 300
    # A sample that shows all there is to see leaves only a few plain steps to take.
    solver = replace(solver, max_steps=7, method=CHOLESKY if is_mild else solver.method)
    outcome = iterate(problem, rough.p, solver)
    if not (outcome.has_settled and all(step.accepted for step in outcome.history)):
        return None
    return outcome, f"{describe(solver)}, begun on a sample"


def describe(solver: Solver) -> str:
    return f"{solver.rule.description}, {solver.method.description}"


def iterate(problem: Problem, start: Array, solver: Solver) -> Outcome:
    """Minimise, and make sure that symmetry did not hold the iteration on a saddle."""
    reduce = reducer(problem, solver.method, solver.arithmetic)
    with progress("Fitting") as advance:

        def reduced(p: Array) -> Array:
            advance()
            return reduce(p)

        outcome = minimise(reduced, start, solver, problem.response)
        unmoved = abs(outcome.p - start) <= abs(start) * solver.tolerance
        if not np.count_nonzero(unmoved) or not outcome.has_settled or problem.is_convex:
            return outcome
        unmoved &= ~on_bounds(problem, outcome.p.astype(float))
        # A saddle repels whatever is not exactly on its ridge; a minimum draws it back.
        nudge = unmoved * (abs(start) + (start == 0)) * np.linspace(1e-4, 2e-4, len(start))
        if not nudge.any():
            return outcome
        again = minimise(reduced, solver.clip(outcome.p + nudge), solver, problem.response)
        return best_of(outcome, again, problem)


def best_of(first: Outcome, second: Outcome, problem: Problem) -> Outcome:
    """The first, unless the second, which continues it, is clearly lower."""
    if is_clearly_lower(second.rss, first.rss, problem):
        return second._replace(history=first.history + second.history)
    return first


def is_clearly_lower(rss: float, than: float, problem: Problem) -> bool:
    if than != than:  # any number is lower than NaN
        return bool(rss < np.inf)
    return bool(rss < than * (1 - 1e-7) - 1e-26 * problem.response)
