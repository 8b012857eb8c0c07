"""The scores, verdicts and sets that follow from information values, in the same way in every setting."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from baselines.redundancy import judge_pairs, redundant_columns
from coco.data import MultiContextData
from coco.detection import Detection, Finding


class CannotTell(Exception):
    """The contexts do not allow this estimate. The message says why."""


@dataclass(frozen=True)
class Estimate:
    """An information value, with the p-value of the hypothesis that it is zero."""

    information: float  # in nats
    pvalue: float
    contexts: tuple[str, ...] = ()  # those that were compared

    @property
    def score(self) -> float:
        """The paper's measure, 1 - exp(-I)."""
        return -math.expm1(-self.information)


def detection(
    data: MultiContextData,
    estimate: Callable[[str, str], Estimate],
    alpha: float,
    evidence: str,
    notes: Sequence[str],
) -> Detection:
    """Return the detection that flags each pair with p ≤ alpha. [ours]

    No cut-off on the score could work, because its floor depends on the number of rows.
    """

    def judge(a: str, b: str) -> Finding:
        try:
            found = estimate(a, b)
        except CannotTell as reason:
            return Finding(a, b, 0.0, 1.0, note=str(reason))
        if found.pvalue > alpha:
            return Finding(a, b, found.score, found.pvalue)
        return Finding(a, b, found.score, found.pvalue, True, evidence=evidence, contexts=found.contexts)

    redundant = redundant_columns(data)
    findings = judge_pairs(data.variables, redundant, judge)
    return Detection(
        findings,
        groups=_cliques(data.variables, findings),
        notes=(*notes, *redundant.values()),
        assumptions=(
            f"Each pair is tested at level {alpha}, with no correction for the number of pairs.",
            "Any common cause that was not conditioned on counts as a confounder, also an observed one.",
            "A set is one whose pairs are all flagged; CNF cannot tell one shared cause from several.",
        ),
    )


def _cliques(variables: Sequence[str], findings: Sequence[Finding]) -> tuple[tuple[str, ...], ...]:
    """Return sets whose pairs are all flagged, grown until each flagged variable is in one. [ours]

    Listing every maximal set would take exponential time.
    """
    linked: dict[str, set[str]] = {name: set() for name in variables}
    for finding in findings:
        if finding.confounded:
            linked[finding.a].add(finding.b)
            linked[finding.b].add(finding.a)
    order = sorted((name for name in variables if linked[name]), key=lambda name: -len(linked[name]))
    sets: list[tuple[str, ...]] = []
    for seed in order:
        if not any(seed in members for members in sets):
            grown = [seed]
            for name in order:
                if linked[name].issuperset(grown):
                    grown.append(name)
            sets.append(tuple(grown))
    return tuple(sets)
