"""AᵀA to 100 bits at the speed of BLAS (Ozaki, Ogita, Oishi and Rump, 2012).

Cut each column into slices that are small whole numbers, and no product or sum of them rounds.
"""

import numpy as np
from flint import arb

from symlsq.numeric.arithmetic import Array
from symlsq.numeric.pairs import two_sum

MAX_ROWS = 2**13  # 20 bits times 20 bits, summed 2^13 times, just fits a double
_BITS, _SLICES = 20, 5


def sliced_gram(high: Array, low: Array) -> tuple[Array, Array]:
    """Whole numbers M and E with AᵀA = M·2^E, where the rows of `high + low` are A's columns."""
    n, rows = high.shape
    exponents = np.frexp(abs(high).max(axis=1))[1] - _BITS
    scale = np.ldexp(1.0, -exponents)[:, None]
    rest, slices = high * scale, np.empty((_SLICES, n, rows))
    for k, piece in enumerate(slices):
        if k == 2:  # the bits of `low` begin in this slice
            merged = two_sum(rest, low * (scale * 2.0 ** (2 * _BITS)))
            rest = merged.high
        elif k == 4:
            rest += merged.low * 2.0 ** (2 * _BITS)
        rest -= np.rint(rest, out=piece)
        rest *= 2.0**_BITS
    flat = slices.reshape(-1, rows)
    products = (flat @ flat.T).astype(np.int64).reshape(_SLICES, n, _SLICES, n)
    total = np.zeros((n, n), object)
    for order in range(2 * _SLICES - 1):
        alike = sum(products[k, :, order - k] for k in range(_SLICES) if 0 <= order - k < _SLICES)
        total = total * 2**_BITS + np.asarray(alike).astype(object)
    return total, exponents[:, None] + exponents - 2 * (_SLICES - 1) * _BITS


as_balls = np.frompyfunc(lambda mantissa, exponent: arb((mantissa, int(exponent))), 2, 1)
