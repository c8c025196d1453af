"""A line on the terminal that shows long work advancing, and costs next to nothing otherwise."""

import sys
from collections.abc import Callable
from contextlib import ContextDecorator
from dataclasses import dataclass, field
from threading import current_thread, main_thread
from time import monotonic
from typing import Any

from symlsq.document.text import one_line

PATIENCE = 1.0  # seconds of work before anything is shown
_PAUSE = 0.1  # between two updates


@dataclass
class progress(ContextDecorator):
    """`with progress(...) as advance`, where `advance(steps=1)` is called as the work goes on.

    It serves as a decorator too. The line appears on standard error, if that is a terminal, once
    the outermost task has run for a second, and is wiped when that ends.
    """

    description: str
    total: int | None = None
    done: int = 0

    def __enter__(self) -> Callable[..., None]:
        if current_thread() is not main_thread():
            return lambda steps=1: None
        if not _line.tasks:
            _line.due = monotonic() + PATIENCE
        _line.tasks.append(self)
        try:
            self.advance(0)
        except BaseException:  # Ctrl-C, while the line is drawn
            self.__exit__()
            raise
        return self.advance

    def __exit__(self, *_: object) -> None:
        if current_thread() is main_thread():
            _line.tasks.pop()
            if not _line.tasks:
                _line.wipe()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if monotonic() >= _line.due:
            _line.show()


@dataclass
class _Line:
    """The tasks that are running, each inside the one before, and Rich's display once it shows."""

    tasks: list[progress] = field(default_factory=list)
    due: float = 0
    bar: Any = None

    def show(self) -> None:
        self.due = monotonic() + _PAUSE
        if not (self.tasks and sys.stderr and sys.stderr.isatty()):
            return
        # The outermost task that knows its length says best how long is left.
        task = next((each for each in self.tasks if each.total), self.tasks[-1])
        self.bar = self.bar or _new_bar()
        self.bar.update(
            self.bar.task_ids[0],
            description=one_line(task.description),
            count=f"{task.done:,}/{task.total:,}" if task.total else "",
        )
        self.bar.start()

    def wipe(self) -> None:
        bar, self.bar = self.bar, None
        if bar:
            bar.stop()


_line = _Line()


def _new_bar() -> Any:
    from rich import progress as rich
    from rich.console import Console

    # A short line, or the ^C that a terminal echoes would wrap it and foil the wiping.
    bar = rich.Progress(
        rich.SpinnerColumn(),
        rich.TextColumn("{task.description}", markup=False),
        rich.TextColumn("{task.fields[count]}"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,  # results must not end up on standard error
    )
    bar.add_task("", total=None, count="")
    return bar
