"""The arena's rows, one for each run: from a store, and as they are published with the package."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from experiments.report.results import MISSING
from experiments.report.section import Section

PUBLISHED = Path(__file__).with_name("published.csv.gz")
DATASET = ["task", "confounded", "repetition"]
COPIED = [
    "status",
    "average_precision",
    "abstention_rate",
    "look_alike_named",
    "look_alike_false",
    "cpu_seconds",
]


def read_published(path: Path = PUBLISHED) -> pd.DataFrame:
    """Return the published rows. A checksum that happens to have only digits stays text."""
    return pd.read_csv(path, dtype={"checksum": str})


def stored_rows(section: Section) -> pd.DataFrame:
    """Return the runs of an arena experiment in the published form, without those that are still to come."""
    runs = section.runs.drop_duplicates(["method", "run"]).rename(columns={"knowledge": "track"})
    runs["checksum"] = runs["dataset"].map(section.results.store.checksums())
    runs = runs[(runs["status"] != MISSING) & runs["checksum"].notna()].reset_index(drop=True)
    rows = runs[["track", "method", "parameters", *DATASET, "checksum", *COPIED]]
    looks = pd.DataFrame([section.manifest["methods"][name] for name in runs["method"]])
    counts = pd.DataFrame([_counts(section, run) for run in runs.itertuples()])
    return pd.concat([rows, looks[["label", "colour", "oracle"]], counts], axis=1)


def _counts(section: Section, run: Any) -> dict[str, float]:
    """Count the scored pairs and the flags among them. A run that gave no answer flags nothing."""
    truth = section.truth(run.dataset)
    pairs = run.pairs if truth.known is None else len(truth.known)
    true_pairs = len(truth.confounded if truth.known is None else truth.confounded & truth.known)
    score = None
    if pairs == 1 and run.status == "ok":  # a lone pair can be ranked only against its clean case
        findings = section.prediction(run.run).findings
        score = next(each.score for each in findings if truth.known is None or each.pair in truth.known)
    return {
        "pairs": pairs,
        "true_pairs": true_pairs,
        "hits": round(np.nan_to_num(run.recall) * true_pairs),
        "false_flags": round(np.nan_to_num(run.fpr) * (pairs - true_pairs)),
        "score": np.nan if score is None else score,
    }


def differing(rows: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Return the data sets of `rows` that came out differently from the published ones."""
    ours, theirs = (table[[*DATASET, "checksum"]].drop_duplicates() for table in (rows, published))
    both = ours.merge(theirs, on=DATASET, suffixes=("", "_published"))
    return both[both["checksum"] != both["checksum_published"]]


def beside(rows: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Return `rows`, and the published rows of all other methods on the same tracks and tasks."""
    others = published[~published["method"].isin(rows["method"])]
    return pd.concat([rows, others.merge(rows[["track", "task"]].drop_duplicates())], ignore_index=True)
