"""The paper's kernel tests beside the fast test, on the same data sets."""

import numpy as np
import pandas as pd

from coco.partitions import labelled
from experiments.paper.reports.sachs import counts_table
from experiments.report.section import Section
from experiments.report.standard import INTERVALS
from experiments.report.statistics import means, paired, wide

SUFFIX = "_kci"  # a method's name with it is the same method on the kernel tests


def draw(section: Section) -> None:
    runs = section.runs
    real = runs["generator"] == "sachs"
    if not (synthetic := runs[~real]).empty:
        summary = means(synthetic, ["panel"], [*section.metrics, "cpu_seconds"])
        section.table(
            "base_point", wide(summary, section.styles), f"Fig. 2's base point. {INTERVALS}", summary
        )
        _differences(section, synthetic)
    if real.any():
        counts_table(
            section, "sachs", runs[real], ["case"], "The Sachs data. The pairs are those of PKC's children."
        )


def _differences(section: Section, runs: pd.DataFrame) -> None:
    differences, shifts = [], []
    for method in runs.loc[runs["method"].str.endswith(SUFFIX), "method"].unique():
        both = runs[runs["method"].isin([method, fast := method.removesuffix(SUFFIX)])]
        if both["method"].nunique() == 2:
            differences.append(paired(both, ["panel"], section.metrics, fast))
    for run in runs[runs["status"] == "ok"].to_dict("records"):
        shifts.append(run | _shifts_found(section, run["run"], run["dataset"]))
    if differences:
        summary = pd.concat(differences)
        caption = f"With the kernel tests minus with the fast test, on the same data sets. {INTERVALS}"
        section.table("differences", wide(summary, section.styles), caption, summary)
    if not (found := pd.DataFrame(shifts, columns=[*runs, "Shifts found", "False shifts"])).empty:
        summary = means(found.dropna(subset="Shifts found"), ["panel"], ["Shifts found", "False shifts"])
        caption = "Pairs of contexts that were parted, of those that the oracle parts and of the rest."
        section.table("shifts", wide(summary, section.styles), caption, summary)


def _shifts_found(section: Section, run: str, dataset: str) -> dict[str, float]:
    found, true = section.prediction(run).partitions, section.truth(dataset).oracle_partitions
    if not found or not true:
        return {}
    contexts = [context for group in next(iter(true.values())) for context in group]
    first, second = np.triu_indices(len(contexts), 1)
    labels = np.array([[labelled(each[name], contexts) for name in true] for each in (found, true)])
    parted, differ = labels[..., first] != labels[..., second]
    return {
        "Shifts found": pd.Series(parted[differ]).mean(),
        "False shifts": pd.Series(parted[~differ]).mean(),
    }
