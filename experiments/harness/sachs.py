"""The protein signalling data of Sachs et al. (Science, 2005), from the files that cdt ships."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import distribution
from typing import Literal

import numpy as np
import pandas as pd

from coco.data import MultiContextData
from coco.graph import Edge, Graph
from coco.knowledge import Targets
from experiments.harness.hiding import Hiding, RealData

VARIABLES = ("Raf", "Mek", "Plcg", "PIP2", "PIP3", "Erk", "Akt", "PKA", "PKC", "P38", "Jnk")
# The file has no column for the condition. These are its blocks of rows, in order, and each drug's target.
CONDITIONS = {
    "cd3cd28": (853, None),
    "icam2": (902, None),
    "aktinhib": (911, "Akt"),
    "g0076": (723, "PKC"),
    "psitect": (810, "PIP2"),
    "u0126": (799, "Mek"),
    "ly": (848, "PIP3"),
    "pma": (913, "PKC"),
    "b2camp": (707, "PKA"),
}
COPIED = "ly"  # in all its rows, Raf and Mek repeat the values of aktinhib
CONSENSUS = {
    "PKC": ("Raf", "Mek", "P38", "Jnk", "PKA"),
    "PKA": ("Raf", "Mek", "Erk", "Akt", "P38", "Jnk"),
    "Raf": ("Mek",),
    "Mek": ("Erk",),
    "Erk": ("Akt",),
    "Plcg": ("PIP2", "PIP3"),
    "PIP3": ("PIP2",),
}


@dataclass(frozen=True, kw_only=True)
class Sachs(Hiding):
    """The Sachs protein signalling data, with a molecule hidden.

    Parameters
    ----------
    hide : str, int, tuple or None
        The molecule or molecules to hide. Their children are the confounded variables.
    n_rows : int, optional
        The number of rows that each sample draws from each condition. The default is all.
    bridge : bool
        Whether the graph joins a hidden molecule's parents to its children.
    graph : {"cdt", "consensus"}
        The graph that counts as true.
    values : {"log", "raw"}
        The scale of the measurements.
    copies : {"keep", "drop"}
        Whether to keep the condition `ly`, which repeats values of another. Published results keep it.

    Examples
    --------
    >>> dataset = Sachs(hide="PKC").sample(np.random.default_rng(0))
    >>> dataset.data.values.shape, len(dataset.truth.confounded)
    ((7466, 10), 6)
    """

    hide: str | int | tuple | None = "PKC"
    graph: Literal["cdt", "consensus"] = "cdt"
    values: Literal["log", "raw"] = "log"
    copies: Literal["keep", "drop"] = "keep"

    def read(self) -> RealData:
        values = _resource("cyto_full_data.csv").to_numpy()
        ends = np.cumsum([rows for rows, _ in CONDITIONS.values()])[:-1]
        parts = np.split(np.log(values) if self.values == "log" else values, ends)
        blocks = dict(zip(CONDITIONS, parts, strict=True))
        if self.copies == "drop":
            del blocks[COPIED]
        targets: Targets = {
            name: {target: "soft"} for name, (_, target) in CONDITIONS.items() if target and name in blocks
        }
        consensus = [(parent, child) for parent, children in CONSENSUS.items() for child in children]
        graph = Graph(VARIABLES, _cdt_edges() if self.graph == "cdt" else consensus)
        # The recorded order drifts a little, but the published analyses take the cells as independent.
        data = replace(MultiContextData.from_arrays(blocks, VARIABLES), independent=True)
        return RealData(data, graph, targets)


def _cdt_edges() -> list[Edge]:
    """Return cdt's edges, with PIP2 → PIP3 reversed as in the consensus, which breaks their one cycle."""
    names = dict(zip(_resource("cyto_full_data.csv").columns, VARIABLES, strict=True))
    edges = [(names[a], names[b]) for a, b in _resource("cyto_full_target.csv").to_numpy()]
    return [(b, a) if (a, b) == ("PIP2", "PIP3") else (a, b) for a, b in edges]


@cache
def _resource(name: str) -> pd.DataFrame:
    """Read one of cdt's files without importing cdt, which would need torch."""
    return pd.read_csv(str(distribution("cdt").locate_file(f"cdt/data/resources/{name}")))
