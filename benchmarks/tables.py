"""Loading a file, from a cold interpreter, beside pandas."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import Row, best_times, process

OURS = (
    "import sys; from symlsq.tables.reading import read_table;"
    "table = read_table(sys.argv[1]); table.complete(table.names)"
)
PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1], sep=sys.argv[2], decimal=sys.argv[3])"
FILES = [
    ("100 rows", 100, "%.6f", ",", "."),
    ("30,000 rows", 30_000, "%.6f", ",", "."),
    ("1,000,000 rows", 1_000_000, "%.6f", ",", "."),
    ("1,000,000 rows of 17 digits", 1_000_000, "%.17g", ",", "."),
    ("1,000,000 rows with decimal commas", 1_000_000, "%.6f", ";", ","),
]


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "simulated.csv")
        for name, size, digits, separator, mark in FILES:
            data = np.random.default_rng(0).normal(size=(size, 2))
            np.savetxt(path, data, digits, separator, header=f"x{separator}y", comments="")
            path.write_text(path.read_text().replace(".", mark))
            yield Row(
                f"Load a CSV of {name}, with imports",
                "pandas.read_csv",
                *best_times(
                    process(sys.executable, "-c", OURS, str(path)),
                    process(sys.executable, "-c", PANDAS, str(path), separator, mark),
                    rounds=5,
                ),
                target=1.0,
            )
