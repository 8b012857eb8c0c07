"""Means and intervals as the cells of the arena's tables, with names in place of keys."""

from collections.abc import Mapping

import pandas as pd

from experiments.report.tables import Bold, interval_text

MOST_FALSE_ALARMS = 0.1
TRACKS = {"dag": "DAG", "order": "Order", "roles": "Roles", "none": "Nothing"}
SECTION_TITLES = {
    "outside": "Outside",
    "held_out": "Outside, held out",
    "ours": "Ours",
    "traps": "Traps",
    "real": "Real",
}
COLUMN_TITLES = {
    "track": "Told",
    "section": "Tasks",
    "task": "Task",
    "method": "Method",
    "mcc": "MCC",
    "f1": "F1",
    "average_precision": "Average precision",
    "false_alarm": "False alarms",
    "abstention_rate": "Undecided",
    "failure": "Failures",
    "cpu_seconds": "CPU seconds",
    "named": "Named",
    "wrongly_named": "Named in error",
}


def by_metric(summary: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return a row for each value of `keys`, with the count n and a column of texts for each metric."""
    rows: dict[tuple, dict] = {}
    for _, estimate in summary.iterrows():
        row = rows.setdefault(tuple(estimate[keys]), {"n": estimate["n"]})
        row[estimate["metric"]] = _cell(estimate)
    index = pd.MultiIndex.from_tuples(rows, names=keys)
    return pd.DataFrame(list(rows.values()), index=index, dtype=object)


def with_titles(table: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """Return the table with its index as columns, and with the names that a reader sees."""
    named = table.reset_index().replace({"track": TRACKS, "section": SECTION_TITLES, "method": labels})
    return named.rename(columns=COLUMN_TITLES)


def _cell(estimate: pd.Series) -> str:
    digits = "z.3f" if estimate["metric"] == "cpu_seconds" else "z.2f"
    text = interval_text(estimate["mean"], estimate["low"], estimate["high"], digits)
    if estimate["metric"] == "false_alarm" and estimate["mean"] > MOST_FALSE_ALARMS:
        return f"{text} !"
    return Bold(text) if estimate.get("best") else text
