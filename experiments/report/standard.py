"""The standard report, and its parts, from which other report functions are made."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from coco.outputs.escape import for_plot
from coco.wording import listed
from experiments.harness.store import MEASURES
from experiments.report.comparison import INTERVALS, comparison, method_table, who_leads
from experiments.report.drawing import curves, figure_width, is_numeric, legend, method_rows, new_figure
from experiments.report.section import Section
from experiments.report.statistics import chance_floor, means
from experiments.report.styles import FLOOR, title, value_text

LEAST_INCHES = {"curves": 1.3, "dots": 3.0}  # the width of one column of a figure
MOST_FACETS = 10


@dataclass(frozen=True)
class Row:
    """A row of a figure's panels: one metric of some methods."""

    metric: str
    methods: Sequence[str] | None = None  # None stands for all


@dataclass(frozen=True)
class Column:
    """A column of a figure's panels: some runs against one parameter."""

    runs: pd.DataFrame
    x: str
    place: dict[str, object]  # the values that set this column apart, for the CSV file
    heading: str = ""


def standard(section: Section) -> None:
    """Add the figures and tables that an experiment gets if it names no report of its own."""
    _standard_figures(section)
    standard_tables(section)
    for name, table in section.computed.items():
        section.table(name, table, name)


def standard_tables(section: Section) -> None:
    """Add the means and paired differences of each panel, and the cost of a run."""
    summaries = []
    for panel, part in section.runs.groupby("panel", sort=False):
        by = [axis for axis in section.axes[panel] if part[axis].nunique(dropna=False) > 1]
        suffix, caption = (f"_{panel}", f"Panel {panel}.") if len(section.axes) > 1 else ("", "")
        summaries.append(comparison(section, part, by, suffix, caption))
    if summaries:
        section.summary = who_leads(pd.concat(summaries), section.metrics[0], section.styles)
        caption = "The cost of one run, over all settings. Memory is that of the whole worker."
        method_table(section, "times", section.runs, [], MEASURES, caption)


def curve_figure(
    section: Section,
    name: str,
    rows: Sequence[Row],
    caption: str = INTERVALS,
    runs: pd.DataFrame | None = None,
    headings: Mapping[str, str] | None = None,
) -> None:
    """Add a figure with a column for each panel, against its first axis.

    `runs` should hold one value of any other axis. A column's heading is in `headings`, by panel.
    """
    parts = dict(list((section.runs if runs is None else runs).groupby("panel")))
    columns = []
    for panel, axes in section.axes.items():
        if panel in parts:
            heading = headings.get(panel, "") if headings else ""
            columns.append(Column(parts[panel], axes[0] if axes else "panel", {"panel": panel}, heading))
    _grid(section, name, rows, columns, caption)


def method_figure(section: Section, name: str, runs: pd.DataFrame, caption: str = INTERVALS) -> None:
    """Add a figure with a row for each method and a panel for each metric."""
    summary = _with_floor(section, runs, [], section.metrics)
    figure, axes = new_figure(1, len(section.metrics), height=0.3 + 0.2 * summary["method"].nunique())
    for ax, metric in zip(axes[0], section.metrics, strict=True):
        method_rows(ax, summary[summary["metric"] == metric], section.styles)
    ticks = [[label.get_text() for label in ax.get_yticklabels()] for ax in axes[0]]
    for ax, own, before in zip(axes[0, 1:], ticks[1:], ticks, strict=False):
        ax.tick_params(labelleft=own != before)
    legend(figure, summary)
    section.figure(name, figure, summary, caption)


def _standard_figures(section: Section) -> None:
    """Add a figure for each varied parameter, with a column for each value of the others."""
    rows = [Row(metric) for metric in section.metrics]
    side_by_side = []  # the panels with one numeric axis share a figure
    for panel, runs in section.runs.groupby("panel", sort=False):
        axes = _independent_axes(runs, section.axes[panel])
        prefix = f"{panel}_" if len(section.axes) > 1 else ""
        if not axes:
            method_figure(section, f"{prefix}methods", runs)
        elif len(axes) == 1 and is_numeric(runs[axes[0]]) and prefix:
            side_by_side.append(Column(runs, axes[0], {"panel": panel}, panel))
        else:
            for x in axes:
                if x == axes[0] or is_numeric(runs[x]):
                    others = [axis for axis in axes if axis != x]
                    _figure_against(section, f"{prefix}by_{x}", rows, runs, x, others)
    _grid(section, "curves", rows, side_by_side, INTERVALS)


def _independent_axes(runs: pd.DataFrame, axes: Sequence[str]) -> list[str]:
    """Return the axes that vary independently of those before them, with the best x axis first."""
    independent: list[str] = []
    settings = 1
    for axis in axes:
        with_axis = len(runs[[*independent, axis]].drop_duplicates())
        if with_axis > settings:
            independent.append(axis)
            settings = with_axis
    numeric = [axis for axis in independent if is_numeric(runs[axis])]
    named = [axis for axis in independent if axis not in numeric]
    return numeric + sorted(named, key=lambda axis: runs[axis].nunique(dropna=False), reverse=True)


def _figure_against(
    section: Section, name: str, rows: list[Row], runs: pd.DataFrame, x: str, others: list[str]
) -> None:
    """Add a figure against `x` with a column for each value of the other axes, or pool them if too many."""
    facets = list(runs.groupby(others, sort=False, dropna=False)) if others else []
    if not 0 < len(facets) <= MOST_FACETS:
        pooled = f" Each point pools all values of {listed(others)}." if others else ""
        return _grid(section, name, rows, [Column(runs, x, {})], INTERVALS + pooled)
    columns = []
    for values, part in facets:
        place = dict(zip(others, values, strict=True))
        lines = (
            value_text(value) if key == "case" else f"{title(key)}: {value_text(value)}"
            for key, value in place.items()
        )
        columns.append(Column(part, x, place, "\n".join(lines)))
    _grid(section, name, rows, columns, INTERVALS)


def _grid(section: Section, name: str, rows: Sequence[Row], columns: Sequence[Column], caption: str) -> None:
    """Add a figure of rows × columns. Columns that do not fit its width go on below."""
    present = {method for column in columns for method in column.runs["method"].unique()}
    rows = [row for row in rows if present.intersection(row.methods or present)]
    if not rows:
        return
    numeric = all(is_numeric(column.runs[column.x]) for column in columns)
    fitting = max(int(figure_width() / LEAST_INCHES["curves" if numeric else "dots"]), 1)
    tiers = math.ceil(len(columns) / fitting)
    across = math.ceil(len(columns) / tiers)
    # With the few repetitions of the quick size, bands would fill the panel and hide the lines.
    bands = section.size != "quick" or not numeric
    narrow = across == 1 and (numeric or columns[0].runs[columns[0].x].nunique() <= 3)
    width = "column" if narrow else "page"
    figure, axes = new_figure(tiers * len(rows), across, width, 1.5 if numeric else 1.7, sharey="row")
    data = []
    for index, column in enumerate(columns):
        summary = _with_floor(section, column.runs, [column.x], [row.metric for row in rows])
        for offset, row in enumerate(rows):
            shown = summary[summary["metric"] == row.metric]
            shown = shown[shown["method"].isin([*row.methods, FLOOR])] if row.methods else shown
            ax = axes[index // across * len(rows) + offset, index % across]
            curves(ax, shown, column.x, section.styles, bands)
            ax.set_title(for_plot(column.heading) if offset == 0 else "")
            if index % across:
                ax.set_ylabel("")
            if offset < len(rows) - 1:
                ax.set_xlabel("")
                ax.tick_params(labelbottom=numeric)
            data.append(pd.DataFrame(column.place, index=shown.index).join(shown))
    for index in range(len(columns), tiers * across):
        for ax in axes[-len(rows) :, index % across]:
            ax.remove()
    table = pd.concat(data, ignore_index=True).drop_duplicates()
    legend(figure, table)
    if not bands:
        caption = caption.replace(
            INTERVALS, "Means. At the quick size, their intervals are in the CSV file only."
        )
    first = dict.fromkeys(key for column in columns for key in (*column.place, column.x))
    section.figure(name, figure, table[[*first, *table.columns.drop(list(first))]], caption)


def _with_floor(section: Section, runs: pd.DataFrame, by: list[str], metrics: Sequence[str]) -> pd.DataFrame:
    """Return the means, with the score of calling every pair confounded if no chance baseline ran."""
    metrics = list(dict.fromkeys(metrics))
    summary = means(runs, by, metrics)
    if any(section.styles[method].chance for method in summary["method"].unique()):
        return summary
    floor = means(chance_floor(runs), by, metrics)
    return pd.concat([summary, floor[floor["n"] > 0]], ignore_index=True)
