"""Real data as a benchmark: hiding a variable of a known graph confounds its children."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.random import Generator

from coco.data import MultiContextData
from coco.errors import InputError, require_count
from coco.graph import Graph
from coco.inputs.graphs.pruning import bridged
from coco.inputs.names import Lookup
from coco.knowledge import Targets, Truth, pairs_within
from synth.dataset import Dataset


@dataclass(frozen=True)
class RealData:
    """Real data with a known DAG."""

    data: MultiContextData
    graph: Graph
    targets: Targets | None


@dataclass(frozen=True, kw_only=True)
class Hiding:
    """A generator that hides variables of real data.

    The data is read on construction and travels with the generator, so workers need no file.
    """

    hide: str | int | tuple | None = None
    n_rows: int | None = None  # drawn from each context, anew in each repetition; None takes all
    bridge: bool = False  # join a hidden variable's parents to its children, in the graph that methods get
    source: RealData = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.n_rows is not None:
            require_count("n_rows", self.n_rows, 2)
        object.__setattr__(self, "source", self.read())
        if len(self.source.data.variables) - len(self.hidden) < 2:
            raise InputError("Two or more variables must stay visible.")

    def read(self) -> RealData:
        """Return the data with its graph and targets."""
        raise NotImplementedError

    @cached_property
    def hidden(self) -> list[str]:
        """The names of the hidden variables."""
        known = Lookup("variable to hide", self.source.data.variables)
        return [] if self.hide is None else known.find_all(self.hide)  # type: ignore[arg-type]

    @property
    def hideable(self) -> list[str]:
        """The variables with two or more children, which a grid can hide in turn."""
        graph = self.source.graph
        names = [name for name in graph.nodes if len(graph.children(name)) > 1]
        if not names:
            raise InputError("No variable of the graph has two children, so hiding one confounds nothing.")
        return names

    @property
    def notes(self) -> tuple[str, ...]:
        """The sentences that a report should say about the data."""
        data = self.source.data
        gaps = ["A method that takes no gaps gets only the complete rows."] if data.has_gaps else []
        return (*data.notes, *gaps)

    def sample(self, rng: Generator) -> Dataset:
        """Return the data without the hidden variables, whose children are the confounded ones."""
        graph, targets = self.source.graph, self.source.targets
        visible = [name for name in self.source.data.variables if name not in self.hidden]
        latents = {
            name: bridged(graph, [other for other in self.hidden if other != name]).children(name)
            for name in self.hidden
        }
        observed = (bridged(graph, self.hidden) if self.bridge else graph).over(visible)
        if targets:
            targets = {
                context: {name: kind for name, kind in named.items() if name in visible}
                for context, named in targets.items()
            }
        truth = Truth(observed, pairs_within(latents.values()), latents=latents)
        return Dataset(self._subsample(self.source.data.select(visible), rng), truth, targets)

    def _subsample(self, data: MultiContextData, rng: Generator) -> MultiContextData:
        if self.n_rows is None:
            return data
        rows = [rng.permutation(np.arange(part.start, part.stop))[: self.n_rows] for part in data.slices]
        return data.take(np.sort(np.concatenate(rows)))  # shuffling would hide a series
