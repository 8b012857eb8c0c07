"""The report of a benchmark on real data, in which variables are hidden in turn."""

import pandas as pd

from experiments.report.comparison import INTERVALS, comparison, who_leads
from experiments.report.section import Section
from experiments.report.standard import method_figure, standard
from experiments.report.styles import title, value_text

UNIT = "Each hidden variable counts as one data set."


def draw(section: Section) -> None:
    """Add the means over the hidden variables, and then the standard report."""
    if section.runs["hide"].nunique() < 2:
        return standard(section)
    by = list(dict.fromkeys(axis for axes in section.axes.values() for axis in axes if axis != "hide"))
    if len(section.axes) > 1:
        by.insert(0, "panel")
    cases = _per_hidden_variable(section, by)
    overall = comparison(section, cases, by, "_overall", UNIT)
    for values, part in cases.groupby(by, sort=False, dropna=False) if by else [((), cases)]:
        texts = [value_text(value) for value in values]
        setting = [f"{title(axis)}: {text}." for axis, text in zip(by, texts, strict=True)]
        method_figure(section, "_".join(["overall", *texts]), part, " ".join([*setting, UNIT, INTERVALS]))
    standard(section)
    section.summary = who_leads(overall, section.metrics[0], section.styles)


def _per_hidden_variable(section: Section, by: list[str]) -> pd.DataFrame:
    """Average the repetitions. They reuse the same rows, so an interval must not count them as data sets."""
    runs = section.runs.assign(ok=section.runs["status"] == "ok")
    groups = runs.groupby([*by, "hide", "method"], sort=False, dropna=False)
    cases = groups[[*section.metrics, "true_pairs", "pairs", "ok"]].mean().reset_index()
    return cases.assign(dataset=cases["hide"], status=cases["ok"].map({1: "ok"}).fillna("failed"))
