"""A fit's statistics as blocks: intervals, correlations, residuals, outliers and predictions."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from symlsq.document.blocks import Block, Heading, Note, Table
from symlsq.document.numbers import round_to_error, significant
from symlsq.document.progress import progress
from symlsq.errors import LimitError
from symlsq.fitting.diagnoses import in_words
from symlsq.fitting.result import Fit, Interval
from symlsq.reports.rows import prediction_columns, residual_columns
from symlsq.reports.wishes import Wishes, percent
from symlsq.statistics.intervals import reference_dof
from symlsq.statistics.residuals import Outlier
from symlsq.statistics.spread import needs_high_precision

MAX_LISTED_ROWS = 100_000
_MOST_NAMED = 5
_MOST_CORRELATED = 8  # parameters whose whole matrix fits on a page
# A chi-square that is less likely than this, on either side, deserves a word.
_UNLIKELY = 1e-3


def interval_heading(fit: Fit, wishes: Wishes) -> str:
    usual = "normal" if reference_dof(fit) == math.inf else "t"
    method = usual if wishes.intervals == "linear" else wishes.intervals
    return f"{percent(wishes.level)} interval ({method})"


def interval_text(interval: Interval | None) -> str:
    """Each end is rounded to the interval's width."""
    if interval is None:
        return ""
    half = (interval.high - interval.low) / 2
    if not 0 < half < math.inf:
        return " to ".join(significant(end, 4 if half else 10) for end in interval)
    return " to ".join(round_to_error(end, half, 3)[0] for end in interval)


def goodness_rows(fit: Fit, in_full: bool) -> list[list[str]]:
    goodness = fit.goodness
    kind = "centred" if goodness.is_centred else "uncentred"
    figures = [
        ("P(larger chi-square)", goodness.probability, 3),
        (f"R² ({kind})", goodness.r_squared, 6),
    ]
    if in_full:
        figures += [
            ("adjusted R²", goodness.adjusted_r_squared, 6),
            (
                "√(χ²/dof)" if fit.problem.errors.is_stated else "residual scatter",
                goodness.residual_sd,
                6,
            ),
            ("AIC", goodness.aic, 7),
            ("BIC", goodness.bic, 7),
        ]
    return [[name, significant(value, n)] for name, value, n in figures if value is not None]


def named_outliers(fit: Fit) -> tuple[Outlier, ...]:
    """A report does not wait for leverages in high precision on a large table."""
    return () if needs_high_precision(fit) and not fit.problem.is_small else fit.outliers


def statistics_notes(fit: Fit) -> list[Note]:
    notes, probability = [], fit.goodness.probability
    if probability is not None and not _UNLIKELY < probability < 1 - _UNLIKELY:
        factor = significant(fit.goodness.residual_sd, 2)
        cause = (
            "the model is wrong, or sigma is too small"
            if probability < 0.5
            else "sigma seems too large"
        )
        text = (
            f"The residuals are {factor} times the size that sigma promises: {cause}. "
            "--relative-sigma rescales the errors."
        )
        notes.append(Note("warning", text))
    # Where many rows stand out, the fault is not theirs.
    if 0 < len(outliers := named_outliers(fit)) <= fit.problem.rows / 3:
        notes.append(Note("warning", _outliers_text(fit, outliers)))
    return notes


def _outliers_text(fit: Fit, outliers: Sequence[Outlier]) -> str:
    named = [f"{each.place} ({_signed(each.studentised)})" for each in outliers[:_MOST_NAMED]]
    if len(outliers) > _MOST_NAMED:
        named.append(f"{len(outliers) - _MOST_NAMED:,} more")
    title = "Outliers" if len(outliers) > 1 else "Outlier"
    text = f"{title}, in standard errors from the fit: {in_words(named)}."
    if fit.problem.errors.loss or fit.problem.covariance:
        return text
    return f"{text} No row is dropped; --loss huber gives such rows less weight."


def _signed(t: float) -> str:
    return f"{t:+.1f}" if abs(t) < 1000 else "over 1,000"


def correlation_table(fit: Fit) -> list[Block]:
    names, C = list(fit.parameters), fit.correlation
    used = np.flatnonzero(np.isfinite(C.diagonal()))
    if len(used) < 2:
        return []
    if len(used) <= _MOST_CORRELATED:
        rows = [[names[i], *(_correlation(C[i, j]) for j in used)] for i in used]
        header = ["correlation", *(names[j] for j in used)]
        return [Table(header, rows, align="l" + "r" * len(used))]
    first, second = (used[each] for each in np.triu_indices(len(used), 1))
    strongest = np.argsort(-abs(C[first, second]))[:10]
    pairs = zip(first[strongest], second[strongest], strict=True)
    rows = [[f"{names[i]}, {names[j]}", _correlation(C[i, j])] for i, j in pairs]
    return [Table(["strongest correlations", ""], rows, align="lr")]


def _correlation(value: Any) -> str:
    """With the digits that tell it from ±1."""
    gap = 1 - abs(value)
    places = 3 if not 1e-12 < gap < 1e-2 else math.ceil(-math.log10(gap)) + 1
    return f"{value:.{places}f}"


def requested_tables(fit: Fit, wishes: Wishes) -> list[Block]:
    blocks: list[Block] = []
    if wishes.residuals:
        _check_length(fit.problem.rows)
        blocks += [Heading("Residuals", 2), _table(residual_columns(fit), {})]
    if wishes.predict is not None:
        blocks += [Heading("Predictions", 2), *_predictions(fit, wishes)]
    return blocks


def _predictions(fit: Fit, wishes: Wishes) -> list[Block]:
    if not fit.converged:
        return [Note("error", "There are none, since the fit did not converge.")]
    columns, why_not = prediction_columns(fit, wishes.predict, wishes.level)
    bands = {name: f"{percent(wishes.level)} {name}" for name in ("confidence", "prediction")}
    return [_table(columns, bands), *([Note("info", why_not)] if why_not else [])]


def _table(columns: dict[str, Any], titles: dict[str, str]) -> Table:
    """A row with several residuals takes a line for each."""
    columns = {**columns.pop("at", {}), **columns}
    count, rows = min(map(len, columns.values())), list[Any]()
    _check_length(count)
    with progress("Listing the rows", count) as advance:
        for values in zip(*columns.values(), strict=True):
            rows += zip_longest(*map(_cells, values), fillvalue="")
            advance()
    return Table([titles.get(name, name) for name in columns], rows, align="r" * len(columns))


def _check_length(rows: int) -> None:
    if rows > MAX_LISTED_ROWS:
        raise LimitError(
            f"A report lists at most {MAX_LISTED_ROWS:,} rows, not {rows:,}. --json has no limit."
        )


def _cells(value: Any) -> list[str]:
    if isinstance(value, Interval):
        ends = zip(np.atleast_1d(value.low), np.atleast_1d(value.high), strict=True)
        return [_band_text(low, high) for low, high in ends]
    if isinstance(value, str | int):
        return [str(value)]
    values = value if isinstance(value, list) else [value]
    return ["" if each != each else significant(each, 6) for each in values]


def _band_text(low: Any, high: Any) -> str:
    if np.iscomplexobj(low):
        return f"{significant(low, 4)} to {significant(high, 4)}"
    return interval_text(Interval(low, high) if low <= high else None)
