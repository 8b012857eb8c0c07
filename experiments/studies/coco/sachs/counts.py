"""Counts of the pairs that each method found, missed and wrongly flagged on the Sachs data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from coco.detection import Detection
from coco.knowledge import Truth, pairs_within
from experiments.report.section import Section
from experiments.report.styles import title

COUNTS = {
    "true": "Confounded pairs",
    "found": "Found",
    "spurious": "Other pairs flagged",
    "undecided": "Undecided",
    "raf_mek": "Raf–Mek flagged",
    "groups": "Mechanisms a variable",
    "f1": "F1",
    "mcc": "MCC",
}


def pair_counts(section: Section, runs: pd.DataFrame) -> pd.DataFrame:
    """Return the finished runs, with the columns of COUNTS added."""
    done = runs[runs["status"] == "ok"].reset_index(drop=True)
    rows = [_counts(section.prediction(row.run), section.truth(row.dataset)) for row in done.itertuples()]
    return done.join(pd.DataFrame(rows, columns=[name for name in COUNTS if name not in done]))


def counts_table(section: Section, name: str, runs: pd.DataFrame, by: list[str], caption: str) -> None:
    """Add a table of the pairs that each method found, missed and wrongly flagged."""
    counts = pair_counts(section, runs)
    by = [*by, "method"]
    summary = counts.groupby(by, sort=False, dropna=False)[list(COUNTS)].mean().reset_index()
    shown = summary.assign(method=[section.styles[method].label for method in summary["method"]]).round(2)
    shown.insert(len(by), "given", [section.styles[method].given for method in summary["method"]])
    shown["raf_mek"] = summary["raf_mek"].map(_how_often)
    shown = shown.rename(columns=lambda column: COUNTS.get(column, title(column).capitalize()))
    section.table(name, shown, caption, summary)


def _counts(detection: Detection, truth: Truth) -> dict[str, float]:
    """Return the counts of one run."""
    if not truth.latents:  # the authors' script leaves PKC in
        truth = replace(truth, confounded=pairs_within([truth.graph.children("PKC")]))
    raf_mek = [finding.confounded for finding in detection.findings if finding.pair == {"Raf", "Mek"}]
    partitions = detection.partitions
    return {
        "true": len(truth.confounded),
        "found": len(detection.flagged & truth.confounded),
        "spurious": len(detection.flagged - truth.confounded),
        "undecided": sum(bool(finding.note) for finding in detection.findings),
        "raf_mek": float(raf_mek[0]) if raf_mek else np.nan,
        "groups": float(np.mean([len(groups) for groups in partitions.values()])) if partitions else np.nan,
    }


def _how_often(share: float) -> str:
    if np.isnan(share):
        return "–"
    return {0.0: "no", 1.0: "yes"}.get(share, f"{share:.0%}")
