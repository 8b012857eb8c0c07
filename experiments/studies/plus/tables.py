"""The tables that CoCo+ is judged by."""

import pandas as pd
from scipy.stats import ttest_1samp

from coco.stats.multiple_testing import holm
from experiments.report.comparison import method_table
from experiments.report.section import Section
from experiments.report.standard import Row, curve_figure
from experiments.report.statistics import means, paired
from experiments.report.tables import interval_text, wide

LEVEL = 0.05


def by_case(section: Section) -> None:
    """Add the means of each case and method."""
    summary = means(section.runs, ["case"], section.metrics)
    section.table("means", wide(summary, section.styles), "Means with 95% intervals.", summary)


def detection(section: Section) -> None:
    """Add the means, and the paired leads and times on the base setting."""
    by_case(section)
    base = section.runs[section.runs["panel"] == "base"]
    ours = [method for method in base["method"].unique() if method.startswith("plus_")]
    leads = []
    for method in ours:
        behind = paired(base[(base["method"] == method) | ~base["method"].isin(ours)], [], ["f1"], method)
        ahead = behind.assign(mean=-behind["mean"], low=-behind["high"], high=-behind["low"])
        labels = [section.styles[other].label for other in ahead["method"]]
        leads.append(ahead.assign(over=labels, method=method))
    if leads:
        summary = pd.concat(leads)
        caption = "The lead of CoCo+ in F1 on the base setting, with paired 95% intervals."
        section.table("leads", wide(summary, section.styles, across="method"), caption, summary)
        times = means(base, [], ["cpu_seconds"])
        section.table("times", wide(times, section.styles), "CPU time of one run on the base setting.", times)


def alarms(section: Section) -> None:
    """Add the share of data sets with an alarm. `released` reuses rows, and is not pooled."""
    pooled = section.runs.query("case != 'released'")
    label = "all" if len(pooled) == len(section.runs) else "all but released"
    runs = pd.concat([section.runs, pooled.assign(case=label)])
    summary = means(runs, ["case"], ["alarm"])
    caption = "The share of data sets with any alarm, with 95% intervals."
    section.table("alarms", wide(summary, section.styles, across="method"), caption, summary)


def alarms_by_task(section: Section) -> None:
    """Add the share of each task's clean data sets with an alarm."""
    pooled = section.runs.query("task != 'released'").assign(task="all but released")
    summary = means(pd.concat([section.runs, pooled]), ["task"], ["alarm"])
    section.table(
        "alarms", _estimates(summary, "task", "Share with an alarm"), "With 95% intervals.", summary
    )


def shares(section: Section) -> None:
    """Add the share of data sets with each outcome that the compute steps recorded."""
    outcomes = (
        pd.concat(section.computed.values())
        .astype({"outcome": float})
        .assign(method="coco_plus", status="ok")
    )
    summary = means(outcomes, ["case"], ["outcome"])
    section.table("shares", _estimates(summary, "case", "Share of data sets"), "With 95% intervals.", summary)


def _estimates(summary: pd.DataFrame, key: str, heading: str) -> pd.DataFrame:
    cells = [interval_text(row.mean, row.low, row.high, "z.3f") for row in summary.itertuples()]
    return pd.DataFrame({key.capitalize(): list(summary[key]), "n": list(summary["n"]), heading: cells})


def threshold(section: Section) -> None:
    """Add F1 on the confounded cases and alarms on the clean ones, for each threshold."""
    confounded = section.runs["confounded"].astype(bool)
    runs = section.runs.assign(alarm=section.runs["alarm"].mask(confounded))
    method_table(section, "threshold", runs, metrics=["f1", "alarm"])


def fig2(section: Section) -> None:
    """Add the curves, and count the settings in which CoCo+ is significantly behind."""
    for protocol, runs in section.runs.groupby("protocol", sort=False):
        curve_figure(section, f"f1_{protocol}", [Row("f1")], f"Protocol {protocol}.", runs=runs)
    if (tests := _deficits(section)).empty:
        return
    table = tests.groupby(["protocol", "against"], sort=False).agg(
        points=("lead", "size"), mean=("lead", "mean"), least=("lead", "min"), below=("below", "sum")
    )
    shown = table.round(2).reset_index()
    shown.columns = ["Protocol", "Against", "Points", "Mean lead in F1", "Least lead", "Significantly below"]
    caption = f"CoCo+ against each real method: one-sided paired t-tests, with Holm's correction at {LEVEL}."
    section.table("leads", shown, caption, tests)


def _deficits(section: Section) -> pd.DataFrame:
    """Return the mean lead of CoCo+ in each setting, and whether it is significantly negative."""
    setting = list(dict.fromkeys(axis for axes in section.axes.values() for axis in axes))
    rivals = [name for name, style in section.styles.items() if not (style.oracle or style.chance)]
    rows = []
    for values, runs in section.runs.groupby(setting, sort=False):
        false_positives = runs.groupby("method")["fpr"].mean()
        scores = runs.pivot_table(index="dataset", columns="method", values="f1")
        for rival in rivals:
            if rival != "coco_plus" and {rival, "coco_plus"} <= set(scores):
                leads = (scores["coco_plus"] - scores[rival]).dropna()
                row = {
                    "against": section.styles[rival].label,
                    "its_fpr": false_positives[rival],
                    "lead": leads.mean(),
                    "pvalue": _below_zero(leads),
                }
                rows.append(dict(zip(setting, values, strict=True)) | row)
    tests = pd.DataFrame(rows)
    return tests.assign(below=holm(tests["pvalue"].to_numpy()) < LEVEL) if rows else tests


def _below_zero(leads: pd.Series) -> float:
    """Return the one-sided t-test's p-value. Leads that are all equal decide it by their sign."""
    if leads.std() > 1e-9:
        return float(ttest_1samp(leads, 0, alternative="less").pvalue)
    return float(len(leads) < 2 or leads.mean() >= 0)
