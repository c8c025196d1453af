"""`symlsq compare`."""

from typing import Annotated

import typer

from symlsq.commands import options as opt
from symlsq.commands.loading import read_while_loading
from symlsq.commands.showing import Views, check_outputs, present, typed_command


def compare(
    formulas: Annotated[
        list[str], typer.Argument(metavar="FORMULA...", help="Two or more models.")
    ],
    file: Annotated[str, typer.Argument(metavar="FILE", help="The table; - reads standard input.")],
    start: opt.Start = None,
    bound: opt.Bound = None,
    fix: opt.Fix = None,
    sigma: opt.Sigma = None,
    relative_sigma: opt.RelativeSigma = False,
    sigma_x: opt.SigmaX = None,
    covariance: opt.Covariance = None,
    counts: opt.Counts = None,
    by: opt.By = None,
    shared: opt.Shared = None,
    parameters: opt.Parameters = None,
    real: opt.Real = None,
    column: opt.Column = None,
    sheet: opt.Sheet = None,
    decimal: opt.Decimal = None,
    date_order: opt.DateOrder = None,
    header: opt.Header = None,
    origin: opt.Origin = None,
    plot: opt.Plot = None,
    output: opt.Output = None,
    json: opt.Json = False,
) -> None:
    """Compare models of one table by AIC, BIC and F tests.

    \b
    symlsq compare "y = a + b*x" "y = a + b*x + c*x^2" data.csv --plot -
    """
    given = dict(locals())
    options = opt.problem_options(given)
    check_outputs(given)
    table = read_while_loading(given, options)
    from symlsq.reports import comparison_report as reports
    from symlsq.reports.wishes import Wishes
    from symlsq.statistics.comparison import compare as compare_models

    result = compare_models(formulas, table, **options)
    views = Views(reports.comparison_blocks, reports.comparison_report, reports.comparison_fields)
    present(
        result, views, Wishes(command=typed_command("compare", [*formulas, file], given)), given
    )
    raise typer.Exit(0 if result.is_unique else 1)
