"""The graph as an arc diagram: a row for each variable, causes above their effects.

Edges bend to the left and hidden causes stand on the right, so no line crosses a name.
Across, the unit is an inch; down, it is a row.
"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any
from unicodedata import east_asian_width

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.path import Path

from coco.outputs.colours import HIDDEN_COLOUR, NODE_COLOUR
from coco.outputs.diagram import Diagram
from coco.outputs.drawing import caption

MAX_LINES = 300  # of each kind
LETTER_WIDTH, ARC_ROOM, HIDDEN_ROOM, BOX_HEIGHT = 0.085, 1.7, 1.5, 0.72
STYLES: dict[str, tuple[str, dict[str, Any]]] = {
    "given": ("given edge", {"color": NODE_COLOUR}),
    "assumed": ("edge that the question allows", {"color": "#7a838c"}),
    "learned": ("learned edge; may be wrong", {"color": "#7a838c", "linestyle": "--"}),
    "undirected": ("direction unknown", {"color": "#7a838c", "linestyle": ":", "arrowstyle": "-"}),
    "group": ("hidden cause", {"color": HIDDEN_COLOUR, "linewidth": 1.4}),
    "pair": ("confounded pair", {"color": HIDDEN_COLOUR, "linestyle": "--", "arrowstyle": "<|-|>"}),
}


def graph_width(diagram: Diagram, names: Sequence[str]) -> float:
    """Return the width that the drawing needs, in inches."""
    return ARC_ROOM + _box_width(diagram, names) + HIDDEN_ROOM


def draw_graph(axes: Axes, diagram: Diagram, names: Sequence[str]) -> None:
    """Draw the part of the diagram that lies among these variables."""
    row = {name: position for position, name in enumerate(names)}
    right = _box_width(diagram, names)
    paths: dict[str, list[Path]] = defaultdict(list)
    for (source, target), kind in (diagram.edges or {}).items():
        if source in row and target in row:
            # Edges leave low and arrive high on a box, so that arrowheads stay clear of other lines.
            paths[kind].append(_arc(0, row[source] + 0.18, row[target] - 0.18, -ARC_ROOM, len(names)))
    for a, b in diagram.pairs:
        if a in row and b in row:
            paths["pair"].append(_arc(right, row[a], row[b], 0.7 * HIDDEN_ROOM, len(names)))

    groups = {name: [row[child] for child in own if child in row] for name, own in diagram.groups.items()}
    drawn = sorted((name for name in groups if groups[name]), key=lambda name: fmean(groups[name]))
    ring = {"boxstyle": "circle", "facecolor": "white", "edgecolor": HIDDEN_COLOUR, "linestyle": "--"}
    for name, height in zip(drawn, _spread([fmean(groups[name]) for name in drawn], len(names)), strict=True):
        place = (right + HIDDEN_ROOM - 0.4, height)
        axes.text(*place, name, color=HIDDEN_COLOUR, ha="center", va="center", bbox=ring, size=9, zorder=4)
        paths["group"] += [Path([place, (right, child)]) for child in groups[name]]

    confounded = {name for children in diagram.latents.values() for name in children}
    for name in names:
        colour = HIDDEN_COLOUR if name in confounded else NODE_COLOUR
        fill = "#e3ecf4" if name in diagram.roles else "white"
        corner = (0, row[name] - BOX_HEIGHT / 2)
        axes.add_patch(Rectangle(corner, right, BOX_HEIGHT, facecolor=fill, edgecolor=colour, linewidth=0.9))
        axes.text(right / 2, row[name], _label(diagram, name), ha="center", va="center", color=colour, size=9)
    axes.set(xlim=(-ARC_ROOM, right + HIDDEN_ROOM), ylim=(len(names) - 0.5, -0.5))
    axes.set_axis_off()
    legend = [_draw_lines(axes, kind, paths[kind]) for kind in STYLES if paths[kind]]
    if legend:
        axes.legend(
            handles=legend, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False, fontsize=9
        )


def _label(diagram: Diagram, name: str) -> str:
    """Return a variable's name, with its role in the question if it has one."""
    return f"{caption(name, 28)} ({diagram.roles[name]})" if name in diagram.roles else caption(name, 28)


def _box_width(diagram: Diagram, names: Sequence[str]) -> float:
    """Return the width of the widest label. Chinese and Japanese characters take two letters' room."""
    letters = [sum(2 if east_asian_width(c) in "WF" else 1 for c in _label(diagram, name)) for name in names]
    return 0.3 + LETTER_WIDTH * max(letters)


def _arc(side: float, start: float, end: float, room: float, rows: int) -> Path:
    """Return a curve between two rows. A longer one bends further, so that arcs nest."""
    bend = side + 1.25 * room * (0.12 + 0.88 * (abs(end - start) / max(rows - 1, 4)) ** 0.75)
    return Path([(side, start), (bend, start), (bend, end), (side, end)], [Path.MOVETO, *[Path.CURVE4] * 3])


def _spread(wanted: Sequence[float], rows: int) -> list[float]:
    """Return the ascending heights in `wanted`, moved apart so that circles drawn there do not overlap."""
    gap = min(2.0, rows / max(len(wanted), 1))
    heights: list[float] = []
    for position, height in enumerate(wanted):
        lowest = rows - 1 - gap * (len(wanted) - 1 - position)
        heights.append(max(min(height, lowest), heights[-1] + gap if heights else 0))
    return heights


def _draw_lines(axes: Axes, kind: str, paths: Sequence[Path]) -> Line2D:
    """Draw the arrows of one kind, and return their entry in the legend."""
    label, own_style = STYLES[kind]
    style: dict[str, Any] = {"arrowstyle": "-|>", "linewidth": 0.9} | own_style
    for path in paths[:MAX_LINES]:
        arrow = FancyArrowPatch(path=path, mutation_scale=10, **style)
        arrow.set_in_layout(False)
        axes.add_artist(arrow)
    if len(paths) > MAX_LINES:
        label += f" ({MAX_LINES} of {len(paths):,} drawn)"
    return Line2D([], [], color=style["color"], linestyle=style.get("linestyle", "-"), label=label)
