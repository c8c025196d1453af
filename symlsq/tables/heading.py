"""What a table says before any of its numbers are read."""

from collections.abc import Sequence
from typing import NamedTuple

from symlsq.errors import TableError
from symlsq.tables.numbers import quoted


class Heading(NamedTuple):
    """It holds no data and can be hashed, so that what follows from it can be remembered."""

    names: tuple[str, ...]
    header_of: tuple[str, ...]  # for each name, the first name that its column has
    has_header: bool
    hint: str
    repeated: tuple[tuple[str, tuple[str, ...]], ...]

    @property
    def headers(self) -> tuple[str, ...]:
        """The names, without those that a formula has given to the same columns."""
        return tuple(dict.fromkeys(self.header_of))

    def missing(self, name: str) -> TableError:
        """The error for a name that is no column's."""
        if choices := dict(self.repeated).get(name):
            return TableError(
                f"Several columns are headed {quoted(name)}. Choose among "
                f"{listed(choices)} with --column, or rename one."
            )
        return TableError(
            f"There is no column {quoted(name)}. The columns are {listed(self.headers)}.{self.hint}"
        )


def listed(names: Sequence[str], most: int = 12) -> str:
    """Names for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more if names else "none"
