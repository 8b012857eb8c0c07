"""The paper's kernel tests beside the fast test, on the same data sets."""

import pandas as pd

from experiments.report.comparison import INTERVALS
from experiments.report.section import Section
from experiments.report.statistics import means, paired
from experiments.report.tables import wide
from experiments.studies.coco.sachs.counts import counts_table
from experiments.studies.coco.shift_rates import shifts_table

SUFFIX = "_kci"  # a method's name with it is the same method on the kernel tests


def draw(section: Section) -> None:
    """Add the scores with both tests, their paired differences, and the Sachs results."""
    runs = section.runs
    real = runs["generator"] == "sachs"
    synthetic = runs[~real]
    if not synthetic.empty:
        summary = means(synthetic, ["panel"], [*section.metrics, "cpu_seconds"])
        caption = f"Fig. 2's base point. {INTERVALS}"
        section.table("base_point", wide(summary, section.styles), caption, summary)
        _differences(section, synthetic)
        shifts_table(section, synthetic, "panel")
    if real.any():
        caption = "The Sachs data. The pairs are those of PKC's children."
        counts_table(section, "sachs", runs[real], ["case"], caption)


def _differences(section: Section, runs: pd.DataFrame) -> None:
    """Add each method with the kernel tests minus the same method with the fast test."""
    differences = []
    for method in runs.loc[runs["method"].str.endswith(SUFFIX), "method"].unique():
        fast = method.removesuffix(SUFFIX)
        both = runs[runs["method"].isin([method, fast])]
        if both["method"].nunique() == 2:
            differences.append(paired(both, ["panel"], section.metrics, fast))
    if differences:
        summary = pd.concat(differences)
        caption = f"With the kernel tests minus with the fast test, on the same data sets. {INTERVALS}"
        section.table("differences", wide(summary, section.styles), caption, summary)
