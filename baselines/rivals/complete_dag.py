"""A way to run a method that needs a graph, when only an order or the roles are known."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from numpy.random import Generator

from coco.data import MultiContextData
from coco.detection import Detection
from coco.detector import Detector
from coco.errors import require_choice
from coco.graph import Graph
from coco.knowledge import Knowledge, Need


@dataclass(frozen=True)
class OnCompleteDag:
    """Give `method` the DAG in which every earlier variable is a parent of every later one."""

    method: Detector
    given: Literal["order", "roles"] = "order"

    def __post_init__(self) -> None:
        require_choice("given", self.given, ("order", "roles"))

    @property
    def name(self) -> str:
        return self.method.name

    @property
    def needs(self) -> frozenset[Need]:
        own = Need.TIERS if self.given == "order" else Need.QUESTION
        return frozenset({own, *self.method.needs}) - {Need.CLASS, Need.DAG}

    @property
    def allows_dependent_rows(self) -> bool:
        return getattr(self.method, "allows_dependent_rows", False)

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        question = knowledge.question
        if self.given == "roles" and question:
            order = [*question.adjust, question.treatment, question.outcome]
        else:
            order = [name for tier in knowledge.tiers or () for name in tier]
        graph = Graph(data.variables, combinations(order, 2))
        return self.method.detect(data, replace(knowledge, graph=graph, tiers=None, question=None), rng=rng)
