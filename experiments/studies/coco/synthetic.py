"""CoCo's Figs. 2, 4 and 5, each in the paper's protocol and in that of the authors' program."""

from collections.abc import Iterator

import pandas as pd

from coco.outputs.escape import for_plot
from experiments.report.drawing import curves, heatmap, legend, new_figure
from experiments.report.section import Section
from experiments.report.standard import INTERVALS, Row, curve_figure, standard_tables
from experiments.report.statistics import means, wide
from experiments.report.styles import Style, title

LEVEL = 0.05  # of the Z-test: the rate at which a test that sees nothing would flag pairs
BASE_CONTEXTS = 10
SHIFTS = ("observed_shifts", "latent_shifts")
SPARSE_BELOW = 10  # shifts among Fig. 4's 20 contexts, as the paper colours them


def fig2(section: Section) -> None:
    base = section.runs[section.runs["panel"].str.endswith("_contexts")]
    if "protocol" in base and not (base := base[base["n_contexts"] == BASE_CONTEXTS]).empty:
        summary = means(base, ["protocol"], [*section.metrics, "recall", "fpr"])
        section.table("base_point", wide(summary, section.styles), f"The base point. {INTERVALS}", summary)
    for name, runs, caption in _protocols(section):
        methods = list(runs["method"].unique())
        family = [method for method in methods if "fci" not in method]
        told_more = ("coco_oracle_dag", "coco_oracle_partitions")
        rivals = [method for method in methods if not method.startswith(told_more)]
        rows = [Row("f1", family), Row("f1", rivals)] if methods not in (family, rivals) else [Row("f1")]
        if runs.loc[runs["method"].isin(rivals), "edge_f1"].notna().any():
            rows.append(Row("edge_f1", rivals))
        curve_figure(section, f"fig2_{name}", rows, caption, runs)
        curve_figure(section, f"fig2_{name}_mcc", [Row("mcc")], f"The same runs by MCC. {caption}", runs)
    standard_tables(section)


def fig5(section: Section) -> None:
    for name, runs, caption in _protocols(section):
        curve_figure(
            section, f"fig5_{name}", [Row("recall"), Row("fpr")], caption, _with_level(section, runs)
        )
    standard_tables(section)


def fig4(section: Section) -> None:
    for name, both, caption in _protocols(section):
        for method, runs in both.groupby("method", sort=False):
            suffix = f"_{method}" if both["method"].nunique() > 1 else ""
            _power_by_shifts(section, f"fig4_{name}{suffix}", runs, section.styles[str(method)], caption)


def _power_by_shifts(section: Section, name: str, runs: pd.DataFrame, style: Style, caption: str) -> None:
    figure, axes = new_figure(1, 3, height=2)
    styles = {
        "sparse": Style(f"1 to {SPARSE_BELOW - 1} shifts of the other kind", style.colour, "o", "--", True),
        "dense": Style(f"{SPARSE_BELOW} or more", "#CC6677", "s", "--", True),
        "none": Style("None", "#44AA99", "^", "--", True),
    }
    cells = means(runs, SHIFTS, ["recall"])
    data = [cells.assign(panel="grid")]
    for ax, (x, other) in zip(axes[0], (SHIFTS, SHIFTS[::-1]), strict=False):
        density = pd.cut(
            runs[other], [-1, 0, SPARSE_BELOW - 1, float("inf")], labels=["none", "sparse", "dense"]
        )
        summary = means(runs.assign(method=density.astype(str)), [x], ["recall"])
        curves(ax, summary, x, styles)
        ax.axhline(LEVEL, color="#777777", linestyle=":", label=f"Chance (level {LEVEL})")
        data.append(summary.rename(columns={"method": "other_shifts"}).assign(panel=x))
    figure.colorbar(heatmap(axes[0, 2], cells, *SHIFTS), label=title("recall"))
    figure.suptitle(for_plot(style.label), size="medium")
    legend(figure)
    section.figure(name, figure, pd.concat(data, ignore_index=True), caption)


def _with_level(section: Section, runs: pd.DataFrame) -> pd.DataFrame:
    """Adds the floor of both rates: what flagging pairs at random, at the test's level, would give."""
    section.styles["level"] = Style(f"Chance (level {LEVEL})", "#777777", "", ":", chance=True)
    floor = runs.drop_duplicates(["panel", "dataset"])
    return pd.concat([runs, floor.assign(method="level", status="ok", recall=LEVEL, fpr=LEVEL)])


def _protocols(section: Section) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Panels are named PROTOCOL_AXIS. The caption names the data that was in fact used."""
    for name, runs in section.runs.groupby(section.runs["panel"].str.partition("_")[0], sort=False):
        used = ", ".join(runs["protocol" if "protocol" in runs else "generator"].unique())
        yield str(name), runs, f"Data: {used}. {INTERVALS} Repetitions: {runs['repetition'].max() + 1}."
