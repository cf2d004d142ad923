"""Estimators that tell what happens to them. Worker processes import this too."""

import os
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class Logged(ClassifierMixin, BaseEstimator):
    """Guesses at random, and adds a line to `log` when a fit is done.

    While the file `log`.fail or `log`.hang holds a number, fits after that many fail or hang.
    """

    def __init__(self, log, skill=0.5, random_state=None):
        self.log, self.skill, self.random_state = log, skill, random_state

    def fit(self, X, y):
        for trouble in ("fail", "hang"):
            limit = Path(f"{self.log}.{trouble}")
            if limit.exists() and len(fits(self.log)) >= int(limit.read_text()):
                time.sleep(120 * (trouble == "hang"))
                raise ArithmeticError("no convergence")
        self.classes_ = np.unique(y)
        with Path(self.log).open("a") as log:
            log.write(f"{os.getpid()}\n")
        return self

    def predict(self, X):
        truth = np.asarray(X)[:, 0].astype(int)
        is_right = np.random.default_rng(self.random_state).random(len(truth)) < self.skill
        return np.where(is_right, truth, 1 - truth)


def fits(log):
    return Path(log).read_text().split() if Path(log).exists() else []


def guessing_data(size=60):
    y = np.arange(size) % 2
    return np.column_stack([y, np.arange(size)]).astype(float), y


class Spy(ClassifierMixin, BaseEstimator):
    """Hands what it is given to `see`."""

    def __init__(self, see):
        self.see = see

    def fit(self, X, y):
        self.see(X)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        self.see(X)
        return np.repeat(self.classes_[:1], X.shape[0] if hasattr(X, "shape") else len(X))


class CountedRows(list):
    """A list that counts how often this process serialises it."""

    sent = 0

    def __reduce__(self):
        CountedRows.sent += 1
        return list, (list(self),)
