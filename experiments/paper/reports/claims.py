"""The tables of claims, from the other experiments in the same store."""

from collections.abc import Callable, Iterator

from experiments.paper.claims import cnf_results, coco_curves, coco_sachs, theorems
from experiments.paper.claims.verdicts import Claim, claims_table
from experiments.report.section import Section

Judge = Callable[[Section], Iterator[Claim]]
TABLES: dict[str, tuple[str, dict[str, Judge]]] = {
    "coco_synthetic": (
        "CoCo on synthetic data.",
        {
            "fig2": coco_curves.fig2,
            "switches": coco_curves.switches,
            "fig4": coco_curves.fig4,
            "fig5": coco_curves.fig5,
        },
    ),
    "coco_sachs": (
        "CoCo on the Sachs data.",
        {"fig3": coco_sachs.fig3, "fig6": coco_sachs.fig6, "fig7": coco_sachs.fig7},
    ),
    "coco_theory": ("CoCo's theory.", {"theory": theorems.coco}),
    "cnf_results": (
        "CNF's tables and figures.",
        {
            "cnf_table1": cnf_results.table1,
            "cnf_table2": cnf_results.table2,
            "cnf_fig1": cnf_results.four_graphs,
            "cnf_fig2": cnf_results.conditional,
        },
    ),
    "cnf_theory": ("CNF's theorem and properties.", {"theory": theorems.cnf}),
}


def draw(section: Section) -> None:
    withheld = ["Verdict", "Cause"] if section.size == "quick" else []
    if withheld:
        section.text("These runs are too few and too small for verdicts. The full size gives them.")
    for name, (caption, judges) in TABLES.items():
        claims = [
            claim
            for source, judge in judges.items()
            if (other := section.other(source))
            for claim in judge(other)
        ]
        if claims:
            section.table(name, claims_table(claims).drop(columns=withheld), caption)
