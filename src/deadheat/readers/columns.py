"""Which column of a table holds what."""

import re
from collections import Counter
from collections.abc import Mapping

from deadheat.model.errors import InputError, option, unknown
from deadheat.model.text import listing
from deadheat.readers.table import Table

# For each role, tiers of names. A later tier is tried only if no column has a name of an earlier.
USUAL_NAMES = {
    "algorithm": [
        {"algorithm", "method", "model"},
        {"algo", "alg", "algorithmname", "optimizer", "optimiser", "solver", "classifier", "agent"},
    ],
    "problem": [
        {"problem", "dataset", "function", "task"},
        {"datasetname", "functionid", "fid", "benchmark", "instance", "environment", "env", "game"},
    ],
    "run": [
        {"run"},
        {"seed"},
        {"runid", "repetition", "repeat", "rep", "replicate", "trial", "resample"},
    ],
    "fold": [{"fold"}],
    "score": [{"score", "value", "error", "fitness"}],
}


def plain_name(header: str) -> str:
    return re.sub(r"[\s_.#-]", "", header.casefold())


def is_unnamed(header: str) -> bool:
    """Blank, or what pandas calls a column that was."""
    return not header or bool(re.fullmatch(r"Unnamed: \d+", header))


def is_index(table: Table, column: int) -> bool:
    """Whether a column is a data frame's index, or what saving or resetting one leaves."""
    header = table.header[column]
    return (
        column < table.index_levels
        or (column == 0 and is_unnamed(header))
        or bool(re.fullmatch(r"index|level_\d|__index_level_\d__", header))
    )


def is_usual_name(header: str) -> bool:
    return any(plain_name(header) in names for tiers in USUAL_NAMES.values() for names in tiers)


def check_unique_names(table: Table) -> None:
    for name, count in Counter(filter(None, table.header)).items():
        if count > 1:
            raise InputError(f"{table.source} has two columns named {name!r}. Rename one.")


def find_roles(table: Table, chosen: Mapping[str, str]) -> dict[str, int]:
    """The column of each role that has one: the user's choice, or else by its usual name."""
    check_unique_names(table)
    roles: dict[str, int] = {}
    for role, name in chosen.items():
        column = chosen_column(table, role, name)
        if column in roles.values():
            raise InputError(f"{table.source}: column {name!r} is given two roles. Choose one.")
        roles[role] = column
    for role, tiers in USUAL_NAMES.items():
        for names in tiers if role not in roles else ():
            found = [c for c in unassigned(table, roles) if plain_name(table.header[c]) in names]
            if found:
                roles[role] = only_column(table, role, found)
                break
    return roles


def unassigned(table: Table, roles: Mapping[str, int]) -> list[int]:
    return [column for column in range(len(table.header)) if column not in roles.values()]


def only_column(table: Table, role: str, candidates: list[int], hint: str = "") -> int:
    if len(candidates) > 1:
        names = listing([table.name(column) for column in candidates], joint="or")
        remedy = f"Name it with {option(role)}." if role != "fold" else "Rename one."
        raise InputError(f"{table.source}: the {role} column could be {names}. {remedy}{hint}")
    return candidates[0]


def chosen_column(table: Table, role: str, name: str) -> int:
    if name in table.header:
        return table.header.index(name)
    found = [c for c, header in enumerate(table.header) if plain_name(header) == plain_name(name)]
    if not found:
        known = list(filter(None, table.header))
        raise InputError(f"{table.source}: " + unknown(f"{role} column", name, known))
    return only_column(table, role, found)
