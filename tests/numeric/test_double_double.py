from fractions import Fraction

import mpmath
import numpy as np
import pytest

from symlsq.numeric.double_double import DOUBLE_DOUBLE
from symlsq.numeric.pairs import Pair
from symlsq.numeric.slicing import MAX_ROWS, sliced_gram


@pytest.mark.parametrize("name", ["exp", "log", "sqrt", "sin", "cos", "atan", "tanh", "cosh"])
def test_functions_have_29_digits(name):
    x = Pair(np.linspace(1, 90, 61)) / Pair(7.0)
    found = DOUBLE_DOUBLE.operations[name](x)
    with mpmath.workdps(50):
        for k in range(61):
            true = getattr(mpmath, name)(mpmath.mpf(x.high[k]) + x.low[k])
            assert abs(mpmath.mpf(found.high[k]) + found.low[k] - true) < 1e-29 * max(1, abs(true))


def test_sliced_products_keep_100_bits():
    random = np.random.default_rng(0)
    high = random.uniform(0.9, 1, (2, MAX_ROWS)) * [[1e-19], [1e18]]
    low = np.spacing(high) * random.uniform(-0.5, 0.5, high.shape)
    a, b = (
        [Fraction(h) + Fraction(m) for h, m in zip(*pair, strict=True)]
        for pair in zip(high, low, strict=True)
    )
    true = sum(u * v for u, v in zip(a, b, strict=True))
    mantissas, exponents = sliced_gram(high, low)
    assert abs(mantissas[0, 1] * Fraction(2) ** int(exponents[0, 1]) / true - 1) < 2**-100
