"""Tails and quantiles. SciPy is slow to load, so it serves only where the others cannot."""

import math
from functools import lru_cache
from numbers import Real
from statistics import NormalDist

import mpmath

from symlsq.errors import OptionError

# Past this many degrees of freedom mpmath's series give up, and the cube root is good to 1e-6.
_MANY = 20_000


def chi_square_tail(value: float, dof: int) -> float:
    """The probability of a larger chi-square."""
    if dof > _MANY:  # Wilson and Hilferty, 1931
        spread = 2 / (9 * dof)
        return math.erfc(((value / dof) ** (1 / 3) - 1 + spread) / math.sqrt(2 * spread)) / 2
    # Chernoff's bound shows that the tail is no double, where the series would not converge.
    if value > dof and (value - dof - dof * math.log(value / dof)) / 2 > 750:
        return 0.0
    with mpmath.workdps(20):
        return float(mpmath.gammainc(dof / 2, value / 2, regularized=True))


def f_tail(value: float, above: int, below: int) -> float:
    """The probability of a larger ratio of variances, with these degrees of freedom."""
    if above + below <= 1000:  # beyond, flint's series may take minutes
        import flint

        with flint.ctx.workprec(64):
            share = below / (below + above * flint.arb(value))
            tail = share.beta_lower(below / 2, above / 2, regularized=True)
        if tail.rel_accuracy_bits() > 36:
            return float(tail)
    from scipy.special import fdtrc

    return float(fdtrc(above, below, value))


def _two_tails(t: float, dof: float) -> float:
    """The probability of a larger |t| under Student's distribution.

    This is `f_tail` of t², but every report needs it, and only mpmath is sure to be loaded.
    """
    with mpmath.workdps(25):
        share = dof / (dof + mpmath.mpf(t) ** 2)
        return float(mpmath.betainc(dof / 2, 0.5, 0, share, regularized=True))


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
        found = _two_tails(q, dof)
        density = math.exp(peak - (dof + 1) / 2 * math.log1p(q * q / dof))
        step = math.log(found / tail) * found / (2 * q * density)
        q *= math.exp(step)
        if abs(step) < 1e-7:
            break
    return q
