"""What `compare` returns."""

from typing import TYPE_CHECKING, Any

from deadheat.model.caveat import Caveat
from deadheat.model.explanation import Explanation
from deadheat.model.findings import Findings
from deadheat.model.outcome import TestResult
from deadheat.model.ranking import Ranking
from deadheat.model.results import Results
from deadheat.report import terminal, verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Comparison:
    """The findings of a comparison. Print it for the full verdict.

    Examples
    --------
    >>> import deadheat as dh
    >>> found = dh.compare({"A": {"f1": range(10)}, "B": {"f1": range(20, 30)}}, better="lower")
    >>> found.verdict
    'A is better than B on this problem (Anderson-Darling test).'
    """

    def __init__(self, findings: Findings, results: Results) -> None:
        self._findings = findings
        self._results = results

    @property
    def results(self) -> Results:
        """The scores that were compared. `deadheat.compare` takes them, with other options."""
        return self._results

    @property
    def verdict(self) -> str:
        """The outcome in one or two sentences."""
        return verdict.verdict(self._findings)

    @property
    def algorithms(self) -> tuple[str, ...]:
        """The algorithms, best first."""
        return self._findings.algorithms

    @property
    def ranking(self) -> Ranking:
        """The ranks on each problem."""
        return self._findings.ranking

    @property
    def omnibus(self) -> TestResult | None:
        """The test of whether any algorithms differ. None where only pairs are tested."""
        return self._findings.omnibus

    @property
    def critical_difference(self) -> float | None:
        """The gap in mean rank that Nemenyi's test needs. None with other tests."""
        return self._findings.posthoc.critical_difference

    @property
    def groups(self) -> tuple[tuple[str, ...], ...]:
        """The largest sets in which every pair was tested and not shown to differ."""
        return self._findings.groups

    @property
    def caveats(self) -> tuple[Caveat, ...]:
        """Limits on the verdict, each with a ``code`` and a ``message``."""
        return self._findings.caveats

    def explain(self, problem: str | int) -> Explanation:
        """Show why a problem was ranked as it was. See `Ranking.explain`.

        Examples
        --------
        >>> import deadheat as dh
        >>> dh.compare(dh.example()).explain("f01").ranks["Random search"]
        6.0
        """
        return self.ranking.explain(problem)

    def to_dict(self) -> dict[str, Any]:
        """The findings as strict JSON values, as ``deadheat compare --json`` prints them.

        Examples
        --------
        >>> import deadheat as dh
        >>> len(dh.compare(dh.example()).to_dict()["pairs"])
        15
        """
        return self._findings.to_dict()

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw the critical-difference diagram or, for models on one data set, the differences.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Draw here, scaled to fit. By default a new pyplot figure of the right size is made.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> import io
        >>> import deadheat as dh
        >>> dh.compare(dh.example()).plot().savefig(io.BytesIO(), format="pdf")
        """
        from deadheat.plot.main_figure import draw

        return draw(self._findings, ax)

    def __repr__(self) -> str:
        return terminal.render(self._findings)
