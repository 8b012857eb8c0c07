"""The Sachs network, and a method's confounded pairs drawn on it."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coco.detection import Detection
from coco.knowledge import Truth

RING = ("PKC", "Plcg", "PIP2", "PIP3", "Jnk", "P38", "Raf", "Mek", "Erk", "Akt", "PKA")
PLACES = {
    name: (float(np.sin(turn)), float(np.cos(turn)))
    for name, turn in zip(RING, np.arange(11) * 2 * np.pi / 11, strict=True)
}
NODE_SIZE = 270
OUTCOMES = {
    "found": {"color": "#0072B2", "linewidth": 2.0, "label": "Confounded, found"},
    "missed": {"color": "#E69F00", "linewidth": 1.4, "linestyle": ":", "label": "Confounded, missed"},
    "spurious": {
        "color": "#555555",
        "linewidth": 0.8,
        "linestyle": "--",
        "label": "Flagged, not in the reference",
    },
}


def pair_outcomes(detection: Detection, truth: Truth) -> pd.DataFrame:
    """Return a row for each pair, which says whether it was found, missed, spurious or clear."""
    names = {
        (True, True): "found",
        (True, False): "missed",
        (False, True): "spurious",
        (False, False): "clear",
    }
    return pd.DataFrame(
        {
            "a": f.a,
            "b": f.b,
            "outcome": names[f.pair in truth.confounded, f.confounded],
            "pvalue": f.pvalue,
            "note": f.note,
        }
        for f in detection.findings
    )


def draw_reference(ax: Axes, truth: Truth) -> None:
    """Draw the observed graph, and each hidden variable's edges to its children."""
    hidden = nx.DiGraph((name, child) for name, children in truth.latents.items() for child in children)
    for graph, colour in ((truth.graph.to_networkx(), "0.55"), (hidden, OUTCOMES["found"]["color"])):
        nx.draw_networkx_edges(
            graph, PLACES, ax=ax, edge_color=colour, node_size=NODE_SIZE, arrowsize=7, width=0.8
        )
    _nodes(ax, truth)


def draw_pairs(ax: Axes, pairs: pd.DataFrame, truth: Truth) -> None:
    """Draw a line for each pair that is confounded or flagged."""
    for outcome, look in OUTCOMES.items():
        chosen = pairs.loc[pairs["outcome"] == outcome, ["a", "b"]].to_numpy()
        broken = [point for a, b in chosen for point in (PLACES[a], PLACES[b], (np.nan, np.nan))]
        ax.plot(*np.reshape(broken, (-1, 2)).T, **look)  # type: ignore[arg-type]
    _nodes(ax, truth)


def _nodes(ax: Axes, truth: Truth) -> None:
    for name, place in PLACES.items():
        seen = name in truth.graph.nodes
        outline = {"facecolor": "#EEEEEE" if seen else "white", "linestyle": "-" if seen else "--"}
        ax.scatter(*place, NODE_SIZE, edgecolor="0.3", linewidth=0.6, zorder=3, **outline)  # type: ignore[arg-type]
        ax.text(*place, name, ha="center", va="center", size=6.5, color="black" if seen else "0.45")
    ax.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal")
    ax.set_axis_off()
