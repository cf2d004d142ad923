"""The one input model: scores of algorithms on problems."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np

from deadheat.kernels.arrays import Cells, Floats, Ints
from deadheat.model.caveat import Caveat
from deadheat.model.errors import InputError, option
from deadheat.model.text import counted, listing

if TYPE_CHECKING:
    import pandas as pd

Design = Literal["runs", "folds", "single"]


@dataclass(frozen=True)
class Labels:
    """A column of text, as its distinct names and a code for each row."""

    names: tuple[str, ...]
    codes: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Labels":
        code = {name: index for index, name in enumerate(dict.fromkeys(texts))}
        return cls(tuple(code), np.fromiter(map(code.__getitem__, texts), np.int64, len(texts)))

    def texts(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]


@dataclass(frozen=True)
class Folding:
    """What is known of a cross-validation beyond its labels.

    `test_size` is a test set's share of the rows in a split; `test` is the test it was made for.
    """

    test_size: float | None = None
    test: str | None = None


@dataclass(frozen=True)
class Records:
    """One row a score, as a reader understood it and not yet validated.

    `better`, `metric` and `folding` hold what the source itself says.
    """

    source: str
    labels: dict[str, Sequence[str]]
    scores: Floats
    place: Callable[[int], str]
    notes: tuple[str, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    unused: dict[str, Sequence[str]] = field(default_factory=dict)
    better: str | None = None
    metric: str | None = None
    folding: Folding = Folding()


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Scores of algorithms on problems, validated and immutable. Made by `deadheat.read`.

    Attributes
    ----------
    algorithms, problems : tuple of str
        In order of first appearance.
    better : {"lower", "higher"} or None
        None if it has not been said yet.
    design : {"runs", "folds", "single"}
        Independent runs, cross-validation folds, or one value a cell.
    notes : tuple of str
        How the source was read: its layout, and which columns were used or left out.

    Examples
    --------
    >>> import deadheat as dh
    >>> dh.read({"A": {"f1": [1, 2, 3]}, "B": {"f1": [4, 5]}}, better="lower")
    <Results: 2 algorithms, 1 problem, 2 to 3 runs each; lower is better>
    """

    better: str | None
    notes: tuple[str, ...]
    _source: str
    _labels: dict[str, Labels]
    _scores: Floats
    _caveats: tuple[Caveat, ...]
    _metric: str | None
    _folding: Folding
    _sizes: Ints = field(init=False)

    def __post_init__(self) -> None:
        if self.better not in (None, "lower", "higher"):
            raise InputError(f"better must be 'lower' or 'higher', not {self.better!r}.")
        shape = len(self.problems), len(self.algorithms)
        sizes = np.bincount(self._cell_of_row(), minlength=shape[0] * shape[1]).reshape(shape)
        object.__setattr__(self, "_sizes", sizes)
        self._scores.setflags(write=False)

    @property
    def algorithms(self) -> tuple[str, ...]:
        return self._labels["algorithm"].names

    @property
    def problems(self) -> tuple[str, ...]:
        return self._labels["problem"].names

    @property
    def design(self) -> Design:
        if self._sizes.max() == 1:
            return "single"
        return "folds" if "fold" in self._labels else "runs"

    def to_frame(self) -> "pd.DataFrame":
        """The scores in long form, in the order they were read.

        Returns
        -------
        pandas.DataFrame
            Columns algorithm, problem, run and score, with fold before score if there are folds.
            Labels are text.

        Examples
        --------
        >>> import deadheat as dh
        >>> dh.read({"A": {"f1": [0.5, 0.25]}}).to_frame()
          algorithm problem run  score
        0         A      f1   1   0.50
        1         A      f1   2   0.25
        """
        import pandas as pd

        columns = {role: labels.texts() for role, labels in self._labels.items()}
        return pd.DataFrame({**columns, "score": self._scores.copy()})

    def __repr__(self) -> str:
        direction = f"; {self.better} is better" if self.better else ""
        return f"<Results: {self._summary()}{direction}>"

    def _summary(self) -> str:
        fewest, most = int(self._sizes[self._sizes > 0].min()), int(self._sizes.max())
        each = counted(most, {"runs": "run", "folds": "fold", "single": "value"}[self.design])
        return (
            f"{counted(len(self.algorithms), 'algorithm')}, "
            f"{counted(len(self.problems), 'problem')}, "
            f"{'' if fewest == most else f'{fewest} to '}{each} each"
        )

    def _cell_of_row(self) -> Ints:
        labels = self._labels
        return labels["problem"].codes * len(self.algorithms) + labels["algorithm"].codes

    def _cells(self, problems: Sequence[int], algorithms: Sequence[int]) -> Cells:
        """The runs in their own order, with problems and algorithms in the orders given."""
        row = np.argsort(problems)[self._labels["problem"].codes]
        column = np.argsort(algorithms)[self._labels["algorithm"].codes]
        order = np.argsort(row * len(algorithms) + column, kind="stable")
        return Cells(self._scores[order], self._sizes[np.ix_(problems, algorithms)])

    def _holes(self) -> str:
        """Which algorithms lack which problems, or '' if none does."""
        gaps = [
            f"{name!r} has no score on "
            + listing([repr(self.problems[row]) for row in np.flatnonzero(sizes == 0)], most=3)
            for name, sizes in zip(self.algorithms, self._sizes.T, strict=True)
            if not sizes.all()
        ]
        more = [f"{len(gaps) - 4} more algorithms lack problems"] if len(gaps) > 4 else []
        return "; ".join(gaps[:4] + more)


def validated(records: Records, better: str | None) -> Results:
    """Results from records that have a number in every score and no key twice."""
    if better is not None and records.better not in (None, better):
        raise InputError(
            f"{records.source}: {records.better} scores are better here, not {better!r}. "
            f"Leave out {option('better')}."
        )
    labels = {role: Labels.of(texts) for role, texts in records.labels.items()}

    def key(row: int) -> str:
        return ", ".join(f"{role} {texts[row]!r}" for role, texts in records.labels.items())

    missing = np.flatnonzero(np.isnan(records.scores)).tolist()
    if missing:
        also = ""
        if len(missing) > 1:
            also = f" In all {len(missing):,} are missing, the next at {records.place(missing[1])}."
        raise InputError(
            f"{records.place(missing[0])}: there is no score for {key(missing[0])}.{also} "
            "Fill it in or, if the run failed, choose a policy: write inf (-inf when higher is "
            "better) to count it as the worst, write a stand-in number, or delete the run to "
            "drop it, which flatters the algorithm that fails."
        )

    order = np.lexsort([column.codes for column in labels.values()])
    same = np.logical_and.reduce([np.diff(column.codes[order]) == 0 for column in labels.values()])
    if same.any():
        at = np.flatnonzero(same)[np.argmin(order[1:][same])]
        first, second = int(order[at]), int(order[at + 1])
        apart = [repr(name) for name, c in records.unused.items() if c[first] != c[second]]
        remedy = "Remove the repeat, or give each run its own label in a column named 'run'."
        if apart:
            remedy = (
                f"The rows differ in {listing(apart)}. If that marks a problem or a run, say so "
                f"with {option('problem')} or {option('run')}; otherwise keep one of its values."
            )
        raise InputError(
            f"{records.place(second)}: {key(second)} is a duplicate of {records.place(first)}. "
            + remedy
        )
    return Results(
        better or records.better,
        records.notes,
        records.source,
        labels,
        records.scores,
        records.caveats,
        records.metric,
        records.folding,
    )
