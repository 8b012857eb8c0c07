"""The arena's rows, one for each run: from a store, and as they are published with the package.

    python -m experiments.studies.arena.rows results/arena

publishes the methods in that folder. The rows of all other methods stay.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from coco.errors import InputError
from experiments.report.results import MISSING
from experiments.report.section import Section, load_section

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


def publish(folder: Path, path: Path = PUBLISHED) -> None:
    """Replace the published rows of each method and track that the folder holds."""
    section = load_section(folder, "arena")
    if section.size != "full" or section.runs["seed"].any() or (section.runs["status"] == MISSING).any():
        raise InputError(f"Only a finished run at full size with seed=0 is published, and {folder} has none.")
    rows = stored_rows(section)
    if path.exists():
        published = read_published(path)
        entries = ["track", "method"]
        kept = published[~published.set_index(entries).index.isin(rows.set_index(entries).index)]
        tasks = differing(rows, kept)["task"].unique()
        if len(tasks):
            raise InputError(f"The data of {', '.join(tasks)} differs from the published. Run all methods.")
        rows = pd.concat([kept, rows])
    rows = rows.round({"cpu_seconds": 3, "average_precision": 4, "abstention_rate": 4})
    rows = rows.sort_values(["track", "method", *DATASET])
    rows.to_csv(path, index=False, compression={"method": "gzip", "mtime": 0})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    try:
        publish(parser.parse_args().folder)
    except (InputError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
