"""The scores of the arena's rows. One repetition is a confounded data set together with its clean case."""

import numpy as np
import pandas as pd

from coco.metrics import matthews
from experiments.studies.arena.tasks import SECTION_OF

ENTRY = ["track", "method"]


def repetitions(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the scores of each method in each repetition of each task.

    MCC is taken over the pairs of both cases, so a false alarm lowers it. For a lone treatment and outcome,
    its mean is the power minus the false-alarm rate. A run without an answer scores as if it flagged nothing.
    The column `dataset` joins the two checksums, so that only runs on the same data are ever paired.
    """
    rows = rows.assign(
        failed=~rows["status"].isin(["ok", "refused"]),
        abstention_rate=rows["abstention_rate"].fillna((rows["status"] == "refused").astype(float)),
        score=rows["score"].fillna(-np.inf),
    ).set_index([*ENTRY, "task", "repetition"])
    confounded, clean = rows[rows["confounded"]].align(rows[~rows["confounded"]], join="inner", axis=0)
    hits, true_pairs = confounded["hits"], confounded["true_pairs"]
    flags = hits + confounded["false_flags"]
    counts = zip(
        hits, flags + clean["false_flags"], true_pairs, confounded["pairs"] + clean["pairs"], strict=True
    )
    ranked_alone = confounded["average_precision"].fillna(true_pairs / confounded["pairs"])
    ranked_against_clean = np.where(confounded["score"] > clean["score"], 1, 0.5)
    scores = pd.DataFrame(
        {
            "dataset": confounded["checksum"] + clean["checksum"],
            "mcc": [matthews(*each) for each in counts],
            "f1": 2 * hits / (flags + true_pairs),
            "recall": hits / true_pairs,
            "average_precision": ranked_alone.where(confounded["pairs"] > 1, ranked_against_clean),
            "false_alarm": (clean["false_flags"] > 0).astype(float),
            "abstention_rate": (confounded["abstention_rate"] + clean["abstention_rate"]) / 2,
            "failure": confounded["failed"] / 2 + clean["failed"] / 2,
            "cpu_seconds": (confounded["cpu_seconds"] + clean["cpu_seconds"]) / 2,
            "named": clean["look_alike_named"].fillna(0),
            "wrongly_named": confounded["look_alike_false"].fillna(0),
            "hits": hits,
            "flags": flags,
        }
    ).reset_index()
    return scores.assign(section=scores["task"].map(SECTION_OF), status="ok")
