"""What every method returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from coco.graph import Graph
from coco.knowledge import PairSet, Partition

ExplanationKind = Literal["hidden_cause", "noisy_parent", "selection", "missing_edge", "reversed_edge"]
Seen = Literal["within", "between", "both"]  # within contexts, between them, or both


@dataclass(frozen=True)
class Finding:
    """The verdict on one unordered pair. What a method lacks is None, never NaN."""

    a: str
    b: str
    score: float | None = None  # higher means more evidence
    pvalue: float | None = None
    confounded: bool = False
    note: str | None = None  # set only where the method cannot tell: why not
    evidence: str | None = None  # one plain sentence on what the verdict rests on
    contexts: tuple[str, ...] = ()  # where that evidence lies

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.a, self.b))


@dataclass(frozen=True)
class Witness:
    """A failed test, which puts `variable` into an explanation."""

    variable: str
    others: tuple[str, ...]  # what it was tested against: one variable, or a summary of several
    seen: Literal["within", "between"]
    correlation: float  # the size of the dependence
    pvalue: float  # corrected for the number of tests
    text: str  # one sentence that a reader can check
    # For a plot, the other side and then the variable: binned residuals, or one point for each context.
    points: tuple[tuple[float, float], ...] = ()
    axes: tuple[str, str] = ("", "")  # what the two coordinates are


@dataclass(frozen=True)
class Explanation:
    """An addition to the graph that accounts for failed tests.

    `variables` are the children of a hidden cause, the variables on which rows were selected, the parent
    that is measured with error, or the source and target that an edge should have.
    """

    kind: ExplanationKind
    variables: tuple[str, ...]
    seen: Seen = "within"
    rivals: tuple["Explanation", ...] = ()  # these fit about as well
    witnesses: tuple[Witness, ...] = ()  # one for each member of a hidden cause


@dataclass(frozen=True)
class Answer:
    """The verdict on a treatment and an outcome."""

    treatment: str
    outcome: str
    verdict: Literal["confounded", "no_sign", "cannot_tell"]
    pvalue: float | None = None
    reason: str = ""  # the witness; or what could have been seen; or what would make the pair testable


@dataclass(frozen=True)
class PoolingEffect:
    """A pair whose correlation over all rows differs from that within contexts."""

    a: str
    b: str
    pooled: float
    within: float


@dataclass(frozen=True)
class Detection:
    findings: tuple[Finding, ...]  # every unordered pair once
    groups: tuple[tuple[str, ...], ...] | None = None  # sets that share a hidden cause
    partitions: Mapping[str, Partition] | None = None
    graph: Graph | None = None  # the causal edges that the method used or found
    notes: tuple[str, ...] = ()  # what the method did that a reader should know
    assumptions: tuple[str, ...] = ()
    explanations: tuple[Explanation, ...] | None = None  # only a hidden cause makes a group
    context_effects: Mapping[str, float] | None = None  # the share of each variance between contexts
    pooling_effects: tuple[PoolingEffect, ...] | None = None  # the largest difference first
    question: Answer | None = None

    @property
    def flagged(self) -> PairSet:
        return frozenset(finding.pair for finding in self.findings if finding.confounded)
