"""Each application's command from a cold start, against a budget of two seconds."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, process_time

ROOT = Path(__file__).resolve().parents[1]
BUDGET = 2.0

JOBS = {
    "Ceres from Piazzi's table": "orbit piazzi.csv",
    "The Mont Blanc camera": "camera camera.csv",
    "Leonardo's polyhedron": "camera leonardo.csv",
    "Two halos": "conic halos.csv",
    "The glacier": "glacier glacier.csv",
    "A levelling network": "network levelling.csv",
    "A distance network": "network distances.csv --points stations.csv",
}


def rows() -> Iterator[Row]:
    for job, line in JOBS.items():
        words = [str(ROOT / "lessons" / w) if w.endswith(".csv") else w for w in line.split()]
        seconds = process_time(sys.executable, str(ROOT / "cli.py"), *words, "--json")
        yield Row(f"{job}, from a cold start", "a budget of 2 s", seconds, BUDGET, target=1.0)
