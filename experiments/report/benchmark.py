"""The report of a benchmark on real data, in which variables are hidden in turn."""

from experiments.report.comparison import comparison, who_leads
from experiments.report.section import Section
from experiments.report.standard import standard


def draw(section: Section) -> None:
    """Add the means over the hidden variables, and then the standard report."""
    runs = section.runs
    by = list(dict.fromkeys(axis for axes in section.axes.values() for axis in axes if axis != "hide"))
    if len(section.axes) > 1:
        by.insert(0, "panel")
    # Repetitions reuse the same rows, so the interval must count hidden variables, not runs.
    groups = runs.assign(ok=runs["status"] == "ok").groupby([*by, "hide", "method"], sort=False, dropna=False)
    each = groups[[*section.metrics, "ok"]].mean().reset_index()
    each = each.assign(dataset=each["hide"], status=each["ok"].map({1: "ok"}).fillna("failed"))
    if each["hide"].nunique() < 2:
        return standard(section)
    overall = comparison(section, each, by, "_overall", "Each hidden variable counts as one data set. ")
    standard(section)
    section.summary = who_leads(overall, section.metrics[0], section.styles)
