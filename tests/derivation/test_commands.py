"""`symlsq derive`, `symlsq vandermonde` and `symlsq shell`."""

import json
import shutil
import subprocess

import pytest
import typer
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from typer.testing import CliRunner

from symlsq.commands.app import app_for
from symlsq.commands.prompting import Completions
from symlsq.commands.session import Session
from symlsq.errors import OutputError


def run(*arguments, typed=""):
    return CliRunner().invoke(app_for(), arguments, input=typed, catch_exceptions=False)


@pytest.fixture
def points(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "points.csv").write_text("x,y,dy\n0,1,1\n1,3,1\n2,4,2\n3,8,2\n")
    return tmp_path / "points.csv"


def test_json_with_a_rule():
    result = run("derive", "y = a + b*x", "--rule", "x=j", "--rule", "y=j^2", "--json")
    fields = json.loads(result.stdout)
    assert result.exit_code == 0
    assert fields["values"]["b"] == "N + 1"
    assert fields["solution"]["b"] == "(N*P - X*Y)/(N*S - X^2)"
    assert all(step["verified"] and step["reason"] and step["latex"] for step in fields["steps"])


def test_a_lone_left_side_is_a_variable_by_default():
    fields = json.loads(run("derive", "h = a + g*t^2", "--json").stdout)
    assert (fields["variables"], fields["parameters"]) == (["h", "t"], ["a", "g"])
    fields = json.loads(run("derive", "h = x + t*s", "--variables", "h,s", "--json").stdout)
    assert fields["parameters"] == ["x", "t"]


def test_singular_data_are_shown_with_status_one(points):
    points.write_text("x,y\n1,1\n1,2\n")
    result = run("derive", "y = a + b*x", "--data", "points.csv")
    assert result.exit_code == 1
    assert "singular on these data" in result.stdout


def test_stepping_goes_forward_back_and_stops():
    shown = run("derive", "y = a + b*x", "--step", typed="\nb\n7\nq\n").stdout
    titles = ["1. The residual", "2. The sum", "7. The determinant", "8. The closed"]
    assert [shown.count(title) for title in titles] == [2, 1, 1, 0]


def test_stepping_without_input_shows_everything():
    assert "The covariance of the estimates" in run("derive", "y = b*x", "--step").stdout


def test_the_input_is_never_replaced(points):
    shutil.copy(points, "points.md")
    with pytest.raises(OutputError, match="input"):
        run("derive", "y = a + b*x", "--data", "points.md", "-o", "points.md")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no LaTeX")
def test_the_handout_compiles(points):
    options = ["--data", "points.csv", "--sigma", "dy", "--statistics", "-o", "out.tex"]
    assert run("derive", "y = α + rate_1*x", *options).exit_code == 0
    subprocess.run(["pdflatex", "-halt-on-error", "out.tex"], check=True, capture_output=True)
    assert (points.parent / "out.pdf").exists()


def test_vandermonde_over_a_prime_field():
    fields = json.loads(run("vandermonde", "0,1,2", "--columns=2", "--modulus=3", "--json").stdout)
    assert (fields["rank"], fields["gram_determinant"]) == (2, "0")


@pytest.mark.parametrize("command", [["fit", "--sigma", "dy"], ["verify", "--digits", "20"]])
def test_the_shell_runs_the_same_commands(points, command):
    lines = ["y = a + b*x", "load points.csv", "y = a + b*x^2", " ".join(command)]
    direct = run(command[0], "y = a + b*x^2", "points.csv", *command[1:]).stdout
    assert run("shell", typed="\n".join(lines)).stdout.endswith(direct)


def test_the_shell_walks_a_derivation_and_survives_mistakes(points):
    lines = ["fit", "y = (", "fti", "load nowhere.csv", "y = b*x", "fit --nope", "derive '"]
    lines += ["load points.csv", "walk --only sums", "q", "quit", "y = never"]
    result = run("shell", typed="\n".join(lines))
    for complaint in ("no model yet", "no command 'fti'", "nowhere.csv", "--nope", "quotation"):
        assert complaint in result.stderr
    assert "S = 14" in result.stdout
    assert "never" not in result.stdout
    assert result.exit_code == 0


def test_a_column_may_share_a_commands_name():
    assert "Variables: load and x" in run("shell", typed="load = k*x").stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ver", "verify"),
        ("fit --sig", "--sigma"),
        ("load po", "ints.csv"),
        ("y = a*d", "dy"),
        ("y = a*sq", "sqrt("),
    ],
)
def test_completion(points, typed, offered):
    session = Session(typer.main.get_command(app_for()))
    session.obey("load points.csv")
    found = Completions(session).get_completions(Document(typed), CompleteEvent())
    assert offered in [each.text for each in found]
