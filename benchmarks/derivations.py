"""Derivations against the time of importing SymPy, and Vandermonde's identity against `det`."""

import sys
from collections.abc import Iterator

from benchmarks.commands import SYMLSQ
from benchmarks.measure import Row, process_time

MODELS = {
    "the line": "y = alpha + beta*x",
    "a quartic": "y = a + b*x + c*x^2 + d*x^3 + e*x^4",
    "the conic": "A*x^2 + 2*B*x*y + C*y^2 - D*x - E*y - 1",
    "two harmonics": "y = a + b*cos(x) + c*sin(x) + d*cos(2*x) + e*sin(2*x)",
    "a peak on a slope": "d := (x - m)/s; y = A*exp(-d^2/2) + c + k*x",
    "Kepler's equation": "u := root(u - e*sin(u) = n*(t - T), t); y = a*(cos(u) - e) + c",
}

SYMPY_DETERMINANT = """
import sympy as sp
xs = sp.symbols("x1:6")
sp.Matrix([[x**k for k in range(5)] for x in xs]).det()
"""


def _command(*arguments: str) -> float:
    """A whole process, which ends in failure unless every step's check passes."""
    return process_time(SYMLSQ, *arguments)


def rows() -> Iterator[Row]:
    three_imports = 3 * process_time(sys.executable, "-c", "import sympy")
    for name, formula in MODELS.items():
        ours = _command("derive", formula)
        yield Row(
            f"derive {name}", "import sympy, 3 times", ours, three_imports, "checked", target=1
        )
    theirs = process_time(sys.executable, "-c", SYMPY_DETERMINANT, rounds=1)
    ours = _command("vandermonde", "8")
    yield Row("Vandermonde, size 8", "SymPy det, size 5", ours, theirs, "proved", target=1)
