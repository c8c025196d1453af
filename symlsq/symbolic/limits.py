"""How large an input may be. Each limit lies well above real use."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from symlsq.errors import LimitError

MAX_LENGTH = 500_000  # characters in a formula
MAX_NESTING = 60  # brackets, calls, signs and powers inside one another
MAX_CONSTANT_NESTING = 8  # functions and roots of a constant inside one another
MAX_EXPONENT = 1_000  # size of a number that stands as an exponent, or as an order of besselj
MAX_LITERAL_DIGITS = 1_000  # digits of a number as typed, and its decimal exponent
MAX_CONSTANT_DIGITS = 4_000  # digits of a constant that a formula computes
MAX_RADICAND_DIGITS = 400  # digits of a constant under a root or in a function
MAX_WRITTEN_OUT = 1_000_000  # symbols and operations, where definitions must be written out
MAX_PARAMETERS = 2_000
MAX_DIGITS = 100_000  # working precision


@contextmanager
def bounded_work(calls: int, message: str) -> Iterator[None]:
    """Raise LimitError once the block has made this many Python calls.

    For work inside SymPy whose size cannot be told in advance. Unlike an alarm, a count works on
    every system and thread, and does not depend on how busy the machine is.
    """

    spent = 0.0

    def count(frame: FrameType, event: str, _: object) -> Any:
        nonlocal spent
        spent += 1 if event == "call" else 0.1
        if spent > calls:
            raise LimitError(message)
        # SymPy multiplies polynomials in loops that call nothing, so there the lines count too.
        return count if frame.f_code.co_name == "dup_mul" else None

    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(tracer)
