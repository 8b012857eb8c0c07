"""The tables of claims, from the other experiments in the same store."""

from collections.abc import Callable, Iterator

from experiments.paper.claims import cnf_results, coco_curves, coco_sachs, theorems
from experiments.paper.claims.verdicts import FAILS, HOLDS, Claim, claims_table
from experiments.report.section import Section

Judge = Callable[[Section], Iterator[Claim]]  # reads one experiment
RESULTS: dict[str, tuple[str, list[tuple[str, Judge]]]] = {
    "coco_synthetic": (
        "CoCo on synthetic data.",
        [
            ("fig2", coco_curves.fig2),
            ("switches", coco_curves.switches),
            ("fig4", coco_curves.fig4),
            ("fig5", coco_curves.fig5),
            ("fig2", coco_curves.fig5_by_sets),
        ],
    ),
    "coco_sachs": (
        "CoCo on the Sachs data.",
        [("fig3", coco_sachs.fig3), ("fig6", coco_sachs.fig6), ("fig7", coco_sachs.fig7)],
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
    withheld = ["Verdict", "Cause"] if section.size == "quick" else []
    if withheld:
        section.text("These runs are too few and too small for verdicts. The full size gives them.")
    for name, (caption, judges) in (RESULTS | THEORY).items():
        claims = [
            claim for source, judge in judges if (other := section.other(source)) for claim in judge(other)
        ]
        if claims:
            table = claims_table(claims)
            if name in RESULTS:
                table["Verdict"] = table["Verdict"].replace(OF_RESULTS, regex=True)
            section.table(name, table.drop(columns=withheld), caption)
