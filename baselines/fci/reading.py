"""From a PAG to verdicts on pairs. The reading decides the baseline's score, so each rule is named.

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
MEANINGS = {3: ": neither causes the other", 2: ", which allows a hidden cause but does not prove one"}
UNDECIDED = "The PAG has a circle on this edge, so it may be causal or confounded."


def read_pairs(
    marks: Ints,
    nodes: Sequence[str],
    variables: Sequence[str],
    redundant: Mapping[str, str],
    reading: str,
    known: Graph | None,
) -> tuple[Finding, ...]:
    """Return the findings. An edge scores 3 if <->, 1 with a tail, else 2; and 4 more beyond the class."""
    position = {name: index for index, name in enumerate(nodes)}

    def judge(a: str, b: str) -> Finding:
        at_a, at_b = marks[position[a], position[b]], marks[position[b], position[a]]
        if at_a == NONE:
            return Finding(a, b, 0)
        rank = 1 if TAIL in (at_a, at_b) else 3 if at_a == at_b == ARROW else 2
        beyond = known is not None and not known.adjacent(a, b)
        score, edge = rank + 4 * beyond, f"The PAG has {a} {LEFT[at_a]}-{RIGHT[at_b]} {b}"
        if {"strict": rank == 3, "possible": rank >= 2, "beyond_class": beyond}[reading]:
            meaning = ", an edge that the graph lacks" if beyond else MEANINGS[rank]
            return Finding(a, b, score, confounded=True, evidence=f"{edge}{meaning}.")
        return Finding(a, b, score, note=UNDECIDED if reading == "strict" and rank == 2 else None)

    return judge_pairs(variables, redundant, judge)


def causal_edges(marks: Ints, nodes: Sequence[str], variables: Sequence[str]) -> Graph:
    """Return the --> edges. Errors of the tests can make FCI orient a cycle, which is left undirected."""
    from scipy.sparse.csgraph import connected_components

    directed = (marks == TAIL) & (marks.T == ARROW)
    _, cycle = connected_components(directed, connection="strong")
    directed |= directed.T & (cycle[:, None] == cycle)
    return Graph(variables, ((nodes[a], nodes[b]) for a, b in zip(*directed.nonzero(), strict=True)))
