"""What each form of CoCo+ returns, before it becomes a verdict on every pair."""

from collections.abc import Sequence
from dataclasses import dataclass

from coco.arrays import Bools, Floats
from coco.detection import Answer, Explanation
from coco.graphs.dags import Parents
from coco.plus.evidence import Evidence


@dataclass(frozen=True)
class Analysis:
    """The tests that were made, and the explanations of those that failed."""

    evidence: Evidence
    explanations: Sequence[Explanation]
    parents: Parents | None  # the DAG that was used or learned
    why_untested: str  # the note on a pair that has no test
    assumptions: Sequence[str]
    independent: Bools | None = None  # the pairs that have no test, but show no dependence either
    ranking_z: Floats | None = None  # z-scores that rank the pairs, but raise no alarm
    answer: Answer | None = None
