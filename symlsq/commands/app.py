"""The `symlsq` command."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from symlsq import __version__
from symlsq.document.text import inert
from symlsq.errors import SymlsqError

BAD_INPUT = 2

# In the order of the help.
_COMMANDS = (
    *("derive", "fit", "verify", "compare", "vandermonde"),
    *("orbit", "camera", "conic", "glacier", "network", "shell", "lesson"),
)


def app_for(wanted: str = "") -> typer.Typer:
    """With every command or, since Typer is slow to prepare them, with only the one `wanted`."""
    app = typer.Typer(
        help="Least squares that shows its working and proves its digits.",
        callback=_options,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    is_alone = wanted in _COMMANDS and wanted != "shell"  # which hands its lines to the others
    for name in [wanted] if is_alone else _COMMANDS:
        module = import_module("symlsq.commands." + ("derive" if name == "vandermonde" else name))
        if name == "lesson":
            app.add_typer(module.app, name=name)
        else:
            app.command()(getattr(module, name))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"symlsq {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # Loading SymPy makes many objects and no garbage. Looking for some, then and again on the
    # way out, would take a quarter of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal has ∑
    try:
        app_for(*sys.argv[1:2])(prog_name="symlsq")
    except SymlsqError as error:
        typer.echo(f"error: {inert(str(error))}", err=True)
        sys.exit(BAD_INPUT)
