"""From Results to Findings."""

import numpy as np

from deadheat.analysis import folds
from deadheat.analysis.across_problems import across_problems
from deadheat.analysis.failures import resolve
from deadheat.analysis.one_problem import one_problem
from deadheat.analysis.rank import rank
from deadheat.analysis.settings import Settings, Verdict
from deadheat.kernels.cliques import groups
from deadheat.methods.schemes import SCHEMES
from deadheat.model.findings import Findings, Pair
from deadheat.model.ranking import Ranking
from deadheat.model.results import Results


def compare(results: Results, settings: Settings) -> Findings:
    settings.check_control(results.algorithms, results._source)
    results, failures = resolve(results, settings.policy, settings.allows_holes)
    on_folds = folds.are_tested(results, settings)
    ranking = rank(
        results,
        failures,
        settings.ranking,
        settings.two_sample_test,
        settings.ranking_alpha,
        settings.floor,
    )
    if on_folds:
        verdict = folds.one_data_set(results, ranking, settings)
    elif len(results.problems) == 1:
        verdict = one_problem(ranking, settings)
    else:
        verdict = across_problems(ranking, settings)
    return findings(results, ranking, verdict, settings)


def findings(results: Results, ranking: Ranking, verdict: Verdict, settings: Settings) -> Findings:
    losses = ranking._losses
    algorithms = tuple(losses.algorithms[index] for index in verdict.order)
    return Findings(
        better=losses.better,
        alpha=settings.alpha,
        control=settings.control,
        floor=losses.floor,
        design=results.design,
        data_summary=folds.summary(results) if verdict.scores else results._summary(),
        algorithms=algorithms,
        ranking=ranking,
        ranking_title=_title(ranking),
        omnibus=verdict.omnibus,
        posthoc=verdict.posthoc,
        groups=_groups(algorithms, verdict.posthoc.pairs),
        caveats=(*verdict.caveats, *ranking.caveats),
        metric=results._metric or ("score" if verdict.scores else None),
        scores=verdict.scores,
        basis=verdict.basis,
    )


def _title(ranking: Ranking) -> str:
    title, decisions = SCHEMES[ranking.method].title, ranking._decisions
    return f"{title} ({decisions.title}, alpha = {decisions.alpha:g})" if decisions else title


def _groups(algorithms: tuple[str, ...], pairs: tuple[Pair, ...]) -> tuple[tuple[str, ...], ...]:
    """A pair that was not tested is never in a group."""
    position = {name: index for index, name in enumerate(algorithms)}
    alike = np.zeros((len(algorithms), len(algorithms)), dtype=bool)
    for pair in pairs:
        alike[position[pair.a], position[pair.b]] = not pair.reject_null
    return tuple(tuple(algorithms[index] for index in group) for group in groups(alike | alike.T))
