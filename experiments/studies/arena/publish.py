"""Publish a finished run of the arena: its rows, the tables and figure of docs/arena.md, and README's table.

The published rows of methods that the run lacks stay as they are.
"""

import argparse
from pathlib import Path

import pandas as pd

from coco.errors import InputError
from experiments.paper.publish import TABLE, publish
from experiments.report.results import MISSING
from experiments.report.section import load_section
from experiments.report.statistics import means
from experiments.report.tables import cells_of, markdown
from experiments.studies.arena.cells import TRACKS, by_metric, with_titles
from experiments.studies.arena.rows import DATASET, PUBLISHED, differing, read_published, stored_rows
from experiments.studies.arena.scores import ENTRY, repetitions

OURS = "coco_plus"
OUTSIDE_TITLES = {"outside": "F1, development", "held_out": "F1, held out"}


def publish_rows(folder: Path, path: Path = PUBLISHED) -> None:
    """Replace the published rows of each method and track that the folder holds."""
    section = load_section(folder, "arena")
    if section.size != "full" or section.runs["seed"].any() or (section.runs["status"] == MISSING).any():
        raise InputError(f"Only a finished run at full size with seed=0 is published, and {folder} has none.")
    rows, published = stored_rows(section), read_published(path)
    kept = published[~published.set_index(ENTRY).index.isin(rows.set_index(ENTRY).index)]
    tasks = differing(rows, kept)["task"].unique()
    if len(tasks):
        raise InputError(f"The data of {', '.join(tasks)} differs from the published. Run all methods.")
    rows = pd.concat([kept, rows]).round({"cpu_seconds": 3, "average_precision": 4, "abstention_rate": 4})
    rows = rows.sort_values([*ENTRY, *DATASET])
    rows.to_csv(path, index=False, compression={"method": "gzip", "mtime": 0})


def headline(rows: pd.DataFrame) -> str:
    """Return a Markdown table of CoCo+ and of the rival with the best MCC, on each track."""
    scores = repetitions(rows[~rows["oracle"]])
    scores = scores[scores["section"] != "look_alikes"]
    table = by_metric(means(scores, ["track"], ["mcc", "false_alarm"]), ENTRY).drop(columns="n")
    for section, title in OUTSIDE_TITLES.items():
        table[title] = by_metric(means(scores[scores["section"] == section], ["track"], ["f1"]), ENTRY)["f1"]
    rivals = scores[scores["method"] != OURS].groupby(ENTRY)["mcc"].mean()
    shown = [(track, method) for track in TRACKS for method in (OURS, rivals[track].idxmax())]
    labels = rows.groupby("method")["label"].first().to_dict()
    return markdown(cells_of(with_titles(table.loc[shown], labels)))


def with_headline(readme: str, rows: pd.DataFrame) -> str:
    """Return the text with the headline of these rows between its marks for a table."""
    return TABLE.sub(lambda match: f"{match['start']}\n{headline(rows)}\n<!-- end -->", readme)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, readme = parser.parse_args().folder, Path("README.md")
    try:
        publish_rows(folder)
        publish(Path("docs/arena.md"), [folder], allow_failures=True)
        readme.write_text(with_headline(readme.read_text("utf-8"), read_published()), "utf-8")
    except (InputError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
