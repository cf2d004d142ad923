"""Each pair's difference with its interval, one row a pair."""

import math
import textwrap
from collections.abc import Callable

from matplotlib.ticker import MaxNLocator

from deadheat.model.findings import Findings, Pair
from deadheat.model.text import capitalised, p_text, percent, printable
from deadheat.plot.sheet import INK, LINE_HEIGHT, NAME_SIZE, SMALL_SIZE, STEM, Sheet

LENGTH, ROW_GAP, NAME_CHARACTERS = 240.0, 6.0, 44
# With more pairs than this, only those with the best model are drawn.
MOST_PAIRS = 28


def lay_out(found: Findings) -> Sheet:
    sheet, posthoc = Sheet(), found.posthoc
    rows = list(zip(posthoc.pairs, posthoc.p_values, strict=True))
    if len(rows) > MOST_PAIRS and found.control is None:
        rows = [row for row in rows if row[0].a == found.algorithms[0]]
    ticks = _ticks([pair for pair, _ in rows])

    def x(value: float) -> float:
        return min(max((value - ticks[0]) / (ticks[-1] - ticks[0]), 0), 1) * LENGTH

    heading = "adjusted p" if posthoc.adjust else "p"
    sheet.text(LENGTH + 14, -6, heading, SMALL_SIZE, "left", color=INK, style="italic")
    y = ROW_GAP / 2
    for pair, (_, _, adjusted) in rows:
        y = _row(sheet, pair, adjusted, x, y)
    sheet.line([x(0), x(0)], [0, y], color=STEM, linewidth=0.8, linestyle="--", zorder=1)
    sheet.line([0, LENGTH], [y, y], color=INK, linewidth=1)
    for tick in ticks:
        sheet.line([x(tick)] * 2, [y, y + 4], color=INK, linewidth=0.8)
        label = f"{tick:.6g}".replace("-", "\N{MINUS SIGN}")
        sheet.text(x(tick), y + 11, label, SMALL_SIZE, "center", color=INK)
    title = f"difference in {printable(posthoc.difference_of)} ({found.better} is better)"
    sheet.text(LENGTH / 2, y + 25, title, SMALL_SIZE, "center", color=INK)
    sheet.caption(_caption(found, len(rows)), y + 45)
    return sheet


def _ticks(pairs: list[Pair]) -> list[float]:
    ends = [end for pair in pairs for end in (pair.difference, *(pair.interval or ()))]
    finite = [0.0, *filter(math.isfinite, ends)]
    low, high = (min(finite), max(finite)) if any(finite) else (-1, 1)
    return [float(tick) for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)]


def _row(sheet: Sheet, pair: Pair, adjusted: float, x: Callable[[float], float], y: float) -> float:
    a, b = printable(pair.a), "\N{MINUS SIGN} " + printable(pair.b)
    lines = [f"{a} {b}"]
    if len(lines[0]) > NAME_CHARACTERS:
        lines = textwrap.wrap(a, NAME_CHARACTERS) + textwrap.wrap(b, NAME_CHARACTERS)
    middle = y + len(lines) * LINE_HEIGHT / 2
    for index, line in enumerate(lines):
        sheet.text(-12, y + (index + 0.5) * LINE_HEIGHT, line, NAME_SIZE, "right", color=INK)
    sheet.line([0, LENGTH], [middle] * 2, color="#e6e6e6", linewidth=0.6, zorder=0)
    if pair.interval:
        sheet.line(list(map(x, pair.interval)), [middle] * 2, color=INK, linewidth=1.4)
    fill = INK if pair.reject_null else "white"
    dot = {"marker": "o", "ms": 6, "mfc": fill, "mec": INK, "zorder": 3, "gid": "difference"}
    sheet.line([x(pair.difference)], [middle], **dot)
    sheet.text(LENGTH + 14, middle, p_text(adjusted), SMALL_SIZE, "left", color=INK)
    return y + len(lines) * LINE_HEIGHT + ROW_GAP


def _caption(found: Findings, drawn: int) -> list[str]:
    posthoc = found.posthoc
    sentences = [
        f"{found.data_summary}; alpha = {found.alpha:g}.",
        f"{capitalised(posthoc.title)}.",
        "Filled: shown to differ. Open: not shown to differ.",
    ]
    if posthoc.interval_method:
        level = percent(1 - found.alpha)
        sentences.append(
            f"Bars: {level} intervals ({posthoc.interval_method}){posthoc.interval_scope}."
        )
    if drawn < len(posthoc.pairs):
        sentences.append(f"Of {len(posthoc.pairs):,} pairs, those with the best model are drawn.")
    return sentences + found.ranking._failures.sentences()
