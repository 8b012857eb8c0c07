"""Verdicts on pairs from a partial ancestral graph (PAG), by one of three readings of its edges.

| Edge | strict | possible | beyond_class |
|---|---|---|---|
| a <-> b | confounded | confounded | confounded if the class lacks the edge |
| a o-> b, a o-o b | cannot tell | confounded | the same |
| any other edge | no | no | the same |
| no edge | no | no | no |

A PAG shows ancestry, so a pair in which one causes the other is never <->, whatever else they share.
"""

from collections.abc import Mapping, Sequence

from baselines.redundancy import judge_pairs
from coco.arrays import Ints
from coco.detection import Finding
from coco.graph import Graph

READINGS = ("strict", "possible", "beyond_class")
NONE, TAIL, ARROW, CIRCLE = 0, -1, 1, 2
LEFT, RIGHT = {TAIL: "-", ARROW: "<", CIRCLE: "o"}, {TAIL: "-", ARROW: ">", CIRCLE: "o"}
WITH_TAIL, WITH_CIRCLE, BIDIRECTED = 1, 2, 3  # the scores of the kinds of edge
BEYOND_CLASS = 4  # added to the score of an edge that the known graph lacks
MEANINGS = {
    BIDIRECTED: ": neither causes the other",
    WITH_CIRCLE: ", which allows a hidden cause but does not prove one",
}
UNDECIDED = "The PAG has a circle on this edge, so it may be causal or confounded."


def read_pairs(
    marks: Ints,
    nodes: Sequence[str],
    variables: Sequence[str],
    redundant: Mapping[str, str],
    reading: str,
    known: Graph | None,
) -> tuple[Finding, ...]:
    """Return a finding for each pair of `variables`. `marks` is the PAG of those that are `nodes`."""
    position = {name: index for index, name in enumerate(nodes)}

    def judge(a: str, b: str) -> Finding:
        at_a, at_b = marks[position[a], position[b]], marks[position[b], position[a]]
        if at_a == NONE:
            return Finding(a, b, 0)
        kind = _edge_kind(at_a, at_b)
        beyond = known is not None and not known.adjacent(a, b)
        score = kind + BEYOND_CLASS if beyond else kind
        flagged_by = {"strict": kind == BIDIRECTED, "possible": kind != WITH_TAIL, "beyond_class": beyond}
        if flagged_by[reading]:
            meaning = ", an edge that the graph lacks" if beyond else MEANINGS[kind]
            evidence = f"The PAG has {a} {LEFT[at_a]}-{RIGHT[at_b]} {b}{meaning}."
            return Finding(a, b, score, confounded=True, evidence=evidence)
        return Finding(a, b, score, note=UNDECIDED if reading == "strict" and kind == WITH_CIRCLE else None)

    return judge_pairs(variables, redundant, judge)


def _edge_kind(at_a: int, at_b: int) -> int:
    if TAIL in (at_a, at_b):
        return WITH_TAIL
    return BIDIRECTED if at_a == at_b == ARROW else WITH_CIRCLE


def causal_edges(marks: Ints, nodes: Sequence[str], variables: Sequence[str]) -> Graph:
    """Return the --> edges. Errors of the tests can make FCI orient a cycle, which is left undirected."""
    from scipy.sparse.csgraph import connected_components

    directed = (marks == TAIL) & (marks.T == ARROW)
    _, cycle = connected_components(directed, connection="strong")
    directed |= directed.T & (cycle[:, None] == cycle)
    return Graph(variables, ((nodes[a], nodes[b]) for a, b in zip(*directed.nonzero(), strict=True)))
