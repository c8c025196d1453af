"""Minima on a corner of `abs`, `max`, `min` or `where`, where the gradient jumps past zero."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from symlsq.fitting.descent import best_of, is_clearly_lower
from symlsq.fitting.evaluation import evaluate, reducer
from symlsq.fitting.objective import Objective
from symlsq.fitting.problem import Problem
from symlsq.fitting.tape import Tape
from symlsq.numeric.arithmetic import DOUBLE, Array
from symlsq.numeric.iteration import Solver
from symlsq.numeric.minimising import Outcome, minimise
from symlsq.symbolic.derivatives import Program
from symlsq.symbolic.flattening import flatten
from symlsq.symbolic.linearity import corner_gaps

_MAX_ROUNDS = 8


def around_corners(problem: Problem, outcome: Outcome, solver: Solver) -> tuple[Outcome, bool]:
    """Slide along the corners that stopped the iteration, then try stepping off to either side.

    Also says whether the outcome is a minimum on a corner.
    """
    if (tape := _gap_tape(problem.objective)) is None:
        return outcome, False
    reduced = reducer(problem, solver.method, DOUBLE)
    for _ in range(_MAX_ROUNDS):
        near = _off_the_tip(problem, outcome, solver)
        walls = _walls_at(problem, tape, near)
        if not len(walls.hair) or (outcome.has_settled and near.idle.any()):
            break
        best = slid = _slide(problem, near, walls, solver)
        normals = walls.normals(walls.gaps_at(slid.p)[:, :-1]).T
        for normal in (*normals, *-normals):
            aside = solver.clip(slid.p + 1e-4 * np.sqrt(slid.rss) * normal)
            best = best_of(best, minimise(reduced, aside, solver, problem.response), problem)
        if best is slid and slid.has_settled:
            exact = solver.clip(walls.nearest(slid.p, 0))
            at_exact = Outcome(exact, reduced(exact), slid.stop).rss
            is_jump = is_clearly_lower(slid.rss, at_exact, problem)  # then stay on the low side
            return slid if is_jump else slid._replace(p=exact), True
        if not is_clearly_lower(best.rss, outcome.rss, problem):
            break
        outcome = best
        if outcome.has_settled:
            break
    return outcome, False


def _off_the_tip(problem: Problem, outcome: Outcome, solver: Solver) -> Outcome:
    """Exactly at its corner, `abs` has a slope of 0, as if its argument had no effect."""
    p = solver.clip(outcome.p + outcome.idle * 1e-13 * (abs(outcome.p) + (outcome.p == 0)))
    return outcome._replace(p=p, system=reducer(problem, solver.method, DOUBLE)(p))


class _Walls(NamedTuple):
    """The corners that a point touches, each known by a gap that is all but closed."""

    gaps_at: Callable[[Array], Array]  # a row [∇gap | gap] for each, scaled like the residuals
    scale: Array  # of the unknowns
    hair: Array  # gaps just wide enough to tell the sides apart

    def normals(self, slopes: Array) -> Array:
        """A column for each gap: the shortest move that opens it by 1."""
        scaled = np.nan_to_num(slopes / self.scale, posinf=0, neginf=0)
        return np.linalg.pinv(scaled) / self.scale[:, None]

    def nearest(self, p: Array, gaps: Array | float) -> Array:
        """The point near p with the given gaps, by Newton's method, since walls may curve."""
        for _ in range(3):
            found = self.gaps_at(p)
            p = p - self.normals(found[:, :-1]) @ (found[:, -1] - gaps)
        return p


def _walls_at(problem: Problem, tape: Tape, outcome: Outcome) -> _Walls:
    norms = np.linalg.norm(outcome.system[:, :-1], axis=0)
    size = np.linalg.norm(norms * outcome.p) + np.sqrt(outcome.rss)
    gaps = evaluate(problem, tape, outcome.p, DOUBLE)
    steepness = np.linalg.norm(gaps[:, :-1] / np.where(norms, norms, np.inf), axis=1)[:, None]
    closed = np.flatnonzero(abs(gaps[:, -1]) < 1e-7 * size * steepness[:, 0])
    _, distinct = np.unique(gaps[closed], axis=0, return_index=True)
    rows = closed[distinct[: len(norms)]]
    return _Walls(
        lambda p: evaluate(problem, tape, p, DOUBLE)[rows] / steepness[rows],
        np.where(norms, norms, 1),
        np.copysign(1e-14 * size, gaps[rows, -1]),
    )


def _slide(problem: Problem, outcome: Outcome, walls: _Walls, solver: Solver) -> Outcome:
    """The lowest point along the walls, a hair from them. In those directions all is smooth."""
    reduced = reducer(problem, solver.method, DOUBLE)

    def constrained(p: Array) -> Array:
        beside = solver.clip(walls.nearest(p, walls.hair))
        slopes, system = walls.gaps_at(beside)[:, :-1], reduced(beside)
        along = np.eye(len(p)) - walls.normals(slopes) @ slopes
        drawn_to_the_walls = np.column_stack([slopes, slopes @ (p - beside)])
        residuals = np.column_stack([system[:, :-1] @ along, system[:, -1]])
        return solver.method.reduce(np.vstack([drawn_to_the_walls, residuals]), DOUBLE)

    slid = minimise(constrained, outcome.p, solver, problem.response)
    p = solver.clip(walls.nearest(slid.p, walls.hair))
    return Outcome(p, reduced(p), slid.stop, outcome.history + slid.history[1:])


@lru_cache(maxsize=64)
def _gap_tape(objective: Objective) -> Tape | None:
    gaps = corner_gaps(objective.residuals, objective.unknowns)
    program = flatten(Program(objective.residuals.definitions, gaps))
    return objective.with_derivatives(program, objective.unknowns) if gaps else None
