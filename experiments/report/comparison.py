"""Tables that compare methods: a column for each method, with the best in bold."""

from collections.abc import Mapping, Sequence

import pandas as pd

from coco.wording import counted
from experiments.report.section import Section
from experiments.report.statistics import mark_best, means, paired
from experiments.report.styles import Style, title
from experiments.report.tables import wide

INTERVALS = "Means with 95% intervals."
BOLD = (
    "Bold marks the best mean and those not significantly behind it (paired t-tests at 5%, with Holm's "
    "correction). Oracles are not ranked."
)


def method_table(
    section: Section,
    name: str,
    runs: pd.DataFrame,
    by: Sequence[str] = (),
    metrics: Sequence[str] | None = None,
    caption: str = "",
) -> pd.DataFrame:
    """Add a table of means with a column for each method.

    It has a row for each metric and value of `by`.

    Parameters
    ----------
    section : Section
        The experiment whose report gets the table.
    name : str
        The name of the table's files.
    runs : DataFrame
        Rows of `section.runs`.
    by : sequence of str
        The columns that tell settings apart. Any other setting is averaged over.
    metrics : sequence of str, optional
        The metrics to show, by default those of the experiment.
    caption : str
        The text before the sentences that explain the cells.

    Returns
    -------
    DataFrame
        The numbers of the table, as from `means`, with the column `best`.

    Examples
    --------
    This report function, named in an experiment's `report:`, shows F1 for each number of contexts.

    >>> def by_contexts(section):
    ...     method_table(section, "by_contexts", section.runs, ["n_contexts"], ["f1"])
    """
    summary = means(runs, by, list(dict.fromkeys(metrics or section.metrics)))
    summary = mark_best(summary, runs, by, section.styles, section.results.higher_is_better)
    sentences = [caption, INTERVALS, "n counts the data sets on which the metric is defined."]
    if summary["best"].any():
        sentences.append(BOLD)
    section.table(name, wide(summary, section.styles, "method"), " ".join(sentences).strip(), summary)
    return summary


def comparison(
    section: Section, runs: pd.DataFrame, by: list[str], suffix: str = "", caption: str = ""
) -> pd.DataFrame:
    """Add a table of means and one of paired differences, and return the means."""
    shown = [*section.metrics, "seconds"] if "seconds" in runs else section.metrics
    summary = method_table(section, f"means{suffix}", runs, by, shown, caption)
    methods = list(runs["method"].unique())
    if len(methods) > 1:
        reference = section.manifest["reference"] if section.manifest["reference"] in methods else methods[0]
        differences = paired(runs, by, section.metrics, reference)
        label = section.styles[reference].full_label
        caption = f"{caption} Each method minus {label}, on the same data sets. {INTERVALS}".strip()
        table = wide(differences, section.styles, "method")
        section.table(f"differences{suffix}", table, caption, differences)
    return summary


def who_leads(summary: pd.DataFrame, metric: str, styles: Mapping[str, Style]) -> str:
    """Return a sentence that counts the settings in which each method is marked as best."""
    rows = summary[summary["metric"] == metric]
    wins = rows.groupby("method", sort=False).agg(won=("best", "sum"), settings=("best", "size"))
    wins = wins[wins["won"] > 0].sort_values("won", ascending=False, kind="stable")
    leaders = [
        f"{styles[method].label} in {won} of {counted(settings, 'setting')}"
        for method, won, settings in wins.itertuples()
    ]
    return f"Best by {title(metric)}, or not significantly behind: {'; '.join(leaders)}." if leaders else ""
