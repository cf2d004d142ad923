"""The range of k standard normal values: the studentized range with infinite degrees of freedom.

SciPy takes such tails as one minus the distribution function, which loses small p-values.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from deadheat.kernels.arrays import Floats

STEP = 0.05
# Past this the tail is about 1e-290.
LARGEST_RANGE = 52
# The integrand is negligible further than this from half the range.
OFFSETS = np.arange(-10, 10, STEP)


def tail(ranges: Floats, k: int) -> Floats:
    """P(range >= r), integrating over the largest value."""
    from scipy.special import log_ndtr

    distinct, index = np.unique(ranges, return_inverse=True)
    largest = distinct[:, None] / 2 + OFFSETS
    log_below = log_ndtr(largest)
    density = k * np.exp((k - 1) * log_below - largest**2 / 2) / math.sqrt(2 * math.pi)
    one_is_far = np.minimum(np.exp(log_ndtr(largest - distinct[:, None]) - log_below), 1)
    with np.errstate(divide="ignore"):
        any_is_far = -np.expm1((k - 1) * np.log1p(-one_is_far))
    chance = np.minimum((density * any_is_far).sum(axis=1) * STEP, 1)
    return np.asarray(np.where(distinct == 0, 1, chance)[index])


def critical_value(alpha: float, k: int) -> float:
    """The range that is exceeded with probability alpha."""
    low, high = 0.0, 64.0
    for _ in range(56):
        middle = (low + high) / 2
        low, high = (middle, high) if tail(np.array([middle]), k)[0] > alpha else (low, middle)
    return high


@lru_cache(maxsize=4)
def _log_tail(k: int) -> Callable[[Floats], Floats]:
    from scipy.interpolate import CubicSpline

    ranges = np.arange(0, LARGEST_RANGE + 0.1, 0.02)
    spline = CubicSpline(ranges, np.log(tail(ranges, k)))
    return lambda r: np.where(r < LARGEST_RANGE, spline(np.minimum(r, LARGEST_RANGE)), -np.inf)


def studentized_tail(ranges: Floats, k: int, freedom: int) -> Floats:
    """The same for a range divided by an estimated deviation, integrating over its logarithm."""
    steps = np.linspace(-40 / freedom - 8 / math.sqrt(freedom), 7 / math.sqrt(freedom), 1200)
    half = freedom / 2
    scale = math.log(2 * (steps[1] - steps[0])) + half * math.log(half) - math.lgamma(half)
    chances = []
    for q in ranges.tolist():
        # Centred where the integrand peaks, which for a large range is far below 1.
        u = steps - math.log(math.hypot(1, q / math.sqrt(2 * freedom)))
        log_density = scale + freedom * u - half * np.exp(2 * u)
        chances.append(np.exp(log_density + _log_tail(k)(q * np.exp(u))).sum() if q else 1)
    return np.array(chances, float).clip(max=1)


def studentized_critical_value(alpha: float, k: int, freedom: int) -> float:
    low, high = -20.0, 300.0
    for _ in range(50):
        middle = (low + high) / 2
        is_low = studentized_tail(np.exp([middle]), k, freedom)[0] > alpha
        low, high = (middle, high) if is_low else (low, middle)
    return math.exp(high)
