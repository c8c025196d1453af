"""Which of a formula's names are columns, where the headers are not spelled the same."""

import re
from collections.abc import Collection, Mapping, Sequence

from symlsq.errors import TableError
from symlsq.tables.headers import folded, is_near, title_and_unit
from symlsq.tables.heading import Heading, listed
from symlsq.tables.numbers import quoted
from symlsq.tables.table import Table


def match_columns(
    table: Table,
    sides: Sequence[Collection[str]],
    *,
    parameters: Collection[str] = (),
    column: Mapping[str, str | int] | None = None,
) -> Table:
    """The table, with its columns also reachable under the names that the formula gives them."""
    return table.renamed(renamings(table.heading, sides, parameters, column or {}))


def renamings(
    heading: Heading,
    sides: Sequence[Collection[str]],
    parameters: Collection[str],
    column: Mapping[str, str | int],
) -> dict[str, str]:
    """The header that each name stands for, where the two differ.

    `sides` lists the names on each side of the formula's equations. Give the columns that options
    name (sigma, say) a side each. `parameters` are never columns; `column` is the user's choice.
    """
    names = set(heading.names)
    open_sides = [[n for n in dict.fromkeys(side) if n not in parameters] for side in sides]
    chosen = {str(name): _chosen(heading, header) for name, header in column.items()}
    for side in open_sides:
        chosen |= {name: name for name in side if name in names and name not in chosen}
    if not heading.has_header:
        chosen |= _by_position(heading, open_sides, chosen)
    for side in open_sides:
        if chosen.keys().isdisjoint(side):
            chosen |= _loose_matches(heading, side, chosen)
    _refuse_near_misses(
        heading, [n for side in open_sides for n in side if n not in chosen], chosen
    )

    for side in open_sides:
        if chosen.keys().isdisjoint(side):
            _refuse_lost_variable(heading, side, chosen)

    return {name: header for name, header in chosen.items() if name != header}


def _chosen(heading: Heading, choice: str | int) -> str:
    """The column that the user means by a header or by a position from 1."""
    header = str(choice).strip()
    if header in heading.names and isinstance(choice, str):
        return header
    if re.fullmatch("[0-9]{1,9}", header) and 1 <= int(header) <= len(heading.names):
        return heading.names[int(header) - 1]
    alike = [name for name in heading.names if folded(name) == folded(header)]
    if len(alike) != 1:
        raise heading.missing(header)
    return alike[0]


def _by_position(
    heading: Heading, sides: list[list[str]], chosen: dict[str, str]
) -> dict[str, str]:
    """Two columns without names are x and y, for a formula that speaks of both."""
    names = {name for side in sides for name in side}
    if not chosen and len(heading.names) == 2 and {"x", "y"} <= names:
        return dict(zip("xy", heading.names, strict=True))
    if names and not chosen:
        raise TableError(
            f"The table has no header, so its columns are {listed(heading.names)}. "
            "Use those names, or say which is which: --column x=1 --column y=2."
        )
    return {}


def _loose_matches(heading: Heading, side: list[str], chosen: dict[str, str]) -> dict[str, str]:
    """The unused columns that a side's names match without regard to case, spaces or a unit."""
    unused = _unused(heading, chosen)
    # First with the case as it is, so that T and t find "T (K)" and "t (s)".
    pairs = [(n, header) for header in unused for n in side if n == title_and_unit(header)[0]]
    taken = {part for pair in pairs for part in pair}
    spelled = {header: folded(header) for header in unused if header not in taken}
    for name in (name for name in side if name not in taken):
        key = folded(name)
        pairs += [(name, header) for header in spelled if spelled[header] == key]
    for name, header in pairs:
        rivals = [pair for pair in pairs if (pair[0] == name) != (pair[1] == header)]
        if rivals:
            raise TableError(
                f"It is not clear whether {name} is the column {quoted(header)} or {rivals[0][0]} "
                f"is the column {quoted(rivals[0][1])}. Choose with {_option(name, header)}."
            )
    return dict(pairs)


def _refuse_near_misses(heading: Heading, names: list[str], chosen: dict[str, str]) -> None:
    """A name that was meant for a column would be fitted as a parameter, and nobody would know."""
    for header, _ in heading.repeated:
        if any(name == header or is_near(name, header) for name in names):
            raise heading.missing(header)
    for header in _unused(heading, chosen):
        for name in names:
            if is_near(name, header):
                raise _doubt(
                    heading, name, header, f"is much like the unused column {quoted(header)}"
                )


def _refuse_lost_variable(heading: Heading, side: list[str], chosen: dict[str, str]) -> None:
    """A side such as a + b*x, with no column in it, is a constant: hardly what was meant."""
    unused = _unused(heading, chosen)
    for name in side if len(side) > 1 else ():
        alike = [header for header in unused if folded(header).startswith(folded(name))]
        if alike or (unused and name in ("x", "t")):
            but = f"no name beside it is one either, and the table has {listed(alike or unused)}"
            raise _doubt(heading, name, (alike or unused)[0], but)


def _doubt(heading: Heading, name: str, header: str, but: str) -> TableError:
    return TableError(
        f"The formula's {name} is not a column, but {but}. If it is a column, say "
        f"{_option(name, header)}; if it is to be fitted, say --parameters {name}." + heading.hint
    )


def _unused(heading: Heading, chosen: dict[str, str]) -> list[str]:
    """The headers that no name has taken."""
    header_of = dict(zip(heading.names, heading.header_of, strict=True))
    used = {header_of[name] for name in chosen.values()}
    return [name for name, header in header_of.items() if header not in used]


def _option(name: str, header: str) -> str:
    return f"--column {name}={header if header.isidentifier() else quoted(header)}"
