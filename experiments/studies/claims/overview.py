"""The tables of claims, which are judged by the other experiments in the same store."""

from collections import Counter
from collections.abc import Callable, Iterator

from experiments.report.section import Section
from experiments.studies.claims import cnf_results, coco_sachs, coco_synthetic, theorems
from experiments.studies.claims.verdicts import FAILS, HOLDS, READING, Claim, claims_table


def draw(section: Section) -> None:
    """Add the tables of claims. The quick size gets no verdicts."""

    def claims(experiment: str, judge: Callable[[Section], Iterator[Claim]]) -> list[Claim]:
        source = section.other(experiment)
        return list(judge(source)) if source else []

    if section.size == "quick":
        section.text("These runs are too few and too small for verdicts. The full size gives them.")
    synthetic = [
        *claims("fig2", coco_synthetic.fig2),
        *claims("fig4", coco_synthetic.fig4),
        *claims("fig5", coco_synthetic.fig5),
        *claims("fig2", coco_synthetic.fig5_by_sets),
    ]
    sachs = [
        *claims("fig3", coco_sachs.fig3),
        *claims("sachs_script", coco_sachs.script),
        *claims("fig6", coco_sachs.fig6),
        *claims("fig7", coco_sachs.fig7),
    ]
    cnf = [
        *claims("cnf_table1", cnf_results.table1),
        *claims("cnf_table2", cnf_results.table2),
        *claims("cnf_fig1", cnf_results.four_graphs),
        *claims("cnf_fig2", cnf_results.conditional),
    ]
    _table(section, "coco_synthetic", "CoCo on synthetic data", synthetic)
    _table(section, "coco_sachs", "CoCo on the Sachs data", sachs)
    _table(section, "cnf_results", "CNF's tables and figures", cnf)
    _table(section, "coco_theory", "CoCo's theory", claims("theory", theorems.coco))
    _table(section, "cnf_theory", "CNF's theorem and properties", claims("theory", theorems.cnf))


def _table(section: Section, name: str, subject: str, claims: list[Claim]) -> None:
    """Add one table of claims, and count its verdicts in the section's summary."""
    if not claims:
        return
    table = claims_table(claims)
    if section.size == "quick":
        return section.table(name, table.drop(columns=["Verdict", READING]), f"{subject}.")
    if not name.endswith("theory"):  # another program that gives another number has not refuted the first
        words = {HOLDS: "reproduced", FAILS: "not reproduced"}
        table["Verdict"] = table["Verdict"].replace(words, regex=True)
    section.table(name, table, f"{subject}. The last column is our explanation, not a measurement.")
    verdicts = Counter("mixed" if ";" in verdict else verdict for verdict in table["Verdict"])
    counts = ", ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common())
    section.summary = f"{section.summary} {subject} ({counts}).".strip()
