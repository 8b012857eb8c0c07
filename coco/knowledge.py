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
    """What a generator or a benchmark knows. Only methods with `Need.TRUTH` see it."""

    graph: Graph  # the DAG over the observed variables
    confounded: PairSet
    meaning: Meaning = "hidden_parent"
    latents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # latent → its children
    own_partitions: Mapping[str, Partition] | None = None  # of observed and latent variables
    oracle_partitions: Mapping[str, Partition] | None = None  # own, refined by those of latent parents
    known: PairSet | None = None  # the pairs whose truth is known and scored; None means all
    question: Question | None = None  # the roles, where the data has a treatment and an outcome
    look_alike: tuple[str, tuple[str, ...]] | None = None  # the true kind of explanation, and its variables

    @property
    def equivalence_class(self) -> Graph:
        from coco.graphs.equivalence import equivalence_class

        return equivalence_class(self.graph)


@dataclass(frozen=True)
class Knowledge:
    graph: Graph | None = None  # None: unknown, which is not the same as having no edges
    targets: Targets | None = None  # a context that is not listed is observational
    truth: Truth | None = None
    meaning: Meaning = "hidden_parent"  # the question asked, not its answer
    tiers: tuple[tuple[str, ...], ...] | None = None  # nothing causes a variable of an earlier tier
    partial: bool = False  # the graph's edges exist, and others may
    randomised: tuple[str, ...] = ()  # assigned at random within contexts
    question: Question | None = None


class Need(StrEnum):
    CONTEXTS = "contexts"  # two or more
    CLASS = "class"  # an equivalence class, or a DAG
    DAG = "dag"
    TIERS = "tiers"  # a causal order, which may have ties
    QUESTION = "question"  # a treatment, an outcome and their covariates
    TARGETS = "targets"
    TRUTH = "truth"
