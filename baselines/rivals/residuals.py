"""The plainest use of a known DAG, which is to correlate the residuals of linear regressions."""

from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from coco.arrays import Floats
from coco.data import MultiContextData
from coco.detection import Detection, Finding
from coco.errors import require_level
from coco.knowledge import Knowledge, Need, pairs_within

ROUNDING = 1e-9  # residuals this much smaller than their variable are those of a perfect fit


@dataclass(frozen=True)
class ResidualCorrelation:
    """Regress each variable on its parents in each context, and sum rows × correlation² over the contexts.

    Parameters
    ----------
    alpha : float
        The level for the whole data set, by Bonferroni's correction of a chi-squared test.
    allows_dependent_rows : bool
        Give verdicts on clustered or serial rows too, as if they were independent.
    """

    alpha: float = 0.05
    allows_dependent_rows: bool = False

    name: ClassVar[str] = "residual_correlation"
    needs: ClassVar[frozenset[Need]] = frozenset({Need.DAG})

    def __post_init__(self) -> None:
        require_level("alpha", self.alpha)

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        from scipy.special import chdtrc

        graph = knowledge.graph
        assert graph is not None
        scores = np.zeros((len(data.variables),) * 2)
        for rows in data.slices:
            residuals = np.array(
                [_unit_residuals(data, rows, name, graph.parents(name)) for name in graph.nodes]
            )
            scores += residuals.shape[1] * (residuals @ residuals.T) ** 2
        pvalues, level = chdtrc(len(data.contexts), scores), self.alpha / comb(len(scores), 2)
        findings = []
        for (i, a), (j, b) in combinations(enumerate(graph.nodes), 2):
            if graph.adjacent(a, b):
                findings.append(
                    Finding(a, b, note="The regression removes what a parent and its child share.")
                )
            else:
                findings.append(Finding(a, b, scores[i, j], pvalues[i, j], pvalues[i, j] < level))
        return Detection(tuple(findings), graph=graph)


@dataclass(frozen=True)
class ResidualOracle(ResidualCorrelation):
    """Take each hidden cause's children from the truth, and flag them all if any two residuals correlate.

    It shows how often a hidden cause leaves a linear trace within contexts. `alpha` holds for each cause.
    """

    name: ClassVar[str] = "residual_oracle"
    needs: ClassVar[frozenset[Need]] = frozenset({Need.DAG, Need.TRUTH})

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        assert knowledge.truth is not None
        findings = super().detect(data, knowledge, rng=rng).findings
        flagged: set[frozenset[str]] = set()
        for children in knowledge.truth.latents.values():
            pairs = pairs_within([children])
            pvalues = [each.pvalue for each in findings if each.pair in pairs and each.pvalue is not None]
            if any(pvalue < self.alpha / len(pvalues) for pvalue in pvalues):
                flagged |= pairs
        return Detection(tuple(Finding(each.a, each.b, confounded=each.pair in flagged) for each in findings))


def _unit_residuals(data: MultiContextData, rows: slice, name: str, parents: tuple[str, ...]) -> Floats:
    """Return the residuals scaled to length 1, or zeros where the parents leave nothing."""
    target = data.column(name)[rows]
    design = np.column_stack([np.ones(len(target)), *(data.column(parent)[rows] for parent in parents)])
    residuals = target - design @ np.linalg.lstsq(design, target)[0]
    length = np.linalg.norm(residuals)
    return residuals / length if length > ROUNDING * np.linalg.norm(target) else np.zeros_like(residuals)
