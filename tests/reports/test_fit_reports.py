import json
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import symlsq
from symlsq.commands.app import app_for
from symlsq.document.blocks import Listing, walk
from symlsq.document.figures import Band, Line, Points
from symlsq.document.terminal import to_text

ODD = "N_1 & <b>[red]50%"
DECAY = ["fit", "y = a*exp(-b*x)", "lab.csv"]


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    """Simulated decays in two runs, with a slip on line 7."""
    x, run = np.tile(np.arange(10) / 2, 2), np.repeat(["A", "B"], 10)
    y = 3 * np.exp(-x / 2) + np.random.default_rng(5).normal(0, 0.05, 20) + (np.arange(20) == 5)
    rows = (f"{x[k]},{y[k]:.3f},0.05,{run[k]},{y[k]:.3f}\n" for k in range(20))
    (tmp_path / "lab.csv").write_text(f"x,y,dy,run,{ODD}\n" + "".join(rows))
    monkeypatch.chdir(tmp_path)
    return {"x": x, "y": y, "run": run}


def run(*arguments):
    result = CliRunner().invoke(app_for(), arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return " ".join(result.stdout.split())


def drawn(figure, kind, panel=0):
    return [each for each in figure.panels[panel].series if isinstance(each, kind)]


@pytest.mark.parametrize(
    ("flags", "words", "quantile"),
    [
        ([], "errors estimated from the residuals' scatter", "(t)"),
        (["--sigma", "dy"], "errors absolute, from the stated sigma", "(normal)"),
        (["--sigma", "dy", "--relative-sigma"], "errors relative", "(t)"),
        (["--loss", "huber"], "errors robust", "(t)"),
    ],
)
def test_the_report_states_its_convention_and_names_the_outlier(flags, words, quantile):
    text = run(*DECAY, *flags)
    assert words in text
    assert f"95% interval {quantile}" in text
    assert "line 7" in text


def test_json_holds_what_python_gives():
    flags = ["--sigma", "dy", "--sigma-x", "x=0.02", "--derived", "T = 1/b", "--predict", "x=1,2"]
    fields = json.loads(run(*DECAY, *flags, "--level", "0.9", "--residuals", "--json"))
    fit = symlsq.fit(DECAY[1], "lab.csv", sigma="dy", sigma_x="0.02", derived="T = 1/b")
    assert fields["derived"]["T"]["stderr"] == fit.derived["T"].stderr
    assert fields["intervals"]["b"] == list(fit.intervals(0.9)["b"])
    assert fields["residuals"]["leverage"] == fit.residuals.leverage.tolist()
    assert_allclose(
        fields["predictions"]["prediction"], np.transpose(fit.bands([1, 2], 0.9).prediction)
    )
    assert fields["errors"] == "absolute"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_plain_fit_loads_neither_scipy_nor_matplotlib(flags):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from symlsq.commands.app import main; main()",
    ]
    done = subprocess.run(
        [*command, *DECAY, "--sigma", "dy", *flags], capture_output=True, text=True, check=True
    )
    assert " sympy" in done.stderr
    assert " scipy" not in done.stderr
    assert " matplotlib" not in done.stderr


def test_groups_on_the_command_line():
    apart = json.loads(run(*DECAY, "--by", "run", "--predict", "x=1,run=B", "--json"))
    assert list(apart["parameters"]) == ["a_A", "a_B", "b_A", "b_B"]
    assert ["predictions" in each for each in apart["groups"].values()] == [False, True]
    assert "Each run (A and B) has its own a" in run(*DECAY, "--by", "run", "--shared", "b")
    assert "Verified digits: run B" in to_text(symlsq.fit(DECAY[1], "lab.csv", by="run").report())


def test_compare_on_the_command_line(tmp_path):
    text = run("compare", "y = a + b*x", DECAY[1], "lab.csv", "--plot", "-", "-o", "models.md")
    assert "Model 2 has the lowest AIC" in text
    assert "symlsq compare 'y = a + b*x'" in (tmp_path / "models.md").read_text()


def test_the_figure_of_a_logarithm_carries_the_errors_through(lab):
    figure = symlsq.fit("log(y) = a + b*x", lab, sigma=0.05).figure()
    (points,), (line,) = drawn(figure, Points), drawn(figure, Line)
    assert figure.panels[0].y_label == "log(y)"
    assert_allclose([points.y, points.y_error], [np.log(lab["y"]), 0.05 / lab["y"]])
    peer = np.polyfit(lab["x"], np.log(lab["y"]), 1, w=lab["y"])
    assert_allclose(line.y, np.polyval(peer, line.x))
    pulls = (np.log(lab["y"]) - np.polyval(peer, lab["x"])) * lab["y"] / 0.05
    assert_allclose(drawn(figure, Points, panel=1)[0].y, pulls)


def test_several_variables_are_drawn_against_the_fitted_value(lab):
    fit = symlsq.fit("y = a + b*x + c*z", {**lab, "z": lab["x"] ** 2})
    assert fit.figure().panels[1].x_label == "fitted y"
    assert_allclose(drawn(fit.figure(), Points)[0].x, fit.predict())


def test_an_implicit_curve_is_drawn_in_its_plane():
    table = {"x": [2, 0, -2, 0.0], "y": [0, 2, 0, -2.0]}
    (line,) = drawn(symlsq.fit("x^2 + y^2 - r^2", table, start={"r": 1}).figure(), Line)
    assert_allclose(np.hypot(line.x, line.y)[np.isfinite(line.x)], 2, rtol=1e-3)


def test_a_fit_that_failed_shows_no_statistics():
    fit = symlsq.fit("y = a*x/(b + x)", {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]})
    figure, text = fit.figure(), to_text(fit.report()[:-3])
    assert "NOT converge" in figure.title
    assert not drawn(figure, Band)
    assert "NOT converge" in text
    assert not any(word in text for word in ("±", "R²", "95% interval", "Verified"))


@pytest.mark.parametrize(
    ("ending", "escaped"),
    [
        ("html", "N_1 &amp; &lt;b&gt;[red]50%"),
        ("tex", r"N\_1 \& \textless{}b"),
        ("md", r"&lt;b&gt;\[red\]50%"),
        ("ipynb", "50%"),
    ],
)
def test_a_report_is_whole_and_keeps_names_as_text(tmp_path, ending, escaped):
    column = ["--column", f"N={ODD}", "--plot", "-"]
    shown = run("fit", "N = a*exp(-b*x)", "lab.csv", *column, "-o", f"r.{ending}")
    assert ODD in shown
    text = (tmp_path / f"r.{ending}").read_text()
    assert escaped in text
    for part in (
        "Estimates",
        "Verified digits",
        "proved value",
        "Derivation",
        "symlsq fit",
        "Outlier",
    ):
        assert part in text
    if ending == "tex" and shutil.which("pdflatex"):
        subprocess.run(["pdflatex", "-halt-on-error", "r.tex"], check=True, capture_output=True)


def test_the_command_in_a_report_from_python_reproduces_it():
    options = {
        "sigma": "dy",
        "bounds": {"b": (0.6, None)},
        "derived": {"T": "2/a"},
        "loss": "huber",
    }
    fit = symlsq.fit(DECAY[1], "lab.csv", **options)
    (command,) = (
        b.code for b in walk(fit.report()) if isinstance(b, Listing) and b.language == "sh"
    )
    assert json.loads(run(*shlex.split(command)[1:], "--json")) == fit.as_dict()


def test_an_output_never_replaces_an_input(tmp_path):
    shutil.copy("lab.csv", "lab.md")
    with pytest.raises(symlsq.SymlsqError, match="is an input"):
        run("fit", DECAY[1], "lab.md", "-o", "lab.md")
    with pytest.raises(symlsq.SymlsqError, match="is an input"):
        symlsq.fit(DECAY[1], "lab.md").save("lab.md")
    assert (tmp_path / "lab.md").read_text() == (tmp_path / "lab.csv").read_text()
