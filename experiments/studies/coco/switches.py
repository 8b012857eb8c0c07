"""Which differences between the paper's text and the authors' program the published curves rest on."""

from dataclasses import replace

import pandas as pd

from experiments.report.drawing import dots, legend, new_figure
from experiments.report.section import Section
from experiments.report.standard import INTERVALS
from experiments.report.statistics import means, wide
from experiments.studies.coco.shift_rates import shifts_table

# A switch that tells a method the true count makes it another method, but it stays in its column.
UNCOUNTED = {
    "coco_oracle_count": "coco",
    "coco_oracle_dag_count": "coco_oracle_dag",
    "coco_oracle_partitions_count": "coco_oracle_partitions",
}
DIRECTIONS = {
    "From the paper's text, one switch on": ("turned_on", "counted"),
    "From the authors' program, one switch off": ("turned_off", "uncounted"),
}
COUNT_NOTE = "With the true count, every version of CoCo is an oracle."
READINGS = {
    "readings_of_the_text": "Choices that the paper's text leaves open.",
    "readings_of_fci": "JCI-FCI as this project runs it, and reading only ↔ as confounded.",
}


def draw(section: Section) -> None:
    runs = section.runs
    parts = {heading: runs[runs["panel"].isin(panels)] for heading, panels in DIRECTIONS.items()}
    if parts := {heading: part for heading, part in parts.items() if not part.empty}:
        _figure(section, parts)
        both = pd.concat(parts.values())
        both["method"] = both["method"].replace(UNCOUNTED)
        styles = {UNCOUNTED.get(name, name): style for name, style in section.styles.items()} | section.styles
        for metric in section.metrics:
            summary = means(both, ["case"], [metric])
            section.table(
                f"switches_{metric}", wide(summary, styles, "method"), f"{INTERVALS} {COUNT_NOTE}", summary
            )
    shifts_table(section, runs.query("panel == 'turned_on' and method == 'coco_oracle_dag'"), "case")
    for panel, caption in READINGS.items():
        if not (part := runs[runs["panel"] == panel]).empty:
            summary = means(part, ["case"], section.metrics)
            section.table(panel, wide(summary, section.styles, "method"), f"{caption} {INTERVALS}", summary)


def _figure(section: Section, parts: dict[str, pd.DataFrame]) -> None:
    figure, axes = new_figure(len(section.metrics), len(parts), height=1.9, sharey="row", sharex="col")
    styles = {
        name: replace(style, marker=section.styles.get(UNCOUNTED.get(name, name), style).marker)
        for name, style in section.styles.items()
    }
    data = []
    for column, (heading, runs) in zip(axes.T, parts.items(), strict=True):
        data.append(means(runs, ["case"], section.metrics))
        for ax, (_, summary) in zip(column, data[-1].groupby("metric", sort=False), strict=True):
            dots(ax, summary, "case", styles)
            ax.label_outer()
        column[0].set_title(heading)
    legend(figure)
    section.figure("switches", figure, pd.concat(data), f"{INTERVALS} {COUNT_NOTE}")
