"""The processor's long doubles. On x86 they add 11 bits to a double, at nearly its speed."""

from typing import Any

import numpy as np

from symlsq.numeric.arithmetic import DOUBLE, Arithmetic
from symlsq.numeric.pairs import as_pair

# No special function, which SciPy has only in doubles, and none that jumps at a rounding error.
_SMOOTH = (
    "add subtract multiply divide negative square power sqrt exp log expm1 log1p sin cos tan sinh "
    "cosh tanh asin acos atan asinh acosh atanh abs max min re im conjugate log_or_zero "
    "reciprocal_or_zero is_finite"
)


def _number(value: Any) -> np.longdouble:
    pair = as_pair(value)
    return np.longdouble(pair.high) + pair.low


EXTENDED = Arithmetic(
    f"{np.finfo(np.longdouble).nmant + 1}-bit arithmetic",
    np.longdouble,
    float(np.finfo(np.longdouble).eps),
    _number,
    {
        **{name: DOUBLE.operations[name] for name in _SMOOTH.split()},
        "pi": lambda: np.acos(np.longdouble(-1)),
        "i": lambda: np.clongdouble(1j),
    },
    DOUBLE.context,
)
