"""CoCo's Figs. 2, 4 and 5, each in the paper's protocol and in that of the authors' program."""

import math
from collections.abc import Iterator

import pandas as pd

from coco.outputs.escape import for_plot
from experiments.report.comparison import INTERVALS, method_table
from experiments.report.drawing import curves, heatmap, legend, level_line, new_figure
from experiments.report.section import Section
from experiments.report.standard import Row, curve_figure, standard_tables
from experiments.report.statistics import LEVEL, means
from experiments.report.styles import DASHES, GREY, Style, title

BASE_CONTEXTS = 10
ORACLES = ("coco_oracle_dag", "coco_oracle_partitions")
SHIFTS = ("observed_shifts", "latent_shifts")
PARAMETERS = ("n_contexts", "n_variables", "n_latents", *SHIFTS)
SPARSE_BELOW = 10  # shifts among Fig. 4's 20 contexts, as the paper colours them


def fig2(section: Section) -> None:
    """Add F1 against each parameter: CoCo and its oracles, CoCo and the FCI family, and causal edges."""
    for name, runs, caption in _protocols(section):
        if "n_contexts" in runs:
            base = runs[runs["panel"].str.endswith("_contexts") & (runs["n_contexts"] == BASE_CONTEXTS)]
            if not base.empty:
                metrics = [*section.metrics, "recall", "fpr", "edge_f1"]
                method_table(section, f"base_point_{name}", base, [], metrics, f"The base point of {name}.")
        rows = _fig2_rows(runs)
        headings = _other_changes(section, runs)
        caption += " A heading says what else differs from the base point in that column."
        curve_figure(section, f"fig2_{name}", rows, caption, runs, headings=headings)
        caption = f"The same runs by MCC. {caption}"
        curve_figure(section, f"fig2_{name}_mcc", [Row("mcc")], caption, runs, headings=headings)
    standard_tables(section)
    section.summary = ""  # a count of wins would leave out CoCo where it is given the true count


def fig5(section: Section) -> None:
    """Add power and false-positive rate against each parameter."""
    for name, runs, caption in _protocols(section):
        rows = [Row("recall"), Row("fpr")]
        curve_figure(section, f"fig5_{name}", rows, caption, _with_level(section, runs))
    standard_tables(section)


def fig4(section: Section) -> None:
    """Add power against the numbers of observed and latent shifts."""
    for name, both, caption in _protocols(section):
        for method, runs in both.groupby("method", sort=False):
            suffix = f"_{method}" if both["method"].nunique() > 1 else ""
            _power_by_shifts(section, f"fig4_{name}{suffix}", runs, section.styles[str(method)], caption)


def _fig2_rows(runs: pd.DataFrame) -> list[Row]:
    """Return the paper's three rows, or fewer if the experiment was run with only some of the methods."""
    methods = list(runs["method"].unique())
    without_fci = [method for method in methods if "fci" not in method]
    rivals = [method for method in methods if not method.startswith(ORACLES)]
    rows = [Row("f1")] if methods in (without_fci, rivals) else [Row("f1", without_fci), Row("f1", rivals)]
    if runs.loc[runs["method"].isin(rivals), "edge_f1"].notna().any():
        # A method that is given the class starts with many edges, so it is set beside its equals.
        with_class = list(runs.loc[runs["knowledge"] == "class", "method"].unique())
        rows.append(Row("edge_f1", with_class if len(with_class) > 1 else rivals))
    return rows


def _power_by_shifts(section: Section, name: str, runs: pd.DataFrame, style: Style, caption: str) -> None:
    """Add one method's power against each kind of shift, and as a heat map over both."""
    figure, axes = new_figure(1, 3, height=2)
    styles = {
        "sparse": Style(f"1 to {SPARSE_BELOW - 1} shifts of the other kind", style.colour, "o", oracle=True),
        "dense": Style(f"{SPARSE_BELOW} or more", "#CC6677", "s", DASHES[1], oracle=True),
        "none": Style("None", "#44AA99", "^", DASHES[2], oracle=True),
    }
    cells = means(runs, SHIFTS, ["recall"])
    data = [cells.assign(panel="grid")]
    for ax, (x, other) in zip(axes[0], (SHIFTS, SHIFTS[::-1]), strict=False):
        density = pd.cut(runs[other], [-1, 0, SPARSE_BELOW - 1, math.inf], labels=["none", "sparse", "dense"])
        summary = means(runs.assign(method=density.astype(str)), [x], ["recall"])
        curves(ax, summary, x, styles, bands=section.size != "quick")
        level_line(ax)
        data.append(summary.rename(columns={"method": "other_shifts"}).assign(panel=x))
    figure.colorbar(heatmap(axes[0, 2], cells, *SHIFTS), label=title("recall"))
    figure.suptitle(for_plot(style.full_label), size="medium")
    table = pd.concat(data, ignore_index=True)
    legend(figure, table)
    section.figure(name, figure, table, caption)


def _other_changes(section: Section, runs: pd.DataFrame) -> dict[str, str]:
    """Return for each panel the parameters, besides its x axis, that leave their most common value."""
    settings = runs[["panel", *runs.columns.intersection(PARAMETERS)]].drop_duplicates()
    usual = settings.mode().iloc[0]
    headings = {}
    for panel, part in settings.groupby("panel"):
        lines = []
        for name in part.columns.drop(["panel", *section.axes[str(panel)][:1]], errors="ignore"):
            least, most = part[name].min(), part[name].max()
            if least < most:
                lines.append(f"{title(name)}: {least:g} to {most:g}")
            elif least != usual[name]:
                lines.append(f"{title(name)}: {least:g}")
        headings[str(panel)] = "\n".join(lines)
    return headings


def _with_level(section: Section, runs: pd.DataFrame) -> pd.DataFrame:
    """Return the runs with the floor of both rates: flagging pairs at random, at the test's level."""
    section.styles["level"] = Style(f"Chance (level {LEVEL})", GREY, "", ":", chance=True)
    floor = runs.drop_duplicates(["panel", "dataset"])
    return pd.concat([runs, floor.assign(method="level", status="ok", recall=LEVEL, fpr=LEVEL)])


def _protocols(section: Section) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Yield each protocol's name, runs and caption. Panels are named PROTOCOL_AXIS."""
    for name, runs in section.runs.groupby(section.runs["panel"].str.partition("_")[0], sort=False):
        used = ", ".join(runs["protocol" if "protocol" in runs else "generator"].unique())
        yield str(name), runs, f"Data: {used}. {INTERVALS} Repetitions: {runs['repetition'].max() + 1}."
