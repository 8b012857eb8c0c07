"""Settings 2 and 3: a shifting confounder moves the means of both its children across contexts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from baselines.cnf.comovement import permutation_pvalue, require_contexts, shuffles, total_correlation
from baselines.cnf.sample import adjusting_graph, conditioning_set
from baselines.cnf.summaries import Summaries
from baselines.cnf.verdict import Estimate, detection
from coco.data import MultiContextData
from coco.detection import Detection
from coco.errors import InputError, require_choice, require_count, require_level
from coco.graph import Graph
from coco.knowledge import Knowledge, Need

Side = tuple[str, tuple[str, ...]]  # a variable, and those that its summary is adjusted for
Sides = Callable[[str, str], tuple[Side, Side]]

EVIDENCE = "Their summaries move together from context to context."
EDGE_CAUTION = "CNF-2 also flags a cause and its effect: shifting the cause moves both means."


@dataclass(frozen=True)
class Cnf2:
    """CNF-2 = 1 - exp(-MI(E_a; E_b)), where E is a variable's mean in a context."""

    alpha: float = 0.05
    given: tuple[str, ...] = ()  # the conditional form: [ours] both summaries are adjusted for these
    adjust: bool | None = None  # whether each is also adjusted for its parents; see `adjusting_graph`
    # usable [ours]: all but hard interventions on the pair. both_shifted, the paper's: both are targets.
    contexts: str = "usable"
    spread: bool = True  # [ours] continuous summaries hold location and spread of ranks; false: the mean
    split_rows: bool = True  # [ours] each summary uses half of the rows; false: both use all
    permutations: int = 999

    name: ClassVar[str] = "cnf2"

    def __post_init__(self) -> None:
        require_level("alpha", self.alpha)
        require_choice("contexts", self.contexts, ("usable", "both_shifted"))
        require_count("permutations", self.permutations, 1)
        if (self.permutations + 1) * self.alpha < 1:
            raise InputError(f"{self.permutations} permutations cannot give a p-value of alpha={self.alpha}.")

    @property
    def needs(self) -> frozenset[Need]:
        needs = frozenset({Need.CONTEXTS})
        return needs | {Need.TARGETS} if self.contexts == "both_shifted" else needs

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        parts = 2 if self.split_rows else 1
        summaries = Summaries(data, knowledge.targets, rng, parts=parts, spread=self.spread)
        orders = cache(lambda count: shuffles(count, self.permutations, rng))
        sides = self._sides(data, knowledge)
        names, sizes = np.array(data.contexts, dtype=object), np.array(data.sizes)

        def estimate(a: str, b: str) -> Estimate:
            used = summaries.usable[a] & summaries.usable[b]
            if self.contexts == "both_shifted":
                used &= [a in targets and b in targets for targets in summaries.targets]
            count = int(used.sum())
            require_contexts(count, features=2)
            first, second = sides(a, b)
            x, y = summaries.of(*first)[0, used], summaries.of(*second)[-1, used]
            require_contexts(count, x.shape[1] + y.shape[1])
            pvalue = permutation_pvalue(x, y, sizes[used], orders(count))
            return Estimate(total_correlation(x, y), pvalue, tuple(names[used]))

        return detection(data, estimate, self.alpha, EVIDENCE, self._cautions(knowledge.graph))

    def _sides(self, data: MultiContextData, knowledge: Knowledge) -> Sides:
        """Return a function that gives, for a pair, the two summaries to compare."""
        parents_from = adjusting_graph(self.adjust, knowledge)

        def side(name: str, other: str) -> Side:
            return name, conditioning_set(data, self.given, parents_from, of=[name], but=(name, other))

        return lambda a, b: (side(a, b), side(b, a))

    def _cautions(self, graph: Graph | None) -> list[str]:
        return [EDGE_CAUTION]


@dataclass(frozen=True)
class Cnf3(Cnf2):
    """Setting 3 knows the causal order. Where a is an ancestor of b, it uses E_ba, the context's E[b | a].

    [ours] E_ba is averaged over the pooled law of a, since the context's own law would only give back E_b.
    [ours] It is compared with E_a. The paper compares it with E_b, which also moves when b alone shifts.
    """

    literal: bool = False  # the paper's MI(E_ba; E_b)

    name: ClassVar[str] = "cnf3"

    def _sides(self, data: MultiContextData, knowledge: Knowledge) -> Sides:
        unordered, graph = super()._sides(data, knowledge), knowledge.graph
        if graph is None:
            return unordered
        adjusted = adjusting_graph(self.adjust, knowledge) is not None

        def ordered(a: str, b: str) -> tuple[Side, Side]:
            cause, effect = (b, a) if b in graph.ancestors(a) else (a, b)
            of_cause, of_effect = unordered(cause, effect)
            if cause not in graph.ancestors(effect):
                return of_cause, of_effect
            screened_off = adjusted and cause not in graph.parents(effect)  # by the effect's parents
            adjustment = of_effect[1] if screened_off else (*of_effect[1], cause)
            given = conditioning_set(data, adjustment, None, (), ())
            compared = of_effect if self.literal else of_cause
            return compared, (effect, given)

        return ordered

    def _cautions(self, graph: Graph | None) -> list[str]:
        if graph is None:
            return [f"With no graph there is no causal order, so CNF-3 ran as CNF-2. {EDGE_CAUTION}"]
        if graph.undirected:
            return [f"Pairs that the graph does not order were judged by CNF-2. {EDGE_CAUTION}"]
        return ["The literal CNF-3 also flags an effect whose own mechanism shifts."] if self.literal else []
