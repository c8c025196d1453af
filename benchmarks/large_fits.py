"""Many rows, many parameters and many data sets. All data are simulated."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import optimize

import symlsq
from benchmarks import nist
from benchmarks.measure import Row, best_times
from benchmarks.peers import Peers, our_fit

MILLION = 1_000_000
PEAK = "y = A*exp(-(x - m)^2/(2*s^2)) + c"


def _noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def _gauss1(rows):
    problem = nist.load("Gauss1")
    table = {"x": np.linspace(1, 250, rows), "y": np.zeros(rows)}
    peers = Peers(problem.formula, table)
    truth = [float(problem.parameters[name]) for name in peers.names]
    table["y"] = peers.residuals(truth) + 2.5 * _noise(rows)
    return problem.formula, table, problem.starts[1]


def _against(job, peer, ours, theirs, reference, target=None) -> Row:
    """Both calls return the estimates; `reference` holds them to more digits than either."""
    digits = [f"{nist.digits(call(), reference):.1f} digits" for call in (ours, theirs)]
    return Row(job, peer, *best_times(ours, theirs, rounds=5), *digits, target)


def _reference(formula, table, start=None, **options):
    """The minimum to 17 digits, by Newton's method in double-double arithmetic or in balls."""
    from symlsq.fitting.precision.finishing import finish

    fit = symlsq.fit(formula, table, start=start, **options)
    refined = fit.by_parameter(finish(fit.problem, fit.solution).p)
    return {name: repr(value) for name, value in refined.items()}


def _many_rows() -> Iterator[Row]:
    formula, table, start = _gauss1(MILLION)
    ours, peers = partial(our_fit, formula, table, start=start), Peers(formula, table)
    job, reference = "1,000,000 rows, 8 parameters", _reference(formula, table, start)
    yield _against(job, "curve_fit", ours, partial(peers.curve_fit, start), reference, 5)
    yield _against(
        job, "curve_fit with a Jacobian", ours, partial(peers.curve_fit, start, True), reference, 5
    )

    formula, larger, start = _gauss1(10 * MILLION)
    tenfold = partial(our_fit, formula, larger, start=start)
    tracemalloc.start()
    tenfold()
    memory = f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB beyond the table"
    tracemalloc.stop()
    times = best_times(tenfold, lambda: [ours() for _ in range(10)], rounds=3)
    yield Row("10,000,000 rows", "10 × our 1,000,000", *times, memory, target=1)


def _linear(job, peer, formula, table, solve, target=None) -> Row:
    names = [p.name for p in symlsq.Model(formula, variables=table).parameters]
    return _against(
        job,
        peer,
        partial(our_fit, formula, table),
        lambda: dict(zip(names, solve(), strict=True)),
        _reference(formula, table),
        target,
    )


def _regression(rows, columns, target=None) -> Row:
    A = _noise(rows, columns)
    y = A @ np.arange(1, columns + 1) + np.random.default_rng(1).normal(size=rows)
    table = {f"x{k}": A[:, k].copy() for k in range(columns)} | {"y": y}
    formula = "y = " + " + ".join(f"b{k}*x{k}" for k in range(columns))
    return _linear(
        f"Linear, {rows:,} × {columns}",
        "numpy.linalg.lstsq",
        formula,
        table,
        lambda: np.linalg.lstsq(A, y)[0],
        target,
    )


def _polynomials() -> Iterator[Row]:
    x = np.linspace(0, 1, MILLION)
    for job, t, degree, target in (
        ("Degree 9 on [0, 1]", x, 9, 3),
        ("Degree 2 in Unix time", 1718e6 + 3600 * x, 2, None),
    ):
        y = np.sin(6 * x) + _noise(MILLION) / 100
        formula = "y = " + " + ".join(f"b{k}*t^{k}" for k in range(degree + 1))
        yield _linear(
            f"{job}, 1,000,000 rows",
            "numpy.polyfit",
            formula,
            {"t": t, "y": y},
            lambda t=t, y=y, degree=degree: np.polyfit(t, y, degree, full=True)[0][::-1],
            target,
        )


def _in_higher_precision() -> Iterator[Row]:
    """Each beside our own fit of a like table that doubles suffice for."""
    x, start = np.linspace(0, 10, MILLION), {"a": 1.5, "b": 0.3, "c": 0.1}
    y, noise = 2 * np.exp(-x / 3), _noise(MILLION) / 100
    plain = partial(our_fit, "y = a*exp(-b*x) + c", {"x": x, "y": y + noise}, start=start)
    for job, formula, data in (
        ("A decay without noise", "y = a*exp(-b*x) + c", y),
        ("A decay with a redundant parameter", "y = a*exp(c - b*x)", y + noise),
    ):
        ours = partial(our_fit, formula, {"x": x, "y": data}, start=start)
        yield Row(f"{job}, 1,000,000 rows", "our plain decay", *best_times(ours, plain, rounds=3))


def _many_parameters(peaks, rows) -> Row:
    x = np.linspace(0, peaks, rows)
    formula = "y = c + " + " + ".join(f"A{k}/(1 + ((x - m{k})/w{k})^2)" for k in range(peaks))
    y = 1 + sum((1 + k % 3) / (1 + ((x - k - 0.5) / 0.15) ** 2) for k in range(peaks))
    table = {"x": x, "y": y + _noise(rows) / 20}
    start = {"c": 0.8} | {
        n: v for k in range(peaks) for n, v in ((f"A{k}", 2), (f"m{k}", k + 0.53), (f"w{k}", 0.18))
    }
    ours, theirs = (
        partial(our_fit, formula, table, start=start),
        partial(Peers(formula, table).curve_fit, start, True),
    )
    return _against(
        f"{len(start)} parameters, {rows:,} rows",
        "curve_fit with a Jacobian",
        ours,
        theirs,
        _reference(formula, table, start),
    )


def _peak(x, A, m, s, c):
    return A * np.exp(-((x - m) ** 2) / (2 * s**2)) + c


def _bounded(rows) -> Row:
    x, start = np.linspace(-5, 5, rows), {"A": 1.5, "m": 0.3, "s": 1.3, "c": 0.2}
    table, bounds = {"x": x, "y": _peak(x, 2, 0.1, 1, -0.1) + _noise(rows) / 20}, {"c": (0, 1)}
    box = ([-np.inf] * 3 + [0], [np.inf] * 3 + [1])
    ours = partial(our_fit, PEAK, table, start=start, bounds=bounds)
    theirs = partial(Peers(PEAK, table).curve_fit, start, True, bounds=box)
    return _against(
        f"An active bound, {rows:,} rows",
        "curve_fit with a Jacobian",
        ours,
        theirs,
        _reference(PEAK, table, start, bounds=bounds),
    )


def _complex(rows) -> Row:
    w, start = np.geomspace(1, 1e4, rows), {"R0": 5, "R": 80, "tau": 0.02}
    table = {"w": w, "Z": 10 + 100 / (1 + 0.01j * w) + _noise(rows, 2) @ [0.1, 0.1j]}
    formula, real = "Z = R0 + R/(1 + 1j*w*tau)", list(start)

    def theirs():
        found = optimize.leastsq(
            lambda p: (p[0] + p[1] / (1 + 1j * w * p[2]) - table["Z"]).view(float),
            list(start.values()),
            full_output=True,
        )
        return dict(zip(start, found[0], strict=True))

    ours = partial(our_fit, formula, table, start=start, real=real)
    return _against(
        f"Complex impedance, {rows:,} rows",
        "leastsq",
        ours,
        theirs,
        _reference(formula, table, start, real=real),
    )


def _many_sets() -> Row:
    x, start = np.linspace(-5, 5, 50), {"A": 2, "m": 0, "s": 1, "c": 0.5}
    truth = np.random.default_rng(1).uniform([1, -0.5, 0.7, 0], [3, 0.5, 1.3, 1], (10_000, 4))
    Y = _peak(x, *truth.T[..., None]) + _noise(10_000, 50) / 20
    ours = partial(symlsq.fit_many, PEAK, {"x": x, "y": Y}, start=start)

    def theirs():
        return np.array([optimize.curve_fit(_peak, x, y, list(start.values()))[0] for y in Y]).T

    references = [_reference(PEAK, {"x": x, "y": y}, start) for y in Y[:50]]

    def median_digits(found):
        estimates = (dict(zip(start, p, strict=True)) for p in found.T)
        return f"{np.median(list(map(nist.digits, estimates, references))):.1f} digits (median)"

    digits = [median_digits(np.array(list(ours().parameters.values()))), median_digits(theirs())]
    return Row(
        "10,000 peaks of 50 points",
        "a loop of curve_fit",
        *best_times(ours, theirs, rounds=3),
        *digits,
        15,
    )


def rows() -> Iterator[Row]:
    yield from _many_rows()
    yield _many_sets()
    yield _regression(MILLION, 10, target=2)
    yield from _polynomials()
    yield from _in_higher_precision()
    yield from (_regression(10_000, columns) for columns in (50, 200))
    yield from (_many_parameters(peaks, 4_000) for peaks in (16, 66))
    yield from map(_bounded, (100, 100_000))
    yield from map(_complex, (100, 100_000))
