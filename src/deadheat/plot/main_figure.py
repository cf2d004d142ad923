"""The one figure that sums up a comparison."""

from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deadheat.model.findings import Findings
from deadheat.plot import critical_difference, differences


def draw(
    found: Findings, ax: Axes | None = None, new_figure: Callable[..., Figure] | None = None
) -> Figure:
    sheet = differences.lay_out(found) if found.scores else critical_difference.lay_out(found)
    return sheet.render(ax, new_figure)
