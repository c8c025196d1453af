"""Many fits, as blocks."""

import numpy as np

from symlsq.document.blocks import Block, Heading, Note, Prose, Table
from symlsq.document.numbers import significant, with_error
from symlsq.fitting.several.many import Fits

SHOWN = 10


def many_blocks(fits: Fits) -> list[Block]:
    def estimate(name: str, k: int) -> str:
        error = fits.stderr[name][k]
        shown = with_error(fits.parameters[name][k], None if np.isnan(error) else error)
        return shown if fits.converged[k] else "no fit"

    first = range(min(len(fits), SHOWN))
    rows = [
        [str(k), *(estimate(name, k) for name in fits.parameters), significant(fits.rss[k])]
        for k in first
    ]
    troubled = [k for k, found in enumerate(fits.diagnoses) if found]
    return [
        Heading(f"{fits.converged.sum():,} of {len(fits):,} fits converged"),
        Table(["set", *fits.parameters, "sum of squares"], rows),
        *([Prose(f"These are the first {SHOWN}.")] if len(fits) > SHOWN else []),
        *(Note("warning", f"Set {k}: {fits.diagnoses[k][0].message}") for k in troubled[:SHOWN]),
    ]
