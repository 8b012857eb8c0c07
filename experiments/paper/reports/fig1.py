"""CoCo's Fig. 1: a hidden cause makes two mechanisms shift together."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from coco.outputs.colours import shift_colour
from experiments.report.drawing import legend, new_figure
from experiments.report.section import Section
from experiments.studies.coco.partition_grid import partition_grid

SYSTEMS = {"causal": "X → Y", "confounded": "X → Y, and a hidden Z causes both"}
SHADES = {1: "A shift of one variable", 2: "A shift of Z, or of X and Y together"}
LAYERS = {
    "true": ("True", {"X": "X", "Y": "Y", "Z": "Z"}),
    "found": ("Found", {"X": "P(X)", "Y": "P(Y | X)"}),
}


def draw(section: Section) -> None:
    """Add the illustration for each protocol."""
    for protocol, table in section.computed.items():
        caption = (
            f"Protocol {protocol}. Top: the data of each context. Middle: the true mechanisms. "
            "Bottom: what the shift test finds without seeing Z. "
            "Within a row, one letter is one mechanism. Orange marks a shift of Z, and of X and Y together."
        )
        section.figure(f"fig1_{protocol}", picture(table), table, caption)


def picture(table: pd.DataFrame) -> Figure:
    """Return the paper's Fig. 1: the data, the true mechanisms and those found.

    Parameters
    ----------
    table : DataFrame
        A table from `experiments.paper.illustrations.cause_and_confounder`.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with a column for each of the two systems.

    Examples
    --------
    >>> from experiments.paper.illustrations import cause_and_confounder
    >>> picture(cause_and_confounder(rng=np.random.default_rng(0))).savefig("fig1.png")
    """
    figure, axes = new_figure(3, 2, height=0.75, height_ratios=[3.6, 3, 2])
    for (scatter, *grids), (system, heading) in zip(axes.T, SYSTEMS.items(), strict=True):
        layers = dict(list(table[table["system"] == system].groupby("layer")))
        contexts = list(layers["rows"].groupby("context"))
        scatter.set(title=heading, xticks=[], yticks=[], frame_on=False, ylabel="Y against X")
        limits = {f"{axis}lim": layers["rows"][axis.upper()].quantile([0, 1]).tolist() for axis in "xy"}
        for index, (_, rows) in enumerate(contexts):
            cell = scatter.inset_axes(((index + 0.05) / len(contexts), 0, 0.9 / len(contexts), 1))
            cell.plot(rows["X"], rows["Y"], ".", markersize=1.5, color="0.25")
            cell.set(xticks=[], yticks=[], **limits)
        for ax, (layer, (label, names)) in zip(grids, LAYERS.items(), strict=True):
            grid = layers[layer].pivot(index="variable", columns="context", values="mechanism")
            partition_grid(ax, grid.rename(index=names), _shades(grid))
            ax.set_ylabel(label)
            ax.tick_params(labelbottom=layer == "found")
        grids[0].set_ylim(3, 0)
    figure.align_ylabels()
    for shade, label in SHADES.items():
        axes[-1, 0].fill([], [], color=shift_colour(shade), label=label)
    legend(figure)
    return figure


def _shades(mechanisms: pd.DataFrame) -> np.ndarray:
    """Return each cell's key in SHADES, or 0 where the mechanism is the usual one."""
    shifted = mechanisms > 0
    joint = shifted & shifted.loc[["X", "Y"]].all()
    joint.loc[shifted.index == "Z"] = shifted.loc[shifted.index == "Z"]
    return (shifted.astype(int) + joint).to_numpy()
