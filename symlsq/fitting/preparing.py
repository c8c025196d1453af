"""Groups, errors in x, correlations and robust losses all start from an ordinary fit.

The search for a start leans on linear parameters and independent rows, which those lack.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from symlsq.document.progress import progress
from symlsq.fitting.automatic import first_guess, solve
from symlsq.fitting.descent import iterate_quickly
from symlsq.fitting.objective import objective_of
from symlsq.fitting.problem import Problem
from symlsq.fitting.weighting.robust_start import calm_rows, lowest, with_scale
from symlsq.numeric.arithmetic import Array, quietly

# The shared parameters start from what this many groups say of them.
_CONSULTED = 5


@quietly
def prepared(problem: Problem) -> Problem:
    """The problem with a complete start, and with a scale if its loss needs one."""
    if not problem.errors.is_special:
        return _from_the_groups(problem)
    if not problem.errors.loss:
        return from_an_ordinary_fit(problem)
    ordinary = problem.ordinary()
    starts = _starts(problem, ordinary)
    if _needs_search(ordinary) and (rows := calm_rows(ordinary)) is not None:
        starts.append(_roughly(ordinary.take(rows)))
    return _starting_at(*with_scale(problem, starts))


def from_an_ordinary_fit(problem: Problem) -> Problem:
    return _starting_at(problem, lowest(problem, _starts(problem, problem.ordinary())))


def _starts(problem: Problem, ordinary: Problem) -> list[Array]:
    # Outliers, or the lack of a response, can lead the ordinary fit astray.
    is_rival = None not in problem.start and (problem.errors.loss or not problem.errors.sigma)
    return [_roughly(ordinary), *([np.array(problem.start, dtype=float)] if is_rival else [])]


def _needs_search(problem: Problem) -> bool:
    return None in problem.start and not problem.objective.is_linear


def _roughly(problem: Problem) -> Array:
    """A start needs only a few digits, and no proof that they are a minimum's."""
    problem = _from_the_groups(problem)
    if not _needs_search(problem):
        start = np.array(first_guess(problem), float)
        if (found := iterate_quickly(problem, start, 1e-3, max_steps=50)) is not None:
            return found.p
    return solve(problem).p


def _starting_at(problem: Problem, p: Array) -> Problem:
    return replace(problem, start=tuple(p.tolist())) if np.isfinite(p).all() else problem


def _from_the_groups(problem: Problem) -> Problem:
    """Fit some groups alone, agree on the shared values, and fit every group with those held."""
    if not (problem.groups and problem.table and _needs_search(problem)):
        return problem
    members = problem.groups.rows(problem.table)
    largest = sorted(range(len(members)), key=lambda k: -len(members[k]))[:_CONSULTED]
    own = {name for each in problem.groups.own for name in problem.groups.names(each)}
    shared = set(problem.names) - {part for name in own for part in problem.parts(name)}
    opinions = [_alone(problem, k, members[k], {}) for k in largest if shared and len(members[k])]
    sound = [values for values, is_sound in opinions if is_sound] or [v for v, _ in opinions]
    # The median is one group's own value, so that mirror images are never averaged.
    held = {name: sorted(values[name] for values in sound)[len(sound) // 2] for name in shared}
    start = dict.fromkeys(problem.names, 1.0) | held
    with progress("Starting the groups", len(members)) as advance:
        for k, rows in enumerate(members):
            start |= _alone(problem, k, rows, held)[0]
            advance()
    return _starting_at(problem, np.array([start[name] for name in problem.names]))


def _alone(
    problem: Problem, k: int, rows: Array, held: Mapping[str, float]
) -> tuple[dict[str, float], bool]:
    """One group's estimates under the whole problem's names, and whether they are unique."""
    member, names = _member(problem, k, rows, held)
    if not (names and len(rows)):
        return {}, False
    solution = solve(member)
    return dict(zip(names, solution.p.tolist(), strict=True)), solution.is_unique_minimum


def _member(
    problem: Problem, k: int, rows: Array, held: Mapping[str, float]
) -> tuple[Problem, list[str]]:
    """The k-th group on its own, and what the whole problem calls that one's unknowns."""
    groups, table = problem.groups, problem.table
    assert groups and table
    parameters = [symbol.name for symbol in groups.model.parameters]
    whole = {name: groups.names(name)[k] if name in groups.own else name for name in parameters}
    complex_names = problem.complex_names | {n for n in whole if whole[n] in problem.complex_names}
    alone = replace(problem, model=groups.model, complex_names=complex_names, groups=None)
    parts = {
        part: known
        for name in parameters
        for part, known in zip(alone.parts(name), problem.parts(whole[name]), strict=True)
    }
    values = {**problem.fixed, **held}
    fixed = {part: values[known] for part, known in parts.items() if known in values}
    fixed_names = replace(alone, fixed=fixed).fixed_names
    objective = objective_of(groups.model, problem.errors, complex_names, fixed_names)
    names = [parts[symbol.name] for symbol in objective.unknowns]
    places = list(map(problem.names.index, names))
    return alone.with_objective(
        objective,
        table=table.take(rows),
        fixed=fixed,
        start=tuple(problem.start[place] for place in places),
        bounds=problem.bounds and tuple([ends[n] for n in places] for ends in problem.bounds),
    ), names
