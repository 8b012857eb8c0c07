"""The report of a benchmark on real data, in which variables are hidden in turn."""

from experiments.report.comparison import comparison
from experiments.report.section import Section
from experiments.report.standard import standard


def draw(section: Section) -> None:
    """Add the means over the hidden variables, and then the standard report."""
    runs = section.runs
    by = [axis for axis in section.axes["main"] if axis != "hide"]
    # Repetitions reuse the same rows, so the interval must count hidden variables, not runs.
    measured = list(dict.fromkeys([*section.metrics, "seconds"]))
    groups = runs.assign(ok=runs["status"] == "ok").groupby([*by, "hide", "method"], sort=False, dropna=False)
    each = groups[[*measured, "ok"]].mean().reset_index()
    each = each.assign(dataset=each["hide"], status=each["ok"].map({1: "ok"}).fillna("failed"))
    if each["hide"].nunique() > 1:
        comparison(section, each, by, "_overall", "Over the hidden variables. ")
    standard(section)
