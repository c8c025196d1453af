"""Groups that share no parameter are separate fits, each with its own scatter."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from symlsq.document.progress import progress
from symlsq.errors import OptionError
from symlsq.fitting.automatic import first_guess, solve
from symlsq.fitting.linearisation import Linearisation
from symlsq.fitting.options import ProblemOptions, by_name
from symlsq.fitting.posing import Meeting, problem_of
from symlsq.fitting.prediction import read_alike
from symlsq.fitting.problem import Problem
from symlsq.fitting.reported import Reported
from symlsq.fitting.result import Fit, Interval
from symlsq.fitting.several.batches import solve_batch
from symlsq.fitting.several.groups import Groups
from symlsq.fitting.solution import Diagnosis, Solution, Verdict
from symlsq.numeric.arithmetic import DOUBLE, Array

if TYPE_CHECKING:
    from symlsq.document.blocks import Block
    from symlsq.document.figures import Figure
    from symlsq.statistics.propagation import Estimate

# From this many groups on, they are fitted together along a leading axis.
_MANY = 20
_IN_A_BATCH = "Levenberg-Marquardt, on all groups at once"


@dataclass(frozen=True, eq=False, repr=False)
class GroupFits(Reported):
    """`fits` holds each group's Fit by its label. The rest names a in the group "A" as a_A."""

    meeting: Meeting
    groups: Groups
    options: ProblemOptions
    fits: Mapping[str, Fit]

    def __getitem__(self, label: Any) -> Fit:
        return self.fits[str(label)]

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return self._gathered(lambda fit: fit.parameters)

    @cached_property
    def stderr(self) -> dict[str, Any]:
        return self._gathered(lambda fit: fit.stderr)

    @cached_property
    def derived(self) -> "dict[str, Estimate]":
        return self._gathered(lambda fit: fit.derived)

    def intervals(self, level: float = 0.95, method: str = "linear") -> dict[str, Interval | None]:
        return self._gathered(lambda fit: fit.intervals(level, method))

    def _gathered(self, field: Callable[[Fit], Mapping[str, Any]]) -> dict[str, Any]:
        values = [field(fit) for fit in self.fits.values()]
        return {
            own: each[name]
            for name in values[0]
            for own, each in zip(self.groups.names(name), values, strict=True)
        }

    @property
    def covariance(self) -> Array:
        """In the order of `parameters`. Different groups' estimates are independent."""
        blocks, count = [fit.covariance for fit in self.fits.values()], len(self.fits)
        whole = np.zeros((len(self.parameters),) * 2, np.result_type(*blocks))
        for k, block in enumerate(blocks):
            whole[k::count, k::count] = block
        return whole

    @property
    def rss(self) -> Any:
        return sum(fit.rss for fit in self.fits.values())

    @property
    def dof(self) -> int:
        return sum(fit.dof for fit in self.fits.values())

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.fits.values())

    @property
    def is_unique(self) -> bool:
        return all(fit.is_unique for fit in self.fits.values())

    @cached_property
    def diagnoses(self) -> tuple[Diagnosis, ...]:
        from symlsq.fitting.diagnoses import rows_left_out

        own = (
            Diagnosis(each.kind, f"{self.groups.column} {label}: {each.message}")
            for label, fit in self.fits.items()
            for each in fit.diagnoses
        )
        return (*own, *rows_left_out(self.meeting.left_out))

    def split(self, data: Any = None) -> list[tuple[Fit, Array, Any]]:
        """For each group: its fit, and the indices and the table of its rows in `data`."""
        table = self.meeting.table
        if data is not None:
            first = next(iter(self.fits.values())).problem
            table = self.groups.numbered(read_alike(first, data, self.groups))
        assert table
        rows = zip(self.fits.values(), self.groups.rows(table), strict=True)
        return [(fit, each, table.take(each)) for fit, each in rows]

    def predict(self, data: Any = None) -> Array:
        """Each row's value under its own group's fit."""
        parts = self.split(data)
        order = np.argsort(np.concatenate([rows for _, rows, _ in parts]))
        return np.concatenate([fit.predict(table) for fit, _, table in parts])[order]

    def figure(self, level: float = 0.95) -> "Figure":
        from symlsq.reports.fit_figure import groups_figure

        return groups_figure(self, level)

    def blocks(self) -> "Sequence[Block]":
        from symlsq.reports.group_report import group_blocks

        return group_blocks(self)

    def report(self) -> "Sequence[Block]":
        from symlsq.reports.group_report import group_report

        return group_report(self)

    def as_dict(self) -> dict[str, Any]:
        from symlsq.reports.group_report import group_fields

        return group_fields(self)

    def input_files(self) -> Sequence[Path]:
        return next(iter(self.fits.values())).input_files()

    def __repr__(self) -> str:
        return f"GroupFits(parameters={self.parameters}, converged={self.converged})"


def fit_separately(
    meeting: Meeting, options: ProblemOptions, solver: Callable[[Problem], Solution]
) -> GroupFits:
    groups, table = meeting.groups, meeting.table
    assert groups and table
    members, own = groups.rows(table), _own_options(groups, options)
    alone, together = meeting._replace(left_out=(), groups=None), {}
    is_uniform = all(each is own[0] for each in own) and not meeting.cast.errors.is_special
    if solver is solve and is_uniform and len(members) >= _MANY:
        together = _in_a_batch(problem_of(alone, own[0]), members)
    fits = {}
    with progress("Fitting the groups", len(members)) as advance:
        for k, (label, rows) in enumerate(zip(groups.labels, members, strict=True)):
            if k not in together:
                problem = problem_of(alone._replace(table=table.take(rows)), own[k])
            fits[label] = together[k] if k in together else Fit(problem, solver(problem))
            advance()
    return GroupFits(meeting, groups, options, fits)


def _in_a_batch(pooled: Problem, members: Sequence[Array]) -> dict[int, Fit]:
    """The groups that the solver of `fit_many` settles, padded with gaps to one length."""
    sizes, is_linear = np.array(list(map(len, members))), pooled.objective.is_linear
    if (None in pooled.start and not is_linear) or sizes.max() > 4 * sizes.mean():
        return {}
    places = np.full((len(members), sizes.max()), -1)
    places[np.arange(sizes.max()) < sizes[:, None]] = np.concatenate(members)
    columns = [np.append(column.values, np.nan)[places] for column in pooled.columns]
    starts = np.tile(np.array(first_guess(pooled), float), (len(members), 1))
    batch = solve_batch(pooled, columns, starts)
    clean, free = np.flatnonzero(batch.clean), np.zeros(len(pooled.start), bool)
    verdict = Verdict.SOLVED if is_linear else Verdict.SMALL_STEP
    fits = {}
    for k, gram in zip(clean.tolist(), np.linalg.inv(batch.inverse[clean]), strict=True):
        p, rss, inverse = batch.p[k], batch.rss[k], batch.inverse[k]
        local = Linearisation(gram, inverse, 0 * p, rss, rss)
        solution = Solution(p, rss, inverse, local, free, verdict, _IN_A_BATCH, DOUBLE.name)
        fits[k] = Fit(pooled.take(members[k]), solution)
    return fits


def _own_options(groups: Groups, options: ProblemOptions) -> list[ProblemOptions]:
    """The options as each group sees them: a value for a_A is one for a in the group A."""
    general = [symbol.name for symbol in groups.model.parameters]
    owners = {own: (k, name) for name in general for k, own in enumerate(groups.names(name))}
    given = {each: by_name(options.get(each), each) for each in ("start", "bounds", "fixed")}  # type: ignore[arg-type]
    common: Any = {**options}
    common |= {each: {n: v[n] for n in general if n in v} for each, v in given.items()}
    found = [common] * len(groups.labels)
    for option, values in given.items():
        for name in values.keys() - set(general):
            if name not in owners:
                raise OptionError(f"{name!r} is not a parameter, nor that of a group.")
            k, parameter = owners[name]
            found[k] = found[k] | {option: found[k][option] | {parameter: values[name]}}
    return found
