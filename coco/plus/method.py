"""The detector. docs/coco-plus.md gives the method in full."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from numpy.random import Generator

from coco.data import MultiContextData
from coco.detection import Detection
from coco.errors import InputError, require_level
from coco.graph import Graph
from coco.graphs.search import best_members
from coco.knowledge import Knowledge, Need
from coco.plus.additive import Moments
from coco.plus.copies import distinct_contexts
from coco.plus.dependence import Independences
from coco.plus.explanation import Explanation
from coco.plus.findings import Verdicts
from coco.plus.given import Tracer, closure
from coco.plus.learned import learn
from coco.plus.panel import Panel
from coco.plus.residuals import Residuals
from coco.plus.search import Parents, Score
from coco.plus.shifts import shift_agreement
from coco.wording import counted, listed

TESTED_ROWS = 100_000  # past this, the tests' tolerance outweighs their sampling error
TESTED_VALUES = 5_000_000  # rows × variables, which bounds memory
MODELLED_ROWS = 20_000
MAX_VARIABLES_WITHOUT_GRAPH = 60

ASSUMPTIONS = (
    "Rows are independent draws within each context, and were not selected by their values.",
    "A hidden cause varies within contexts. One that is fixed within each raises the score, but no alarm.",
    "To tell which variables share a cause, its effects are taken to add to those of the observed parents.",
)
WITH_GRAPH = (
    "The graph is right, except where an added or reversed edge fits clearly better than a hidden cause."
)
WITHOUT_GRAPH = (
    "With no graph, direct effects are taken to be few and about additive. A hidden cause is found only if "
    "it has three or more continuous children, and its p-value is calibrated by simulation, not exact."
)


@dataclass(frozen=True)
class CoCoPlus:
    """Tests the independences that the graph implies, then fits a hidden variable to find who shares it.

    Each switch turns off one part of the search with a graph, to show what it is worth.
    """

    alpha: float = 0.05  # bounds the chance of any false alarm in the data set
    trace: bool = True  # fit the hidden variable; otherwise connected dependent pairs make a set
    across_edges: bool = True  # also test pairs that an edge joins
    allow_misfit: bool = True  # ask for more evidence where a regression fits badly
    repair: bool = True  # let an added or reversed edge compete with a hidden cause

    name: ClassVar[str] = "coco_plus"
    needs: ClassVar[frozenset[Need]] = frozenset()
    corrects_pvalues: ClassVar[bool] = True  # for the number of pairs

    def __post_init__(self) -> None:
        require_level("alpha", self.alpha)

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        names, given = data.variables, knowledge.graph
        if given is None and len(names) > MAX_VARIABLES_WITHOUT_GRAPH:
            raise InputError(
                f"With no graph, coco_plus takes at most {MAX_VARIABLES_WITHOUT_GRAPH} variables, and the "
                f"data has {len(names):,}. Supply a graph, or fewer columns."
            )
        contexts = distinct_contexts(data)
        modelled = Residuals(Panel(data, contexts, MODELLED_ROWS, rng))
        most_rows = min(TESTED_ROWS, TESTED_VALUES // len(names))
        same_rows = given is None or min(len(data.values), most_rows) <= MODELLED_ROWS
        tested = modelled if same_rows else Residuals(Panel(data, contexts, most_rows, rng))
        independences = Independences(tested, self.across_edges, self.allow_misfit)
        moments = Moments(modelled.panel, rng)
        if given is None:
            parents, causes = learn(moments, modelled, self.alpha)
            explanation = Explanation(independences.test(parents), causes)
        elif not self.trace:
            found = independences.test(_best_member(given.over(names), moments.score))
            explanation = closure(found, self.alpha, len(modelled.panel.sizes))
        else:
            orient = partial(_best_member, given.over(names))
            explanation = Tracer(independences, moments, modelled, self.alpha, self.repair, orient).explain()

        parents = explanation.dependence.parents
        agreement = shift_agreement(modelled.panel, parents)
        return Detection(
            Verdicts(data, modelled.panel, explanation, agreement, self.alpha, given is None).findings(),
            groups=tuple(tuple(names[v] for v in children) for children in explanation.groups),
            graph=Graph(names, ((names[a], names[b]) for b, causes in enumerate(parents) for a in causes)),
            notes=_notes(data, contexts, tested.panel, explanation),
            assumptions=(WITHOUT_GRAPH if given is None else WITH_GRAPH, *ASSUMPTIONS),
        )


def _best_member(graph: Graph, score: Score) -> Parents:
    position = {name: index for index, name in enumerate(graph.nodes)}

    def cost(name: str, parents: tuple[str, ...]) -> tuple[float]:
        return (1e6 - score(position[name], tuple(position[parent] for parent in parents)),)  # never negative

    dag = graph if graph.is_dag else best_members(graph, cost).member
    return tuple(tuple(position[parent] for parent in dag.parents(name)) for name in dag.nodes)


def _notes(
    data: MultiContextData, contexts: list[int], panel: Panel, explanation: Explanation
) -> tuple[str, ...]:
    names, notes = data.variables, []
    if copies := len(data.contexts) - len(contexts):
        notes.append(
            f"Left out {counted(copies, 'context')} that repeated another's values in several columns."
        )
    if panel.rows < (rows := sum(data.sizes[context] for context in contexts)):
        notes.append(f"Used {panel.rows:,} of the {rows:,} rows, drawn at random from every context.")
    for verb, size in (("Added", 1), ("Reversed an edge of the graph to", 2)):
        if edges := sorted(
            f"{names[move[-1][0]]} → {names[move[-1][1]]}"
            for move in explanation.repairs
            if len(move) == size
        ):
            notes.append(f"{verb} {listed(edges)}, which fits better than a hidden cause.")
    return tuple(notes)
