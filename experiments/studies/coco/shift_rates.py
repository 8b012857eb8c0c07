"""How many of the true shifts a method's partitions show."""

import numpy as np
import pandas as pd

from coco.arrays import Bools
from coco.detection import Detection
from coco.knowledge import Partition, Truth
from coco.partitions import labelled
from experiments.report.comparison import INTERVALS
from experiments.report.section import Section
from experiments.report.statistics import means
from experiments.report.tables import wide

RATES = ("Own shifts found", "Latent's shifts found", "False shifts")


def shifts_table(section: Section, runs: pd.DataFrame, by: str) -> None:
    """Add the shares of true and false shifts that each method found, for each value of `by`."""
    done = runs[runs["status"] == "ok"]
    rates = [_rates(section.prediction(row.run), section.truth(row.dataset)) for row in done.itertuples()]
    found = done.join(pd.DataFrame(rates, done.index, RATES, float)).dropna(subset=RATES, how="all")
    if not found.empty:
        summary = means(found, [by], RATES)
        summary[["low", "high"]] = summary[["low", "high"]].clip(0, 1)
        caption = (
            "The share of pairs of contexts that end in different groups: where the variable's own mechanism "
            f"differs, where only its latent parent's does, and where neither does. {INTERVALS}"
        )
        section.table("shifts", wide(summary, section.styles), caption, summary)


def _rates(detection: Detection, truth: Truth) -> dict[str, float]:
    """Return the shares of RATES in one run, or nothing if the method or the truth has no partitions."""
    if not (detection.partitions and truth.own_partitions and truth.oracle_partitions):
        return {}
    found, own, oracle = (
        np.concatenate([_separated(partitions[name]) for name in truth.graph.nodes])
        for partitions in (detection.partitions, truth.own_partitions, truth.oracle_partitions)
    )
    kinds = zip(RATES, (own, oracle & ~own, ~oracle), strict=True)
    return {name: float(found[among].mean()) for name, among in kinds if among.any()}


def _separated(partition: Partition) -> Bools:
    """Return for each two contexts, in the order of their names, whether they lie in different groups."""
    labels = labelled(partition, sorted(context for group in partition for context in group))
    first, second = np.triu_indices(len(labels), 1)
    return labels[first] != labels[second]
