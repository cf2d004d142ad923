"""Every model on every split, once."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn.utils.parallel import Parallel, delayed

from deadheat.fitting import estimators, splits
from deadheat.fitting.cache import Cache, allowing_side_effects, identify
from deadheat.fitting.data import Data, named_in_errors
from deadheat.fitting.fit import Failure, Fit, fit_and_score, one_thread
from deadheat.model.errors import InputError
from deadheat.model.progress import progress_bar
from deadheat.model.results import Folding, Records
from deadheat.model.text import counted

Task = tuple[Fit, Data]


@dataclass(frozen=True)
class Running:
    """How the fits are run. None of it changes a score."""

    n_jobs: int | None = None
    cache: str | os.PathLike[str] | None = None
    progress: bool | None = None

    def __post_init__(self) -> None:
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise InputError(
                f"n_jobs must be a number of workers, or -1 for all cores, not {self.n_jobs!r}."
            )
        if not isinstance(self.cache, (str, os.PathLike, type(None))):
            raise InputError(f"cache must be the path of a folder, not {self.cache!r}.")


def cross_validate(
    models: Mapping[str, Any],
    datasets: Sequence[Data],
    scoring: Any,
    plan: splits.Plan,
    running: Running,
) -> Records:
    models = {name: estimators.checked(name, model) for name, model in models.items()}
    scorer = estimators.choose_scoring(scoring, models)
    tasks: list[Task] = []
    for data in datasets:
        with named_in_errors(data.name):
            made = splits.make_splits(
                data, plan, estimators.should_stratify(models, data.y, scorer)
            )
        # Split by split, so that a model that cannot be fitted is met at once.
        tasks += [
            (Fit(name, model, scorer, split, number, plan.seed), data)
            for number, split in enumerate(made)
            for name, model in models.items()
        ]
    scores, reused = _run(tasks, running)
    alone = len(datasets) == 1
    return Records(
        "The cross-validation",
        {
            "algorithm": [fit.name for fit, _ in tasks],
            "problem": [data.name or "data" for _, data in tasks],
            "run": [str(fit.split.run) for fit, _ in tasks],
            "fold": [str(fit.split.fold) for fit, _ in tasks],
        },
        np.array(scores),
        lambda row: _place(*tasks[row]),
        (f"{counted(len(tasks), 'fit')}, {reused:,} of them from the cache.",)
        * bool(running.cache),
        splits.repeated(made) if alone else (),
        better="higher",
        metric=scorer.name,
        folding=Folding(splits.test_size(made) if alone else None),
    )


def _place(fit: Fit, data: Data) -> str:
    where = f"split {fit.number + 1} (run {fit.split.run}, fold {fit.split.fold})"
    return f"Model {fit.name!r} failed on {where}" + f" of {data.name!r}" * bool(data.name)


def _run(tasks: list[Task], running: Running) -> tuple[list[float], int]:
    """The scores, and how many of them came from the cache."""
    with ExitStack() as stack:
        cache, keys, scores = None, [], {}
        if running.cache is not None:
            cache, keys = Cache(Path(running.cache)), _keys(tasks, stack)
            scores = {
                i: score for i, key in enumerate(keys) if (score := cache.get(key)) is not None
            }
        reused, failures = len(scores), dict[int, Failure]()
        advance = stack.enter_context(progress_bar("Fitting", len(tasks), running.progress, reused))
        # Here as well as in each fit, since workers may be threads of this process.
        stack.enter_context(one_thread())

        def unfinished() -> Iterator[Any]:
            for index, task in enumerate(tasks):
                if index not in scores and not failures:
                    yield delayed(fit_and_score)(index, *task)

        # After a failure nothing new starts, and the fits under way finish and are kept.
        parallel = Parallel(running.n_jobs, batch_size=1, return_as="generator_unordered")
        for index, outcome in parallel(unfinished()) if reused < len(tasks) else ():
            if isinstance(outcome, Failure):
                failures[index] = outcome
                continue
            scores[index] = outcome
            if cache:
                cache.put(keys[index], outcome)
            advance(1)
    for index, failure in sorted(failures.items())[:1]:
        error = InputError(f"{_place(*tasks[index])}: {failure.message}")
        if failure.trace and failure.error is None:
            error.add_note(failure.trace)
        raise error from failure.error
    return [scores[index] for index in range(len(tasks))], reused


def _keys(tasks: list[Task], stack: ExitStack) -> list[str]:
    """A key holds all that a score depends on, and not the names of the model or the data set."""
    scorer = tasks[0][0].scoring.scorer
    models = {fit.name: (fit.model, scorer, sklearn, sklearn.get_config()) for fit, _ in tasks}
    of_model = {name: identify(v, f"Model {name!r}, or the scorer,") for name, v in models.items()}
    stack.enter_context(allowing_side_effects([(models[name], of_model[name]) for name in models]))
    of_data = {data: identify((data.X, data.y), "The data") for data in {d for _, d in tasks}}
    of_split = {s: identify((s.train, s.test), "A split") for s in {f.split for f, _ in tasks}}
    parts = [
        (of_model[fit.name], of_data[data], of_split[fit.split], fit.seed, fit.number)
        for fit, data in tasks
    ]
    return [hashlib.sha256(repr(part).encode()).hexdigest() for part in parts]
