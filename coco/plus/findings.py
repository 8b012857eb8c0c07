"""From an explanation to a verdict, in words, on each pair."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from coco.arrays import Floats
from coco.data import MultiContextData
from coco.detection import Finding
from coco.plus.explanation import Explanation, SharedCause
from coco.plus.panel import Panel
from coco.wording import listed

FEW_ROWS = 100  # with fewer, even a correlation of 0.3 is mostly missed
MOSTLY_MISFIT = 0.25
BLOCK_LEVEL = 0.05
TOP_EVIDENCE = 50  # in powers of ten

REPAIRED = (
    "The two are dependent beyond the graph, but an edge explains that better than a hidden cause does."
)
UNSETTLED = "The two are dependent beyond the graph, in too many places to trace them all to their causes."
BEHIND_EDGE = "An edge joins the two, and the graph offers no way to tell a hidden cause from that edge."
LEARNED_EDGE = "The two are dependent. With no graph, a direct effect and a hidden cause look alike here."
CONSTANT = "One of the two does not vary within any context."
DETERMINED = "One of the two follows its parents too closely for its noise to be told from the fit's error."
TOO_FEW = "There are too few rows to rule out a hidden cause."


@dataclass(frozen=True)
class Verdicts:
    data: MultiContextData
    panel: Panel  # whose blocks the causes refer to
    explanation: Explanation
    agreement: Floats  # of the shifts, for each pair
    alpha: float
    learned: bool  # no graph was given

    def findings(self) -> tuple[Finding, ...]:
        return tuple(self._finding(a, b) for a, b in combinations(range(len(self.panel)), 2))

    def _finding(self, a: int, b: int) -> Finding:
        names = self.data.variables
        options = [(max(c.pvalue, c.membership[a], c.membership[b]), c) for c in self.explanation.causes]
        pvalue, cause = min(options, key=lambda option: option[0], default=(1.0, None))
        if cause and pvalue < self.alpha:
            score = self._score(pvalue, a, b) + 2  # so that agreeing shifts never lift another pair above it
            evidence, contexts = self._evidence(cause, a, b), self._contexts(cause, a, b)
            return Finding(names[a], names[b], score, pvalue, True, evidence=evidence, contexts=contexts)
        return self._unflagged(a, b, pvalue)

    def _unflagged(self, a: int, b: int, pvalue: float) -> Finding:
        names, found = self.data.variables, self.explanation.dependence
        own = self._pvalues[a, b]
        evidence = None
        if own >= self.alpha:
            pvalue = min(pvalue, own)
        elif not self.learned and (a, b) not in self.explanation.unsettled:
            evidence = (
                "Their residuals are dependent, but only through a hidden cause that one of them lacks."
            )
        if (a, b) in self._repaired:
            source, target = (a, b) if a in found.parents[b] else (b, a)
            evidence = f"The data favours the edge {names[source]} → {names[target]}."
        note = self._doubt(a, b)
        return Finding(
            names[a], names[b], self._score(pvalue, a, b), None if note else pvalue, False, note, evidence
        )

    def _score(self, pvalue: float, a: int, b: int) -> float:
        return -np.log10(pvalue + 10.0**-TOP_EVIDENCE) + self.agreement[a, b]

    def _evidence(self, cause: SharedCause, a: int, b: int) -> str:
        others = [self.data.variables[child] for child in cause.children if child not in (a, b)]
        if not others:
            return (
                "Their residuals are dependent within contexts, which the graph forbids. "
                "No third variable shares the cause, so an edge missing from the graph could look the same."
            )
        basis = "better than any edges do" if self.learned else "that the graph forbids"
        names = listed(sorted(others))
        return f"One hidden variable explains a dependence within contexts {basis}; it also acts on {names}."

    def _contexts(self, cause: SharedCause, a: int, b: int) -> tuple[str, ...]:
        shown = np.maximum(cause.by_block[a], cause.by_block[b]) < BLOCK_LEVEL
        return tuple(self.data.contexts[context] for context in np.unique(self.panel.contexts[shown]))

    def _doubt(self, a: int, b: int) -> str | None:
        found = self.explanation.dependence
        joined = a in found.parents[b] or b in found.parents[a]
        reasons = {
            CONSTANT: self._constant[a] or self._constant[b],
            REPAIRED: (a, b) in self._repaired,
            UNSETTLED: (a, b) in self.explanation.unsettled,
            LEARNED_EDGE: self.learned and (joined or self._pvalues[a, b] < self.alpha),
            BEHIND_EDGE: not found.tested[a, b],
            DETERMINED: max(found.misfits[a], found.misfits[b]) > MOSTLY_MISFIT,
            TOO_FEW: self.panel.rows - len(self.panel.sizes) < FEW_ROWS,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    @cached_property
    def _pvalues(self) -> Floats:
        return self.explanation.dependence.pvalues

    @cached_property
    def _repaired(self) -> set[tuple[int, int]]:
        return {(min(move[0]), max(move[0])) for move in self.explanation.repairs}

    @cached_property
    def _constant(self) -> list[bool]:
        return [
            bool(np.abs(self.panel.centred(self.panel.terms(v)[:, :1])).max() < 1e-9)
            for v in range(len(self.panel))
        ]
