"""Figures of a result: the graph, the shifts, the differences between contexts, and the witnesses."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from math import ceil
from textwrap import fill

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from coco.detection import PoolingEffect, Witness
from coco.outputs import colours
from coco.outputs.diagram import Diagram
from coco.outputs.drawing import caption, fonts
from coco.outputs.findings import by_evidence, naturally_sorted, p_text
from coco.outputs.graph_plot import draw_graph, graph_width
from coco.outputs.result_data import ResultData
from coco.outputs.summary import batch_effect_leads
from coco.outputs.tables import shift_table

MAX_VARIABLES = 60
MANY_CONTEXTS = 30  # past this, contexts are sorted by name, so that a reader can find one
MAX_CONTEXT_LABELS, MAX_BARS, WITNESSES_IN_A_ROW = 100, 20, 3
MAX_MARKED_CONTEXTS, MAX_MARKS = 40, 600  # past either, mechanisms get a colour and no letter
NewFigure = Callable[[float, float], Figure]


class _NotebookFigure(Figure):
    """A figure that a notebook displays only once."""

    def _repr_html_(self) -> None:
        """Close the figure, since a notebook displays a cell's value and then every open figure."""
        if "inline" in matplotlib.get_backend():
            from matplotlib import pyplot

            pyplot.close(self)


def users_figure(width: float, height: float) -> Figure:
    """Return a figure that pyplot knows, so that `pyplot.show()` and notebooks display it."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained", FigureClass=_NotebookFigure)


def page_figure(width: float, height: float) -> Figure:
    """Return a figure that no window or notebook displays."""
    return Figure(figsize=(width, height), layout="constrained")


def _text_style() -> AbstractContextManager[None]:
    """Return settings under which names are drawn as text, even if the user has turned LaTeX on.

    Make the figure before entering. The first figure starts a notebook's backend, whose settings would
    be undone on leaving.
    """
    return matplotlib.rc_context({"font.family": fonts(), "text.usetex": False, "text.parse_math": True})


def plotted_variables(result: ResultData, diagram: Diagram) -> list[str]:
    """Return the variables in causal order. Past the limit, those with the least evidence are left out."""
    ranked = dict.fromkeys(name for f in by_evidence(result.detection.findings) for name in (f.a, f.b))
    chosen = set(list(ranked)[:MAX_VARIABLES])
    return [name for name in diagram.variables if name in chosen]


def plotted_shifts(result: ResultData, names: list[str]) -> pd.DataFrame:
    """Return the rows of the table of shifts that belong to these variables."""
    shifts = shift_table(result.detection, result.contexts)
    contexts = naturally_sorted(result.contexts) if len(result.contexts) > MANY_CONTEXTS else result.contexts
    return shifts.loc[[name for name in names if name in shifts.index], contexts]


def omission_note(result: ResultData) -> str:
    """Return a phrase that says which variables are plotted, or nothing if all are."""
    if len(result.variables) <= MAX_VARIABLES:
        return ""
    return f"the {MAX_VARIABLES} of {len(result.variables):,} variables with the most evidence"


def overview(result: ResultData) -> Figure:
    """Return the graph beside the shifts by context, or beside the batch effect if that leads."""
    diagram = Diagram.of(result)
    names = plotted_variables(result, diagram)
    shifts, shares = plotted_shifts(result, names), result.detection.context_effects
    widths = [graph_width(diagram, names)]
    with_shares = shares and (shifts.empty or batch_effect_leads(result))
    if with_shares:
        widths.append(4.5)
    elif not shifts.empty:
        widths.append(float(np.clip(2 + 0.3 * len(result.rows), 5, 13)))
    figure = users_figure(sum(widths), _rows_height(len(names)) + 1.5)
    with _text_style():
        graph_axes, *beside = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
        draw_graph(graph_axes, diagram, names)
        omission = fill(omission_note(result), 32)
        graph_axes.set_title(f"Hidden causes, by {caption(result.method, 24)}\n{omission}".strip())
        if shares and with_shares:
            _draw_shares(beside[0], {name: shares.get(name, 0) for name in names})
        elif beside:
            _draw_shifts(beside[0], shifts)
    return figure


def graph_figure(diagram: Diagram, names: Sequence[str]) -> Figure:
    """Return the graph alone."""
    figure = page_figure(graph_width(diagram, names) + 0.6, _rows_height(len(names)) + 0.5)
    with _text_style():
        draw_graph(figure.subplots(), diagram, names)
    return figure


def batch_figure(shares: Mapping[str, float], effects: Sequence[PoolingEffect]) -> Figure:
    """Return the largest shares of variance between contexts, beside the pairs that pooling changes most."""
    largest = dict(sorted(shares.items(), key=lambda item: -item[1])[:MAX_BARS])
    panels = 2 if effects else 1
    figure = page_figure(4.7 * panels, 1.2 + 0.22 * max(len(largest), len(effects[:MAX_BARS])))
    with _text_style():
        axes = figure.subplots(1, panels, squeeze=False)[0]
        _draw_shares(axes[0], largest)
        if effects:
            _draw_pooling(axes[1], effects[:MAX_BARS])
    return figure


def witness_figure(witnesses: Sequence[Witness], new_figure: NewFigure) -> Figure:
    """Return a scatter plot for each witness."""
    columns = min(len(witnesses), WITNESSES_IN_A_ROW)
    rows = ceil(len(witnesses) / columns)
    figure = new_figure(max(3.1 * columns, 3.8), 2.9 * rows)
    with _text_style():
        for position, witness in enumerate(witnesses, 1):
            _draw_witness(figure.add_subplot(rows, columns, position), witness)
    return figure


def _rows_height(rows: int) -> float:
    """Return the height in inches for this many variables. Many variables get thinner rows."""
    return rows * float(np.clip(6 / rows, 0.24, 0.5))


def _draw_witness(axes: Axes, witness: Witness) -> None:
    """Draw the points of a failed test, under its correlation and p-value."""
    across, up = np.transpose(witness.points)
    axes.plot(across, up, "o", color=colours.HIDDEN_COLOUR, markersize=4, alpha=0.75, markeredgewidth=0)
    points = "a point is a context" if witness.seen == "between" else "a point is a bin of rows"
    title = (
        f"{caption(witness.variable, 26)}\nr = {witness.correlation:.2f}, {p_text(witness.pvalue)}; {points}"
    )
    axes.set_title(title, size=8)
    axes.set_xlabel(caption(witness.axes[0], 40, lines=3), size=8)
    axes.set_ylabel(caption(witness.axes[1], 32, lines=3), size=8)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_shares(axes: Axes, shares: Mapping[str, float]) -> None:
    """Draw a bar for the share of each variable's variance that lies between contexts."""
    axes.barh(range(len(shares)), list(shares.values()), height=0.6, color=colours.NODE_COLOUR)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(0, 1), title="Variance between contexts")
    _label_rows(axes, [caption(name, 24) for name in shares])


def _draw_pooling(axes: Axes, effects: Sequence[PoolingEffect]) -> None:
    """Draw each pair's pooled correlation beside its correlation within contexts."""
    rows, pooled, within = range(len(effects)), [e.pooled for e in effects], [e.within for e in effects]
    axes.axvline(0, color="0.8", linewidth=0.8)
    axes.hlines(rows, within, pooled, color="0.7")
    axes.plot(pooled, rows, "o", color=colours.HIDDEN_COLOUR, label="pooled")
    axes.plot(within, rows, "s", color=colours.NODE_COLOUR, label="within contexts")
    axes.set(xlim=(-1.05, 1.05), xticks=[-1, -0.5, 0, 0.5, 1], title="Correlations that pooling changes")
    axes.figure.legend(loc="outside lower right", ncols=2, frameon=False)
    _label_rows(axes, [f"{caption(e.a, 16)}, {caption(e.b, 16)}" for e in effects])


def _label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Write the labels down the left side, from the top."""
    axes.set_yticks(range(len(labels)), labels, size=9)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)


def _draw_shifts(axes: Axes, shifts: pd.DataFrame) -> None:
    """Draw variables × contexts as a grid, coloured by mechanism."""
    mechanisms, (rows, columns) = shifts.to_numpy(int), shifts.shape
    palette = np.array([to_rgb(colours.shift_colour(number)) for number in range(mechanisms.max() + 1)])
    axes.imshow(palette[mechanisms], aspect="auto", interpolation="nearest")
    axes.hlines(np.arange(rows) + 0.5, -0.5, columns - 0.5, color="white")
    step = ceil(columns / MAX_CONTEXT_LABELS)
    if step == 1:
        axes.vlines(np.arange(columns) + 0.5, -0.5, rows - 0.5, color="white", linewidth=0.6)
    few = columns <= MAX_MARKED_CONTEXTS
    if few and np.count_nonzero(mechanisms) <= MAX_MARKS:
        for row, column in np.argwhere(mechanisms).tolist():
            axes.text(
                column, row, colours.shift_mark(mechanisms[row, column]), ha="center", va="center", size=8
            )
    contexts = [caption(name, 24) for name in shifts.columns[::step]]
    axes.set_xticks(range(0, columns, step), contexts, rotation=90, size=9 if few else 7)
    _label_rows(axes, [caption(name, 24) for name in shifts.index])
    axes.tick_params(length=0)
    axes.grid(False)
    axes.set_frame_on(False)
    axes.set_title("Shifts by context")
    axes.set_xlabel(fill(colours.shift_legend(shifts), 50 if few else 140), size=9)
