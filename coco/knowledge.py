"""What a method may be told besides the data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import combinations
from typing import Literal

from coco.graph import Graph

Partition = tuple[tuple[str, ...], ...]  # groups of contexts that share a mechanism
PairSet = frozenset[frozenset[str]]
Targets = Mapping[str, Mapping[str, Literal["hard", "soft"]]]  # context → variable → kind of intervention
# Which pairs count as confounded: those that share a latent parent, or those that any third variable causes.
Meaning = Literal["hidden_parent", "common_cause"]


def pairs_within(sets: Iterable[Iterable[str]]) -> PairSet:
    """Return every unordered pair that lies within one of the sets.

    Parameters
    ----------
    sets : iterable of iterable of str
        Sets of variables, such as the children of each hidden cause.

    Returns
    -------
    frozenset of frozenset of str
        The pairs.

    Examples
    --------
    >>> len(pairs_within([["a", "b", "c"], ["c", "d"]]))
    4
    """
    return frozenset(frozenset(pair) for members in sets for pair in combinations(members, 2))


@dataclass(frozen=True)
class Question:
    """Whether one treatment and one outcome share a hidden cause."""

    treatment: str
    outcome: str
    adjust: tuple[str, ...] = ()  # covariates that precede the treatment
    instrument: str | None = None  # randomised, and acts on the outcome only through the treatment


@dataclass(frozen=True)
class Truth:
    """What a generator or a benchmark knows. Only methods with `Need.TRUTH` see it.

    Attributes
    ----------
    graph : Graph
        The DAG over the observed variables.
    confounded : frozenset of frozenset of str
        The confounded pairs.
    meaning : {"hidden_parent", "common_cause"}
        Whether those share a latent parent, or any third variable causes them.
    latents : mapping
        The children of each latent variable.
    own_partitions : mapping, optional
        The partition of the contexts for each observed and latent variable.
    oracle_partitions : mapping, optional
        Each observed variable's partition, refined by those of its latent parents.
    known : frozenset of frozenset of str, optional
        The pairs whose truth is known, and which are scored. The default is all.
    question : Question, optional
        The roles, where the data has a treatment and an outcome.
    look_alike : tuple, optional
        The true kind of explanation where it is no hidden cause, and its variables.

    Examples
    --------
    >>> Truth(Graph("xy", [("x", "y")]), pairs_within([])).equivalence_class.undirected
    (('x', 'y'),)
    """

    graph: Graph
    confounded: PairSet
    meaning: Meaning = "hidden_parent"
    latents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    own_partitions: Mapping[str, Partition] | None = None
    oracle_partitions: Mapping[str, Partition] | None = None
    known: PairSet | None = None
    question: Question | None = None
    look_alike: tuple[str, tuple[str, ...]] | None = None

    @property
    def equivalence_class(self) -> Graph:
        from coco.graphs.equivalence import equivalence_class

        return equivalence_class(self.graph)


@dataclass(frozen=True)
class Knowledge:
    """What a method is told besides the data.

    Attributes
    ----------
    graph : Graph, optional
        A DAG or an equivalence class. None means unknown, which differs from having no edges.
    targets : mapping, optional
        For each context, the kind of intervention on each target. Other contexts are observational.
    truth : Truth, optional
        It reaches only the methods that need it.
    meaning : {"hidden_parent", "common_cause"}
        Which pairs count as confounded. This is the question, and not its answer.
    tiers : tuple of tuple of str, optional
        Nothing causes a variable of an earlier tier.
    partial : bool
        Whether edges may exist beyond those of the graph.
    randomised : tuple of str
        The variables that were assigned at random within contexts.
    question : Question, optional
        The one pair that is asked about, with its covariates.

    Examples
    --------
    >>> Knowledge(Graph("xy", [("x", "y")])).graph.parents("y")
    ('x',)
    """

    graph: Graph | None = None
    targets: Targets | None = None
    truth: Truth | None = None
    meaning: Meaning = "hidden_parent"
    tiers: tuple[tuple[str, ...], ...] | None = None
    partial: bool = False
    randomised: tuple[str, ...] = ()
    question: Question | None = None


class Need(StrEnum):
    """What a method cannot run without.

    Attributes
    ----------
    CONTEXTS
        Two or more contexts.
    CLASS, DAG
        An equivalence class or a DAG; a DAG alone.
    TIERS
        A causal order, which may have ties.
    QUESTION
        A treatment, an outcome and their covariates.
    TARGETS
        The targets of the interventions.
    TRUTH
        The truth, which only experiments have.

    Examples
    --------
    >>> Need("dag") is Need.DAG
    True
    """

    CONTEXTS = "contexts"
    CLASS = "class"
    DAG = "dag"
    TIERS = "tiers"
    QUESTION = "question"
    TARGETS = "targets"
    TRUTH = "truth"
