from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from helpers import AWKWARD_NAMES, from_rows
from matplotlib import pyplot

import deadheat as dh

LONG_NAMES = [f"Self-adaptive differential evolution with restarts, variant {i}" for i in range(40)]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def noisy(names, **options):
    rows = np.random.default_rng(0).normal(np.linspace(0, 3, len(names)), size=(30, len(names)))
    return dh.compare(from_rows(rows, names), "lower", **options)


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def marks(figure):
    return [line for line in figure.axes[0].lines if line.get_gid() == "group"]


def with_groups(k, groups):
    found = dh.compare(from_rows([range(k)] * 9), "lower", posthoc="sign")
    return dh.Comparison(replace(found._findings, groups=groups), found.results, found._settings)


def assert_legible(figure, frame):
    figure.canvas.draw()
    boxes = [(text.get_text(), text.get_window_extent()) for text in figure.axes[0].texts]
    for text, box in boxes:
        assert frame.contains(*box.min), text
        assert frame.contains(*box.max), text
    for (one, box), (other, other_box) in combinations(boxes, 2):
        assert not box.overlaps(other_box), (one, other)


@pytest.mark.parametrize("k", [2, 3, 15, 40])
@pytest.mark.parametrize("names", [LONG_NAMES, [str(i) for i in range(40)]], ids=["long", "short"])
@pytest.mark.parametrize("posthoc", ["nemenyi", "wilcoxon"])
def test_nothing_overlaps_or_is_cut_off(k, names, posthoc):
    figure = noisy(names[:k], posthoc=posthoc).plot()
    assert_legible(figure, figure.bbox)


def test_drawing_on_given_axes():
    figure, ax = pyplot.subplots(figsize=(6, 3), dpi=200)
    assert noisy(LONG_NAMES[:5]).plot(ax) is figure
    assert_legible(figure, ax.bbox)


def test_what_the_diagram_states():
    found = noisy(AWKWARD_NAMES, control="NA", posthoc="nemenyi", alpha=0.1)
    figure = found.plot()
    shown = " ".join(texts(figure))
    ranks = [f"{rank:.2f}" for rank in found.ranking.mean_ranks.values()]
    stated = ["N = 30", "alpha = 0.1", "Nemenyi", "better", f"{found.critical_difference:.2f}"]
    assert all(part in shown for part in [*AWKWARD_NAMES, *ranks, *stated])
    assert set(texts(figure)) >= set("12345678")
    assert not any(text.get_parse_math() for text in figure.axes[0].texts)
    bold = [text.get_text() for text in figure.axes[0].texts if text.get_weight() == "bold"]
    assert bold[1].startswith("NA (control)")
    assert len(marks(figure)) == len(found.groups)


def test_a_mark_does_not_take_in_an_algorithm_between_its_members():
    figure = with_groups(3, (("A", "C"),)).plot()
    (mark,) = marks(figure)
    assert (mark.get_linestyle(), len(mark.get_xdata())) == (":", 2)
    assert set(texts(figure)) >= {"A [a]", "B", "C [a]"}


def test_crossing_groups_are_on_two_levels():
    first, second = marks(with_groups(4, (("A", "C"), ("B", "D"))).plot())
    assert first.get_ydata()[0] != second.get_ydata()[0]


def test_a_near_miss_is_told_apart_by_a_letter():
    rows = [(1, 2, 3)] * 100 + [(1, 3, 2)] * 99
    found = dh.compare(from_rows(rows), "lower")
    figure = dh.Comparison(
        replace(found._findings, groups=(("A", "B"),)), found.results, found._settings
    ).plot()
    assert set(texts(figure)) >= {"A [a]", "B [a]", "C"}


@pytest.mark.parametrize(
    ("ending", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89")]
)
def test_saving_twice_gives_the_same_file(cli, tmp_path, ending, start):
    paths = [tmp_path / f"{name}.{ending}" for name in "ab"]
    assert [cli("demo", "--plot", path).exit_code for path in paths] == [0, 0]
    assert paths[0].read_bytes().startswith(start)
    assert paths[0].read_bytes() == paths[1].read_bytes()
