"""Long and wide tables to records."""

from collections import Counter
from collections.abc import Mapping, Sequence

from deadheat.model.errors import InputError, option
from deadheat.model.results import Records
from deadheat.model.text import listing
from deadheat.readers import search, traps
from deadheat.readers.columns import find_roles, is_index, is_unnamed, only_column, unassigned
from deadheat.readers.numbers import could_be_scores, looks_numeric
from deadheat.readers.table import Table

ONLY_PROBLEM = "problem"


def read_records(table: Table, chosen: Mapping[str, str]) -> Records:
    if search.has_split_scores(table.header):
        return search.read_records(table, chosen.get("score"))
    roles = find_roles(table, chosen)
    if "algorithm" in roles:
        return _long(table, roles)
    if "score" in roles:
        raise InputError(
            f"{table.source} has a score column, {table.name(roles['score'])}, but no algorithm "
            f"column. Name it with {option('algorithm')}. The columns are {_all_names(table)}."
        )
    return _wide(table, roles)


def _long(table: Table, roles: dict[str, int]) -> Records:
    if "score" not in roles:
        roles["score"] = _only_numeric_column(table, roles)
    labels = _labels(table, roles)
    labels.setdefault("problem", [ONLY_PROBLEM] * len(table.rows))
    left = unassigned(table, roles)
    unused = {table.header[c]: table.columns[c] for c in left if not is_unnamed(table.header[c])}
    caveats = traps.check_pooling(table, labels, unused)
    if "run" not in labels:
        labels["run"] = _number_runs(labels)
    score = roles["score"]
    return Records(
        table.source,
        _in_role_order(labels),
        table.scores([score]),
        lambda row: table.place(row, score),
        _notes(table, "one row a score", roles, left),
        caveats,
        unused,
    )


def _only_numeric_column(table: Table, roles: Mapping[str, int]) -> int:
    # Badly written scores count too, or the run times beside them would be taken instead.
    candidates = [
        column
        for column in unassigned(table, roles)
        if not (is_unnamed(table.header[column]) or is_index(table, column))
        and could_be_scores(table.columns[column])
    ]
    if not candidates:
        raise InputError(
            f"{table.source} has no column of scores. Name it with {option('score')}. "
            f"The columns are {_all_names(table)}."
        )
    transpose = " If those are problems, transpose the table: one column an algorithm."
    return only_column(table, "score", candidates, "" if "problem" in roles else transpose)


def _number_runs(labels: Mapping[str, Sequence[str]]) -> list[str]:
    """Rows with the same key are runs, unless most keys have one row: repeats are then mistakes."""
    seen: Counter[tuple[str, ...]] = Counter()
    numbers = []
    for key in zip(*labels.values(), strict=True):
        seen[key] += 1
        numbers.append(str(seen[key]))
    mostly_single = 2 * sum(count == 1 for count in seen.values()) > len(seen)
    return ["1"] * len(numbers) if mostly_single else numbers


def _wide(table: Table, roles: dict[str, int]) -> Records:
    left = unassigned(table, roles)
    index = [column for column in left if is_index(table, column)]
    algorithms = [column for column in left if column not in index]
    if not algorithms:
        raise InputError(f"{table.source} has no scores. Its columns are {_all_names(table)}.")
    if "problem" not in roles:
        if index and not table.is_numeric(index[0]):
            roles["problem"] = index.pop(0)
        elif not table.is_numeric(algorithms[0]) and any(table.columns[algorithms[0]]):
            roles["problem"] = algorithms.pop(0)
        elif index and (not roles or (table.index_levels and table.header[index[0]])):
            roles["problem"] = index.pop(0)
        elif not roles:
            traps.check_first_column_is_scores(table, algorithms)
        names = [table.header[column] for column in algorithms]
        if table.is_file and not index and all(looks_numeric([name]) for name in names):
            raise InputError(
                f"{table.source}: the header holds numbers where algorithms' names belong. Add a "
                f"header or, if those are the names, give the {option('problem')} column."
            )
    traps.check_algorithm_columns(table, algorithms)

    count = len(table.rows)
    by_row = _labels(table, roles)
    numbered = [str(row + 1) for row in range(count)]
    by_row.setdefault("problem", [ONLY_PROBLEM] * count if roles else numbered)
    by_row.setdefault("run", ["1"] * count)
    labels: dict[str, Sequence[str]] = {
        role: [text for text in texts for _ in algorithms] for role, texts in by_row.items()
    }
    labels["algorithm"] = [table.header[column] for column in algorithms] * count
    layout = "one column an algorithm" + ("" if roles else " and one row a problem")
    return Records(
        table.source,
        _in_role_order(labels),
        table.scores(algorithms),
        lambda at: table.place(at // len(algorithms), algorithms[at % len(algorithms)]),
        _notes(table, layout, roles, index),
    )


def _labels(table: Table, roles: Mapping[str, int]) -> dict[str, Sequence[str]]:
    labels = {role: table.labels(column, role) for role, column in roles.items() if role != "score"}
    for role in labels:
        traps.check_labels(table, roles[role], role)
    return labels


def _in_role_order(labels: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    return {
        role: labels[role] for role in ("algorithm", "problem", "run", "fold") if role in labels
    }


def _all_names(table: Table) -> str:
    return listing([table.name(column) for column in range(len(table.header))], most=30)


def _notes(table: Table, layout: str, roles: Mapping[str, int], left: list[int]) -> tuple[str, ...]:
    parts = [layout, *(f"{role} from {table.name(column)}" for role, column in roles.items())]
    ignored = f"; not used: {listing([table.name(column) for column in left])}" if left else ""
    return (*table.notes, f"{table.source}: {', '.join(parts)}{ignored}.")
