import io
import sys

import pytest

from symlsq.document import progress as module
from symlsq.document.progress import progress

HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def work(monkeypatch, stream, patience, interrupt=False):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(module, "PATIENCE", patience)
    monkeypatch.setattr(module, "_PAUSE", 0)
    with progress("[bold]outer", 5) as advance, progress("inner", 9) as inner:
        advance(2)
        inner()
        if interrupt:
            raise KeyboardInterrupt
    return stream.getvalue()


def test_quick_work_and_pipes_show_nothing(monkeypatch):
    assert work(monkeypatch, Terminal(), patience=1e9) == ""
    assert work(monkeypatch, io.StringIO(), patience=0) == ""


def test_long_work_shows_its_outermost_task(monkeypatch):
    shown = work(monkeypatch, Terminal(), patience=0)
    assert "[bold]outer" in shown and "2/5" in shown and "inner" not in shown


def test_short_tasks_add_up_inside_a_long_one(monkeypatch):
    clock, terminal = iter(range(100)), Terminal()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(module, "monotonic", lambda: next(clock) / 4)
    with progress("whole"):
        for k in range(5):
            with progress(f"part {k}", 3):
                pass
    assert "part 0" not in terminal.getvalue() and "part 4" in terminal.getvalue()


def test_an_interruption_restores_the_terminal(monkeypatch):
    terminal = Terminal()
    with pytest.raises(KeyboardInterrupt):
        work(monkeypatch, terminal, patience=0, interrupt=True)
    shown = terminal.getvalue()
    assert 0 <= shown.index(HIDE_CURSOR) < shown.index(SHOW_CURSOR)
    assert "outer" in work(monkeypatch, Terminal(), patience=0)
