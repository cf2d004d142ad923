"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from deadheat.analysis.settings import CHOICES

Command = Callable[..., Any]


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _choice(name: str, text: str, default: str | None = None) -> Callable[[Command], Command]:
    choices = click.Choice(CHOICES[name], case_sensitive=False)
    return click.option(f"--{name}", type=choices, default=default, show_default=True, help=text)


encoding = click.option("--encoding", metavar="NAME", help="The files' encoding, if not UTF-8.")
seed = click.option("--random-state", default=0, show_default=True, help="The seed.")

reading = _together(
    click.argument("files", nargs=-1, required=True, metavar="FILE..."),
    click.option(
        "--better",
        type=click.Choice(["lower", "higher"], case_sensitive=False),
        help="Which scores are better.",
    ),
    *(
        click.option(f"--{role}", metavar="COLUMN", help=f"The column that holds the {role}.")
        for role in ("algorithm", "problem", "run", "score")
    ),
    encoding,
)

pairs = _together(
    _choice("adjust", "The correction for testing several pairs.", "holm"),
    click.option("--control", metavar="NAME", help="Test only this one against the others."),
    click.option("--alpha", default=0.05, show_default=True, help="The significance level."),
)

analysis = _together(
    _choice("ranking", "How to rank on each problem. By default dsc, if the runs allow it."),
    _choice("test", "ad (the default) or ks for runs; the others for folds of one data set."),
    _choice("omnibus", "The test of whether any algorithms differ.", "friedman"),
    _choice("posthoc", "The test of pairs. By default nemenyi, or mean-ranks with a control."),
    pairs,
    click.option("--ranking-alpha", type=float, help="The level on each problem, if not --alpha."),
    click.option(
        "--tie-correction/--no-tie-correction",
        default=True,
        show_default=True,
        help="Correct the omnibus test for tied ranks.",
    ),
    click.option("--floor", type=float, help="Raise scores below this to it (1e-8 on BBOB)."),
    click.option(
        "--test-size", type=float, help="For corrected-t: a test set's share of the rows."
    ),
    click.option(
        "--explain",
        multiple=True,
        metavar="PROBLEM",
        help="Show why this problem was ranked as it was. May be repeated.",
    ),
)

output = _together(
    click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text."),
    click.option(
        "--plot",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Save the figure as .pdf, .svg or .png.",
    ),
)
