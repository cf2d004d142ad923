"""Several problems: an omnibus test, then the pairs."""

import math
from dataclasses import dataclass

import numpy as np

from deadheat.analysis.pairs import decided_pairs, pairs_to_test
from deadheat.analysis.settings import Settings, Verdict
from deadheat.kernels.arrays import Bools, Floats, Ints
from deadheat.kernels.centres import Centres
from deadheat.kernels.significance import Precision, below
from deadheat.methods.omnibus import OMNIBUS_TESTS
from deadheat.methods.posthoc import ADJUSTMENTS, POSTHOC_TESTS, Evidence, Posthoc, Table
from deadheat.methods.schemes import SCHEMES
from deadheat.model.caveat import Caveat
from deadheat.model.errors import option
from deadheat.model.findings import Pair, PairTests
from deadheat.model.outcome import TestResult
from deadheat.model.ranking import Ranking
from deadheat.model.text import counted, printable

# The search for the number of problems that a design needs stops here.
MAX_SUGGESTED_PROBLEMS = 200


@dataclass(frozen=True)
class _Outcome:
    omnibus: TestResult
    evidence: Evidence
    adjusted: Floats
    rejected: Bools

    def p_values(self) -> tuple[Floats, Floats, Floats]:
        return self.evidence.statistic, self.evidence.p_value, self.adjusted


def across_problems(ranking: Ranking, settings: Settings) -> Verdict:
    losses, order = ranking._losses, ranking._order
    posthoc = _choose_posthoc(ranking, settings)
    control = None
    if settings.control is not None and not posthoc.critical_difference:
        control = losses.algorithms.index(settings.control)
    table = Table(ranking._ranks, ranking._centres)
    first, second = pairs_to_test(order, control)
    outcome = _run(table, first, second, posthoc, settings)
    against_ranks = outcome.rejected & (outcome.evidence.lead < 0)
    if len(order) == 2 and against_ranks[0]:
        order, first, second = order[::-1], second, first
        outcome = _run(table, first, second, posthoc, settings)

    evidence = outcome.evidence
    difference = evidence.difference * (losses.sign if posthoc.on_scores else 1)
    pairs = decided_pairs(
        losses.algorithms, first, second, outcome.rejected, evidence.lead, difference
    )
    adjust = None if posthoc.critical_difference or len(order) == 2 else settings.adjust
    correction = f" with {ADJUSTMENTS[adjust].title}'s correction" if adjust else ""
    centre = SCHEMES[ranking.method].centre_name
    tests = PairTests(
        method=posthoc.name,
        title=_title(posthoc, evidence) + correction,
        adjust=adjust,
        difference_of=f"{centre} score, median over problems" if posthoc.on_scores else "mean rank",
        pairs=pairs,
        compute_p_values=outcome.p_values,
        critical_difference=(
            posthoc.critical_difference(table.ranks, settings.alpha)
            if posthoc.critical_difference
            else None
        ),
    )
    found = [
        *_too_few_problems(table, outcome, control is not None, posthoc, settings),
        *_no_spread(outcome.omnibus),
        *_ranks_disagree(pairs, ranking.mean_ranks),
    ]
    return Verdict(order, outcome.omnibus, tests, found)


def _choose_posthoc(ranking: Ranking, settings: Settings) -> Posthoc:
    chosen = None if settings.posthoc is None else POSTHOC_TESTS[settings.posthoc]
    if len(ranking.algorithms) > 2:
        return chosen or POSTHOC_TESTS["nemenyi" if settings.control is None else "mean-ranks"]
    if chosen and chosen.paired:
        return chosen
    # Two DSC ranks differ by 0 or 1, and on those the signed-rank test is the sign test.
    return POSTHOC_TESTS["sign" if ranking._decisions else "wilcoxon"]


def _title(posthoc: Posthoc, evidence: Evidence) -> str:
    if not posthoc.paired:
        return posthoc.title
    exact = evidence.precision is Precision.EXACT
    return f"{posthoc.title} ({'exact' if exact else 'asymptotic limit form'})"


def _run(table: Table, first: Ints, second: Ints, posthoc: Posthoc, settings: Settings) -> _Outcome:
    evidence = posthoc.test(table, first, second)
    adjusted = evidence.p_value
    if not posthoc.critical_difference:
        adjusted = ADJUSTMENTS[settings.adjust].adjust(adjusted)
    if table.ranks.shape[1] == 2:
        name = _title(posthoc, evidence)
        statistic, p_value = float(evidence.statistic[0]), float(adjusted[0])
    else:
        test = OMNIBUS_TESTS[settings.omnibus]
        name = test.title + ("" if settings.tie_correction else " without tie correction")
        statistic, p_value = test.test(table.ranks, settings.tie_correction)
    reject = bool(below(p_value, settings.alpha))
    said = "The algorithms differ." if reject else "The algorithms are not shown to differ."
    omnibus = TestResult(statistic, p_value, reject, settings.alpha, name, said)
    return _Outcome(omnibus, evidence, adjusted, below(adjusted, settings.alpha) & reject)


def _too_few_problems(
    table: Table, outcome: _Outcome, has_control: bool, posthoc: Posthoc, settings: Settings
) -> list[Caveat]:
    problems, k = table.ranks.shape
    first, second = pairs_to_test(list(range(k)), 0 if has_control else None)

    def can_reject(rows: int) -> bool:
        """Whether anything would be found if every problem gave the same strict order."""
        ranks = np.tile(np.arange(1.0, k + 1), (rows, 1))
        clearest = Table(ranks, Centres(ranks, np.zeros_like(ranks)))
        return bool(_run(clearest, first, second, posthoc, settings).rejected.any())

    if outcome.rejected.any() or can_reject(min(problems, MAX_SUGGESTED_PROBLEMS)):
        return []
    needed = next(filter(can_reject, range(problems + 1, MAX_SUGGESTED_PROBLEMS)), None)
    message = (
        f"With {k} algorithms on only {counted(problems, 'problem')}, no pair could be shown to "
        f"differ at alpha = {settings.alpha:g} even if every problem gave the same order. "
        + (f"Use at least {needed} problems." if needed else "Use more problems.")
    )
    return [Caveat("cannot_reject", message)]


def _no_spread(omnibus: TestResult) -> list[Caveat]:
    if math.isfinite(omnibus.statistic):
        return []
    message = (
        "Every problem gives the same ranks, so the F statistic is infinite. The p-value is the "
        f"exact chance of such agreement. For a finite statistic use "
        f"{option('omnibus', 'friedman')}."
    )
    return [Caveat("zero_variance", message)]


def _ranks_disagree(pairs: tuple[Pair, ...], mean_ranks: dict[str, float]) -> list[Caveat]:
    for pair in pairs:
        loser = pair.b if pair.winner == pair.a else pair.a
        if pair.winner is not None and mean_ranks[pair.winner] > mean_ranks[loser]:
            message = printable(
                f"The paired test finds {pair.winner} better than {loser}, which has the better "
                "mean rank: the two weigh the problems differently. Report both."
            )
            return [Caveat("ranks_disagree", message)]
    return []
