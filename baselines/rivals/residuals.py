"""The plainest use of a known DAG: do the residuals of linear regressions correlate?"""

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
from coco.knowledge import Knowledge, Need

ROUNDING = 1e-9  # residuals this much smaller than their variable are those of a perfect fit


@dataclass(frozen=True)
class ResidualCorrelation:
    """Regresses each variable on its parents in each context, and sums rows × correlation² over contexts.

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


def _unit_residuals(data: MultiContextData, rows: slice, name: str, parents: tuple[str, ...]) -> Floats:
    """Return the residuals scaled to length 1, or zeros where the parents leave nothing."""
    target = data.column(name)[rows]
    design = np.column_stack([np.ones(len(target)), *(data.column(parent)[rows] for parent in parents)])
    residuals = target - design @ np.linalg.lstsq(design, target)[0]
    length = np.linalg.norm(residuals)
    return residuals / length if length > ROUNDING * np.linalg.norm(target) else np.zeros_like(residuals)
