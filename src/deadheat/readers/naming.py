"""Naming tables after their files, sheets and folders."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PurePosixPath

from deadheat.readers import formats
from deadheat.readers.table import Table


def table_names(tables: Sequence[Table]) -> list[str]:
    """A name for each: whichever of its file, its sheet or its folders tells them apart."""
    origins = [[_stem(part) for part in table.origin] or ["data"] for table in tables]
    files = [origin[-1 - _is_sheet(table)] for origin, table in zip(origins, tables, strict=True)]
    for names in (files, [origin[-1] for origin in origins]):
        if len(set(names)) == len(names):
            return _without_common_ending(names)
    shared = _shared(origins)
    tails = [origin[shared:] or origin[-1:] for origin in origins]
    ending = _shared([tail[:0:-1] for tail in tails])
    return ["/".join(tail[: len(tail) - ending]) for tail in tails]


def names_within_folders(tables: Sequence[Table]) -> list[tuple[str, str]]:
    """Each one's own name, and that of the folder or workbook that holds it."""
    origins = [["data", *map(_stem, table.origin)] for table in tables]
    return [(origin[-1], origin[-2]) for origin in origins]


def _shared(lists: Sequence[list[str]]) -> int:
    """How many items they all start with."""
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def _is_sheet(table: Table) -> bool:
    return len(table.origin) > 1 and Path(table.origin[-2]).suffix.lower() in formats.WORKBOOKS


def _stem(name: str) -> str:
    path = PurePosixPath(name)
    return path.stem if path.suffix.lower() in formats.KNOWN else name


def _without_common_ending(names: list[str]) -> list[str]:
    """HC2_accuracy and PF_accuracy are HC2 and PF."""
    words = [name.split("_") for name in names]
    shared = _shared([parts[:0:-1] for parts in words]) if len(names) > 1 else 0
    short = ["_".join(parts[: len(parts) - shared]) for parts in words]
    return short if all(short) else names
