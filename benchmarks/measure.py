"""What every benchmark shares: a row of results and a way to time."""

import math
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial


@dataclass(frozen=True)
class Row:
    """One job done by symlsq and by a peer. Times are in seconds."""

    job: str
    peer: str
    ours: float
    theirs: float
    our_accuracy: str = ""
    their_accuracy: str = ""
    target: float | None = None  # the least ratio of their time to ours that we aim for


Job = Callable[[], object]


def time_once(job: Job) -> float:
    begin = time.perf_counter()
    job()
    return time.perf_counter() - begin


def best_times(*jobs: Job, rounds: int = 7, turn: float = 0.03) -> list[float]:
    """The shortest time of each job. They take turns, so that a slow spell falls on all alike.

    In each turn a job runs once, or for `turn` seconds.
    """
    best = [math.inf] * len(jobs)
    for _ in range(rounds):
        for k, job in enumerate(jobs):
            end = time.perf_counter() + turn
            best[k] = min(best[k], time_once(job))
            while time.perf_counter() < end:
                best[k] = min(best[k], time_once(job))
    return best


def process(*command: str) -> Job:
    """A whole process, from a cold interpreter."""
    return partial(
        subprocess.run, command, check=True, capture_output=True, stdin=subprocess.DEVNULL
    )


def process_time(*command: str, rounds: int = 3) -> float:
    return best_times(process(*command), rounds=rounds)[0]
