import json
import subprocess
import sys
from pathlib import Path

import pytest

from symlsq.commands.app import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command beside a small table, and gives its status, output and errors."""
    (tmp_path / "t.csv").write_text("x,y,dy,note\n0,1.0,0.1,a\n1,2.1,0,b\n2,3.9,0.1,c\n3,,0.1,d\n")
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["symlsq", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def test_the_report_names_roles_estimates_and_gaps(run):
    status, out, _ = run("fit", "y = a + b*x", "t.csv")
    text = " ".join(out.split())
    assert status == 0
    for words in ("Parameters: a and b", "0.8833333333", "1.45", "condition number", "line 5"):
        assert words in text


def test_json_has_the_fields_of_a_fit(run):
    fields = json.loads(run("fit", "y = a + b*x", "t.csv", "--json", "--precision", "exact")[1])
    assert fields["parameters"] == {"a": "53/60", "b": "29/20"}
    assert (fields["dof"], fields["converged"], fields["history"]) == (1, True, [])
    assert fields["diagnoses"][0]["kind"] == "rows_left_out"


def test_the_trace_shows_rejected_steps(run):
    out = run("fit", "log(p) + 5", "--start", "p=10", "--step", "halve", "--trace")[1]
    assert "outside the domain" in out and "rejected" in out


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["y = a + b*x", "t.csv", "--bound", "b=:1", "--fix", "a=1"], 0),
        (["y = a*b*x", "t.csv"], 1),
        (["exp(-p)", "--start", "p=0"], 1),
    ],
)
def test_exit_status(run, arguments, status):
    assert run("fit", *arguments)[0] == status


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["y = a*(x + b", "t.csv"], "^"),
        (["y = a*epx(x)", "t.csv"], "exp"),
        (["y = a*x", "absent.csv"], "absent.csv"),
        (["w = a*x", "t.csv"], "w is not a column"),
        (["y = a*note", "t.csv"], "line 2"),
        (["y = a*x", "t.csv", "--sigma", "dy"], "dy is 0 on line 3"),
        (["y = a*x", "t.csv", "--start", "a"], "NAME=VALUE"),
        (["y = a*x", "t.csv", "--bound", "a=1"], "LOW:HIGH"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, cause):
    status, out, err = run("fit", *arguments)
    assert (status, out) == (2, "")
    assert cause in err and "Traceback" not in err


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"sympy", "numpy"}),
        (
            ["fit", "v_mm = a*exp(b*u_mm)", "lessons/leonardo.csv"],
            {"scipy", "matplotlib", "pandas", "symlsq.commands.derive"},
        ),
    ],
)
def test_a_command_loads_only_what_it_uses(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "cli.py", *arguments]
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in loaded and not loaded & unwanted


def test_the_shell_has_the_other_commands():
    typed = "v_mm = a + b*u_mm\nload lessons/leonardo.csv\nfit\nverify\n"
    command = [sys.executable, "cli.py", "shell"]
    out = subprocess.run(command, cwd=ROOT, input=typed, capture_output=True, text=True).stdout
    assert "standard error" in out and "Proved" in out


@pytest.fixture
def large(tmp_path):
    """Over 4 MB of rows on the line 3 + x/2, every other one 1 above it and the rest 1 below."""
    rows = (f"{k // 2}.000000;{3 + k // 2 / 2 + (-1) ** k:.6f}\n" for k in range(200_000))
    (tmp_path / "large.csv").write_text("A title\nx;y\n" + "".join(rows))


def test_a_large_file_is_read_with_its_options(run, large):
    arguments = ("fit", "y = a + b*x", "large.csv", "--header", "2", "--decimal", ".", "--json")
    fields = json.loads(run(*arguments)[1])
    assert fields["parameters"] == pytest.approx({"a": 3, "b": 0.5}, rel=1e-9)
    assert fields["rss"] == pytest.approx(200_000)


def test_a_fault_in_a_large_file_is_named(run, large):
    with open("large.csv", "a") as file:
        file.write("1;2;3\n4;5\n")
    status, _, errors = run("fit", "y = a + b*x", "large.csv")
    assert status == 2 and "Line 200003 has 3 cells" in errors


def test_too_many_rows_to_list_go_to_json(run, large):
    status, _, errors = run("fit", "y = a + b*x", "large.csv", "--residuals")
    assert status == 2 and "--json has no limit" in errors
    listed = json.loads(run("fit", "y = a + b*x", "large.csv", "--residuals", "--json")[1])
    assert listed["residuals"]["residual"][-2:] == pytest.approx([1, -1])
