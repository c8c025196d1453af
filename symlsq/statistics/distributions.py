"""Tails and quantiles, from mpmath and flint: SymPy loads both, and SciPy is slow to load."""

import math
from functools import lru_cache
from numbers import Real
from statistics import NormalDist

import flint
import mpmath
from flint import arb

from symlsq.errors import OptionError

# Past this many degrees of freedom mpmath's series give up, and the cube root is good to 1e-6.
_MANY = 20_000


def chi_square_tail(value: float, dof: int) -> float:
    """The probability of a larger chi-square."""
    if dof > _MANY:  # Wilson and Hilferty, 1931
        spread = 2 / (9 * dof)
        return math.erfc(((value / dof) ** (1 / 3) - 1 + spread) / math.sqrt(2 * spread)) / 2
    with mpmath.workdps(20):
        return float(mpmath.gammainc(dof / 2, value / 2, regularized=True))


def f_tail(value: float, above: int, below: float) -> float:
    """The probability of a larger ratio of variances, with these degrees of freedom."""
    for bits in (64, 256, 1024, 4096):
        with flint.ctx.workprec(bits):
            share = below / (below + above * arb(value))
            tail = share.beta_lower(arb(below) / 2, arb(above) / 2, regularized=True)
        if tail.rel_accuracy_bits() > 43 or tail < 1e-320:
            break
    return float(tail)


def two_tails(t: float, dof: float) -> float:
    """The probability of a larger |t| under Student's distribution, which is normal at dof = ∞."""
    return math.erfc(abs(t) / math.sqrt(2)) if dof == math.inf else f_tail(t * t, 1, dof)


def check_level(level: float) -> None:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise OptionError(f"A level lies between 0 and 1, as 0.95 does; not {level!r}.")


def quantile(level: float, dof: float) -> float:
    """The q for which |t| < q has the probability `level`."""
    check_level(level)
    return threshold(1 - float(level), dof) if dof > 0 else math.nan


@lru_cache(maxsize=256)
def threshold(tail: float, dof: float) -> float:
    """The q for which |t| > q has the probability `tail`."""
    q = -NormalDist().inv_cdf(tail / 2)
    if dof == math.inf:
        return q
    # Newton's method on log(tail) against log(q), where even the heaviest tail is nearly straight.
    peak = math.lgamma((dof + 1) / 2) - math.lgamma(dof / 2) - math.log(dof * math.pi) / 2
    for _ in range(50):
        found = two_tails(q, dof)
        density = math.exp(peak - (dof + 1) / 2 * math.log1p(q * q / dof))
        step = math.log(found / tail) * found / (2 * q * density)
        q *= math.exp(step)
        if abs(step) < 1e-7:
            break
    return q
