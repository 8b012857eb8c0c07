"""The tables of claims, from the other experiments in the same store."""

from collections import Counter
from collections.abc import Callable, Iterator

from experiments.report.section import Section
from experiments.studies.claims import cnf_results, coco_sachs, coco_synthetic, theorems
from experiments.studies.claims.verdicts import FAILS, HOLDS, READING, Claim, claims_table

Judge = Callable[[Section], Iterator[Claim]]  # reads one experiment
RESULTS: dict[str, tuple[str, list[tuple[str, Judge]]]] = {
    "coco_synthetic": (
        "CoCo on synthetic data.",
        [
            ("fig2", coco_synthetic.fig2),
            ("fig4", coco_synthetic.fig4),
            ("fig5", coco_synthetic.fig5),
            ("fig2", coco_synthetic.fig5_by_sets),
        ],
    ),
    "coco_sachs": (
        "CoCo on the Sachs data.",
        [
            ("fig3", coco_sachs.fig3),
            ("sachs_script", coco_sachs.script),
            ("fig6", coco_sachs.fig6),
            ("fig7", coco_sachs.fig7),
        ],
    ),
    "cnf_results": (
        "CNF's tables and figures.",
        [
            ("cnf_table1", cnf_results.table1),
            ("cnf_table2", cnf_results.table2),
            ("cnf_fig1", cnf_results.four_graphs),
            ("cnf_fig2", cnf_results.conditional),
        ],
    ),
}
THEORY: dict[str, tuple[str, list[tuple[str, Judge]]]] = {
    "coco_theory": ("CoCo's theory.", [("theory", theorems.coco)]),
    "cnf_theory": ("CNF's theorem and properties.", [("theory", theorems.cnf)]),
}
# Another program that gives another number has not refuted the first.
OF_RESULTS = {HOLDS: "reproduced", FAILS: "not reproduced"}


def draw(section: Section) -> None:
    """Add the tables of claims. The quick size gets no verdicts."""
    quick, counts = section.size == "quick", []
    if quick:
        section.text("These runs are too few and too small for verdicts. The full size gives them.")
    for name, (caption, judges) in (RESULTS | THEORY).items():
        claims: list[Claim] = []
        for experiment, judge in judges:
            source = section.other(experiment)
            if source:
                claims.extend(judge(source))
        if not claims:
            continue
        table = claims_table(claims)
        if name in RESULTS:
            table["Verdict"] = table["Verdict"].replace(OF_RESULTS, regex=True)
        if quick:
            section.table(name, table.drop(columns=["Verdict", READING]), caption)
        else:
            section.table(name, table, f"{caption} The last column is our explanation, not a measurement.")
            verdicts = Counter("mixed" if ";" in verdict else verdict for verdict in table["Verdict"])
            tally = ", ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common())
            counts.append(f"{caption.removesuffix('.')} ({tally}).")
    section.summary = " ".join(counts)
