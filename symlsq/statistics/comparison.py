"""`symlsq.compare`: several models of one response, on the same rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import permutations, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
import sympy as sp

from symlsq.document.progress import progress
from symlsq.errors import OptionError
from symlsq.fitting.automatic import solve
from symlsq.fitting.options import PARAMETER_OPTIONS, ProblemOptions, named_in
from symlsq.fitting.posing import Meeting, meet, problem_of
from symlsq.fitting.prediction import problem_for, values_at
from symlsq.fitting.reported import Reported
from symlsq.fitting.result import Fit
from symlsq.fitting.weighting.weights import side_errors
from symlsq.statistics.distributions import chi_square_tail, f_tail
from symlsq.symbolic.model import Model
from symlsq.symbolic.quantities import plain_expression
from symlsq.symbolic.responses import measured_sides, response_names
from symlsq.symbolic.roles import as_model
from symlsq.tables.reading import table_for

if TYPE_CHECKING:
    from symlsq.document.blocks import Block
    from symlsq.document.figures import Figure

_MOST_EXTRA = 5  # parameters whose every setting to 0 or 1 is tried in the search for nesting


class Score(NamedTuple):
    """None where a fit did not converge. An exact fit of unknown scatter has an AIC of -∞."""

    aic: float | None
    bic: float | None
    delta_aic: float | None  # above the best
    weight: float | None  # Akaike's: exp(-delta_aic/2), as a share of the total


class NestedTest(NamedTuple):
    """Whether the model `full` fits better than its special case `simple` by more than chance."""

    simple: int
    full: int
    name: str  # "F", or "chi-square" where the errors are absolute
    statistic: float
    probability: float


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Reported):
    """`fits` and `scores` are in the order of the models."""

    fits: tuple[Fit, ...]
    options: ProblemOptions
    left_out: tuple[str, ...]

    @cached_property
    def scores(self) -> tuple[Score, ...]:
        criteria = [self._criteria(fit) for fit in self.fits]
        # Among exact fits, only the number of parameters is left to judge by.
        exact = [-2 * f.dof for f, c in zip(self.fits, criteria, strict=True) if c[0] == -math.inf]
        least = min((aic for aic, _ in criteria if aic is not None), default=0)
        deltas = [
            None if aic is None else -2 * fit.dof - min(exact) if aic == -math.inf else aic - least
            for fit, (aic, _) in zip(self.fits, criteria, strict=True)
        ]
        total = sum(math.exp(-delta / 2) for delta in deltas if delta is not None)
        return tuple(
            Score(*each, delta, None if delta is None else math.exp(-delta / 2) / total)
            for each, delta in zip(criteria, deltas, strict=True)
        )

    def _criteria(self, fit: Fit) -> tuple[float | None, float | None]:
        aic, bic = fit.goodness.aic, fit.goodness.bic
        if aic is None or bic is None:
            return (-math.inf, -math.inf) if fit.converged else (None, None)
        shift = 0 if self.has_one_scale else -2 * _log_jacobian(fit)
        return aic + shift, bic + shift

    @cached_property
    def has_one_scale(self) -> bool:
        """False where one model explains y and another log(y), say."""
        return len({_measured(fit.problem.model) for fit in self.fits}) == 1

    @property
    def best(self) -> Fit | None:
        """The fit with the lowest AIC."""
        return next(
            (f for f, s in zip(self.fits, self.scores, strict=True) if s.delta_aic == 0), None
        )

    @cached_property
    def tests(self) -> tuple[NestedTest, ...]:
        """One for each model that is another with some parameters set to 0 or 1."""
        pairs = permutations(enumerate(self.fits), 2)
        return tuple(_test(i, j, a, b) for (i, a), (j, b) in pairs if _is_nested(a, b))

    @property
    def is_unique(self) -> bool:
        return all(fit.is_unique for fit in self.fits)

    def figure(self, level: float = 0.95) -> "Figure":
        from symlsq.reports.fit_figure import comparison_figure

        return comparison_figure(self, level)

    def blocks(self) -> "Sequence[Block]":
        from symlsq.reports.comparison_report import comparison_blocks

        return comparison_blocks(self)

    def report(self) -> "Sequence[Block]":
        from symlsq.reports.comparison_report import comparison_report

        return comparison_report(self)

    def as_dict(self) -> dict[str, Any]:
        from symlsq.reports.comparison_report import comparison_fields

        return comparison_fields(self)

    def input_files(self) -> Sequence[Path]:
        return self.fits[0].input_files()


@progress("Comparing")
def compare(models: Sequence[Any], data: Any, **options: Unpack[ProblemOptions]) -> Comparison:
    """Fit each model to the rows that all of them can use, and rank them.

    >>> table = {"x": [0, 1, 2, 3, 4, 5], "y": [0.1, 0.9, 4.2, 8.8, 16.1, 25.0]}
    >>> str(compare(["y = a + b*x", "y = c*x^2"], table).best.problem.model)
    'y = c*x^2'

    The options are those of `fit`. One that names a parameter goes to the models that have it.
    """
    if not isinstance(models, list | tuple) or len(models) < 2:
        raise OptionError("Give two or more models to compare.")
    if name := next(filter(options.get, ("loss", "derived")), None):
        raise OptionError(f"Models are compared without {name}. Use it when fitting the best one.")
    table = table_for(data, options)
    own = _own_options(models, options)
    meetings = [meet(model, table, each) for model, each in zip(models, own, strict=True)]
    _check_responses(meetings)
    problems = map(problem_of, _on_common_rows(meetings), own)
    left_out = tuple(dict.fromkeys(place for each in meetings for place in each.left_out))
    return Comparison(tuple(Fit(each, solve(each)) for each in problems), options, left_out)


def _own_options(models: Sequence[Any], options: Mapping[str, Any]) -> list[Any]:
    found = [dict(options) for _ in models]
    for option in filter(options.__contains__, PARAMETER_OPTIONS):
        names = [set(as_model(model, has_e=True).names) for model in models]
        given = named_in(option, options[option])
        for name in given.keys() - set().union(*names):
            raise OptionError(f"{option} names {name!r}, which none of the models has.")
        for own, known in zip(found, names, strict=True):
            own[option] = {name: each for name, each in given.items() if name in known}
    return found


def _check_responses(meetings: Sequence[Meeting]) -> None:
    responses = {response_names(each.cast.model) for each in meetings}
    if len(responses) > 1 or "" in next(iter(responses)):
        raise OptionError("Models can be compared only if they explain the same column.")


def _on_common_rows(meetings: Sequence[Meeting]) -> Sequence[Meeting]:
    """A gap in a column that only one model uses takes the row from them all."""
    if not any(each.left_out for each in meetings):
        return meetings
    tables = [each.table for each in meetings if each.table]
    common = reduce(np.intersect1d, (table.lines for table in tables))
    if not len(common):
        raise OptionError("No row of the table has every number that the models need.")
    found = []
    for meeting, table in zip(meetings, tables, strict=True):
        rows = np.flatnonzero(np.isin(table.lines, common))
        covariance = meeting.covariance and meeting.covariance.take(rows)
        found.append(meeting._replace(table=table.take(rows), covariance=covariance, left_out=()))
    return found


@lru_cache(maxsize=256)
def _measured(model: Model) -> tuple[str, ...]:
    return tuple(map(str, measured_sides(model).inlined()))


def _log_jacobian(fit: Fit) -> float:
    """Σ log|d side/dy|, which turns the likelihood of log(y), say, into that of y."""
    problem = fit.problem
    slopes = side_errors(problem.model, (sp.S.One,) * len(problem.model.equations))
    values = values_at(problem_for(problem, slopes, problem.table), fit.solution)
    return float(problem.counts @ np.log(values).sum(axis=1))


def _is_nested(simple: Fit, full: Fit) -> bool:
    if not (simple.dof > full.dof > 0 and simple.is_unique and full.is_unique) or full.is_exact:
        return False
    is_as_free = full.problem.fixed_names <= simple.problem.fixed_names
    return is_as_free and _is_special_case(simple.problem.model, full.problem.model)


@lru_cache(maxsize=256)
def _is_special_case(simple: Model, full: Model) -> bool:
    if not (simple.residuals.is_compact and full.residuals.is_compact):
        return False
    small, large = (
        sp.Tuple(*map(plain_expression, model.residuals.inlined())) for model in (simple, full)
    )
    columns = {sp.Symbol(symbol.name) for symbol in full.variables}
    extra = list(large.free_symbols - small.free_symbols - columns)
    if _measured(simple) != _measured(full) or len(extra) > _MOST_EXTRA:
        return False
    settings = product((sp.S.Zero, sp.S.One), repeat=len(extra))
    return any(large.xreplace(dict(zip(extra, each, strict=True))) == small for each in settings)


def _test(i: int, j: int, simple: Fit, full: Fit) -> NestedTest:
    gain, extra = max(simple.rss - full.rss, 0), simple.dof - full.dof
    if full.problem.errors.is_absolute:
        return NestedTest(i, j, "chi-square", gain, chi_square_tail(gain, extra))
    ratio = gain / extra / full.variance
    return NestedTest(i, j, "F", ratio, f_tail(ratio, extra, full.dof))
