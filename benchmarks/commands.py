"""Whole processes, from a cold interpreter. The tables are simulated."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import Row, best_times, process

SYMLSQ = str(Path(sys.executable).with_name("symlsq"))
FIT = ["fit", "y = a*exp(-b*x) + c", "--start", "a=2,b=1,c=0"]

WITH_LMFIT = """
import sys, numpy as np, lmfit
x, y = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, unpack=True)
print(lmfit.Model(lambda x, a, b, c: a*np.exp(-b*x) + c).fit(y, x=x, a=2, b=1, c=0).fit_report())
"""
WITH_PANDAS = """
import sys, numpy as np, pandas, scipy.optimize
table = pandas.read_csv(sys.argv[1])
print(scipy.optimize.curve_fit(lambda x, a, b, c: a*np.exp(-b*x) + c, table.x, table.y, [2, 1, 0]))
"""


def _write_table(path: Path, rows: int) -> str:
    x = np.linspace(0, 8, rows)
    y = 3 * np.exp(-0.7 * x) + 0.5 + np.random.default_rng(0).normal(0, 0.05, rows)
    np.savetxt(path, np.column_stack([x, y]), "%.6f", ",", header="x,y", comments="")
    return str(path)


def rows() -> Iterator[Row]:
    commands = (["--help"], ["lesson", "list"])
    sympy, *ours = best_times(
        process(sys.executable, "-c", "import sympy"), *(process(SYMLSQ, *c) for c in commands)
    )
    for command, seconds in zip(commands, ours, strict=True):
        yield Row(f"`symlsq {' '.join(command)}`", "`import sympy`", seconds, sympy, target=1.5)
    with tempfile.TemporaryDirectory() as folder:
        for count, peer, script in (
            (50, "an lmfit script", WITH_LMFIT),
            (10**6, "pandas and curve_fit", WITH_PANDAS),
        ):
            path = _write_table(Path(folder, "table.csv"), count)
            started, searched, theirs = best_times(
                process(SYMLSQ, *FIT, path),
                process(SYMLSQ, *FIT[:2], path),
                process(sys.executable, "-c", script, path),
                rounds=10,
            )
            yield Row(f"`symlsq fit`, {count:,} rows", peer, started, theirs, target=1.5)
            yield Row(f"`symlsq fit`, {count:,} rows, no start", peer, searched, theirs)
