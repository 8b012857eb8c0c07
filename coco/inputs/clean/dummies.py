"""Indicator columns that spell out one categorical variable, as `pandas.get_dummies` makes them."""

from collections.abc import Collection

import numpy as np

from coco.graph import Graph
from coco.inputs.clean.draft import Draft
from coco.wording import quoted

EXPECTED_OVERLAP = 12  # rows; where chance predicts as many and there is none, p is below 1e-5


def merge_dummies(draft: Draft, keep: Collection[str], graph: Graph | None) -> None:
    """Merge columns of 0 and 1 that are never 1 together. Apart, they would seem to share a cause."""
    ones = {
        name: draft.columns[name] == 1
        for name in draft.numeric
        if name not in keep and np.all(np.isnan(draft.columns[name]) | np.isin(draft.columns[name], (0, 1)))
    }
    left = sorted(ones, key=lambda name: -ones[name].sum())
    while left:
        group = [left.pop(0)]
        taken = ones[group[0]]
        for name in list(left):
            if (taken & ones[name]).any() or any(_linked(graph, name, other) for other in group):
                continue
            both = draft.complete([name, group[0]])
            expected = taken[both].sum() * ones[name][both].sum() / max(both.sum(), 1)
            if expected >= EXPECTED_OVERLAP or _stem([*group, name]) or (taken | ones[name]).all():
                group.append(name)
                left.remove(name)
                taken = taken | ones[name]
        if len(group) > 1:
            _merge(draft, [name for name in draft.columns if name in group])


def _linked(graph: Graph | None, a: str, b: str) -> bool:
    """Return whether the graph lets one cause the other. Then they are two variables."""
    import networkx as nx

    return graph is not None and any(nx.has_path(graph.to_networkx(), *ends) for ends in ((a, b), (b, a)))


def _stem(names: list[str]) -> str:
    """Return "colour" for "colour_red" and "colour_rose", and "" for names that begin differently."""
    stems = {name.rpartition("_")[0] for name in names}
    shortest = min(stems, key=len)
    return shortest if all(name.startswith(f"{shortest}_") for name in names) else ""


def _merge(draft: Draft, group: list[str]) -> None:
    merged = _stem(group)
    if not merged or merged in draft.columns:
        merged = "/".join(group)
    codes = sum(code * draft.columns[name] for code, name in enumerate(group, start=1))
    draft.columns[merged], draft.levels[merged] = np.asarray(codes), ("none", *group)
    for name in group:
        draft.remove(name, stand_in=merged)
    draft.notes.append(
        f"Columns {quoted(group)} are never 1 together, and became the categories of {merged!r}."
    )
