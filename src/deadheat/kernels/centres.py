"""Means and medians that know their rounding error, so that equal ones tie."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

from deadheat.kernels.arrays import Bools, Cells, Floats, Ints

# Relative error of a derived value: reading decimals, one change of units, and the arithmetic.
ROUNDING = 4 * float(np.finfo(float).eps)
# Scores that differ only in their last 8 bits are taken for floating-point noise.
NOISE = 2**8 * float(np.finfo(float).eps)


@dataclass(frozen=True)
class Centres:
    """Values, and how far each may be from its true value through rounding alone.

    `failed` is the share of failed runs, which decides before `value` does: as if each failure
    had one score, beyond any bound. `value` then counts them as 0.
    """

    value: Floats
    error: Floats
    failed: Floats | None = None

    def map(self, change: Callable[[Floats], Floats]) -> "Centres":
        failed = None if self.failed is None else change(self.failed)
        return Centres(change(self.value), change(self.error), failed)

    def row(self, index: int | Ints | Bools) -> "Centres":
        return self.map(lambda values: values[index])

    @property
    def shown(self) -> Floats:
        return self.value if self.failed is None else np.where(self.failed, np.inf, self.value)


def exact_mean(values: list[float]) -> float:
    """The mean from an exactly rounded sum. NaN if both infinities are present."""
    try:
        return math.fsum(values) / len(values)
    except (OverflowError, ValueError):
        infinite = [value for value in values if math.isinf(value)]
        return sum(infinite) if infinite else float(sum(map(Fraction, values)) / len(values))


def means(cells: Cells) -> Centres:
    if cells.has_failures:
        failed = cells.values == np.inf
        counts = np.add.reduceat(failed, cells.edges[:-1], dtype=int).reshape(cells.sizes.shape)
        rest = means(Cells(np.where(failed, 0, cells.values), cells.sizes))
        return Centres(rest.value, rest.error, counts / cells.sizes)
    values, sizes = cells.values.tolist(), cells.sizes.ravel()
    mean = [exact_mean(values[start:stop]) for start, stop in pairwise(cells.edges.tolist())]
    error = np.add.reduceat(rounding_error(cells.values), cells.edges[:-1]) / sizes
    # A single score is given, not derived, so it is compared as it stands.
    error[sizes == 1] = 0
    return Centres(np.reshape(mean, cells.sizes.shape), error.reshape(cells.sizes.shape))


def medians(cells: Cells) -> Centres:
    middles = [np.sort(runs)[(len(runs) - 1) // 2 : len(runs) // 2 + 1] for runs in cells.samples()]
    return means(Cells(np.concatenate(middles), 2 - cells.sizes % 2, cells.has_failures))


def rounding_error(values: Floats) -> Floats:
    return np.where(np.isfinite(values), ROUNDING * np.abs(values), 0)


def differences(first: Centres, second: Centres) -> Centres:
    """First minus second, with 0 where they agree within rounding."""
    with np.errstate(over="ignore", invalid="ignore"):
        value = first.value - second.value
    error = np.maximum(first.error, rounding_error(first.value))
    error += np.maximum(second.error, rounding_error(second.value))
    value[(first.value == second.value) | (np.abs(value) <= error)] = 0
    if first.failed is not None and second.failed is not None:
        gap = first.failed - second.failed
        value = np.where(gap, np.copysign(np.inf, gap), value)
    return Centres(value, error)


def without_noise(values: Floats) -> Floats:
    """Give one value to each chain of values that differ only in their last few bits."""
    distinct, index = np.unique(values, return_inverse=True)
    with np.errstate(over="ignore"):
        gap = np.diff(distinct)
    close = np.isfinite(gap) & (gap <= NOISE * np.abs(distinct[1:]))
    starts = np.concatenate([[True], ~close])
    return np.asarray(distinct[starts][np.cumsum(starts) - 1][index])
