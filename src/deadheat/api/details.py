"""What a comparison's further analyses return."""

from typing import TYPE_CHECKING, Any

from deadheat.model.details import Detail, as_json
from deadheat.report import details

if TYPE_CHECKING:
    import pandas as pd


class Details:
    """A further analysis of a `Comparison`. Print it for its tables.

    Examples
    --------
    >>> import deadheat as dh
    >>> dh.compare(dh.example()).per_problem().to_dict()["totals"]["Random search"]["losses"]
    0
    """

    def __init__(self, detail: Detail, rows: str) -> None:
        self._detail, self._rows = detail, rows

    def to_dict(self) -> dict[str, Any]:
        """Everything, as strict JSON values.

        Examples
        --------
        >>> import deadheat as dh
        >>> dh.compare(dh.example()).effects().to_dict()["probability_of"]
        'run'
        """
        return as_json(self._detail)

    def to_frame(self) -> "pd.DataFrame":
        """The main table: one row a cell, a pair, or an algorithm's statistic.

        Examples
        --------
        >>> import deadheat as dh
        >>> len(dh.compare(dh.example()).effects().to_frame())
        15
        """
        import pandas as pd

        return pd.json_normalize(self.to_dict()[self._rows])

    def __repr__(self) -> str:
        return details.render(self._detail)
