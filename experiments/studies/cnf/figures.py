"""CNF's two tables and two figures."""

import pandas as pd

from experiments.report.comparison import INTERVALS, method_table
from experiments.report.drawing import curves, legend, level_line, new_figure
from experiments.report.section import Section
from experiments.report.standard import Row, curve_figure
from experiments.report.statistics import means
from experiments.report.styles import DASHES, MARKERS, Style
from experiments.report.tables import wide

ZERO = 1e-12  # nats; below it lies only rounding
CASE_COLOURS = ("#88CCEE", "#44AA99", "#999933", "#332288", "#CC6677", "#AA4499")  # Paul Tol's muted scheme
ROWS = {"score": "Score", "flagged": "Share flagged"}  # of the figures
GRAPHS = {
    "G1": "unrelated",
    "G2": "X → Y",
    "G3": "X ← H → Y",
    "G4": "X → Y and X ← H → Y",
    "G5": "X → Y, Z1 and Z2 cause both",
    "G6": "X → Y and X ← H → Y",
}


def table1(section: Section) -> None:
    """Add the range of directed information in each graph."""
    values = section.computed.get("directed_information")
    if values is None:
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
    """Add the scores on random graphs, also by AUROC, which needs no threshold."""
    for panel, runs in section.runs.groupby("panel", sort=False):
        name, effects = ("table2", "The paper's") if panel == "paper" else (f"table2_{panel}", "Strong")
        metrics = [*section.metrics, "auroc"]
        method_table(section, name, runs, ["n_variables", "n_rows"], metrics, f"{effects} effects.")
    runs = section.runs.query("panel == 'paper'")
    if not runs.empty:
        runs = runs[runs["n_rows"] == runs["n_rows"].max()]
        caption = f"The paper's effects at {runs['n_rows'].max()} rows a context. {INTERVALS}"
        curve_figure(section, "by_variables", [Row("f1"), Row("mcc"), Row("auroc")], caption, runs)


def scores(section: Section) -> None:
    """Add the score of X and Y and how often they are flagged, with a column for each method."""
    runs = pair_scores(section, section.runs)
    summary = means(runs, ["case", "n_rows"], list(ROWS))
    cases = {
        case: Style(
            f"{case} ({GRAPHS[case]})" if case in GRAPHS else case,
            CASE_COLOURS[index % len(CASE_COLOURS)],
            MARKERS[index % len(MARKERS)],
            DASHES[index % len(DASHES)],
        )
        for index, case in enumerate(runs["case"].unique())
    }
    figure, axes = new_figure(2, runs["method"].nunique(), height=1.5, sharex=True)
    for column, (method, part) in zip(axes.T, summary.groupby("method", sort=False), strict=True):
        for ax, (metric, label) in zip(column, ROWS.items(), strict=True):
            shown = part[part["metric"] == metric]
            curves(ax, shown.assign(method=shown["case"]), "n_rows", cases, bands=section.size != "quick")
            ax.set_ylabel(label if ax in axes[:, 0] else "")
        column[0].set(title=section.styles[str(method)].heading, xlabel="")
        level_line(column[1])
        column[1].set_ylim(-0.04, 1.04)
    legend(figure, summary)
    section.figure(section.name, figure, summary, f"The pair X, Y. {INTERVALS}")
    largest = summary[summary["n_rows"] == summary["n_rows"].max()]
    shown = wide(largest.drop(columns="n_rows"), section.styles, "method")
    section.table("scores", shown, f"At {largest['n_rows'].max()} rows a context. {INTERVALS}", largest)


def pair_scores(section: Section, runs: pd.DataFrame) -> pd.DataFrame:
    """Return the runs with the `score` of X and Y, and whether they were `flagged`."""
    found = {
        index: finding
        for index, run in runs.loc[runs["status"] == "ok", "run"].items()
        for finding in section.prediction(run).findings
        if finding.pair == {"X", "Y"}
    }
    return runs.assign(
        score=pd.Series({index: f.score for index, f in found.items()}, dtype=float),
        flagged=pd.Series({index: f.confounded for index, f in found.items()}, dtype=float),
    )
