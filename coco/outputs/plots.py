"""Pictures of a result: the graph with its hidden causes, and the shifts by context."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from coco.outputs.drawing import caption, fonts
from coco.outputs.shown import HIDDEN_COLOUR, selection_note, shift_colour, shift_mark, shown_variables
from coco.outputs.summary import hidden_causes

if TYPE_CHECKING:
    from coco.result import Result

EDGE_COLOUR, NODE_COLOUR = "#7a838c", "#33506b"
MAX_UPRIGHT_LABELS, MAX_LINES, MAX_CONTEXT_LABELS, MAX_MARKS = 22, 300, 50, 600
STYLES: dict[str, dict[str, Any]] = {
    "causes": {"arrowstyle": "-|>", "color": EDGE_COLOUR},
    "direction unknown": {"arrowstyle": "-", "color": EDGE_COLOUR, "linestyle": ":"},
    "hidden cause": {"arrowstyle": "-|>", "color": HIDDEN_COLOUR, "linewidth": 1.5, "zorder": 2},
    "confounded pair": {
        "arrowstyle": "<|-|>",
        "color": HIDDEN_COLOUR,
        "linestyle": "--",
        "connectionstyle": "arc3,rad=0.15",
    },
}


class _ShownOnce(Figure):
    def _repr_html_(self) -> None:
        """A notebook shows a cell's value and then every open figure, which would show this one twice."""
        if "inline" in matplotlib.get_backend():
            from matplotlib import pyplot

            pyplot.close(self)


def overview(result: "Result") -> Figure:
    from matplotlib import pyplot

    side = _graph_side(result)
    widths = [side, *([min(2.5 + 0.3 * len(result.rows), 14)] if result.partitions else [])]
    # Not inside rc_context: a first figure starts a notebook's backend, and leaving would undo its settings.
    figure = pyplot.figure(figsize=(sum(widths), side), layout="constrained", FigureClass=_ShownOnce)
    with matplotlib.rc_context(_text_style()):
        graph_axes, *others = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
        draw_graph(graph_axes, result)
        graph_axes.set_title(
            f"Hidden causes, by {caption(result.method, 40)}\n{selection_note(result)}".strip()
        )
        for axes in others:
            draw_shifts(axes, result)
    return figure


def graph_figure(result: "Result") -> Figure:
    with matplotlib.rc_context(_text_style()):
        figure = Figure(figsize=(_graph_side(result),) * 2, layout="constrained")
        draw_graph(figure.subplots(), result)
    return figure


def _text_style() -> Any:
    """A user's own settings could have names read as LaTeX."""
    return {"font.family": fonts(), "text.usetex": False, "text.parse_math": True}


def _graph_side(result: "Result") -> float:
    return min(4.2 + 0.13 * len(result.variables), 11)


def draw_graph(axes: Axes, result: "Result") -> None:
    """Variables lie on a circle, so that no edge passes through one. Points are complex numbers."""
    names = shown_variables(result)
    first = 1j if len(names) > 2 else np.exp(0.9j * np.pi)
    turn = 1 / len(names) if len(names) > 2 else 0.4
    places = {name: first * np.exp(-2j * np.pi * turn * index) for index, name in enumerate(names)}
    graph = result.graph.over(names) if result.graph else None
    causes = [cause for cause in hidden_causes(result) if places.keys() & set(cause.members)]
    groups = {c.name: [name for name in c.members if name in places] for c in causes if c.name}
    hidden = _hidden_places(groups, places)
    pairs = [cause.members for cause in causes if not cause.name and places.keys() >= set(cause.members)]
    lines = {
        "causes": [(places[a], places[b]) for a, b in (graph.directed if graph else ())],
        "direction unknown": [(places[a], places[b]) for a, b in (graph.undirected if graph else ())],
        "hidden cause": [(hidden[name], places[member]) for name in groups for member in groups[name]],
        "confounded pair": [(places[a], places[b]) for a, b in pairs],
    }
    legend = [_draw_lines(axes, kind, ends) for kind, ends in lines.items() if ends]

    flagged = {name for cause in causes for name in cause.members}
    for name, place in places.items():
        axes.plot(*_xy(place), "o", color=HIDDEN_COLOUR if name in flagged else NODE_COLOUR, markersize=9)
        _label(axes, name, place, upright=len(names) <= MAX_UPRIGHT_LABELS)
    ring = {"boxstyle": "circle", "facecolor": "white", "edgecolor": HIDDEN_COLOUR, "linestyle": "--"}
    for name, place in hidden.items():
        axes.text(*_xy(place), name, color=HIDDEN_COLOUR, ha="center", va="center", bbox=ring, size=9)
    longest = min(max(map(len, names)), 18)
    reach = 1.2 + 0.03 * longest
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_axis_off()
    if legend:
        axes.legend(handles=legend, loc="upper center", bbox_to_anchor=(0.5, 0.02), ncols=2, frameon=False)


def _hidden_places(groups: Mapping[str, Sequence[str]], places: Mapping[str, complex]) -> dict[str, complex]:
    """Towards the members, but clear of each other and of the centre, through which many edges pass."""
    spots = [radius * np.exp(2j * np.pi * (k + 0.5) / 48) for radius in (0.25, 0.45, 0.65) for k in range(48)]
    chosen: dict[str, complex] = {}
    for name, members in groups.items():
        aim = np.mean([places[member] for member in members]) * (0.7 if len(places) > 6 else 0.2)
        free = [spot for spot in spots if all(abs(spot - other) > 0.2 for other in chosen.values())] or spots
        chosen[name] = free[int(np.argmin(np.abs(np.array(free) - aim)))]
    return chosen


def _draw_lines(axes: Axes, kind: str, ends: Sequence[tuple[complex, complex]]) -> Line2D:
    """Returns their entry in the legend."""
    style = STYLES[kind]
    for start, end in ends[:MAX_LINES]:
        arrow = FancyArrowPatch(_xy(start), _xy(end), mutation_scale=12, shrinkA=6, shrinkB=6, **style)
        arrow.set_in_layout(False)
        axes.add_artist(arrow)
    label = kind if len(ends) <= MAX_LINES else f"{kind} ({MAX_LINES} of {len(ends):,} drawn)"
    return Line2D([], [], color=style["color"], linestyle=style.get("linestyle", "-"), label=label)


def _label(axes: Axes, name: str, place: complex, *, upright: bool) -> None:
    x, y = _xy(1.09 * place)
    if upright:
        across = "center" if abs(x) < 0.1 else "left" if x > 0 else "right"
        down = "center" if abs(y) < 0.9 else "bottom" if y > 0 else "top"
        axes.text(x, y, caption(name, 16, lines=2), ha=across, va=down)
    else:
        angle, across = np.angle(place if x > 0 else -place, deg=True), "left" if x > 0 else "right"
        axes.text(x, y, caption(name, 20), ha=across, va="center", rotation=angle, rotation_mode="anchor")


def _xy(place: complex) -> tuple[float, float]:
    return place.real, place.imag


def draw_shifts(axes: Axes, result: "Result") -> None:
    shifts = result.shifts
    shifts = shifts.loc[[name for name in shown_variables(result) if name in shifts.index]]
    mechanisms, (rows, columns) = shifts.to_numpy(int), shifts.shape
    palette = np.array([to_rgb(shift_colour(number)) for number in range(mechanisms.max(initial=0) + 1)])
    axes.imshow(palette[mechanisms], aspect="auto", interpolation="nearest")
    step = -(-columns // MAX_CONTEXT_LABELS)
    if step == 1:
        axes.vlines(np.arange(columns) + 0.5, -0.5, rows - 0.5, color="white")
        if np.count_nonzero(mechanisms) <= MAX_MARKS:
            for row, column in np.argwhere(mechanisms).tolist():
                axes.text(column, row, shift_mark(mechanisms[row, column]), ha="center", va="center", size=8)
    axes.hlines(np.arange(rows) + 0.5, -0.5, columns - 0.5, color="white")
    contexts = [caption(name, 24) for name in shifts.columns[::step]]
    axes.set_xticks(range(0, columns, step), contexts, rotation=55, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(rows), [caption(name, 24) for name in shifts.index])
    flagged = {name for pair in result.detection.flagged for name in pair}
    for name, tick in zip(shifts.index, axes.get_yticklabels(), strict=True):
        if name in flagged:
            tick.set_color(HIDDEN_COLOUR)
    axes.tick_params(length=0)
    axes.grid(False)
    axes.set_frame_on(False)
    axes.set(title="Shifts by context", xlabel="Within a row, one colour is one mechanism.")
