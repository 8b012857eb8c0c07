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
    """The verdict on one unordered pair of variables.

    Attributes
    ----------
    a, b : str
        The two variables.
    score : float or None
        Higher means more evidence. What a method lacks is None, never NaN.
    pvalue : float or None
        The p-value of the pair's own tests.
    confounded : bool
        Whether the method flags the pair.
    note : str or None
        Why the method cannot tell. It is set only in that case.
    evidence : str or None
        One plain sentence on what the verdict rests on.
    contexts : tuple of str
        Where that evidence lies.

    Examples
    --------
    >>> sorted(Finding("x", "y", score=3.2, confounded=True).pair)
    ['x', 'y']
    """

    a: str
    b: str
    score: float | None = None
    pvalue: float | None = None
    confounded: bool = False
    note: str | None = None
    evidence: str | None = None
    contexts: tuple[str, ...] = ()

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
    contexts: tuple[str, ...] = ()  # those in which a dependence within contexts shows by itself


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
    """What a method returns. Only the findings are required.

    Attributes
    ----------
    findings : tuple of Finding
        One for each unordered pair.
    groups : tuple of tuple of str, optional
        The sets of variables that share a hidden cause.
    partitions : mapping, optional
        For each variable, the groups of contexts that share its mechanism.
    graph : Graph, optional
        The causal edges that the method used or found.
    notes, assumptions : tuple of str
        What the method did and assumed that a reader should know.
    explanations : tuple of Explanation, optional
        What accounts for the failed tests. Only a hidden cause makes a group.
    context_effects : mapping, optional
        The share of each variable's variance that lies between contexts.
    pooling_effects : tuple of PoolingEffect, optional
        The pairs whose correlation changes with pooling, the largest difference first.
    question : Answer, optional
        The verdict on the treatment and the outcome, if they were named.

    Examples
    --------
    >>> len(Detection((Finding("x", "y", confounded=True), Finding("x", "z"), Finding("y", "z"))).flagged)
    1
    """

    findings: tuple[Finding, ...]
    groups: tuple[tuple[str, ...], ...] | None = None
    partitions: Mapping[str, Partition] | None = None
    graph: Graph | None = None
    notes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    explanations: tuple[Explanation, ...] | None = None
    context_effects: Mapping[str, float] | None = None
    pooling_effects: tuple[PoolingEffect, ...] | None = None
    question: Answer | None = None

    @property
    def flagged(self) -> PairSet:
        return frozenset(finding.pair for finding in self.findings if finding.confounded)
