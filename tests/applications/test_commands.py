import json
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from symlsq.applications import simulated
from symlsq.commands.app import app_for
from symlsq.errors import OptionError, OutputError

COMMANDS = {
    "orbit piazzi.csv --noon --predict 1801-12-31": "predictions",
    "camera camera.csv": "position",
    "camera leonardo.csv --stereo pair.svg": "vertices",
    "conic halos.csv --by halo": "best",
    "glacier glacier.csv --n free": "break_off",
    "network levelling.csv --fix Church=52.31 --verify": "verification",
    "network distances.csv --points stations.csv": "points",
}


@pytest.fixture
def run(lessons, tmp_path, monkeypatch):
    for table in lessons.glob("*.csv"):
        shutil.copy(table, tmp_path)
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app_for(), line.split(), catch_exceptions=False)


@pytest.mark.parametrize("line", COMMANDS)
def test_json_a_figure_and_a_page(run, tmp_path, line):
    result = run(f"{line} --json --plot figure.svg -o page.md")
    assert result.exit_code == 0 and json.loads(result.stdout)[COMMANDS[line]]
    assert "<svg" in (tmp_path / "figure.svg").read_text(encoding="utf-8")
    assert "page-figure-1.png" in (tmp_path / "page.md").read_text(encoding="utf-8")


def test_an_undetermined_fit_has_status_one(run, tmp_path):
    (tmp_path / "line.csv").write_text("x,y\n" + "".join(f"{k},{2 * k}\n" for k in range(7)))
    assert run("conic line.csv").exit_code == 1


def test_no_input_is_replaced(run, tmp_path):
    (tmp_path / "stations.csv").rename("stations.md")
    with pytest.raises(OutputError, match="is an input"):
        run("network distances.csv --points stations.md -o stations.md")


def test_the_functions_are_there_after_a_bare_import_and_load_little(lessons):
    program = f"""
import sys, symlsq
assert all(callable(getattr(symlsq.applications, name)) for name in dir(symlsq.applications))
assert symlsq.applications.orbit({str(lessons / "piazzi.csv")!r}).converged
print(sorted({{"matplotlib", "scipy"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize("table", simulated.TABLES)
def test_the_simulated_tables_can_be_made_again(lessons, table):
    assert (lessons / f"{table.__name__}.csv").read_text(encoding="utf-8") == table()


@pytest.mark.parametrize("name", ["camera", "leonardo", "piazzi"])
def test_the_papers_tables_are_shipped_unchanged(lessons, shared, name):
    credit, *ours = (lessons / f"{name}.csv").read_text(encoding="utf-8").splitlines()
    assert "Abdulle and Wanner" in credit
    assert ours == (shared / f"papers/{name}.csv").read_text(encoding="utf-8").splitlines()


def test_the_stereo_pair_and_the_plot_cannot_share_a_file(run):
    with pytest.raises(OptionError, match="different files"):
        run("camera leonardo.csv --plot a.png --stereo ./a.png")
