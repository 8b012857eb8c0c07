"""The leaderboard: the methods that were run, beside the published rows of all others."""

import json
from collections.abc import Iterator
from itertools import cycle

import pandas as pd

from coco.outputs.escape import for_plot
from coco.wording import listed
from experiments.report.drawing import new_figure
from experiments.report.section import Section
from experiments.report.statistics import mark_best, means, paired
from experiments.report.styles import MARKERS, SPARE_COLOURS, Style
from experiments.studies.arena.cells import MOST_FALSE_ALARMS, SECTION_TITLES, TRACKS, by_metric, with_titles
from experiments.studies.arena.rows import beside, differing, read_published, stored_rows
from experiments.studies.arena.scores import ENTRY, repetitions
from experiments.studies.arena.tasks import SECTION_OF

Styles = dict[str, Style]


def leaderboard(section: Section) -> None:
    """Draw the arena's tables and its figure."""
    own, published = stored_rows(section), read_published()
    rows = beside(own, published)
    styles = _styles(rows)
    scores = repetitions(rows)
    scores = scores.sort_values("track", key=lambda tracks: tracks.map(list(TRACKS).index), kind="stable")
    ranked = scores[scores["section"] != "look_alikes"]
    summary = _ranking(section, ranked, rows, styles)
    section.summary = "\n".join(_standings(summary, styles))
    _figure(section, ranked, styles)
    changed = differing(own, published)
    if len(changed):
        warning = (
            f"Of the data sets of {listed(list(changed['task'].unique()))}, {len(changed)} differ from the "
            "published ones, by the seed or a library's version, and are not paired with them."
        )
        section.summary += f"\n{warning}"
        section.text(warning)
    section.text(
        f"Computed here: {listed(list(own['method'].unique()))}. All other rows are the published ones, "
        "with times from another machine. StruBI is absent because it has no licence, and FoundCause because "
        "no package has its weights."
    )
    _differences(section, ranked, own, published, styles)
    _by_section(section, ranked, styles)
    for track, part in ranked.groupby("track", sort=False):
        _by_task(section, track, part, styles)
    oracles = rows["method"][rows["oracle"]]
    look_alikes = scores[(scores["section"] == "look_alikes") & ~scores["method"].isin(oracles)]
    _look_alikes(section, look_alikes, styles)


def _styles(rows: pd.DataFrame) -> Styles:
    """Return each method's style. Methods with one label and colour, on different tracks, look alike."""
    looks = rows.drop_duplicates("method")
    markers = dict(zip(looks["label"].unique(), cycle(MARKERS)))
    return {
        look.method: Style(
            f"{look.label} (oracle)" if look.oracle else look.label,
            spare if pd.isna(look.colour) else look.colour,
            markers[look.label],
            oracle=look.oracle,
        )
        for look, spare in zip(looks.itertuples(), cycle(SPARE_COLOURS))
    }


def _add_table(
    section: Section, name: str, table: pd.DataFrame, caption: str, summary: pd.DataFrame, styles: Styles
) -> None:
    """Add a table, and the numbers behind it as its CSV file."""
    labels = {method: style.label for method, style in styles.items()}
    section.table(name, with_titles(table, labels), caption, summary.assign(given=summary["track"]))


def _ranking(section: Section, scores: pd.DataFrame, rows: pd.DataFrame, styles: Styles) -> pd.DataFrame:
    """Add the leaderboard, and return its numbers."""
    metrics = ["mcc", "f1", "average_precision", "false_alarm", "abstention_rate", "failure", "cpu_seconds"]
    summary = mark_best(means(scores, ["track"], metrics), scores, ["track"], styles)
    by_mcc = summary[summary["metric"] == "mcc"].sort_values("mean", ascending=False, kind="stable")
    order = [
        (track, method)
        for track in scores["track"].unique()
        for method in by_mcc["method"][by_mcc["track"] == track]
    ]
    table = by_metric(summary, ENTRY).loc[order]
    repeats = scores.groupby(ENTRY)["repetition"].nunique()
    parameters = rows.groupby(ENTRY)["parameters"].first().map(json.loads)
    table["n"] = [_effort(repeats[entry], parameters[entry].get("max_rows")) for entry in order]
    caption = (
        "Means over tasks and repetitions, with 95% intervals. Methods are ranked by MCC within what they "
        "are told. Bold marks the best and those not significantly behind it. An exclamation mark means "
        f"alarms on over {MOST_FALSE_ALARMS:.0%} of the clean cases."
    )
    _add_table(section, "leaderboard", table.rename(columns={"n": "Repetitions"}), caption, summary, styles)
    return summary


def _standings(summary: pd.DataFrame, styles: Styles) -> Iterator[str]:
    """Yield a sentence for each track. The terminal shows these where the table is too wide."""
    for track, part in summary.groupby("track", sort=False):
        averages = part.pivot(index="method", columns="metric", values="mean")
        places = (
            f"{styles[row.Index].label} {row.mcc:z.2f} ({row.false_alarm:.0%})"
            for row in averages.sort_values("mcc", ascending=False).itertuples()
        )
        yield f"MCC (false alarms) on the track {track}: {'; '.join(places)}."


def _effort(repeats: int, max_rows: int | None) -> str:
    """Return the cell that says how many repetitions and rows a method got."""
    return f"{repeats}, at most {max_rows} rows" if max_rows else str(repeats)


def _figure(section: Section, scores: pd.DataFrame, styles: Styles) -> None:
    """Add the figure of detections against false alarms, with a panel for each track."""
    summary = means(scores, ["track"], ["recall", "false_alarm"])
    tracks = list(summary["track"].unique())
    figure, axes = new_figure(1, len(tracks), height=2.7, sharey=True)
    for ax, track in zip(axes[0], tracks, strict=True):
        for method, part in summary[summary["track"] == track].groupby("method", sort=False):
            style, (found, alarms) = styles[method], part.to_dict("records")
            ax.plot([alarms["low"], alarms["high"]], [found["mean"]] * 2, color=style.colour, linewidth=0.8)
            ax.plot([alarms["mean"]] * 2, [found["low"], found["high"]], color=style.colour, linewidth=0.8)
            ax.plot(
                alarms["mean"], found["mean"], style.marker, color=style.colour, label=for_plot(style.label)
            )
        ax.axvline(MOST_FALSE_ALARMS, color="0.6", linestyle=":", linewidth=0.8)
        ax.set(title=f"Told: {TRACKS[track]}", xlabel="False alarms", xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25))
    axes[0, 0].set_ylabel("Confounded pairs found")
    caption = (
        "The share of confounded pairs that are found, against the share of clean cases with any alarm, with "
        "95% intervals. The top left is best."
    )
    section.figure("detection", figure, summary.assign(given=summary["track"]), caption)


def _differences(
    section: Section, scores: pd.DataFrame, own: pd.DataFrame, published: pd.DataFrame, styles: Styles
) -> None:
    """Compare all methods with each one that is new or, if none is, with the first that was run."""
    new = own["method"][~own["method"].isin(published["method"]) & ~own["oracle"]].unique()
    for method in new if len(new) else own["method"][:1]:
        summary = paired(scores, ["track"], ["mcc", "f1", "false_alarm"], method)
        if len(summary):
            summary["metric"] = summary["metric"].replace({"false_alarm": "False alarms"})  # not to be marked
            caption = f"Each method minus {styles[method].label}, on the same data sets, with 95% intervals."
            _add_table(section, f"differences_{method}", by_metric(summary, ENTRY), caption, summary, styles)


def _by_section(section: Section, scores: pd.DataFrame, styles: Styles) -> None:
    """Add the table of scores on each kind of task."""
    keys = ["track", "section", "method"]
    ordered = pd.concat(
        part[part["section"] == name]
        for _, part in scores.groupby("track", sort=False)
        for name in SECTION_TITLES
    )
    summary = means(ordered, keys, ["mcc", "f1", "false_alarm"])
    table = by_metric(summary, keys)
    table["Precision"] = _precision(scores, keys).dropna().map("{:.2f}".format)
    caption = "By the kind of task. Precision is that of all flags in the confounded cases together."
    _add_table(section, "sections", table, caption, summary, styles)


def _precision(scores: pd.DataFrame, keys: list[str]) -> pd.Series:
    """Return the precision of all flags together, since a run without flags has none of its own."""
    totals = scores.groupby(keys)[["hits", "flags"]].sum()
    return totals["hits"] / totals["flags"]


def _by_task(section: Section, track: str, scores: pd.DataFrame, styles: Styles) -> None:
    """Add one track's table, with a row for each task and a column for each method."""
    keys = ["track", "task", "method"]
    summary = means(scores, keys, ["mcc", "f1", "false_alarm"])
    summary = summary.join(_precision(scores, keys).rename("precision"), keys)
    averages = scores.groupby(keys, sort=False)[["f1", "false_alarm"]].mean()
    texts = averages["f1"].map("{:.2f}".format) + " / " + averages["false_alarm"].map("{:.2f}".format)
    table = texts[track].unstack().reindex([task for task in SECTION_OF if task in set(scores["task"])])
    table.columns = [styles[method].label for method in table.columns]
    table.insert(0, "section", table.index.map(SECTION_OF))
    caption = f"Told: {TRACKS[track]}. F1 / false alarms on each task. The CSV file has the intervals."
    _add_table(section, f"tasks_{track}", table.fillna("–"), caption, summary, styles)


def _look_alikes(section: Section, scores: pd.DataFrame, styles: Styles) -> None:
    """Add the table of what each method names on the look-alike tasks."""
    if scores.empty:
        return
    keys = ["track", "task", "method"]
    scores = scores.sort_values("task", kind="stable")
    summary = means(scores, keys, ["named", "false_alarm", "wrongly_named"])
    caption = (
        "Look-alikes. Named: the true kind with its variables, as an explanation or a rival. False alarms: "
        "it is called a hidden cause. Named in error: selection or a noisy parent is named where the truth "
        "is a hidden cause of three variables."
    )
    _add_table(section, "look_alikes", by_metric(summary, keys), caption, summary, styles)
