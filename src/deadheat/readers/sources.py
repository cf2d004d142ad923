"""Any source to Results."""

import os
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from deadheat.model.errors import InputError
from deadheat.model.results import Records, Results, validated
from deadheat.model.text import listing
from deadheat.readers import delimited, layouts, nested, search


def read(
    source: object, better: str | None, columns: Mapping[str, object], encoding: str | None
) -> Results:
    chosen = {role: str(name) for role, name in columns.items() if name is not None}
    if search.is_search(source):
        return validated(search.read_search(source, chosen.get("score")), better)
    if isinstance(source, Mapping) and search.has_split_scores(source):
        return validated(search.read_records(search.as_table(source), chosen.get("score")), better)
    if isinstance(source, (Results, Mapping)) and chosen:
        raise InputError(f"{listing(list(chosen))}: only a file or a data frame has columns.")
    if isinstance(source, Results):
        return _with_direction(source, better)
    if isinstance(source, Mapping):
        return validated(nested.read_records(source), better)
    if isinstance(source, (str, os.PathLike)):
        source = [source]
    if not isinstance(source, (list, tuple)):
        from deadheat.readers import frames

        return validated(layouts.read_records(frames.read_table(source), chosen), better)
    if not source or not all(isinstance(path, (str, os.PathLike)) for path in source):
        raise InputError(
            "A list must hold one or more paths of CSV files. Give scores as a data frame, or as "
            "a dict of the form {algorithm: {problem: [runs]}}."
        )
    tables = (delimited.read_table(Path(path), encoding) for path in source)
    return validated(_joined([layouts.read_records(table, chosen) for table in tables]), better)


def _with_direction(results: Results, better: str | None) -> Results:
    if better is None or better == results.better:
        return results
    if results.better is not None:
        raise InputError(
            f"These results were read with better={results.better!r}, not {better!r}. "
            "Leave it out, or read them again."
        )
    return replace(results, better=better)


def _joined(parts: Sequence[Records]) -> Records:
    if len(parts) == 1:
        return parts[0]
    for part in parts:
        if part.labels.keys() != parts[0].labels.keys():
            raise InputError(
                f"Only one of {parts[0].source} and {part.source} has a fold column. "
                "Compare folds and independent runs separately."
            )
    starts = [0, *accumulate(len(part.scores) for part in parts)]

    def place(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return parts[index].place(row - starts[index])

    return Records(
        listing([part.source for part in parts], most=3),
        {role: list(chain(*(part.labels[role] for part in parts))) for role in parts[0].labels},
        np.concatenate([part.scores for part in parts]),
        place,
        tuple(chain(*(part.notes for part in parts))),
        tuple(dict.fromkeys(chain(*(part.caveats for part in parts)))),
    )
