"""A drawing measured in points, which knows its own size before any figure exists."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

INK, STEM, ACCENT = "#1a1a1a", "#8c8c8c", "#0072b2"
NAME_SIZE, SMALL_SIZE, LINE_HEIGHT = 10.0, 8.5, 12.0
MARGIN = 8.0
POINTS_PER_INCH = 72
# Hinting makes small text on a screen a little wider than its outline.
HINTING_ALLOWANCE = 1.04


def text_width(text: str, size: float, weight: Any = "normal") -> float:
    font = FontProperties(size=size, weight=weight)
    width, _, _ = text_to_path.get_text_width_height_descent(text, font, ismath=False)
    return width * HINTING_ALLOWANCE


class Sheet:
    """Lines and single lines of text, with y running downwards."""

    def __init__(self) -> None:
        self._lines: list[tuple[Sequence[float], Sequence[float], dict[str, Any]]] = []
        self._texts: list[tuple[float, float, str, float, dict[str, Any]]] = []
        self.left = self.right = self.top = self.bottom = 0.0

    def line(self, xs: Sequence[float], ys: Sequence[float], **style: Any) -> None:
        self._lines.append((xs, ys, style))
        self._cover(xs, ys)

    def text(self, x: float, y: float, text: str, size: float, align: str, **style: Any) -> None:
        self._texts.append((x, y, text, size, {"ha": align, **style}))
        width = text_width(text, size, style.get("weight", "normal"))
        start = x - width * {"left": 0, "center": 0.5, "right": 1}[align]
        self._cover([start, start + width], [y - 0.6 * size, y + 0.6 * size])

    def caption(self, sentences: Sequence[str], top: float) -> None:
        """Centred under what is there, and no wider."""
        left, right = self.left, self.right
        characters = int((right - left) / (0.55 * SMALL_SIZE))
        lines = [line for sentence in sentences for line in textwrap.wrap(sentence, characters)]
        for index, line in enumerate(lines):
            y = top + index * 11.5
            self.text((left + right) / 2, y, line, SMALL_SIZE, "center", color="#444")

    def _cover(self, xs: Sequence[float], ys: Sequence[float]) -> None:
        self.left, self.right = min(self.left, *xs), max(self.right, *xs)
        self.top, self.bottom = min(self.top, *ys), max(self.bottom, *ys)

    def render(self, ax: Axes | None, new_figure: Callable[..., Figure] | None) -> Figure:
        """Draw on `ax`, scaled to fit, or else on a new figure (pyplot's unless one is given)."""
        width, height = self.right - self.left + 2 * MARGIN, self.bottom - self.top + 2 * MARGIN
        if ax is None:
            if new_figure is None:
                from matplotlib import pyplot

                new_figure = pyplot.figure
            inches = width / POINTS_PER_INCH, height / POINTS_PER_INCH
            ax = new_figure(figsize=inches, layout="none").add_axes((0, 0, 1, 1))
        figure = ax.figure.figure
        room = ax.get_window_extent()
        scale = min(room.width / width, room.height / height) * POINTS_PER_INCH / figure.dpi

        for xs, ys, style in self._lines:
            sizes = {key: style[key] * scale for key in ("linewidth", "ms") if key in style}
            ax.plot(xs, ys, **(style | sizes))
        for x, y, text, size, style in self._texts:
            # Users' names are never read as mathematics or LaTeX.
            literal: dict[str, Any] = {"parse_math": False, "usetex": False}
            baseline = y + 0.35 * size
            ax.text(x, baseline, text, size=size * scale, va="baseline", **literal, **style)
        ax.set_xlim(self.left - MARGIN, self.right + MARGIN)
        ax.set_ylim(self.bottom + MARGIN, self.top - MARGIN)
        ax.set_aspect("equal")
        ax.set_axis_off()
        return figure
