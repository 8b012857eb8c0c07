"""Make figures, and draw the summaries of `statistics.means` on their axes."""

import io
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from coco.outputs.drawing import fonts
from coco.outputs.escape import for_plot
from experiments.report.statistics import LEVEL, RANGES
from experiments.report.styles import GREY, Style, title, value_text

INCHES = {"column": 3.25, "page": 6.75}
LEGEND_LETTERS = 50  # in one line, so that two columns fit a page
LOG_SPAN = 50  # an axis whose ends differ by this factor is logarithmic


@dataclass(frozen=True)
class FigureOptions:
    """A user's choices for all figures of a report. Sizes are in inches, and None leaves each its own."""

    style: Mapping[str, Any] = field(default_factory=dict)  # matplotlib's rcParams
    width: float | None = None
    height: float | None = None


DEFAULT_OPTIONS = FigureOptions()
_options = ContextVar("options", default=DEFAULT_OPTIONS)


@contextmanager
def house_style(options: FigureOptions = DEFAULT_OPTIONS) -> Iterator[None]:
    """Draw in the project's style within a `with` block.

    The user's matplotlibrc has no effect there.

    Parameters
    ----------
    options : FigureOptions, optional
        A size and matplotlib settings, which are applied over the project's.

    Yields
    ------
    None

    Examples
    --------
    >>> with house_style():
    ...     matplotlib.rcParams["font.size"]
    8.0
    """
    ours = Path(__file__).with_name("paper.mplstyle")
    families = [*options.style.get("font.family", ()), *fonts()]  # ours supply the letters that theirs lack
    token = _options.set(options)
    try:
        with matplotlib.style.context(["default", ours, dict(options.style), {"font.family": families}]):
            yield
    finally:
        _options.reset(token)


def figure_width(width: str | float = "page") -> float:
    """Return the width in inches: the user's choice, or else `width`."""
    return _options.get().width or (INCHES[width] if isinstance(width, str) else width)


def new_figure(
    rows: int = 1, columns: int = 1, width: str | float = "page", height: float = 1.6, **keywords: Any
) -> tuple[Figure, np.ndarray]:
    """Return a figure and its axes as an array of rows × columns. `height` is for one row, in inches."""
    figure = Figure((figure_width(width), rows * height + 0.3), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **keywords)


def rendered(figure: Figure) -> dict[str, bytes]:
    """Return the figure as PDF and PNG files, which hold no date and so are the same in every run."""
    figure.set_figheight(_options.get().height or figure.get_figheight())
    engine = figure.get_layout_engine()
    if engine:  # otherwise each savefig would draw the figure once more to lay it out
        engine.execute(figure)
        figure.set_layout_engine(None)
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {"pdf": pdf.getvalue(), "png": png.getvalue()}


def curves(ax: Axes, summary: pd.DataFrame, x: str, styles: Mapping[str, Style], bands: bool = True) -> None:
    """Draw each method's line, with a band for its interval. A cross marks a mean that lacks failed runs."""
    if not is_numeric(summary[x]):
        return dots(ax, summary, x, styles)
    summary = summary.astype({x: float}).sort_values(x)
    for style, rows in _by_method(summary, styles):
        places, low, high = (rows[name].to_numpy() for name in (x, "low", "high"))
        if bands and not style.chance:
            ax.fill_between(places, low, high, color=style.colour, alpha=0.13, linewidth=0)
        look = _look(style)
        if style.chance and len(rows) > 1:
            look["marker"] = ""
        ax.plot(places, rows["mean"].to_numpy(), linestyle=style.dashes, **look)
        _mark_failures(ax, places, rows["mean"].to_numpy(), rows)
    values = summary[x].unique()
    if len(values) and values.min() > 0 and values.max() >= LOG_SPAN * values.min():
        ax.set_xscale("log")
    elif (values % 1 == 0).all():
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.set_xlabel(for_plot(title(x)))
    _metric_axis(ax, summary, "y")


def dots(ax: Axes, summary: pd.DataFrame, x: str, styles: Mapping[str, Style]) -> None:
    """Draw the methods' means with their intervals, side by side at each value of `x`."""
    methods = _by_method(summary, styles)
    labels = list(dict.fromkeys(map(value_text, summary[x])))
    beside = [style for style, _ in methods if not style.chance]
    for style, rows in methods:
        places = np.array([labels.index(value_text(value)) for value in rows[x]])
        mean = rows["mean"].to_numpy()
        if style.chance:
            ax.hlines(mean, places - 0.45, places + 0.45, style.colour, "dotted", label=for_plot(style.label))
        else:
            places = places + 0.8 * ((beside.index(style) + 0.5) / len(beside) - 0.5)
            ax.errorbar(places, mean, _error_bars(rows), linestyle="", elinewidth=0.8, **_look(style))
        _mark_failures(ax, places, mean, rows)
    ax.set_xticks(range(len(labels)), [for_plot(label) for label in labels])
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    if max(map(len, labels), default=0) * len(labels) * _letter_inches() > inches:
        for label in ax.get_xticklabels():
            label.set(rotation=40, ha="right", rotation_mode="anchor")
    ax.set_xlim(-0.5, max(len(labels), 1) - 0.5)
    ax.set_xlabel("" if x == "case" else for_plot(title(x)))
    _metric_axis(ax, summary, "y")


def method_rows(ax: Axes, summary: pd.DataFrame, styles: Mapping[str, Style]) -> None:
    """Draw each method's mean with its interval, in a row that bears the method's label."""
    methods = _by_method(summary, styles)
    for place, (style, rows) in enumerate(methods):
        places, mean = np.full(len(rows), place), rows["mean"].to_numpy()
        ax.errorbar(mean, places, xerr=_error_bars(rows), linestyle="", **_look(style)).set_label("")
        if style.chance:
            ax.axvline(mean[0], color=style.colour, linestyle=":", linewidth=0.8)
        _mark_failures(ax, mean, places, rows)
    ax.set_yticks(range(len(methods)), [for_plot(style.full_label) for style, _ in methods])
    ax.set_ylim(max(len(methods), 1) - 0.5, -0.5)
    _metric_axis(ax, summary, "x")


def level_line(ax: Axes) -> None:
    """Draw the rate at which a test that sees nothing would flag pairs."""
    ax.axhline(LEVEL, color=GREY, linestyle=":", label=f"Chance (level {LEVEL})")


def heatmap(ax: Axes, summary: pd.DataFrame, x: str, y: str) -> QuadMesh:
    """Draw one method's means over two numeric parameters."""
    grid = summary.pivot_table("mean", y, x, dropna=False)
    least, most = RANGES.get(summary["metric"].iloc[0], (None, np.inf))
    mesh = ax.pcolormesh(grid.columns, grid.index, grid, vmin=least, vmax=most if most == 1 else None)
    for axis, name in ((ax.xaxis, x), (ax.yaxis, y)):
        axis.set_label_text(for_plot(title(name)))
        axis.set_major_locator(MaxNLocator(5, integer=True))
    return mesh


def legend(figure: Figure, summary: pd.DataFrame | None = None) -> None:
    """Put one legend under all the axes, in as many columns as fit. Given their `summary`, it also says n."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    heading = "" if summary is None else _sample_sizes(summary)
    if not entries and not heading:
        return
    width, height = figure.get_size_inches()
    letters = int(width / _letter_inches())
    below: Any = "outside lower center"  # missing from matplotlib's own annotation
    labels = [_wrapped(label, min(letters - 8, LEGEND_LETTERS)) for label in entries]
    for columns in range(max(min(len(entries), 5), 1), 0, -1):
        box = figure.legend(
            entries.values(), labels, loc=below, ncols=columns, title=_wrapped(heading, letters)
        )
        extent = box.get_window_extent()
        if extent.width <= 0.98 * figure.bbox.width or columns == 1:
            break
        box.remove()
    figure.set_figheight(height + max(extent.height / figure.dpi - 0.2, 0))


def is_numeric(values: pd.Series) -> bool:
    """Return whether all values are finite numbers, and so can lie on an axis."""
    kind = pd.api.types.infer_dtype(values)
    if kind not in ("integer", "floating", "mixed-integer-float"):
        return False
    return bool(np.isfinite(values.astype(float)).all())


def _letter_inches() -> float:
    """Return the usual width of a letter in a legend or a tick's label."""
    return 0.53 * matplotlib.rcParams["font.size"] / 72


def _wrapped(text: str, letters: int) -> str:
    return textwrap.fill(text, max(letters, 10), break_long_words=False, break_on_hyphens=False)


def _sample_sizes(summary: pd.DataFrame) -> str:
    """Return a line such as "n = 20 for F1, 14 to 20 for MCC"."""
    counts = summary[summary["n"] > 0].groupby("metric", sort=False)["n"].agg(["min", "max"])
    texts = {
        for_plot(title(metric)): f"{least}" if least == most else f"{least} to {most}"
        for metric, least, most in counts.itertuples()
    }
    if len(set(texts.values())) > 1:
        return "n = " + ", ".join(f"{text} for {metric}" for metric, text in texts.items())
    return "".join(f"n = {text}" for text in set(texts.values()))


def _by_method(summary: pd.DataFrame, styles: Mapping[str, Style]) -> list[tuple[Style, pd.DataFrame]]:
    """Return the style and the rows of each method that has a mean, in the order of `styles`."""
    methods = [(style, summary[summary["method"] == name]) for name, style in styles.items()]
    return [(style, rows) for style, rows in methods if rows["n"].any()]


def _look(style: Style) -> dict[str, Any]:
    """Return matplotlib's keywords for a method's line or dots."""
    label = for_plot(style.full_label)
    return {
        "color": style.colour,
        "marker": style.marker or "o",
        "markerfacecolor": "white" if style.oracle else style.colour,
        "label": f" {label}" if label.startswith("_") else label,  # matplotlib hides a label that starts so
    }


def _error_bars(rows: pd.DataFrame) -> np.ndarray:
    """Return how far each interval reaches below and above its mean."""
    return np.nan_to_num([rows["mean"] - rows["low"], rows["high"] - rows["mean"]]).clip(0)


def _mark_failures(ax: Axes, x: np.ndarray, y: np.ndarray, rows: pd.DataFrame) -> None:
    lacking = rows["failed"].to_numpy() > 0
    if lacking.any():
        ax.plot(x[lacking], y[lacking], "kx", markersize=6, label="Some runs failed")


def _metric_axis(ax: Axes, summary: pd.DataFrame, direction: str) -> None:
    """Label the axis of a metric. Scores keep their whole range, so that a small difference looks small."""
    if summary.empty:
        return
    metric = summary["metric"].iloc[0]
    getattr(ax, f"{direction}axis").set_label_text(for_plot(title(metric)))
    ax.grid(axis="x" if direction == "x" else "y", color="0.92", linewidth=0.5)
    ax.set_axisbelow(True)
    least, most = RANGES.get(metric, (None, None))
    if most == 1:
        # Only MCC can be negative. Axes that share their limits must keep room for each other's values.
        limit_so_far = getattr(ax, f"get_{direction}lim")()[0] if least else 0
        lowest = min(0, summary["mean"].min(), summary["low"].min(), limit_so_far + 0.04)
        ticks = [tick for tick in (-1, -0.5, 0, 0.5, 1) if tick >= lowest]
        ax.set(**{f"{direction}ticks": ticks, f"{direction}lim": (lowest - 0.04, 1.04)})
    elif least == 0 and summary["mean"].max() > LOG_SPAN * summary["mean"].min() > 0:
        ax.set(**{f"{direction}scale": "log"})
