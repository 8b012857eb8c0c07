"""The Sachs network, and a method's confounded pairs drawn on it."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coco.detection import Detection
from coco.knowledge import Truth
from experiments.report.drawing import legend, new_figure
from experiments.report.section import Section

RING = ("PKC", "Plcg", "PIP2", "PIP3", "Jnk", "P38", "Raf", "Mek", "Erk", "Akt", "PKA")
ANGLES = np.arange(len(RING)) * 2 * np.pi / len(RING)
PLACES = {name: (np.sin(angle), np.cos(angle)) for name, angle in zip(RING, ANGLES, strict=True)}
NODE_SIZE = 270
PANELS_ACROSS = 3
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


def network_figure(section: Section, name: str, runs: pd.DataFrame) -> None:
    """Add the reference graph, and beside it the pairs that each run flagged or missed."""
    if runs.empty:
        return
    across = min(len(runs) + 1, PANELS_ACROSS)
    figure, axes = new_figure(len(runs) // across + 1, across, 2.25 * across, height=2.45)
    truth, data = section.truth(runs["dataset"].iloc[0]), []
    _draw_reference(axes[0, 0], truth)
    axes[0, 0].set_title(f"Reference graph ({runs['graph'].iloc[0]})")
    for ax, run, method in zip(axes.flat[1:], runs["run"], runs["method"], strict=False):
        data.append(_pair_outcomes(section.prediction(run), truth).assign(method=method))
        _draw_pairs(ax, data[-1], truth)
        ax.set_title(section.styles[method].heading)
    for ax in axes.flat[len(runs) + 1 :]:
        ax.remove()
    legend(figure)
    hidden = ", ".join(truth.latents) or "Nothing"
    section.figure(name, figure, pd.concat(data), f"{hidden} is hidden. Each line is a pair of molecules.")


def _pair_outcomes(detection: Detection, truth: Truth) -> pd.DataFrame:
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


def _draw_reference(ax: Axes, truth: Truth) -> None:
    """Draw the observed graph, and each hidden variable's edges to its children."""
    hidden = nx.DiGraph((name, child) for name, children in truth.latents.items() for child in children)
    for graph, colour in ((truth.graph.to_networkx(), "0.55"), (hidden, OUTCOMES["found"]["color"])):
        nx.draw_networkx_edges(
            graph, PLACES, ax=ax, edge_color=colour, node_size=NODE_SIZE, arrowsize=7, width=0.8
        )
    _draw_nodes(ax, truth)


def _draw_pairs(ax: Axes, pairs: pd.DataFrame, truth: Truth) -> None:
    """Draw a line for each pair that is confounded or flagged."""
    for outcome, look in OUTCOMES.items():
        chosen = pairs.loc[pairs["outcome"] == outcome, ["a", "b"]].to_numpy()
        # NaN breaks the line between one pair and the next.
        points = [point for a, b in chosen for point in (PLACES[a], PLACES[b], (np.nan, np.nan))]
        ax.plot(*np.reshape(points, (-1, 2)).T, **look)  # type: ignore[arg-type]
    _draw_nodes(ax, truth)


def _draw_nodes(ax: Axes, truth: Truth) -> None:
    """Draw the molecules, the hidden ones with a dashed outline."""
    for name, place in PLACES.items():
        seen = name in truth.graph.nodes
        outline = {"facecolor": "#EEEEEE" if seen else "white", "linestyle": "-" if seen else "--"}
        ax.scatter(*place, NODE_SIZE, edgecolor="0.3", linewidth=0.6, zorder=3, **outline)  # type: ignore[arg-type]
        ax.text(*place, name, ha="center", va="center", size=6.5, color="black" if seen else "0.45")
    ax.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect="equal")
    ax.set_axis_off()
