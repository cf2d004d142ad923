"""The three classic tests of two classifiers, as ``neural_trees.statistical_tests`` names them."""

from deadheat.api.classic import combined_5x2cv_f_test, mcnemar_test, paired_t_test
from deadheat.model.outcome import TestResult

__all__ = ["TestResult", "combined_5x2cv_f_test", "mcnemar_test", "paired_t_test"]
