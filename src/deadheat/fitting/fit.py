"""One model on one split: the part that runs in a worker."""

import math
import sys
import traceback
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

from deadheat.fitting.data import Data
from deadheat.fitting.estimators import Scoring, seeded, takes_a_kernel
from deadheat.fitting.splits import Split


@dataclass(frozen=True, eq=False)
class Fit:
    """`number` is the split's position, from which the model's seeds are drawn."""

    name: str
    model: Any
    scoring: Scoring
    split: Split
    number: int
    seed: int


@dataclass(frozen=True)
class Failure:
    """Returned, not raised: joblib would drop the fits that finished beside it."""

    message: str
    trace: str = ""
    error: Exception | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # Not every exception survives pickling.
        return Failure, (self.message, self.trace)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding them takes milliseconds, so it is done again only after an import."""
    return ThreadpoolController()


def one_thread() -> Any:
    """BLAS and OpenMP round differently with more threads, and a worker's share of them varies."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


def fit_and_score(index: int, fit: Fit, data: Data) -> tuple[int, float | Failure]:
    stage = "fitting"
    try:
        with one_thread():
            model = seeded(fit.model, fit.seed, fit.number)
            columns = fit.split.train if takes_a_kernel(model) else None
            model.fit(*data.rows(fit.split.train, columns))
            stage = "scoring"
            score = float(fit.scoring(model, *data.rows(fit.split.test, columns)))
    except Exception as error:
        message = f"{stage} raised {type(error).__name__}: {' '.join(str(error).split())}"
        return index, Failure(message, traceback.format_exc(), error)
    if not math.isfinite(score):
        return index, Failure(f"its {fit.scoring.name} is {score}. Does the test set lack a class?")
    return index, score
