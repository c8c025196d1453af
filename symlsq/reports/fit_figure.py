"""The figure of a fit: data, curve and band above, residuals below, and the estimates beside."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import sympy as sp

from symlsq.document.blocks import Math
from symlsq.document.figures import GREY, Band, Figure, Labels, Line, Panel, Points, Rule, Series
from symlsq.document.layout import unstyled
from symlsq.document.numbers import significant, with_error
from symlsq.fitting.result import Fit
from symlsq.reports.conventions import convention
from symlsq.reports.fit_report import stated_model, why_no_error
from symlsq.reports.implicit_figure import implicit_panels
from symlsq.reports.statistics_report import named_outliers
from symlsq.reports.traces import Trace, abscissa, axis_label, is_geometric, traces
from symlsq.reports.wishes import percent
from symlsq.symbolic.responses import response_of, sides

if TYPE_CHECKING:
    from symlsq.fitting.several.separate import GroupFits
    from symlsq.statistics.comparison import Comparison

_MOST_PANELS, _MOST_GROUPS, _MOST_LINES, _MOST_MARKED, _LONGEST_TITLE = 4, 12, 16, 5, 110
_FAILED = "The fit did NOT converge"


def fit_figure(fit: Fit, level: float) -> Figure:
    side_text = [*_shortened(_estimates(fit)), *_quality(fit)] if fit.converged else [_FAILED]
    if _is_implicit(fit):
        panels = implicit_panels(fit)
        return Figure(panels, title=_title(fit), side_text=side_text, side_by_side=len(panels) > 1)
    found = _traces(fit, level, abscissa(fit))
    return _figure(fit, _panels(fit, found, level, abscissa(fit)), _title(fit), side_text)


def groups_figure(result: "GroupFits", level: float) -> Figure:
    shown = dict(list(result.fits.items())[:_MOST_GROUPS])
    first = next(iter(shown.values()))
    side_text = [
        f"{label}: {line}"
        for label, fit in shown.items()
        for line in (_estimates(fit) if fit.converged else [_FAILED])
    ]
    if _is_implicit(first):
        panels = [replace(implicit_panels(fit)[0], title=label) for label, fit in shown.items()]
        return Figure(panels[:_MOST_PANELS], title=_title(first), side_text=_shortened(side_text))
    x_name = abscissa(first)
    found = [
        replace(trace, group=label)
        for label, fit in shown.items()
        for trace in _traces(fit, level, x_name)
    ]
    more = f" (the first {len(shown)} groups)" if len(shown) < len(result.fits) else ""
    title = _formula(first) + more
    return _figure(first, _panels(first, found, level, x_name), title, _shortened(side_text))


def comparison_figure(comparison: "Comparison", level: float) -> Figure:
    """The models that explain what the best one does, over one set of points."""
    best = comparison.best or comparison.fits[0]
    names = {abscissa(fit) for fit in comparison.fits}
    x_name = names.pop() if len(names) == 1 else None
    by_model = [list(traces(fit, level, x_name, {})) for fit in comparison.fits]
    quantities = {trace.name for trace in by_model[comparison.fits.index(best)]}
    found, side_text = [], []
    for k, (fit, score) in enumerate(zip(comparison.fits, comparison.scores, strict=True), 1):
        own = [trace for trace in by_model[k - 1] if trace.name in quantities]
        found += [replace(trace, group=f"model {k}") for trace in own]
        verdict = f"ΔAIC = {score.delta_aic:.1f}" if fit.converged else "did NOT converge"
        side_text += [f"{k}: {_formula(fit)}", f"    {verdict}{'' if own else ', not drawn'}"]
    panels = _panels(best, found, level, x_name, is_one_table=bool(x_name))
    return _figure(best, panels, "", side_text)


def _figure(fit: Fit, panels: list[Panel], title: str, side_text: list[str]) -> Figure:
    is_shared = bool(abscissa(fit)) or len(panels) == 2
    return Figure(panels, title=title, side_text=side_text, share_x=is_shared)


def _is_implicit(fit: Fit) -> bool:
    """Whether some equation has no response to put on an axis."""
    model = fit.problem.model
    sources = (model.residuals.sources(sides(model, eq)[0]) for eq in model.equations)
    is_measured = all(set() < each <= set(model.variables) for each in sources)
    return not (is_measured and all(response_of(model, eq) for eq in model.equations))


def _traces(fit: Fit, level: float, x_name: str | None) -> list[Trace]:
    outliers = {each.row: each.place for each in named_outliers(fit)[:_MOST_MARKED]}
    found = list(traces(fit, level, x_name, outliers))
    groups = list(dict.fromkeys(trace.group for trace in found))[:_MOST_GROUPS]
    return [trace for trace in found if trace.group in groups]


def _title(fit: Fit) -> str:
    return _formula(fit) if fit.converged else f"{_FAILED}: {_formula(fit)}"


def _formula(fit: Fit) -> str:
    """As it would be written by hand, where that is short."""
    model = stated_model(fit)
    text = str(model)
    if len(text) > _LONGEST_TITLE:
        return text[: _LONGEST_TITLE - 1] + "…"
    if model.definitions or any(each.left is None for each in model.equations):
        return text
    return ";  ".join(unstyled([Math(eq.left), " = ", Math(eq.right)]) for eq in model.equations)


def _estimates(fit: Fit) -> list[str]:
    lines = []
    for name, value in fit.parameters.items():
        lack = f" ({why_no_error(fit, name)})" if fit.stderr[name] is None else ""
        lines.append(f"{name} = {with_error(value, fit.stderr[name])}{lack}")
    return lines + [f"{name} = {estimate}" for name, estimate in fit.derived.items()]


def _shortened(lines: list[str]) -> list[str]:
    hidden = len(lines) - _MOST_LINES + 1
    return lines if hidden <= 1 else [*lines[: _MOST_LINES - 1], f"and {hidden:,} more"]


def _quality(fit: Fit) -> list[str]:
    errors, goodness, lines = fit.problem.errors, fit.goodness, [""]
    if errors.loss:
        lines.append(f"{errors.loss.name} loss")
    elif errors.is_stated:
        lines.append(f"χ²/dof = {significant(fit.rss, 4)}/{fit.dof}")
    elif goodness.r_squared is not None:
        kind = "centred" if goodness.is_centred else "uncentred"
        lines.append(f"R² = {significant(goodness.r_squared, 5)} ({kind})")
    if goodness.probability is not None:
        lines.append(f"P(larger χ²) = {significant(goodness.probability, 2)}")
    return [*lines, f"errors: 1σ, {convention(errors)}"]


def _panels(
    fit: Fit, found: Sequence[Trace], level: float, x_name: str | None, is_one_table: bool = False
) -> list[Panel]:
    names = list(dict.fromkeys(trace.name for trace in found))[:_MOST_PANELS]
    groups = list(dict.fromkeys(trace.group for trace in found))
    log_x = bool(x_name) and is_geometric(np.concatenate([trace.x for trace in found]))
    panels, below = [], []
    for place, name in enumerate(names):
        own = [trace for trace in found if trace.name == name]
        series: list[Series] = []
        for trace in own:
            colour = groups.index(trace.group) if len(groups) > 1 else place
            legend = trace.group if len(groups) > 1 else None
            drawn = _series(trace, colour, level, legend, is_one_table)
            series += [replace(each, label="") for each in drawn] if place else drawn
            below += _residual_series(trace, colour)
        x_label = "" if x_name or len(names) == 1 else f"fitted {name}"
        panels.append(Panel(series, x_label=x_label, y_label=name, log_x=log_x, y_range=_view(own)))
    x_label = axis_label(fit, sp.Symbol(x_name)) if x_name else f"fitted {', '.join(names)}"
    is_stated = fit.problem.errors.is_stated
    y_label = "residual / σ" if is_stated else "residual"
    return [
        *panels,
        Panel([Rule(y=0), *below], x_label=x_label, y_label=y_label, log_x=log_x, size=0.35),
    ]


def _series(
    trace: Trace, colour: int, level: float, legend: str | None, is_one_table: bool
) -> list[Points | Line | Band]:
    """A lone data set has a legend of its parts; among several, each has one entry."""
    curve, is_alone = trace.curve, legend is None
    points = Points(
        trace.x,
        trace.y,
        x_error=trace.x_error,
        y_error=trace.y_error,
        values=trace.counts if is_alone else None,
        values_label="count",
        label="data" if is_alone else "" if is_one_table else legend or "",
        colour=GREY if is_one_table else colour,
    )
    curve_colour = colour + 1 if is_alone and not colour else colour
    own = "fit" if curve.is_fit else "last values"
    label = own if is_alone else legend if is_one_table else ""
    line = Line(curve.x, curve.y, dashed=not curve.is_fit, label=label or "", colour=curve_colour)
    series: list[Points | Line | Band] = [points, line]
    bands = {"confidence": curve.confidence, "prediction": curve.prediction if is_alone else None}
    for kind, band in bands.items():
        if band and np.isfinite(band.low).any() and not is_one_table:
            label = f"{percent(level)} {kind} band" if is_alone else ""
            faint = kind == "prediction"
            series.append(Band(curve.x, *band, faint=faint, label=label, colour=curve_colour))
    return series


def _residual_series(trace: Trace, colour: int) -> list[Series]:
    rows = list(trace.outliers)
    named = Labels(trace.x[rows], trace.residuals[rows], list(trace.outliers.values()))
    return [Points(trace.x, trace.residuals, colour=colour), *([named] if rows else [])]


def _view(found: Sequence[Trace]) -> tuple[float, float] | None:
    """A curve that shoots off between the points, at a pole say, must not flatten the data."""
    y = np.concatenate([trace.y for trace in found])
    curves = np.concatenate([trace.curve.y for trace in found])
    low, high, span = y.min(), y.max(), np.ptp(y)
    is_wild = span > 0 and ((curves < low - 2 * span) | (curves > high + 2 * span)).any()
    return (low - span / 2, high + span / 2) if is_wild else None
