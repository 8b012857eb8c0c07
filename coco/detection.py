"""What every method returns."""

from collections.abc import Mapping
from dataclasses import dataclass

from coco.graph import Graph
from coco.knowledge import PairSet, Partition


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
class Detection:
    findings: tuple[Finding, ...]  # every unordered pair once
    groups: tuple[tuple[str, ...], ...] | None = None  # sets that share a hidden cause
    partitions: Mapping[str, Partition] | None = None
    graph: Graph | None = None  # the causal edges that the method used or found
    notes: tuple[str, ...] = ()  # what the method did that a reader should know
    assumptions: tuple[str, ...] = ()

    @property
    def flagged(self) -> PairSet:
        return frozenset(finding.pair for finding in self.findings if finding.confounded)
