"""NIST's problems, with each model already compiled. Times are geometric means."""

from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean, mean

import numpy as np
import sympy as sp

import symlsq
from benchmarks import nist
from benchmarks.measure import Row, best_times
from benchmarks.peers import Peers, our_fit


def _race(job, cases, targets, enough) -> Iterator[Row]:
    """Each case is a certified answer, our call, and the call of each peer in `targets`."""
    digits = [[nist.digits(call(), answer) for call in calls] for answer, *calls in cases]
    accuracy = [
        f"{sum(d >= enough for d in each)} of {len(each)} at {enough} digits; "
        f"mean {mean(each):.1f}, least {min(each):.1f}"
        for each in zip(*digits, strict=True)
    ]
    times = (best_times(*calls, rounds=4, turn=0.015) for _, *calls in cases)
    means = list(map(geometric_mean, zip(*times, strict=True)))
    for k, (peer, target) in enumerate(targets.items(), 1):
        yield Row(job, peer, means[0], means[k], accuracy[0], accuracy[k], target)


def _nonlinear() -> Iterator[Row]:
    targets = {"least_squares": 2, "lmfit": 2, "curve_fit": None}
    cases = [
        (
            p.parameters,
            partial(our_fit, p.formula, p.floats, start=start),
            *(partial(getattr(Peers(p.formula, p.floats), peer), start) for peer in targets),
        )
        for p in map(nist.load, nist.names("nonlinear"))
        for start in p.starts
    ]
    return _race("NIST nonlinear, both starts", cases, targets, 10)


def _lstsq(problem):
    table = problem.floats
    model = symlsq.Model(problem.formula, variables=table)
    basis = sp.lambdify(model.variables, model.jacobian().inlined())

    def solve():
        A = np.column_stack(np.broadcast_arrays(*basis(*(table[v.name] for v in model.variables))))
        return dict(zip(map(str, model.parameters), np.linalg.lstsq(A, table["y"])[0], strict=True))

    return solve


def _linear() -> Iterator[Row]:
    problems = map(nist.load, nist.names("linear"))
    cases = [(p.parameters, partial(our_fit, p.formula, p.text), _lstsq(p)) for p in problems]
    return _race("NIST linear, from decimal text", cases, {"numpy.linalg.lstsq": None}, 14)


def rows() -> Iterator[Row]:
    yield from _nonlinear()
    yield from _linear()
