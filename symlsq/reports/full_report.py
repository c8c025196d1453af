"""The report that `-o` writes: model, estimates, figure, verified digits and derivation."""

import sympy as sp

from symlsq.derivation.deriving import derive
from symlsq.document.blocks import Block, Folded, Heading, Maths, Note, Prose, Table
from symlsq.document.numbers import significant
from symlsq.errors import SymlsqError
from symlsq.fitting.result import Fit
from symlsq.fitting.weighting.stated_errors import is_array
from symlsq.reports.fit_report import (
    diagnosis_notes,
    estimates_table,
    history_table,
    roles,
    rounded_table,
    stated_model,
    summary_table,
    title,
)
from symlsq.reports.reproducing import reproduction
from symlsq.reports.statistics_report import correlation_table, requested_tables, statistics_notes
from symlsq.reports.wishes import USUAL, Wishes
from symlsq.symbolic.model import Model
from symlsq.symbolic.statements import Root
from symlsq.verification.verifying import verify_fit

VERIFIED_DIGITS = 25
# The proof works through every entry of [J | r] in ball arithmetic.
MAX_VERIFIED_CELLS = 100_000


def full_report(fit: Fit, wishes: Wishes = USUAL) -> list[Block]:
    problem, model = fit.problem, stated_model(fit)
    source = problem.table.source if problem.table else None
    return [
        Heading(title(fit) + (f": {source.name}" if source else "")),
        *_typeset(model),
        *roles(fit),
        Heading("Estimates" if fit.converged else "Where it stopped", 2),
        rounded_table(fit, wishes),
        *diagnosis_notes(fit),
        *statistics_notes(fit),
        fit.figure(wishes.level),
        Heading("Statistics", 2),
        summary_table(fit, in_full=True),
        *correlation_table(fit),
        *requested_tables(fit, wishes),
        *([Heading("Steps", 2), history_table(fit)] if wishes.trace else []),
        *([Heading("Verified digits", 2), *verified_digits(fit)] if fit.converged else []),
        *reproduction("fit", [model], problem.table, problem.options, wishes),
        *derivation_of(fit),
    ]


def _typeset(model: Model) -> list[Block]:
    definitions = [
        Maths(each.expression, 0, label=f"defines {each.symbol}")
        if isinstance(each, Root)
        else Maths(each.symbol, each.expression, relation=":=")
        for each in model.definitions
    ]
    equations = [
        Maths(each.right, 0, relation="≈") if each.left is None else Maths(each.left, each.right)
        for each in model.equations
    ]
    return [*definitions, *equations]


def verified_digits(fit: Fit) -> list[Block]:
    problem = fit.problem
    if problem.residual_count * (len(problem.names) + 1) > MAX_VERIFIED_CELLS:
        return _unverified(fit, "On a table this large that is slow, and is left to symlsq verify.")
    try:
        verification = verify_fit(fit, VERIFIED_DIGITS)
    except SymlsqError as error:
        return _unverified(fit, str(error))
    rows = [
        [name, significant(value, VERIFIED_DIGITS), str(verification.fit_digits[name])]
        for name, value in verification.parameters.items()
        if value is not None and name not in problem.fixed_names
    ]
    if not rows:
        return _unverified(fit, verification.statement)
    value = "proved value" if verification.proved else "refined value (not proved)"
    return [
        Table(["parameter", value, "digits the fit shares"], rows, align="lrr"),
        Note("success" if verification.proved else "warning", verification.statement),
    ]


def _unverified(fit: Fit, why: str) -> list[Block]:
    return [Note("warning", f"These digits are not verified. {why}"), estimates_table(fit)]


def derivation_of(fit: Fit) -> list[Block]:
    problem, errors, model = fit.problem, fit.problem.errors, stated_model(fit)
    heading = Heading("Derivation", 2)
    several = len(errors.sigma) > 1
    sigma = [
        _shown(each, f"sigma{k}" if several else "sigma") for k, each in enumerate(errors.sigma, 1)
    ]
    is_complex = bool(problem.complex_names)
    real = [name for name in model.names if name not in problem.complex_names]
    try:
        derivation = derive(
            model,
            sigma=sigma if several else next(iter(sigma), None),
            weights=errors.counts and _shown(errors.counts, "count"),
            complex=is_complex,
            real=real if is_complex and not problem.groups else None,
            statistics=True,
            derived=None if problem.groups else dict(problem.derived),
        )
        steps = [block for k, step in enumerate(derivation.steps, 1) for block in step.blocks(k, 3)]
    except SymlsqError as error:
        return [heading, Note("info", f"The derivation is left out. {error}")]
    return [heading, *_departures(fit), Folded("Step by step", steps)]


def _shown(expression: sp.Expr, name: str) -> sp.Expr:
    """An array gets a name, and a float is shown by its digits and not by its binary value."""
    if is_array(expression):
        return sp.Symbol(name)
    return sp.Rational(significant(float(expression), 15)) if expression.is_Rational else expression


def _departures(fit: Fit) -> list[Block]:
    """How this fit goes beyond the ordinary one that is derived."""
    problem, errors = fit.problem, fit.problem.errors
    departures = [
        (errors.sigma_x, "also sums the squared moves of the variables, over their errors"),
        (errors.loss, "counts large residuals for less than their squares"),
        (errors.is_correlated, "weighs the residuals by the inverse of their covariance matrix"),
        (
            errors.is_relative,
            "rescales the errors by √(χ²/dof), and takes Student's t for intervals",
        ),
        (errors.counts, "takes the degrees of freedom from the sum of the counts"),
        (problem.groups, "has a copy of the unshared parameters for each group"),
        (problem.fixed_names, "has no equation for a parameter that is fixed"),
        (problem.bounds, "keeps the parameters within their bounds"),
    ]
    said = [text for applies, text in departures if applies]
    opening = "These are the steps of ordinary least squares. This fit differs in that it "
    return [Prose(opening + "; it ".join(said) + ".")] if said else []
