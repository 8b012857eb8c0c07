"""Setting 1: under confounding, seeing X differs from doing X in both directions.

CNF-1 = 1 - exp(-min(I(a → b | W), I(b → a | W))). [ours] The p-value is the larger of the two directions'.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import ClassVar

from numpy.random import Generator

from baselines.cnf.interventions import Design, shift_comparison
from baselines.cnf.sample import adjusting_graph, conditioning_set
from baselines.cnf.verdict import CannotTell, Estimate, detection
from coco.arrays import Bools
from coco.data import MultiContextData
from coco.detection import Detection
from coco.errors import InputError, require_choice, require_level
from coco.graph import Graph
from coco.knowledge import Knowledge, Need
from coco.partitions import differences, labelled
from coco.shift import pairwise_pvalues

PSEUDOCOUNT = 0.5
EVIDENCE = "For each of the two, intervening on it changes how the other depends on it."
SOFT_CAUTION = (
    "Soft shifts stood in for hard interventions. They leave a hidden cause's edge in place, "
    "so this is an adaptation of CNF-1 and not the paper's measure."
)


@dataclass(frozen=True)
class Cnf1:
    """CNF-1 from contexts whose intervention targets are known."""

    alpha: float = 0.05
    given: tuple[str, ...] = ()  # the conditional form: W holds these variables
    adjust: bool | None = None  # whether W also holds the pair's parents; see `adjusting_graph`
    # sole_target [ours]: do(T) rows come from contexts that change T alone, as a shifted ancestor of Y biases
    # the comparison. off_path, the paper's rule: they may change whatever is not on a path from T to Y.
    contexts: str = "sole_target"
    pseudocount: float = PSEUDOCOUNT  # [ours] added to discrete counts; 0 is the plain plug-in estimate

    name: ClassVar[str] = "cnf1"

    def __post_init__(self) -> None:
        require_level("alpha", self.alpha)
        require_choice("contexts", self.contexts, ("sole_target", "off_path"))
        if not self.pseudocount >= 0:
            raise InputError(f"pseudocount must be 0 or more, not {self.pseudocount}.")

    @property
    def needs(self) -> frozenset[Need]:
        needs = frozenset({Need.CONTEXTS, Need.TARGETS})
        return needs | {Need.DAG} if self.contexts == "off_path" else needs

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        design, graph = Design(data, knowledge.targets or {}), knowledge.graph
        parents_from = adjusting_graph(self.adjust, knowledge)

        def direction(treatment: str, outcome: str) -> Estimate:
            pair = treatment, outcome
            given = conditioning_set(data, self.given, parents_from, of=pair, but=pair)
            allowed = _off_path(graph, *pair) if graph and self.contexts == "off_path" else set()
            comparison = design.comparison([treatment], allowed)
            return comparison.directed_information(outcome, given, self.pseudocount)

        estimate = _both_directions(data, direction)
        return detection(data, estimate, self.alpha, EVIDENCE, [SOFT_CAUTION] if design.used_soft else [])


@dataclass(frozen=True)
class Cnf1Soft:
    """[ours] CNF-1 without interventions: contexts in which T shifts and Y does not stand in for do(T)."""

    alpha: float = 0.05
    # estimated: by the shift test. Two oracles: own knows each variable's own changes, which is more than a
    # test could; observed adds those that it inherits from a hidden parent.
    shifts: str = "estimated"

    def __post_init__(self) -> None:
        require_level("alpha", self.alpha)
        require_choice("shifts", self.shifts, ("estimated", "own", "observed"))

    @property
    def name(self) -> str:
        return "cnf1_soft" if self.shifts == "estimated" else f"cnf1_soft_oracle_{self.shifts}"

    @property
    def needs(self) -> frozenset[Need]:
        needs = frozenset({Need.CONTEXTS, Need.DAG})
        return needs if self.shifts == "estimated" else needs | {Need.TRUTH}

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        differ = {name: self._differing_contexts(data, name, knowledge, rng) for name in data.variables}
        parents_from = adjusting_graph(None, knowledge)

        def direction(treatment: str, outcome: str) -> Estimate:
            comparison = shift_comparison(data, treatment, outcome, differ[treatment] & ~differ[outcome], rng)
            given = conditioning_set(data, (), parents_from, of=[outcome], but=[treatment])
            return comparison.directed_information(outcome, given, PSEUDOCOUNT)

        return detection(data, _both_directions(data, direction), self.alpha, EVIDENCE, [SOFT_CAUTION])

    def _differing_contexts(
        self, data: MultiContextData, name: str, knowledge: Knowledge, rng: Generator
    ) -> Bools:
        """Return, for each two contexts, whether the variable's mechanism differs between them."""
        if self.shifts == "estimated":
            parents = conditioning_set(data, (), knowledge.graph, of=[name], but=())
            return differences(pairwise_pvalues(data, name, parents, rng=rng), self.alpha)
        truth = knowledge.truth
        partitions = truth and (truth.own_partitions if self.shifts == "own" else truth.oracle_partitions)
        if not partitions:
            raise InputError(f"Method {self.name!r} needs the true partitions, which this data set lacks.")
        labels = labelled(partitions[name], data.contexts)
        return labels[:, None] != labels


def _both_directions(
    data: MultiContextData, direction: Callable[[str, str], Estimate]
) -> Callable[[str, str], Estimate]:
    """Estimate every direction, treatment by treatment, and return a function for a pair's weaker one."""
    found: dict[tuple[str, str], Estimate | str] = {}
    for pair in permutations(data.variables, 2):
        try:
            found[pair] = direction(*pair)
        except CannotTell as reason:
            found[pair] = str(reason)

    def weaker(a: str, b: str) -> Estimate:
        forward, backward = found[a, b], found[b, a]
        if isinstance(forward, str) or isinstance(backward, str):
            raise CannotTell(forward if isinstance(forward, str) else backward)
        contexts = tuple(dict.fromkeys(forward.contexts + backward.contexts))
        return Estimate(
            min(forward.information, backward.information), max(forward.pvalue, backward.pvalue), contexts
        )

    return weaker


def _off_path(graph: Graph, treatment: str, outcome: str) -> set[str]:
    """Return the variables that are neither the outcome nor on a directed path to it from the treatment."""
    mediators = {name for name in graph.ancestors(outcome) if treatment in graph.ancestors(name)}
    return set(graph.nodes) - mediators - {outcome}
