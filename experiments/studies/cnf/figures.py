"""CNF's two tables and two figures."""

import pandas as pd

from coco.outputs.escape import for_plot
from experiments.report.drawing import curves, legend, new_figure
from experiments.report.section import Section
from experiments.report.standard import INTERVALS, Row, curve_figure
from experiments.report.statistics import means, wide
from experiments.report.styles import Style

ZERO = 1e-12  # nats; below it lies only rounding
CASE_COLOURS = ("#88CCEE", "#44AA99", "#999933", "#332288", "#CC6677", "#AA4499")  # Paul Tol's muted scheme


def table1(section: Section) -> None:
    if (values := section.computed.get("directed_information")) is None:
        return
    ranges = (
        values.groupby(["graph", "direction"], sort=False)["nats"].agg(["min", "max", "size"]).reset_index()
    )
    texts = [
        f"{low:.2g} to {high:.2g}" if high > ZERO else "0"
        for low, high in zip(ranges["min"], ranges["max"], strict=True)
    ]
    shown = ranges.assign(text=texts).pivot(index="graph", columns="direction", values="text")
    caption = f"Least and greatest value in nats, over {ranges['size'].max()} models of each graph."
    section.table("table1", shown.rename_axis("Graph").reset_index(), caption, ranges)


def table2(section: Section) -> None:
    for panel, runs in section.runs.groupby("panel", sort=False):
        summary = means(runs, ["n_variables", "n_rows"], section.metrics)
        name, effects = ("table2", "The paper's") if panel == "paper" else (f"table2_{panel}", "Strong")
        section.table(name, wide(summary, section.styles), f"{effects} effects. {INTERVALS}", summary)
    if not (runs := section.runs.query("panel == 'paper'")).empty:
        runs = runs[runs["n_rows"] == runs["n_rows"].max()]
        caption = f"The paper's effects at {runs['n_rows'].max()} rows a context. {INTERVALS}"
        curve_figure(section, "by_variables", [Row("f1"), Row("mcc")], caption, runs)


def scores(section: Section) -> None:
    """The score of X and Y, and how often they are flagged: a column a method and a line a case."""
    runs = pair_scores(section)
    summary = means(runs, ["case", "n_rows"], ["score", "flagged"])
    cases = {
        case: Style(case, CASE_COLOURS[index % 6], "osD^vP"[index % 6])
        for index, case in enumerate(runs["case"].unique())
    }
    figure, axes = new_figure(2, runs["method"].nunique(), height=1.5, sharex=True)
    for column, (method, part) in zip(axes.T, summary.groupby("method", sort=False), strict=True):
        for ax, (metric, label) in zip(
            column, {"score": "Score", "flagged": "Share flagged"}.items(), strict=True
        ):
            shown = part[part["metric"] == metric]
            curves(ax, shown.assign(method=shown["case"]), "n_rows", cases)
            ax.set_ylabel(label if ax in axes[:, 0] else "")
        column[0].set(title=for_plot(section.styles[method].label), xlabel="")
        column[1].axhline(0.05, color="#777777", linestyle=":", label="Chance (level 0.05)")
        column[1].set_ylim(-0.04, 1.04)
    legend(figure)
    section.figure(section.name, figure, summary, f"The pair X, Y. {INTERVALS}")
    largest = summary[summary["n_rows"] == summary["n_rows"].max()]
    shown = wide(largest.drop(columns="n_rows"), section.styles, "method")
    section.table("scores", shown, f"At {largest['n_rows'].max()} rows a context. {INTERVALS}", largest)


def pair_scores(section: Section) -> pd.DataFrame:
    """The runs, with the `score` of X and Y and whether they were `flagged`."""
    runs = section.runs
    found = {
        index: next(f for f in section.prediction(run).findings if f.pair == {"X", "Y"})
        for index, run in runs.loc[runs["status"] == "ok", "run"].items()
    }
    return runs.assign(
        score=pd.Series({index: f.score for index, f in found.items()}, dtype=float),
        flagged=pd.Series({index: f.confounded for index, f in found.items()}, dtype=float),
    )
