"""CoCo's Figs. 3, 6 and 7, the Sachs study and its sensitivity."""

import numpy as np
import pandas as pd

from coco.outputs.tables import shift_table
from experiments.harness.sachs import CONDITIONS, VARIABLES
from experiments.paper.illustrations import CONTROL, INHIBITED
from experiments.report.drawing import legend, new_figure
from experiments.report.section import Section
from experiments.report.styles import title
from experiments.studies.coco.partition_grid import partition_grid
from experiments.studies.coco.sachs.counts import counts_table, pair_counts
from experiments.studies.coco.sachs.network import OUTCOMES, network_figure

HATCHES = {"found": "", "missed": "....", "spurious": "////"}  # for print in grey
VISIBLE = len(VARIABLES) - 1


def study(section: Section) -> None:
    """Add what each method flags with PKC hidden."""
    runs = _first_repetition(section.runs)
    chance = [method for method, style in section.styles.items() if style.chance]
    network_figure(section, "networks", runs[~runs["method"].isin(chance)])
    _partitions(section, runs)
    counts_table(section, "scores", section.runs, [], "One data set, so there are no intervals.")


def fig3(section: Section) -> None:
    """Add the pairs that CoCo flags with PKC hidden, and the partitions behind them."""
    runs = _first_repetition(section.runs)
    network_figure(section, "fig3", runs)
    _partitions(section, runs)


def fig7(section: Section) -> None:
    """Add what is found as each molecule is hidden in turn."""
    runs = _first_repetition(section.runs)
    if runs.empty:
        return
    network_figure(section, "fig7", runs[runs["hide"] == runs["hide"].iloc[0]])
    counts = pair_counts(section, runs).assign(missed=lambda table: table["true"] - table["found"])
    figure, axes = new_figure(1, runs["method"].nunique(), height=2.1, sharex=True, sharey=True)
    for ax, (method, rows) in zip(axes[0], counts.groupby("method", sort=False), strict=True):
        left = np.zeros(len(rows))
        for outcome, look in OUTCOMES.items():
            ax.barh(
                rows["hide"].astype(str),
                rows[outcome],
                left=left,
                color=look["color"],
                label=look["label"],
                hatch=HATCHES[outcome],
                edgecolor="white",
            )
            left += rows[outcome]
        ax.set(title=section.styles[method].heading, xlabel="Pairs")
    axes[0, 0].set_ylabel(title("hide"))
    axes[0, 0].invert_yaxis()
    axes[0, 0].locator_params("x", integer=True, nbins=5)
    legend(figure)
    caption = "Hiding a molecule with fewer than two children confounds nothing."
    section.figure("each_hidden", figure, counts[["hide", "method", *OUTCOMES]], caption)
    counts_table(section, "scores", section.runs, ["hide"], caption)


def fig6(section: Section) -> None:
    """Add Raf against Mek without and with U0126, and the shift tests between those conditions."""
    cells, shifts = section.computed.get("cells"), section.computed.get("shifts")
    if cells is not None:
        figure, axes = new_figure(width="column", height=2.5)
        for context, colour, label in (
            (CONTROL, "#888888", "Observational"),
            (INHIBITED, "#0072B2", "U0126"),
        ):
            rows = cells[cells["context"] == context]
            axes[0, 0].plot(rows["Raf"], rows["Mek"], ".", color=colour, markersize=2, label=label)
        axes[0, 0].set(xlabel="ln Raf", ylabel="ln Mek")
        axes[0, 0].legend(markerscale=3)
        section.figure("fig6", figure, cells, "U0126 is meant to act on Mek alone, yet Raf moves too.")
    if shifts is not None:
        shown = shifts.set_axis(["Molecule", "Given", "p"], axis=1)
        caption = "The shift test between these two conditions, with nothing hidden."
        section.table("shifts", shown, caption, shifts)


def sensitivity(section: Section) -> None:
    """Add what CoCo finds under other graphs, levels and rows."""
    caption = "Where PKC is left in, the pairs are still those of its children. Subsamples give means."
    counts_table(section, "sensitivity", section.runs, ["graph", "case"], caption)
    for name, repeated in section.computed.items():
        section.table(name, repeated, "Values that two conditions share, row for row.")


def script(section: Section) -> None:
    """Add the set that is found in each setting between the paper's text and the authors' script."""
    for name, sets in section.computed.items():
        shown = pd.DataFrame(
            {
                "Case": sets["case"],
                "Set": sets["set"],
                "Children of PKC in it": sets["found"].astype(str) + " of " + sets["children"].astype(str),
                "In a random set of its size": (sets["found"] + sets["others"]) * sets["children"] / VISIBLE,
                "Raf–Mek flagged": sets["raf_mek"].map({True: "yes", False: "no"}),
            }
        )
        section.table(name, shown, "CoCo-G*, given the graph. One data set, so there are no intervals.", sets)


def _first_repetition(runs: pd.DataFrame) -> pd.DataFrame:
    """Return the finished runs of the first repetition."""
    return runs[(runs["status"] == "ok") & (runs["repetition"] == 0)]


def _partitions(section: Section, runs: pd.DataFrame) -> None:
    """Add the partitions of the first method that has any."""
    for run, method in zip(runs["run"], runs["method"], strict=True):
        detection = section.prediction(run)
        if detection.partitions:
            used = {context for group in next(iter(detection.partitions.values())) for context in group}
            mechanisms = shift_table(detection, [context for context in CONDITIONS if context in used])
            figure, axes = new_figure(width="column", height=2.3)
            partition_grid(axes[0, 0], mechanisms)
            axes[0, 0].tick_params(axis="x", labelrotation=90)
            caption = f"{section.styles[method].label}: within a row, one letter or blank is one mechanism."
            return section.figure("partitions", figure, mechanisms.reset_index(), caption)
