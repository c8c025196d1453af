"""Fits with no start. The peers, which need one, start from all ones."""

from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np

import symlsq
from benchmarks import laboratory, nist
from benchmarks.measure import Row, time_once
from benchmarks.peers import Peers

UNSEEN_SEEDS = range(1000, 1020)


def _compared(job, cases) -> Row:
    """`cases` hold a formula, a table, and the sum of squares to reach."""
    ours, theirs, we_reach, they_reach = [], [], 0, 0
    for formula, table, goal in cases:
        peers = Peers(formula, table)
        from_ones = partial(peers.least_squares, dict.fromkeys(peers.names, 1.0))
        found = []
        ours.append(time_once(lambda: found.append(symlsq.fit(formula, table).rss)))  # noqa: B023
        theirs.append(time_once(lambda: found.append(from_ones())))  # noqa: B023
        with np.errstate(all="ignore"):
            their_rss = np.sum(peers.residuals(np.array(list(found[1].values()))) ** 2)
        we_reach, they_reach = we_reach + (found[0] <= goal), they_reach + (their_rss <= goal)
    accuracy = f"{we_reach} of {len(ours)} found; slowest {max(ours):.2g} s"
    return Row(
        f"{job} (median)",
        "least_squares",
        median(ours),
        median(theirs),
        accuracy,
        f"{they_reach} found",
    )


def _experiments(models):
    for name in models:
        for seed in UNSEEN_SEEDS:
            formula, table, truth = laboratory.experiment(models, name, seed)
            yield formula, table, laboratory.goal(formula, table, truth)


def rows() -> Iterator[Row]:
    problems = map(nist.load, nist.names("nonlinear"))
    yield _compared(
        "NIST nonlinear, first call",
        ((p.formula, p.floats, float(p.rss) * (1 + 1e-6) + 1e-20) for p in problems),
    )
    for kind, models in (
        ("lab models", laboratory.DEVELOPMENT),
        ("held-out models", laboratory.HELD_OUT),
    ):
        yield _compared(f"{len(models)} {kind}, simulated, new seeds", _experiments(models))
