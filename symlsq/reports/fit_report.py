"""A fit, as blocks."""

import math
from typing import Any, Protocol

import numpy as np

from symlsq.document.blocks import Block, Heading, Listing, Note, Prose, Table
from symlsq.document.numbers import significant, with_error
from symlsq.fitting.diagnoses import in_words
from symlsq.fitting.result import Fit
from symlsq.fitting.solution import Diagnosis
from symlsq.numeric.arithmetic import DOUBLE, EXACT
from symlsq.reports.conventions import convention_line, loss_line, stated_rows, sum_name
from symlsq.reports.statistics_report import (
    correlation_table,
    goodness_rows,
    interval_heading,
    interval_text,
    requested_tables,
    statistics_notes,
)
from symlsq.reports.wishes import USUAL, Wishes
from symlsq.symbolic.model import Model

LEAST_DIGITS = 10


class Diagnosed(Protocol):
    @property
    def diagnoses(self) -> tuple[Diagnosis, ...]: ...


def fit_blocks(fit: Fit, wishes: Wishes = USUAL) -> list[Block]:
    return [
        Heading(title(fit)),
        Listing(str(stated_model(fit)).replace("; ", "\n")),
        *roles(fit),
        *results(fit, wishes),
    ]


def results(fit: Fit, wishes: Wishes) -> list[Block]:
    return [
        *([history_table(fit)] if wishes.trace else []),
        estimates_table(fit, wishes),
        *(correlation_table(fit) if wishes.statistics else []),
        summary_table(fit, wishes.statistics),
        *requested_tables(fit, wishes),
        *diagnosis_notes(fit),
        *statistics_notes(fit),
    ]


def title(fit: Fit) -> str:
    return "Fit" if fit.converged else "The fit did NOT converge"


def stated_model(fit: Fit) -> Model:
    """As the user wrote it, before any groups were spelled out."""
    return fit.problem.groups.model if fit.problem.groups else fit.problem.model


def roles(fit: Fit) -> list[Block]:
    problem, groups = fit.problem, fit.problem.groups
    text = roles_text(stated_model(fit), problem.table.rows if problem.table else None)
    if problem.errors.counts is not None:
        text += f" The counts add up to {int(problem.counts.sum()):,}."
    if groups and groups.own:
        own = in_words(groups.own, most=30)
        text += f" Each {groups.column} ({in_words(groups.labels)}) has its own {own}."
    notes = problem.table.notes if problem.table else ()
    return [Prose(text), *(Note("info", note) for note in notes)]


def roles_text(model: Model, rows: int | None) -> str:
    parameters = f"Parameters: {in_words(list(map(str, model.parameters)), most=30)}."
    if rows is None:
        return f"No columns. {parameters}"
    columns = in_words(list(map(str, model.variables)), most=30)
    return f"Columns: {columns} ({rows:,} rows). {parameters}"


def estimates_table(fit: Fit, wishes: Wishes = USUAL) -> Table:
    values = printed_estimates(fit) | {name: _number(e.value) for name, e in fit.derived.items()}
    errors = fit.stderr | {name: each.stderr for name, each in fit.derived.items()}
    rows = [
        [name, text, why_no_error(fit, name) if errors[name] is None else significant(errors[name])]
        for name, text in values.items()
    ]
    value = "estimate" if fit.converged else "last value (not an estimate)"
    return _with_intervals(fit, wishes, ["parameter", value, "standard error"], rows)


def rounded_table(fit: Fit, wishes: Wishes) -> Table:
    """The estimates as a paper would quote them."""
    if not fit.converged:
        return estimates_table(fit, wishes)
    pairs = {name: (value, fit.stderr[name]) for name, value in fit.parameters.items()}
    pairs |= {name: (each.value, each.stderr) for name, each in fit.derived.items()}
    rows = [
        [
            name,
            with_error(value, error) + (f" ({why_no_error(fit, name)})" if error is None else ""),
        ]
        for name, (value, error) in pairs.items()
    ]
    return _with_intervals(fit, wishes, ["parameter", "estimate ± standard error"], rows)


def why_no_error(fit: Fit, name: str) -> str:
    problem = fit.problem
    part = problem.parts(name)[0]
    if part in problem.fixed:
        return "fixed"
    is_held = part in problem.names and fit.solution.held[problem.names.index(part)]
    return "on its bound" if is_held else "undefined"


def _with_intervals(fit: Fit, wishes: Wishes, header: list[str], rows: list[list[str]]) -> Table:
    intervals = fit.intervals(wishes.level, wishes.intervals)
    texts = [interval_text(intervals.get(row[0])) for row in rows]
    if wishes.intervals == "profile":  # only a parameter can be held still and profiled
        pairs = zip(rows, texts, strict=True)
        texts = [
            f"linear: {text}" if text and row[0] in fit.derived else text for row, text in pairs
        ]
    if any(texts):
        header = [*header, interval_heading(fit, wishes)]
        rows = [[*row, text] for row, text in zip(rows, texts, strict=True)]
    return Table(header, rows, align="l" + "r" * (len(header) - 1))


def printed_estimates(fit: Fit) -> dict[str, str]:
    """With enough digits that the printed values still draw the fitted curve."""
    solution = fit.solution
    if solution.arithmetic is EXACT:
        return {name: str(value) for name, value in fit.parameters.items()}
    if solution.arithmetic is not DOUBLE:
        log_epsilon = float(solution.arithmetic.operations["log"](solution.arithmetic.epsilon))
        digits = round(-log_epsilon / math.log(10) - 0.7)  # less mpmath's guard bits
        return {name: significant(value, digits) for name, value in fit.parameters.items()}
    digits, values = digits_for_the_curve(fit), fit.parameters
    if digits > 16 and solution.unrounded is not None:
        from symlsq.numeric.multiprecision import with_digits

        values = fit.by_parameter(with_digits(digits + 5).array(solution.unrounded))
    shown = digits if solution.unrounded is not None else min(digits, 17)
    return {name: significant(value, shown) for name, value in values.items()}


def digits_for_the_curve(fit: Fit) -> int:
    """Rounding to this many digits moves the curve by a hundredth of its standard error at most."""
    solution = fit.solution
    with DOUBLE.context():
        terms = solution.local.norms @ abs(solution.p.astype(float))
        least = 1e-7 * math.sqrt(fit.problem.response)  # for exact data, which have no scatter
        scatter = max(math.sqrt(abs(fit.rss) / max(fit.dof, 1)), least)
        ratio = np.divide(500 * terms, scatter)
    if not (fit.converged and 0 < ratio < math.inf):
        return LEAST_DIGITS
    return max(LEAST_DIGITS, math.ceil(math.log10(ratio)))


def summary_table(fit: Fit, in_full: bool) -> Table:
    solution, errors = fit.solution, fit.problem.errors
    count = len(solution.history) - 1
    steps = f", {count} step{'s' * (count != 1)}" if solution.history else ""
    rows = [
        [sum_name(errors), _number(fit.rss)],
        ["degrees of freedom", str(fit.dof)],
        *goodness_rows(fit, in_full),
        *stated_rows(errors),
        *([["loss", loss_line(fit)]] if errors.loss else []),
        ["errors", convention_line(errors)],
        ["condition number", significant(fit.condition, 3)],
        ["method", solution.method + steps],
        ["arithmetic", solution.precision],
        ["stopped because", fit.stop],
    ]
    return Table([], rows, align="ll")


def _number(value: Any) -> str:
    return significant(value, LEAST_DIGITS)


def diagnosis_notes(fit: Diagnosed) -> list[Note]:
    grave = ("not_converged", "no_finite_fit", "undetermined", "too_few_rows")
    return [Note("error" if d.kind in grave else "warning", d.message) for d in fit.diagnoses]


def history_table(fit: Fit) -> Table | Prose:
    """Every step, rejected ones too."""
    if not fit.history:
        if not fit.problem.objective.is_linear:
            return Prose("No steps are kept where many groups are fitted at once.")
        return Prose("The model is linear, so it was solved without iterating.")
    rows = [
        [
            str(k),
            "outside the domain" if trial.rss is None else _number(trial.rss),
            "start" if k == 0 else "accepted" if trial.accepted else "rejected",
            f"λ = {trial.damping:.2g}" if trial.damping else f"× {trial.fraction:.3g}" if k else "",
            *map(significant, trial.parameters.values()),
        ]
        for k, trial in enumerate(fit.history)
    ]
    return Table(["step", "sum of squares", "", "size", *fit.parameters], rows)
