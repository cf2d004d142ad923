"""The permutation distribution of Friedman's statistic, conditional on each problem's ties."""

import math
from itertools import permutations
from typing import Any

import numpy as np

from deadheat.kernels.arrays import Floats, Ints

# Counting stops for simulation once this many sums of ranks would be formed.
MOST_SUMS = 3_000_000
MOST_COUNTED_ALGORITHMS = 7
DRAWS = 100_000


def chance_of_agreement(ranks: Floats) -> float:
    """That every problem falls in the order of the first, whose ties they all have."""
    _, ties = np.unique(ranks[0], return_counts=True)
    same_order = math.prod(map(math.factorial, ties.tolist())) / math.factorial(ranks.shape[1])
    return same_order ** (len(ranks) - 1)


def p_value(ranks: Floats, seed: int) -> tuple[float, bool]:
    """And whether it was counted exactly."""
    doubled = np.rint(2 * ranks - (ranks.shape[1] + 1)).astype(int)
    doubled = doubled[doubled.any(axis=1)]
    observed = int((doubled.sum(axis=0) ** 2).sum())
    if not observed:
        return 1.0, True
    if (doubled == doubled[0]).all():
        return chance_of_agreement(doubled.astype(float)), True
    # Sorted, so that the names of problems and algorithms cannot change the draws.
    rows = np.sort(doubled, axis=1)
    rows = rows[np.lexsort(rows.T)]
    exact = _count(rows, observed) if rows.shape[1] <= MOST_COUNTED_ALGORITHMS else None
    return (_simulate(rows, observed, seed), False) if exact is None else (exact, True)


def _count(rows: Ints, observed: int) -> float | None:
    """The statistic ignores which algorithm has which sum, so sorted sums are the whole state."""
    k, work = rows.shape[1], 0
    sums = rows[:1]
    chance: Any = np.ones(1)
    for row in rows[1:]:
        orders = np.array(sorted(set(permutations(row.tolist()))))
        if (work := work + len(sums) * len(orders)) > MOST_SUMS:
            return None
        sums = np.sort((sums[:, None] + orders).reshape(-1, k), axis=1)
        shifted = (sums - sums.min()).T[1:]
        keys = np.ravel_multi_index(tuple(shifted), (shifted.max() + 1,) * (k - 1))
        _, firsts, state = np.unique(keys, return_index=True, return_inverse=True)
        sums, chance = (
            sums[firsts],
            np.bincount(state, np.repeat(chance, len(orders)) / len(orders)),
        )
    return min(1.0, float(chance[(sums**2).sum(axis=1) >= observed].sum()))


def _simulate(rows: Ints, observed: int, seed: int) -> float:
    rng, extreme = np.random.default_rng(seed), 0
    batch = max(1, 2**20 // rows.size)
    for start in range(0, DRAWS, batch):
        shuffled = rng.permuted(np.tile(rows, (min(batch, DRAWS - start), 1, 1)), axis=2)
        extreme += int(((shuffled.sum(axis=1) ** 2).sum(axis=1) >= observed).sum())
    return (extreme + 1) / (DRAWS + 1)
