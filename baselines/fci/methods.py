"""The three ways to run FCI on data from several contexts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.random import Generator

from baselines.fci.reading import READINGS, causal_edges, read_pairs
from baselines.redundancy import design, dummies, redundant_columns
from coco.data import Kind, MultiContextData
from coco.detection import Detection
from coco.errors import InputError, require_choice, require_count, require_level
from coco.graphs.equivalence import equivalence_class
from coco.knowledge import Knowledge, Need
from coco.metrics import evaluate

if TYPE_CHECKING:
    from baselines.fci.pag import Test

MAX_VARIABLES = 60
MAX_INDICATOR_CONTEXTS = 12
MAX_TESTS = 20_000_000  # if no edge were ever removed
MIN_ROWS = 20


@dataclass(frozen=True)
class FciPooled:
    """FCI on all rows together.

    To this method, a context that shifts two variables is a hidden cause of both.

    Parameters
    ----------
    alpha : float
        The level of each test of independence.
    test : {"fisherz", "nonparametric"}
        The test of independence.
    reading : {"possible", "strict", "beyond_class"}
        Which edges of the partial ancestral graph (PAG) count as confounded; see `baselines.fci.reading`.
    use_class : bool
        Keep the edges of the given graph's equivalence class, and orient its directed ones.
    depth : int or None
        The largest conditioning set. None is unbounded, and takes time exponential in the variables.

    Examples
    --------
    >>> import coco
    >>> from synth.linear import Linear
    >>> table = Linear().sample(np.random.default_rng(0)).data.to_frame()
    >>> result = coco.detect(table, context="context", method=FciPooled(reading="strict"))
    >>> result.method
    'fci_pooled'
    """

    alpha: float = 0.05
    test: str = "fisherz"
    reading: str = "possible"
    use_class: bool = False
    depth: int | None = 3

    name: ClassVar[str] = "fci_pooled"

    def __post_init__(self) -> None:
        require_level("alpha", self.alpha)
        require_choice("test", self.test, ("fisherz", "nonparametric"))
        require_choice("reading", self.reading, READINGS)
        if self.depth is not None:
            require_count("depth", self.depth, 0)
        if self.reading == "beyond_class" and not self.use_class:
            raise InputError("The reading 'beyond_class' needs use_class=true.")

    @property
    def needs(self) -> frozenset[Need]:
        return frozenset({Need.CLASS} if self.use_class else ())

    def warm_up(self) -> None:
        """Import the libraries that take seconds, so that an experiment does not count them as a run's."""
        for module in ("baselines.fci.pag", "baselines.fci.nonparametric", "scipy.sparse.csgraph"):
            import_module(module)

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        return self._search(_as_one_context(data, slice(None)), knowledge)

    def _search(self, data: MultiContextData, knowledge: Knowledge) -> Detection:
        """Run FCI on the columns that are not redundant, and read the verdicts from its PAG."""
        if len(data.variables) > MAX_VARIABLES:
            raise InputError(
                f"FCI is limited to {MAX_VARIABLES} variables; the data has {len(data.variables)}."
            )
        if len(data.values) < MIN_ROWS:
            raise InputError(f"FCI needs at least {MIN_ROWS} rows, not {len(data.values)}.")
        from baselines.fci.pag import find_pag  # causal-learn takes seconds to import

        known = knowledge.graph if self.use_class else None
        if known and known.is_dag:
            known = equivalence_class(known)
        redundant = redundant_columns(data)
        nodes = [name for name in data.variables if name not in redundant]
        notes = list(redundant.values())
        marks = np.zeros((len(nodes), len(nodes)), dtype=np.int64)
        if len(nodes) > 1:
            test, n_context = self._test(data.select(nodes))
            depth = _affordable_depth(len(nodes) + n_context, self.depth)
            if depth is not None and depth < len(nodes) + n_context - 2:
                notes.append(f"Conditioning sets were limited to {depth} variables.")
            edges = {(nodes.index(a), nodes.index(b)) for a, b in known.over(nodes).edges} if known else ()
            pag = find_pag(test, len(nodes), n_context, alpha=self.alpha, depth=depth, known_edges=edges)
            marks = pag[: len(nodes), : len(nodes)]
        assumptions = ["Every conditional independence in the data comes from the graph (faithfulness)."]
        if self.test == "fisherz":
            assumptions.append("All effects are linear, and all noise is Gaussian.")
        return Detection(
            read_pairs(marks, nodes, data.variables, redundant, self.reading, known),
            graph=causal_edges(marks, nodes, data.variables),
            notes=(f"FCI used the {self.test} test and the {self.reading} reading of the PAG.", *notes),
            assumptions=tuple(assumptions),
        )

    def _test(self, data: MultiContextData) -> tuple["Test", int]:
        """Return the test, and the number of context nodes that follow the variables."""
        from baselines.fci.fisher_z import FisherZ
        from baselines.fci.nonparametric import ResidualTest

        n_context = int(len(data.contexts) > 1)
        if self.test == "nonparametric":
            return ResidualTest(data, context_node=bool(n_context)), n_context
        blocks = [design(data, name) for name in data.variables]
        if n_context:
            blocks.append(dummies(data.context_index))
        return FisherZ(blocks), n_context


@dataclass(frozen=True)
class FciBestContext(FciPooled):
    """An oracle that runs FCI on each context alone, and keeps the result with the best F1 against the truth.

    Where no pair is confounded, the best result is the one with the fewest false alarms.
    """

    name: ClassVar[str] = "fci_best_context"

    @property
    def needs(self) -> frozenset[Need]:
        return super().needs | {Need.TRUTH}

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        truth = knowledge.truth
        assert truth is not None
        results = {
            context: self._search(_as_one_context(data, rows), knowledge)
            for context, rows, size in zip(data.contexts, data.slices, data.sizes, strict=True)
            if size >= min(MIN_ROWS, max(data.sizes))
        }

        def merit(context: str) -> tuple[float, int]:
            return np.nan_to_num(evaluate(results[context], truth)["f1"]), -len(results[context].flagged)

        best = max(results, key=merit)
        return replace(results[best], notes=(f"The truth chose context {best}.", *results[best].notes))


@dataclass(frozen=True)
class JciFci(FciPooled):
    """Joint Causal Inference (Mooij, Magliacane and Claassen, 2020): FCI with the context as a cause."""

    # variable: one categorical node, judged by `test`. shift_test: one node, whose edges are judged by the
    # fast shift test. indicators: a 0/1 node for each context but one, which doubles the cost with each.
    context: str = "variable"

    name: ClassVar[str] = "jci_fci"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("context", self.context, ("variable", "shift_test", "indicators"))

    @property
    def needs(self) -> frozenset[Need]:
        return super().needs | {Need.CONTEXTS}

    def detect(self, data: MultiContextData, knowledge: Knowledge, *, rng: Generator) -> Detection:
        if self.context == "indicators" and len(data.contexts) > MAX_INDICATOR_CONTEXTS:
            raise InputError(
                f"Indicators are limited to {MAX_INDICATOR_CONTEXTS} contexts, and the data has "
                f"{len(data.contexts)}. Use context=variable."
            )
        return self._search(data, knowledge)

    def _test(self, data: MultiContextData) -> tuple["Test", int]:
        from baselines.fci.nonparametric import context_shift_pvalue

        if self.context == "indicators":
            columns = np.hstack([data.values, dummies(data.context_index)])
            kinds = data.kinds + (Kind.DISCRETE,) * (len(data.contexts) - 1)
            names = [str(node) for node in range(len(kinds))]
            extended = MultiContextData.from_arrays({"all": columns}, names, kinds)
            return super()._test(extended)[0], len(data.contexts) - 1
        test, _ = super()._test(data)
        if self.context == "variable":
            return test, 1

        def with_shift_test(x: int, y: int, given: Sequence[int]) -> float:
            is_context = y == len(data.variables)
            return context_shift_pvalue(data, x, given) if is_context else test(x, y, given)

        return with_shift_test, 1


def _as_one_context(data: MultiContextData, rows: slice) -> MultiContextData:
    return MultiContextData.from_arrays({"all": data.values[rows]}, data.variables, data.kinds)


def _affordable_depth(nodes: int, depth: int | None) -> int | None:
    """Return `depth`, or the largest below it at which the worst case stays within `MAX_TESTS`."""
    tests = 0
    for size in range(nodes - 1 if depth is None else min(depth + 1, nodes - 1)):
        tests += nodes * (nodes - 1) * math.comb(nodes - 2, size)
        if tests > MAX_TESTS:
            return size - 1
    return depth
