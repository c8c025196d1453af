"""The method, step rule and precision that the user chose, with nothing done to rescue them."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from symlsq.errors import LimitError, OptionError
from symlsq.fitting.checking import check_domain
from symlsq.fitting.descent import describe, iterate
from symlsq.fitting.evaluation import evaluate, reducer
from symlsq.fitting.judging import VERDICTS, in_double, is_trustworthy, on_bounds
from symlsq.fitting.linearisation import unknown
from symlsq.fitting.precision.finishing import examine, why_unsettled
from symlsq.fitting.precision.refinement import BITS, Ending, Refined
from symlsq.fitting.problem import Problem
from symlsq.fitting.solution import Diagnosis, Solution, Verdict
from symlsq.fitting.weighting.projections import PROJECTED_DIGITS, is_projected
from symlsq.numeric.arithmetic import DOUBLE, EXACT, Arithmetic, Array
from symlsq.numeric.balls import balls, bits_of
from symlsq.numeric.iteration import Solver, Stop
from symlsq.numeric.methods import METHODS
from symlsq.numeric.minimising import Outcome
from symlsq.numeric.multiprecision import with_digits
from symlsq.numeric.steps import RULES
from symlsq.symbolic.limits import MAX_DIGITS


def choose_solver(problem: Problem, method: str | None, step: str | None, precision: Any) -> Solver:
    arithmetic = _arithmetic(precision)
    default = {DOUBLE: "lapack", EXACT: "normal"}.get(arithmetic, "householder")
    method = _one_of(METHODS, method or default, "method")
    rule = RULES[_one_of(RULES, step or "damped", "step")]
    if method == "lapack" and arithmetic is not DOUBLE:
        raise OptionError("LAPACK works only in double precision. Choose the method householder.")
    if arithmetic is EXACT and method != "normal":
        raise OptionError(
            f"The method {method} takes square roots, so it cannot be exact. Choose normal."
        )
    if arithmetic is EXACT and (problem.bounds or not problem.objective.is_linear):
        raise OptionError(
            "Only a linear model without bounds can be solved exactly. "
            "Choose a precision in digits."
        )
    solver = Solver(METHODS[method], rule, arithmetic, bounds=problem.limits(arithmetic))
    if arithmetic in (DOUBLE, EXACT):
        return solver
    if int(precision) > PROJECTED_DIGITS and is_projected(problem.objective.whole):
        raise LimitError(
            f"The limit on precision is {PROJECTED_DIGITS} digits with errors in several variables "
            "of a curved model, in one inside root, or across a corner that is not linear in x."
        )
    # Gauss-Newton gains digits at a steady rate, so more digits take more steps.
    return replace(
        solver, tolerance=10 * arithmetic.epsilon, max_steps=solver.max_steps + 10 * int(precision)
    )


def _one_of(choices: dict[str, Any], name: str, option: str) -> str:
    if not isinstance(name, str) or name not in choices:
        raise OptionError(f"There is no {option} {name!r}. Choose one of {', '.join(choices)}.")
    return name


def _arithmetic(precision: Any) -> Arithmetic:
    if precision is None or precision == "exact":
        return EXACT if precision else DOUBLE
    if isinstance(precision, str) and precision.isdecimal():
        precision = int(precision[:20])
    if not isinstance(precision, Integral) or precision < 2:
        raise OptionError(
            f"precision is a number of digits from 2 up, or exact; not {precision!r}."
        )
    if int(precision) > MAX_DIGITS:
        raise LimitError(f"The limit on precision is {MAX_DIGITS:,} digits.")
    return with_digits(int(precision))


def solve_as_chosen(problem: Problem, solver: Solver, start: Array) -> Solution:
    with DOUBLE.context():
        if problem.objective.is_linear and not problem.bounds:
            outcome = _solve_once(problem, solver)
            verdict, method = Verdict.SOLVED, solver.method.description
        else:
            outcome = iterate(problem, start, solver)
            verdict, method = VERDICTS[outcome.stop], describe(solver)
        if solver.arithmetic is DOUBLE and solver.method.reducer:
            solution = replace(in_double(problem, outcome, method), verdict=verdict)
            if is_trustworthy(problem, solution):
                return solution
        solution = _judged(problem, outcome, solver, verdict, method)
    if solution.verdict is Verdict.UNDEFINED:
        check_domain(problem)
    return solution


def _solve_once(problem: Problem, solver: Solver, dependent: tuple[int, ...] = ()) -> Outcome:
    """A linear model's solution just as the method gives it: iterating would polish its errors."""
    arithmetic = solver.arithmetic
    p = arithmetic.array([0] * len(problem.start))
    system = reducer(problem, solver.method, arithmetic)(p)
    kept = [k for k in range(len(p)) if k not in dependent]
    independent = solver.method.reduce(system[:, [*kept, -1]], arithmetic) if dependent else system
    p[kept] = -solver.method.solve(independent, arithmetic)
    return Outcome(p, system, Stop.SMALL_STEP)


def _judged(
    problem: Problem, outcome: Outcome, solver: Solver, verdict: Verdict, method: str
) -> Solution:
    """Leave the estimates as they are, but judge them, and find their errors, in high precision."""
    arithmetic = solver.arithmetic
    is_finite = arithmetic.is_finite(outcome.p).all()
    p = outcome.p if is_finite else arithmetic.array([0] * len(outcome.p))
    held = on_bounds(problem, p.astype(float))
    nothing = unknown(len(p))
    solution = Solution(
        p,
        np.nan,
        nothing.inverse,
        nothing,
        held,
        verdict,
        method,
        arithmetic.name,
        outcome.history,
        arithmetic,
    )
    bits = BITS if arithmetic is EXACT else max(BITS, 4 * bits_of(arithmetic))
    refined, local = examine(problem, solution, bits)
    if local.dependent and verdict is Verdict.SOLVED:
        outcome = _solve_once(problem, solver, local.dependent)
    residuals = evaluate(problem, problem.objective.residual_tape, outcome.p, arithmetic)[:, 0]
    inverse = (DOUBLE if arithmetic is EXACT else arithmetic).array(refined.local.inverse)
    solution = replace(
        solution, p=outcome.p, rss=residuals @ residuals, inverse=inverse, local=local
    )
    if refined.ending is not Ending.SETTLED:
        return replace(solution, verdict=why_unsettled(problem, solution, refined.ending, local))
    if verdict is Verdict.STEP_LIMIT or arithmetic is EXACT:
        return solution
    return _with_rounding_noted(problem, solution, refined)


def _with_rounding_noted(problem: Problem, solution: Solution, refined: Refined) -> Solution:
    """Compare the estimates with the true minimum: they must share a digit, or fit as well."""
    arithmetic, local, true = balls(refined.bits), solution.local, refined.p
    with arithmetic.context():
        errors = [
            abs(found / exact - 1)
            for found, exact in zip(arithmetic.array(solution.p), true, strict=True)
            if exact != 0
        ]
    error, epsilon = np.max(np.array([0, *errors], float)), float(solution.arithmetic.epsilon)
    slack = local.least_rss / problem.residual_count + 100 * epsilon**2 * problem.response
    fits_as_well = float(solution.rss) <= local.least_rss + slack
    if not solution.verdict.is_minimum:
        if not fits_as_well:
            return solution
        solution = replace(solution, verdict=Verdict.ROUNDING)
    elif not (fits_as_well or error < 0.1):
        return replace(solution, verdict=Verdict.ROUNDED_AWAY)
    if local.dependent or error <= max(1e-10, 10 * epsilon):
        return solution
    digits = max(0, int(-np.log10(error)))
    message = f"With this method and precision, rounding leaves about {digits} correct digits."
    return replace(solution, remarks=(Diagnosis("rounding", message),))
