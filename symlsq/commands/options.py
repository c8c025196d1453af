"""Options that several commands share, and their way from text to Python's keywords."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from symlsq.errors import OptionError


def takes(flag: str, metavar: str, help: str) -> Any:
    """An option that takes a value."""
    return typer.Option(flag, metavar=metavar, help=help, show_default=False)


Formula = Annotated[
    str, typer.Argument(metavar="FORMULA", help='The model, such as "y = a*exp(-b*x)".')
]
File = Annotated[
    str | None,
    typer.Argument(metavar="FILE", help="The table; - reads standard input.", show_default=False),
]

Start = Annotated[
    list[str] | None, takes("--start", "NAME=VALUE", "A first guess. Repeat for more.")
]
Bound = Annotated[
    list[str] | None, takes("--bound", "NAME=LOW:HIGH", "A range; either end may be empty.")
]
Fix = Annotated[list[str] | None, takes("--fix", "NAME=VALUE", "A parameter that is not fitted.")]
Sigma = Annotated[
    list[str] | None,
    takes(
        "--sigma",
        "ERROR",
        "The response's error: a column, number or expression. One for each residual.",
    ),
]
RelativeSigma = Annotated[
    bool, typer.Option("--relative-sigma", help="Rescale the stated errors to the scatter.")
]
SigmaX = Annotated[
    list[str] | None,
    takes("--sigma-x", "[NAME=]ERROR", "A variable's error, in the same forms; 0 means exact."),
]
Covariance = Annotated[
    str | None, takes("--covariance", "FILE", "The covariance matrix of the rows' errors.")
]
Counts = Annotated[str | None, takes("--counts", "COLUMN", "How often each row occurred.")]
Loss = Annotated[str | None, takes("--loss", "NAME", "huber or cauchy, to resist outliers.")]
By = Annotated[str | None, takes("--by", "COLUMN", "Give each group of rows its own parameters.")]
Shared = Annotated[
    list[str] | None, takes("--shared", "NAMES", "Parameters that all the groups have in common.")
]
Derived = Annotated[
    list[str] | None,
    takes("--derived", "NAME=FORMULA", "A quantity that follows from the parameters."),
]
Parameters = Annotated[
    list[str] | None,
    takes("--parameters", "NAMES", "Names that are parameters whatever the table holds."),
]
Real = Annotated[
    list[str] | None, takes("--real", "NAMES", "Parameters that stay real on complex data.")
]
Column = Annotated[
    list[str] | None, takes("--column", "NAME=HEADER", "The column that a name stands for.")
]

Sheet = Annotated[str | None, takes("--sheet", "NAME", "A workbook's sheet, by name or position.")]
Decimal = Annotated[str | None, takes("--decimal", "MARK", "The decimal mark, . or ,")]
DateOrder = Annotated[str | None, takes("--date-order", "ORDER", "dmy, mdy or ymd.")]
Header = Annotated[
    int | None, takes("--header", "LINE", "The line of the columns' names; 0 if none.")
]
Origin = Annotated[
    str | None, takes("--origin", "DATE", "The date from which elapsed time counts.")
]

Level = Annotated[
    float, typer.Option("--level", metavar="P", help="The probability of intervals and bands.")
]
Intervals = Annotated[
    str, typer.Option("--intervals", metavar="METHOD", help="linear, profile or bootstrap.")
]
Predict = Annotated[
    list[str] | None,
    takes("--predict", "FILE|NAME=VALUES", "New points, as in x=1,2.5, for values and bands."),
]
Plot = Annotated[
    str | None, takes("--plot", "FILE", "Draw to .png, .svg or .pdf; - draws in the terminal.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Output = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Also write .html, .tex, .md or .ipynb.",
        show_default=False,
    ),
]

_AS_GIVEN = ("relative_sigma", "covariance", "counts", "loss", "by", "derived")
_READING = ("sheet", "decimal", "date_order", "header", "origin")


def assignments(texts: Sequence[str] | None, flag: str) -> dict[str, str]:
    """`--start a=1 --start b=2`, or `--start a=1,b=2`."""
    pairs = {}
    for text in texts or ():
        for part in re.split(r"[,;]\s*(?=[^\W\d]\w*\s*=)", text):
            name, equals, value = (piece.strip() for piece in part.partition("="))
            if not (name and equals and value):
                raise OptionError(f"{flag} takes NAME=VALUE, not {part!r}.")
            if name in pairs:
                raise OptionError(f"{flag} gives {name} twice.")
            pairs[name] = value
    return pairs


def read_options(given: dict[str, Any]) -> dict[str, Any]:
    """The keywords for reading a table, from a command's parameters."""
    return {name: given[name] for name in _READING if given.get(name) is not None}


def problem_options(given: dict[str, Any]) -> dict[str, Any]:
    """The keywords that `fit` and `verify` share, from a command's parameters."""
    bounds = {
        name: text.split(":") for name, text in assignments(given["bound"], "--bound").items()
    }
    for name in (name for name, ends in bounds.items() if len(ends) != 2):
        raise OptionError(f"--bound takes {name}=LOW:HIGH, where either end may be empty.")
    sigma = given["sigma"]
    return {
        "start": assignments(given["start"], "--start"),
        "bounds": bounds,
        "fixed": assignments(given["fix"], "--fix"),
        "sigma": sigma[0] if sigma and len(sigma) == 1 else sigma or None,
        "sigma_x": _sigma_x(given.get("sigma_x")),
        "shared": ",".join(given.get("shared") or ()),
        **{name: given.get(name) or None for name in _AS_GIVEN},
        "parameters": ",".join(given["parameters"] or ()),
        "real": ",".join(given["real"] or ()),
        "column": assignments(given["column"], "--column"),
        **read_options(given),
    }


def _sigma_x(texts: Sequence[str] | None) -> str | dict[str, str] | None:
    if texts and len(texts) == 1 and not re.match(r"\s*\w+\s*=(?!=)", texts[0]):
        return texts[0]
    return assignments(texts, "--sigma-x") or None


def new_points(texts: Sequence[str] | None) -> str | dict[str, list[str]] | None:
    """`--predict new.csv`, or `--predict x=1,2,3 --predict z=0`. One value serves every row."""
    if not texts or (len(texts) == 1 and "=" not in texts[0]):
        return texts[0] if texts else None
    columns = {name: text.split(",") for name, text in assignments(texts, "--predict").items()}
    rows = max(map(len, columns.values()))
    return {name: cells * rows if len(cells) == 1 else cells for name, cells in columns.items()}


def print_json(fields: Any) -> None:
    import json

    # Indenting takes five times as long, which only output short enough to be read is worth.
    text = json.dumps(fields, allow_nan=False)
    typer.echo(json.dumps(fields, indent=2) if len(text) < 1_000_000 else text)
