"""Tests of pairs of algorithms across problems, and adjustments for their number."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from deadheat.kernels import adjust, normal_range, paired
from deadheat.kernels.arrays import Floats, Ints
from deadheat.kernels.centres import Centres, differences, exact_mean
from deadheat.kernels.significance import Precision


@dataclass(frozen=True)
class Table:
    """Ranks and summary scores, problems by algorithms. Lower is better in both."""

    ranks: Floats
    centres: Centres


@dataclass(frozen=True)
class Evidence:
    """For each pair: `lead` is positive if the first is ahead; `difference` is first - second."""

    statistic: Floats
    p_value: Floats
    lead: Floats
    difference: Floats
    precision: Precision = Precision.EXACT


@dataclass(frozen=True)
class Posthoc:
    """A test with a `critical_difference` covers all pairs at once and needs no adjustment.

    A `paired` test looks at the two algorithms alone; one `on_scores` uses more than their ranks.
    """

    name: str
    title: str
    test: Callable[[Table, Ints, Ints], Evidence]
    critical_difference: Callable[[Floats, float], float] | None = None
    paired: bool = False
    on_scores: bool = False


def _rank_gaps(ranks: Floats, first: Ints, second: Ints) -> Floats:
    totals = ranks.sum(axis=0)
    return np.asarray((totals[first] - totals[second]) / len(ranks))


def _standard_error(ranks: Floats) -> float:
    problems, k = ranks.shape
    return math.sqrt(k * (k + 1) / (6 * problems))


def _nemenyi(table: Table, first: Ints, second: Ints) -> Evidence:
    gap = _rank_gaps(table.ranks, first, second)
    q = math.sqrt(2) * np.abs(gap) / _standard_error(table.ranks)
    return Evidence(q, normal_range.tail(q, table.ranks.shape[1]), -gap, gap)


def _nemenyi_critical_difference(ranks: Floats, alpha: float) -> float:
    q = normal_range.critical_value(alpha, ranks.shape[1])
    return q / math.sqrt(2) * _standard_error(ranks)


def _mean_ranks(table: Table, first: Ints, second: Ints) -> Evidence:
    from scipy.special import ndtr

    gap = _rank_gaps(table.ranks, first, second)
    z = gap / _standard_error(table.ranks)
    return Evidence(z, 2 * ndtr(-np.abs(z)), -gap, gap)


def _sign(table: Table, first: Ints, second: Ints) -> Evidence:
    ahead = (table.ranks[:, :, None] < table.ranks[:, None, :]).sum(axis=0)
    wins, losses = ahead[first, second], ahead[second, first]
    p_value = np.array(list(map(paired.sign_test, wins.tolist(), losses.tolist())))
    gap = _rank_gaps(table.ranks, first, second)
    return Evidence(wins.astype(float), p_value, (wins - losses).astype(float), gap)


def _wilcoxon(table: Table, first: Ints, second: Ints) -> Evidence:
    # Halved, so that the difference of two finite scores is finite.
    columns = table.centres.map(lambda values: values.T / 2)
    rows, worst = [], Precision.EXACT
    for a, b in zip(first.tolist(), second.tolist(), strict=True):
        halves = differences(columns.row(a), columns.row(b))
        ranks = paired.signed_ranks(halves)
        statistic, p_value, precision = paired.signed_rank_test(ranks)
        middle = np.sort(halves.value)[[(len(halves.value) - 1) // 2, len(halves.value) // 2]]
        rows.append((statistic, p_value, -ranks.sum(), 2 * exact_mean(middle.tolist())))
        worst = max(worst, precision)
    statistics, p_values, leads, medians = np.array(rows).T
    return Evidence(statistics, p_values, leads, medians, worst)


POSTHOC_TESTS = {
    test.name: test
    for test in (
        Posthoc("nemenyi", "Nemenyi test", _nemenyi, _nemenyi_critical_difference),
        Posthoc("mean-ranks", "mean-rank z test", _mean_ranks),
        Posthoc("wilcoxon", "Wilcoxon signed-rank test", _wilcoxon, paired=True, on_scores=True),
        Posthoc("sign", "sign test", _sign, paired=True),
    )
}


@dataclass(frozen=True)
class Adjustment:
    name: str
    title: str
    adjust: Callable[[Floats], Floats]


ADJUSTMENTS = {
    adjustment.name: adjustment
    for adjustment in (
        Adjustment("holm", "Holm", adjust.holm),
        Adjustment("bonferroni", "Bonferroni", adjust.bonferroni),
    )
}
