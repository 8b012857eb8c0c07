"""The record of one run on a user's table. `coco.outputs` presents it, and `Result` extends it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from coco.detection import Detection
from coco.graph import Graph
from coco.knowledge import Knowledge


@dataclass(frozen=True, repr=False)
class ResultData:
    """The record of what a method was given and what it answered."""

    method: str
    settings: str  # the method with its parameters
    seed: int
    variables: list[str]
    rows: Mapping[str, int]  # used in each context
    detection: Detection
    knowledge: Knowledge = field(default_factory=Knowledge)
    data_notes: tuple[str, ...] = ()  # what was done to the table
    corrected: bool = False  # whether the p-values already allow for the number of pairs

    @property
    def contexts(self) -> list[str]:
        """The names of the contexts, in the table's order."""
        return list(self.rows)

    @property
    def graph(self) -> Graph | None:
        """The graph that the method used or learned, or else the one that was given."""
        return self.detection.graph or self.knowledge.graph

    @property
    def notes(self) -> list[str]:
        """What was done to the table, and what the method has to add."""
        return [*self.data_notes, *self.detection.notes]

    @property
    def assumptions(self) -> list[str]:
        """What the method took for granted."""
        return list(self.detection.assumptions)
