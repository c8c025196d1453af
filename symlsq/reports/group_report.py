"""Separate fits of several groups, as blocks and as the fields that `--json` prints."""

from dataclasses import asdict, replace
from typing import Any

from symlsq.document.blocks import Block, Folded, Heading, Listing, Note, Prose, Table
from symlsq.document.numbers import significant, with_error
from symlsq.document.plain import plain
from symlsq.fitting.result import Fit
from symlsq.fitting.several.separate import GroupFits
from symlsq.reports.conventions import convention_line, sum_name
from symlsq.reports.fit_fields import fit_fields
from symlsq.reports.fit_report import diagnosis_notes, results, roles_text
from symlsq.reports.reproducing import reproduction
from symlsq.reports.statistics_report import statistics_notes
from symlsq.reports.wishes import USUAL, Wishes

_MOST_NOTES = 10
_MOST_VERIFIED = 12  # groups


def group_blocks(result: GroupFits, wishes: Wishes = USUAL) -> list[Block]:
    """One line a group. Any wish for more brings each group's own report."""
    meeting, groups, first = result.meeting, result.groups, next(iter(result.fits.values()))
    assert meeting.table
    names = [*first.parameters, *first.derived]
    header = [groups.column, *names, sum_name(meeting.cast.errors), "dof"]
    rows = [[label, *_cells(fit, len(names))] for label, fit in result.fits.items()]
    notes = diagnosis_notes(result) + [
        Note(note.kind, f"{groups.column} {label}: {note.text}")
        for label, fit in result.fits.items()
        for note in statistics_notes(fit)
    ]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [
            Note("info", f"{len(notes) - _MOST_NOTES:,} more notes are left off.")
        ]
    blocks: list[Block] = [
        Heading("Fits by group" if result.converged else "Some groups' fits did NOT converge"),
        Listing(str(groups.model).replace("; ", "\n")),
        Prose(roles_text(groups.model, meeting.table.rows)),
        Prose(f"Each of the {len(rows):,} groups is fitted alone; --shared joins them."),
        *(Note("info", note) for note in meeting.table.notes),
        Table(header, rows, align="l" + "r" * (len(header) - 1)),
        Prose(f"Errors: {convention_line(meeting.cast.errors)}."),
        *notes,
    ]
    if replace(wishes, command="") != USUAL:
        for (label, fit), own in zip(result.fits.items(), _own(result, wishes), strict=True):
            blocks += [Heading(f"{groups.column} {label}", 2), *results(fit, own)]
    return blocks


def _own(result: GroupFits, wishes: Wishes) -> list[Wishes]:
    """Each group predicts its own rows."""
    if wishes.predict is None:
        return [wishes] * len(result.fits)
    return [
        replace(wishes, predict=table if table.rows else None)
        for _, _, table in result.split(wishes.predict)
    ]


def _cells(fit: Fit, count: int) -> list[str]:
    if not fit.converged:
        return ["NOT converged", *[""] * (count + 1)]
    estimates = [
        with_error(value, fit.stderr[name]) if fit.is_unique or fit.stderr[name] else "undetermined"
        for name, value in fit.parameters.items()
    ]
    return [*estimates, *map(str, fit.derived.values()), significant(fit.rss, 4), str(fit.dof)]


def group_report(result: GroupFits, wishes: Wishes = USUAL) -> list[Block]:
    from symlsq.reports.full_report import derivation_of, verified_digits  # slow to load

    blocks, groups = [*group_blocks(result, wishes), result.figure(wishes.level)], result.groups
    for label, fit in result.fits.items():
        if fit.converged and len(result.fits) <= _MOST_VERIFIED:
            blocks.append(Folded(f"Verified digits: {groups.column} {label}", verified_digits(fit)))
    return [
        *blocks,
        *reproduction("fit", [groups.model], result.meeting.table, result.options, wishes),
        *derivation_of(next(iter(result.fits.values()))),
    ]


def group_fields(result: GroupFits, wishes: Wishes = USUAL) -> dict[str, Any]:
    own = zip(result.fits.items(), _own(result, wishes), strict=True)
    whole = {
        name: getattr(result, name) for name in ("parameters", "stderr", "rss", "dof", "converged")
    }
    return {
        "model": str(result.groups.model),
        **plain(whole),
        "diagnoses": list(map(asdict, result.diagnoses)),
        "by": result.groups.column,
        "groups": {label: fit_fields(fit, each) for (label, fit), each in own},
    }
