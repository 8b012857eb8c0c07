"""Indicator columns that spell out one categorical variable, as `pandas.get_dummies` makes them."""

from collections.abc import Collection

import numpy as np

from coco.arrays import Floats
from coco.graph import Graph
from coco.inputs.clean.table import WorkingTable
from coco.wording import quoted

FALSE_ALARM = 1e-4  # for one table
OVERLAP_IF_NAMED_ALIKE = 3  # rows; where chance predicts as many and there is none, p is 0.05


def merge_dummies(table: WorkingTable, keep: Collection[str], graph: Graph | None) -> None:
    """Merge columns of 0 and 1 that are never 1 together. Apart, they would seem to share a cause."""
    names = [name for name in table.numeric if name not in keep and _is_binary(table.columns[name])]
    if len(names) < 2:
        return
    ones = np.array([table.columns[name] == 1 for name in names], dtype=np.float32)
    known = np.array([~np.isnan(table.columns[name]) for name in names], dtype=np.float32)
    overlap, counts = ones @ ones.T, ones @ known.T
    expected = counts * counts.T / np.maximum(known @ known.T, 1)  # the overlap of independent columns
    stems = np.array([_stem(name) for name in names])
    left = list(np.argsort(-counts.diagonal(), kind="stable"))
    while left:  # grow a group from the commonest column that is left
        group = [left.pop(0)]
        family = [other for other in left if stems[other] == stems[group[0]] != ""]
        block = np.ix_(group + family, group + family)
        one_family = (
            not np.triu(overlap[block], 1).any()
            and np.triu(expected[block], 1).sum() >= OVERLAP_IF_NAMED_ALIKE
        )
        for other in list(left):
            if overlap[other, group].any():
                continue
            beyond_chance = np.exp(-expected[other, group].sum()) * len(names) ** 2 < FALSE_ALARM
            completes = counts.diagonal()[[*group, other]].sum() == len(table.rows)
            if (beyond_chance or completes or (one_family and other in family)) and not any(
                _linked(graph, names[other], names[member]) for member in group
            ):
                group.append(other)
                left.remove(other)
        if len(group) > 1:
            _merge(table, [names[member] for member in sorted(group)])


def _is_binary(column: Floats) -> bool:
    return bool(np.all((column == 0) | (column == 1) | np.isnan(column)))


def _linked(graph: Graph | None, a: str, b: str) -> bool:
    """Return whether the graph lets one cause the other. Then they are two variables."""
    import networkx as nx

    return graph is not None and any(nx.has_path(graph.to_networkx(), *ends) for ends in ((a, b), (b, a)))


def _stem(name: str) -> str:
    """Return "colour" for "colour_red"."""
    return name.rpartition("_")[0]


def _merge(table: WorkingTable, group: list[str]) -> None:
    """Replace the columns by one categorical column, named after their common stem if they have one."""
    merged = min(map(_stem, group), key=len)
    if not merged or merged in table.columns or not all(name.startswith(merged) for name in group):
        merged = "/".join(group)
    codes = sum(code * table.columns[name] for code, name in enumerate(group, start=1))
    table.columns[merged], table.levels[merged] = np.asarray(codes), ("none", *group)
    for name in group:
        table.remove(name, replacement=merged)
    table.notes.append(
        f"Columns {quoted(group)} are never 1 together, and became the categories of {merged!r}."
    )
