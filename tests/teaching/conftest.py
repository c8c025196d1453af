import pytest
from typer.testing import CliRunner

from symlsq.commands.app import app_for


@pytest.fixture(autouse=True)
def progress_folder(tmp_path, monkeypatch):
    """No test touches the real user's progress."""
    monkeypatch.setenv("SYMLSQ_PROGRESS", str(tmp_path / "progress"))
    return tmp_path / "progress"


@pytest.fixture
def write(tmp_path):
    """Write a lesson whose body begins on line 4."""

    def write(body, name="mine"):
        path = tmp_path / f"{name}.md"
        path.write_text(f"---\ntitle: Mine\n---\n{body}", encoding="utf-8")
        return path

    return write


@pytest.fixture
def lesson():
    """Run `symlsq lesson ...`, typing the given lines."""

    def lesson(*arguments, typing=()):
        typed = "".join(f"{line}\n" for line in typing)
        command = ["lesson", *map(str, arguments)]
        return CliRunner().invoke(app_for(), command, input=typed, catch_exceptions=False)

    return lesson
