"""`symlsq fit`."""

from typing import Annotated, Any

import typer

from symlsq.commands import options as opt
from symlsq.commands.loading import read_while_loading
from symlsq.commands.showing import Views, check_outputs, present, typed_command


def fit(
    formula: opt.Formula,
    file: opt.File = None,
    start: opt.Start = None,
    bound: opt.Bound = None,
    fix: opt.Fix = None,
    sigma: opt.Sigma = None,
    relative_sigma: opt.RelativeSigma = False,
    sigma_x: opt.SigmaX = None,
    covariance: opt.Covariance = None,
    counts: opt.Counts = None,
    loss: opt.Loss = None,
    by: opt.By = None,
    shared: opt.Shared = None,
    derived: opt.Derived = None,
    parameters: opt.Parameters = None,
    real: opt.Real = None,
    column: opt.Column = None,
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="normal, jacobi, givens, householder or lapack."),
    ] = None,
    step: Annotated[str | None, typer.Option(metavar="RULE", help="full, halve or damped.")] = None,
    precision: Annotated[
        str | None, typer.Option(metavar="DIGITS", help="A number of digits, or exact.")
    ] = None,
    trace: Annotated[bool, typer.Option("--trace", help="Show every step.")] = False,
    level: opt.Level = 0.95,
    intervals: opt.Intervals = "linear",
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Add correlations, AIC and BIC.")
    ] = False,
    residuals: Annotated[
        bool, typer.Option("--residuals", help="Add each row's residual and leverage.")
    ] = False,
    predict: opt.Predict = None,
    sheet: opt.Sheet = None,
    decimal: opt.Decimal = None,
    date_order: opt.DateOrder = None,
    header: opt.Header = None,
    origin: opt.Origin = None,
    plot: opt.Plot = None,
    output: opt.Output = None,
    json: opt.Json = False,
) -> None:
    """Fit a model to a table.

    \b
    symlsq fit "y = a*exp(-b*x) + c" decay.csv
    symlsq fit "v = Vmax*s/(Km + s)" enzyme.csv --sigma dv --bound Km=0:
    symlsq fit "N = N0*exp(-k*t)" counts.csv --sigma "sqrt(N)" \\
        --derived "half_life = log(2)/k" --plot - -o report.html
    """
    given = dict(locals())
    options, points = opt.problem_options(given), opt.new_points(predict)
    check_outputs(given)
    table = read_while_loading(given, options)
    from symlsq.fitting.single import fit as fit_model
    from symlsq.reports.wishes import Wishes
    from symlsq.statistics.intervals import check_choice

    check_choice(level, intervals)
    result = fit_model(formula, table, method=method, step=step, precision=precision, **options)
    command = typed_command("fit", [formula, file], given)
    wishes = Wishes(level, intervals, statistics, residuals, points, trace, command)
    present(result, _views(result), wishes, given)
    raise typer.Exit(0 if result.is_unique else 1)


def _views(result: Any) -> Views:
    from symlsq.fitting.result import Fit
    from symlsq.reports.fit_fields import fit_fields
    from symlsq.reports.fit_report import fit_blocks

    if isinstance(result, Fit):
        return Views(fit_blocks, Fit.report, fit_fields)
    from symlsq.reports.group_report import group_blocks, group_fields, group_report

    return Views(group_blocks, group_report, group_fields)
