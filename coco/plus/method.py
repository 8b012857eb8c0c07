"""The detector. docs/coco-plus.md gives the method in full."""

from dataclasses import dataclass
from numbers import Real
from typing import ClassVar

from numpy.random import Generator

from coco.data import MultiContextData
from coco.dependent_rows.ties import notice_tied_rows
from coco.detection import Detection
from coco.errors import InputError, require_level
from coco.graph import Graph
from coco.knowledge import Knowledge, Need
from coco.plus.models.residuals import Residuals
from coco.plus.models.table import BlockTable
from coco.plus.no_graph.search import REQUIRED_LEAD
from coco.plus.question import analyse_question
from coco.plus.verdicts.context_effects import context_effects, pooling_effects
from coco.plus.verdicts.findings import findings
from coco.plus.with_graph import analyse_graph
from coco.plus.without_graph import analyse_without_graph

TESTED_ROWS = 100_000  # past this, the tests' tolerance outweighs their sampling error
TESTED_VALUES = 5_000_000  # rows × variables, which bounds memory

INDEPENDENT_ROWS = "Rows are independent draws within each context."
DEPENDENT_ROWS = "Rows depend on each other only within a cluster, or where they are near in time."
BETWEEN_CONTEXTS = (
    "Unconfounded mechanisms shift independently. Co-movement cannot tell a cause that also varies within "
    "contexts from one that is fixed in each, or from one intervention that hits both variables."
)


@dataclass(frozen=True)
class CoCoPlus:
    """Find hidden causes from dependence within contexts and co-movement between them.

    Parameters
    ----------
    alpha : float
        Bounds the chance of any alarm on data with no hidden cause.
    required_lead : float
        With no full graph, the nats by which a fitted hidden variable must beat the best DAG.

    Examples
    --------
    >>> import numpy as np, pandas as pd, coco
    >>> hidden, *noise = np.random.default_rng(0).normal(size=(4, 600))
    >>> table = pd.DataFrame({"a": hidden + noise[0], "b": hidden + noise[1], "c": noise[2]})
    >>> coco.detect(table, [0, 1] * 300, graph=[], method=coco.CoCoPlus(alpha=0.01)).groups
    [['a', 'b']]
    """

    alpha: float = 0.05
    required_lead: float = REQUIRED_LEAD

    name: ClassVar[str] = "coco_plus"
    needs: ClassVar[frozenset[Need]] = frozenset()
    corrects_pvalues: ClassVar[bool] = True  # for the number of pairs
    allows_gaps: ClassVar[bool] = True
    allows_dependent_rows: ClassVar[bool] = True

    def __post_init__(self) -> None:
        require_level("alpha", self.alpha)
        if not isinstance(self.required_lead, Real) or not self.required_lead >= 0:
            raise InputError(f"required_lead must be a number of at least 0, not {self.required_lead!r}.")

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        """Return the verdict on every pair, and the explanations behind them."""
        names = data.variables
        data, notes = notice_tied_rows(data)
        residuals = Residuals(BlockTable(data, min(TESTED_ROWS, TESTED_VALUES // len(names))))
        if residuals.table.rows < len(data.values):
            notes.append(
                f"Used {residuals.table.rows:,} of the {len(data.values):,} rows, from every context."
            )

        if knowledge.question is not None:
            analysis = analyse_question(data, knowledge, residuals, self.alpha, rng)
        elif knowledge.graph is not None and not knowledge.partial:
            analysis = analyse_graph(data, knowledge, residuals, self.alpha, rng)
        else:
            analysis = analyse_without_graph(data, knowledge, residuals, self.alpha, self.required_lead, rng)

        edges = ((names[a], names[b]) for b, parents in enumerate(analysis.parents or ()) for a in parents)
        assumptions = [INDEPENDENT_ROWS if residuals.table.cluster_labels is None else DEPENDENT_ROWS]
        if analysis.evidence.between.tested.any():
            assumptions.append(BETWEEN_CONTEXTS)
        # A row counter or an assigned treatment differs between contexts by design, not by a batch effect.
        measured = [variable for variable, name in enumerate(names) if name not in knowledge.randomised]
        return Detection(
            findings(data, analysis, residuals, knowledge.randomised),
            groups=tuple(each.variables for each in analysis.explanations if each.kind == "hidden_cause"),
            graph=None if analysis.parents is None else Graph(names, edges),
            notes=tuple(notes),
            assumptions=(*analysis.assumptions, *assumptions),
            explanations=tuple(analysis.explanations),
            context_effects=context_effects(data, measured),
            pooling_effects=pooling_effects(data, residuals.table, measured),
            question=analysis.answer,
        )
