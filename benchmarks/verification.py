"""Fifty proved digits against fifty unproved ones from mpmath, and exact Filip against SymPy.

Every contender starts from the double-precision answer, with its derivatives already compiled.
"""

import math
from collections.abc import Callable, Iterator

import mpmath
import sympy as sp

import symlsq
from benchmarks import nist
from benchmarks.measure import Row, best_times

DIGITS = 50


def rows() -> Iterator[Row]:
    yield from _gauss1()
    yield _filip()


def _gauss1() -> Iterator[Row]:
    problem = nist.load("Gauss1")
    model = symlsq.Model(problem.formula, variables=["x", "y"])
    start = symlsq.fit(model, problem.text, start=problem.starts[0]).parameters

    def ours() -> dict:
        verification = symlsq.verify(model, problem.text, start=start, digits=DIGITS)
        assert verification.proved and verification.stderr and verification.enclosures
        return verification.parameters

    truth = ours()
    for peer, is_newton, target in (("Gauss-Newton", False, 10), ("Newton", True, 2)):
        theirs = _with_mpmath(model, problem.text, start, is_newton)
        error = max(abs(truth[name] / value - 1) for name, value in theirs().items())
        yield Row(
            f"Gauss1 to {DIGITS} digits",
            f"{peer} in mpmath's matrices",
            *best_times(ours, theirs, rounds=3),
            f"{DIGITS} digits, proved",
            f"{min(DIGITS, -math.log10(error or 1e-99)):.0f} digits",
            target,
        )


def _with_mpmath(model: symlsq.Model, text: dict, start: dict, is_newton: bool) -> Callable:
    (residual,) = model.residuals.inlined()
    unknowns, n = list(model.parameters), len(start)
    slopes = [residual.diff(p) for p in unknowns]
    bends = {(k, m): slopes[k].diff(unknowns[m]) for k in range(n) for m in range(k + 1)}
    bends = {pair: bend for pair, bend in bends.items() if is_newton and bend != 0}
    outputs = [*slopes, residual, *bends.values()]
    on_row = sp.lambdify([*unknowns, *model.variables], outputs, "mpmath", cse=True)

    @mpmath.workdps(DIGITS + 10)
    def solve() -> dict:
        data = list(zip(*(map(mpmath.mpf, text[x.name]) for x in model.variables), strict=True))
        p = mpmath.matrix([start[each.name] for each in unknowns])
        while True:
            values = [on_row(*p, *row) for row in data]
            J, r = mpmath.matrix([v[:n] for v in values]), mpmath.matrix([v[n] for v in values])
            hessian = J.T * J
            for place, (k, m) in enumerate(bends, n + 1):
                bend = mpmath.fdot((v[n], v[place]) for v in values)
                hessian[k, m] = hessian[m, k] = hessian[k, m] + bend
            step = mpmath.lu_solve(hessian, J.T * r)
            p -= step
            # Newton's next step would be the square of this one.
            goal = mpmath.mpf(10) ** -(DIGITS // 2 + 1 if is_newton else DIGITS)
            if all(abs(step[k]) < abs(p[k]) * goal for k in range(n)):
                return {each.name: p[k] for k, each in enumerate(unknowns)}

    return solve


def _filip() -> Row:
    problem = nist.load("Filip")
    model = symlsq.Model(problem.formula, variables=["x", "y"])

    def ours() -> list:
        return list(symlsq.verify(model, problem.text).exact.values())

    def theirs() -> list:
        x, y = ([sp.Rational(cell) for cell in problem.text[name]] for name in "xy")
        A = sp.Matrix([[each**k for k in range(len(problem.parameters))] for each in x])
        return list(A.solve_least_squares(sp.Matrix(y)))

    assert ours() == theirs()
    times = best_times(ours, theirs, rounds=3)
    return Row("Filip, exactly", "SymPy's solve_least_squares", *times, "exact", "exact", 50)
