"""Chance baselines, which never look at the values. They are also the smallest example of a method."""

from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar

from numpy.random import Generator

from coco.data import MultiContextData
from coco.detection import Detection, Finding
from coco.errors import require_level
from coco.knowledge import Knowledge, Need

NOT_EVIDENCE = "This is a chance baseline: its verdicts do not depend on the data."


@dataclass(frozen=True)
class AllPairs:
    """Call every pair confounded. The recall is 1, the MCC 0, and the precision the share of true pairs."""

    name: ClassVar[str] = "all_pairs"
    needs: ClassVar[frozenset[Need]] = frozenset()
    allows_dependent_rows: ClassVar[bool] = True

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        findings = (Finding(a, b, score=1.0, confounded=True) for a, b in combinations(data.variables, 2))
        return Detection(tuple(findings), groups=(data.variables,), notes=(NOT_EVIDENCE,))


@dataclass(frozen=True)
class Random:
    """Give each pair a uniform random score, and flag the high ones."""

    flag_rate: float = 0.5  # expected share of pairs called confounded

    name: ClassVar[str] = "random"
    needs: ClassVar[frozenset[Need]] = frozenset()
    allows_dependent_rows: ClassVar[bool] = True

    def __post_init__(self) -> None:
        require_level("flag_rate", self.flag_rate)

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        scores = {pair: rng.random() for pair in combinations(data.variables, 2)}
        findings = (
            Finding(a, b, score, confounded=score > 1 - self.flag_rate) for (a, b), score in scores.items()
        )
        return Detection(tuple(findings), notes=(NOT_EVIDENCE,))
