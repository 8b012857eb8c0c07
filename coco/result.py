"""What `coco.detect` returns."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

import coco
from coco.data import MultiContextData
from coco.detection import Detection
from coco.detector import Detector
from coco.graph import Graph
from coco.knowledge import Knowledge
from coco.outputs import summary, tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Result:
    """A method's answer on one table. Print it, plot it or save it. It holds none of the table's values."""

    method: str
    settings: str  # the method with its parameters
    seed: int
    variables: list[str]
    rows: Mapping[str, int]  # used in each context
    detection: Detection
    graph: Graph | None  # as the method used or found it, or else as it was given
    data_notes: tuple[str, ...]  # what was done to the table
    corrected: bool = False  # whether the p-values already allow for the number of pairs

    @classmethod
    def of(
        cls, detector: Detector, data: MultiContextData, knowledge: Knowledge, detection: Detection, seed: int
    ) -> "Result":
        described = type(detector).__repr__ is not object.__repr__
        return cls(
            detector.name,
            repr(detector) if described else type(detector).__name__,
            int(seed),
            list(data.variables),
            dict(zip(data.contexts, data.sizes, strict=True)),
            detection,
            detection.graph or knowledge.graph,
            data.notes,
            getattr(detector, "corrects_pvalues", False),
        )

    @property
    def contexts(self) -> list[str]:
        return list(self.rows)

    @property
    def pairs(self) -> pd.DataFrame:
        """Every unordered pair once: a, b, score, pvalue, confounded, and why it could not be judged."""
        return tables.pair_table(self.detection)

    @property
    def groups(self) -> list[list[str]] | None:
        """The sets of variables that share a hidden cause. None if the method judges pairs only."""
        groups = self.detection.groups
        return None if groups is None else [list(group) for group in groups]

    @property
    def partitions(self) -> dict[str, list[list[str]]] | None:
        """For each variable, the groups of contexts in which its mechanism is the same."""
        found = self.detection.partitions
        return None if found is None else {name: [list(group) for group in found[name]] for name in found}

    @property
    def shifts(self) -> pd.DataFrame:
        """Variables × contexts: 0 for a variable's most common mechanism, and 1, 2, … for its others."""
        return tables.shift_table(self.detection, self.contexts)

    @property
    def notes(self) -> list[str]:
        """What was done to the table, and what the method has to add."""
        return [*self.data_notes, *self.detection.notes]

    @property
    def assumptions(self) -> list[str]:
        return list(self.detection.assumptions)

    def to_dict(self, *, full: bool = False) -> dict[str, Any]:
        """What `coco detect --json` prints. `full` adds the evidence, the notes and how it was run."""
        answer = {
            "method": self.method,
            "variables": list(self.variables),
            "contexts": self.contexts,
            "pairs": tables.pair_records(self.detection, evidence=full),
            "groups": self.groups,
            "partitions": self.partitions,
        }
        if not full:
            return answer
        return answer | {
            "graph": self.graph and [list(edge) for edge in sorted(self.graph.edges)],
            "rows": dict(self.rows),
            "notes": self.notes,
            "assumptions": self.assumptions,
            "pvalues_corrected": self.corrected,
            "settings": self.settings,
            "seed": self.seed,
            "version": coco.__version__,
        }

    def to_json(self, *, full: bool = False) -> str:
        return json.dumps(self.to_dict(full=full), allow_nan=False, indent=1 if full else None)

    def to_html(self) -> str:
        """A page that needs no other file and no network."""
        from coco.outputs.page import page

        return page(self)

    def plot(self) -> "Figure":
        """The graph with its hidden causes, beside the shifts by context."""
        from coco.outputs.plots import overview

        return overview(self)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write pairs.csv, shifts.csv, result.json and report.html."""
        from coco.outputs.folder import save_result

        save_result(self, folder, overwrite=overwrite)

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        from coco.outputs.page import fragment

        return fragment(self)
