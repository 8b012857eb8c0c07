"""Which differences between the paper's text and the authors' program the published curves rest on."""

import pandas as pd

from experiments.report.comparison import INTERVALS, method_table
from experiments.report.drawing import dots, legend, new_figure
from experiments.report.section import Section
from experiments.report.statistics import means
from experiments.studies.coco.shift_rates import shifts_table

DIRECTIONS = {
    "From the paper's text, one switch on": ("turned_on", "counted"),
    "From the authors' program, one switch off": ("turned_off", "uncounted"),
}
COUNT_NOTE = "With the true count, every version of CoCo is an oracle."
READINGS = {
    "readings_of_the_text": "Choices that the paper's text leaves open.",
    "readings_of_fci": "FCI with every possibly confounded edge counted, and with ↔ alone.",
}


def draw(section: Section) -> None:
    """Add the scores with each switch on and off, and under other readings of the text and of FCI."""
    runs = section.runs
    parts = {heading: runs[runs["panel"].isin(panels)] for heading, panels in DIRECTIONS.items()}
    parts = {heading: part for heading, part in parts.items() if not part.empty}
    if parts:
        _figure(section, parts)
        for metric in section.metrics:
            method_table(section, f"switches_{metric}", pd.concat(parts.values()), ["case"], [metric])
    shifts_table(section, runs.query("panel == 'turned_on' and method == 'coco_oracle_dag'"), "case")
    for panel, part in runs[runs["panel"].isin(READINGS)].groupby("panel"):
        method_table(section, str(panel), part, ["case"], caption=READINGS[str(panel)])


def _figure(section: Section, parts: dict[str, pd.DataFrame]) -> None:
    """Add a figure with a column for the switches turned on, and one for those turned off."""
    figure, axes = new_figure(len(section.metrics), len(parts), height=1.9, sharey="row", sharex="col")
    summaries = [means(runs, ["case"], section.metrics) for runs in parts.values()]
    for column, heading, summary in zip(axes.T, parts, summaries, strict=True):
        for ax, (_, rows) in zip(column, summary.groupby("metric", sort=False), strict=True):
            dots(ax, rows, "case", section.styles)
            ax.label_outer()
        column[0].set_title(heading)
    data = pd.concat(summaries)
    legend(figure, data)
    section.figure("switches", figure, data, f"{INTERVALS} {COUNT_NOTE}")
