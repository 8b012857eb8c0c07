"""CoCo as published (Mameche, Vreeken and Kaltenpoth, AISTATS 2024): Algorithms 2 to 4 and the oracles."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import combinations
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from coco.agreement import Agreement, permutation_pvalue, z_test
from coco.arrays import Ints
from coco.data import MultiContextData
from coco.detection import Detection, Finding
from coco.errors import InputError, require_choice, require_count, require_level
from coco.graph import Graph
from coco.knowledge import Knowledge, Need, Truth, pairs_within
from coco.parallel import each
from coco.partitions import CORRECTIONS, labelled, named, refine
from coco.published.mechanisms import DIRECTIONS, Mechanisms
from coco.sets import confounded_sets
from coco.shift import TESTS
from coco.wording import counted

ASSUMPTIONS = (
    "The graph over the observed variables is right.",
    "Mechanisms shift independently of each other, each in few of the contexts.",
    "A hidden cause shifts too; one that is the same in all contexts cannot be seen.",
    "A variable's parents overlap between contexts; where they do not, no shift can be found.",
)


@dataclass(frozen=True)
class CoCo:
    """Flag variables whose mechanisms shift in the same contexts more often than by chance.

    This is the method of Mameche, Vreeken and Kaltenpoth (AISTATS 2024). It needs two or more contexts, and
    a DAG or an equivalence class (CPDAG).

    Parameters
    ----------
    alpha : float
        The level for each pair of variables. As in the paper, it is not corrected for their number.
    shift_alpha : float
        The level of one variable's shift tests.
    correction : {"holm", "none"}
        The correction over one variable's pairs of contexts.
    test : {"fast", "kci", "kci_rank_one"}
        The shift test. The paper's is "kci", which needs independent rows.
    agreement : {"z", "two_sided", "exact"}
        How two partitions are compared with chance. "exact" gives the permutation p-value.
    directions : {"mss", "soft_mss", "total_correlation"}
        How undirected edges are directed.
    n_groups : int, optional
        The number of confounded sets. By default it is estimated.

    Examples
    --------
    >>> import numpy as np
    >>> import coco
    >>> from synth.eq3 import Eq3
    >>> dataset = Eq3(protocol="offset").sample(np.random.default_rng(0))
    >>> result = coco.detect(dataset.data, graph=dataset.truth.graph, method=coco.CoCo(agreement="exact"))
    >>> len(result.partitions)
    5
    """

    name: ClassVar[str] = "coco"
    needs: ClassVar[frozenset[Need]] = frozenset({Need.CONTEXTS, Need.CLASS})

    alpha: float = 0.05
    shift_alpha: float = 0.05
    correction: str = "holm"
    test: str = "fast"
    agreement: str = "z"
    directions: str = "mss"
    n_groups: int | None = None

    def __post_init__(self) -> None:
        require_level("alpha", self.alpha)
        require_level("shift_alpha", self.shift_alpha)
        require_choice("correction", self.correction, CORRECTIONS)
        require_choice("shift test", self.test, TESTS)
        require_choice("agreement test", self.agreement, ("z", "two_sided", "exact"))
        require_choice("way to choose directions", self.directions, DIRECTIONS)
        if self.n_groups is not None:
            require_count("n_groups", self.n_groups, 1)

    @property
    def allows_dependent_rows(self) -> bool:
        """Whether the shift test allows for clusters and series, which the kernel tests do not."""
        return self.test == "fast"

    def warm_up(self) -> None:
        """Import the slow libraries, so that a sweep does not count that in a run's time."""
        import_module("sklearn.cluster")
        if self.test != "fast":
            import_module("causallearn.utils.KCI.KCI")

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        """Return the verdicts. `coco.detector.run_detector` is the checked way to call this."""
        assert knowledge.graph is not None
        return self.from_graph(data, knowledge.graph, rng)

    def from_graph(self, data: MultiContextData, graph: Graph, rng: Generator) -> Detection:
        """Return the verdicts of Alg. 3 given a DAG, or those of Alg. 4 given an equivalence class."""
        seed = int(rng.integers(2**63))
        mechanisms = Mechanisms(data, self.test, self.shift_alpha, self.correction, seed)
        dag, notes = graph, []
        if not graph.is_dag:
            search = mechanisms.direct(graph, self.directions)
            dag, graph = search.member, search.graph
            if not search.exact:
                notes.append("The class is too large to search exactly; a local search chose the directions.")
            if graph.undirected:
                tied = counted(len(graph.undirected), "edge")
                notes.append(f"The best DAGs disagree on {tied}; one of them was used.")
        # The slowest tests start first, so that the threads finish together.
        names = sorted(data.variables, key=lambda name: -len(dag.parents(name)))
        each(lambda name: mechanisms.labels(name, dag.parents(name)), names, "Shift tests")
        labels = {name: mechanisms.labels(name, dag.parents(name)) for name in data.variables}
        found = self.from_partitions(labels, data.contexts, rng)
        return replace(found, graph=graph, notes=tuple(notes))

    def from_partitions(
        self, labels: Mapping[str, Ints], contexts: tuple[str, ...], rng: Generator
    ) -> Detection:
        """Return the verdicts of Alg. 2, given each variable's partition as one label for each context."""
        names, findings = tuple(labels), []
        information, flagged = np.zeros((len(names),) * 2), np.zeros((len(names),) * 2, dtype=bool)
        for (i, a), (j, b) in combinations(enumerate(names), 2):
            agreement = z_test(labels[a], labels[b], two_sided=self.agreement == "two_sided")
            if self.agreement == "exact":
                pvalue = permutation_pvalue(labels[a], labels[b], rng)
                agreement = replace(
                    agreement, pvalue=pvalue, least_pvalue=min(pvalue, agreement.least_pvalue)
                )
            findings.append(self._finding({a: labels[a], b: labels[b]}, agreement, contexts))
            information[i, j], flagged[i, j] = agreement.information, findings[-1].confounded
        sets = confounded_sets(information + information.T, flagged | flagged.T, self.n_groups, rng=rng)
        return Detection(
            tuple(findings),
            groups=tuple(tuple(names[index] for index in members) for members in sets),
            partitions={name: named(labels[name], contexts) for name in names},
            assumptions=(*ASSUMPTIONS, f"Each pair is tested at α = {self.alpha:g}, with no correction."),
        )

    def _finding(self, pair: Mapping[str, Ints], agreement: Agreement, contexts: tuple[str, ...]) -> Finding:
        """Return the pair's verdict, with the contexts in which both mechanisms leave their usual form."""
        a, b = pair
        finding = Finding(a, b, agreement.z, agreement.pvalue, agreement.pvalue < self.alpha)
        if agreement.least_pvalue >= self.alpha:
            return replace(finding, note=_why_untestable(pair))
        both = refine(*pair.values())
        usual = np.bincount(both).argmax()
        moved = np.all([labels != labels[both == usual][0] for labels in pair.values()], axis=0)
        return replace(
            finding,
            evidence=f"Their groupings of the contexts share {agreement.information:.2f} nats "
            f"(z = {agreement.z:.1f} against chance).",
            contexts=tuple(np.array(contexts)[moved].tolist()) if finding.confounded else (),
        )


def _why_untestable(pair: Mapping[str, Ints]) -> str:
    """Return why no arrangement of these two partitions could reach the level."""
    for name, labels in pair.items():
        groups = len(np.unique(labels))
        if groups == 1:
            return f"No shift was found in {name}, so it has none to share."
        if groups == len(labels):
            return f"{name} differs between all contexts, so shared shifts cannot be told from its own."
    return "With so few contexts, even the closest agreement of their shifts could be chance."


@dataclass(frozen=True)
class _Oracle(CoCo):
    """CoCo with part of the truth. With `true_count` it flags the pairs within the true number of sets."""

    needs: ClassVar[frozenset[Need]] = frozenset({Need.CONTEXTS, Need.TRUTH})

    true_count: bool = False

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        assert knowledge.truth is not None
        if not self.true_count:
            return self._with_truth(data, knowledge, knowledge.truth, rng)
        count = sum(len(children) > 1 for children in knowledge.truth.latents.values())
        found = replace(self, n_groups=max(count, 1))._with_truth(data, knowledge, knowledge.truth, rng)
        groups = (found.groups or ())[:count]
        within = pairs_within(groups)
        findings = (
            replace(f, confounded=True, note=None) if f.pair in within else replace(f, confounded=False)
            for f in found.findings
        )
        return replace(found, findings=tuple(findings), groups=groups)

    def _with_truth(
        self, data: MultiContextData, knowledge: Knowledge, truth: Truth, rng: Generator
    ) -> Detection:
        return super().detect(data, knowledge, rng=rng)


@dataclass(frozen=True)
class CoCoOracleCount(_Oracle):
    """Alg. 4, told the true number of confounders, as in the program behind the paper's Fig. 2."""

    name: ClassVar[str] = "coco_oracle_count"
    needs: ClassVar[frozenset[Need]] = _Oracle.needs | {Need.CLASS}

    true_count: bool = True


@dataclass(frozen=True)
class CoCoOracleDag(_Oracle):
    """CoCo-G*: Alg. 3 on the true DAG."""

    name: ClassVar[str] = "coco_oracle_dag"

    def _with_truth(
        self, data: MultiContextData, knowledge: Knowledge, truth: Truth, rng: Generator
    ) -> Detection:
        return self.from_graph(data, truth.graph, rng)


@dataclass(frozen=True)
class CoCoOraclePartitions(_Oracle):
    """CoCo-Π*: Alg. 2 on the true partitions. It never looks at the values."""

    name: ClassVar[str] = "coco_oracle_partitions"

    def _with_truth(
        self, data: MultiContextData, knowledge: Knowledge, truth: Truth, rng: Generator
    ) -> Detection:
        if truth.oracle_partitions is None:
            raise InputError(
                f"Method {self.name!r} needs the true partitions, which this data does not have."
            )
        labels = {name: labelled(truth.oracle_partitions[name], data.contexts) for name in data.variables}
        return self.from_partitions(labels, data.contexts, rng)
