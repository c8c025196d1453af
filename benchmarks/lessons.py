"""How soon a lesson's first screen appears, and how long grading takes."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory
from unittest.mock import patch

from sympy.core.cache import clear_cache

from benchmarks.measure import Row, process_time, time_once
from symlsq.teaching.catalogue import course
from symlsq.teaching.questions import Marker
from symlsq.teaching.reading import read_lesson
from symlsq.teaching.running import Run

_COMMAND = "from symlsq.commands.app import main; main()"


def rows() -> Iterator[Row]:
    lessons = [read_lesson(each.path) for each in course()]
    # With no input, a walkthrough ends at its first prompt.
    with TemporaryDirectory() as folder, patch.dict(os.environ, SYMLSQ_PROGRESS=folder):
        start = partial(process_time, sys.executable, "-c", _COMMAND, "lesson", "run", rounds=2)
        seconds, name = max((start(lesson.name), lesson.name) for lesson in lessons)
    sympy = process_time(sys.executable, "-c", "import sympy")
    yield Row(f"slowest first screen ({name})", "import sympy", seconds, sympy, target=0.5)

    times = []
    for lesson in lessons:
        run = Run(lesson)
        for exercise in lesson.exercises:
            marker = run.pose(exercise).marker
            # The last is a mistake that nobody foresaw, which needs a counterexample.
            for typed in [
                *(each.typed for each in marker.examples),
                f"1 + {marker.examples[0].typed}",
            ]:
                seconds = time_once(partial(_grade_afresh, marker, typed))
                times.append((seconds, f"{lesson.name}, {exercise.name}"))
    seconds, name = max(times)
    yield Row(f"slowest grading ({name})", "half a second", seconds, 0.5, target=1.0)


def _grade_afresh(marker: Marker, typed: str) -> None:
    clear_cache()
    marker.grade(typed)
