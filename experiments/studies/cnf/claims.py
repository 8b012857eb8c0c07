"""CNF's tables and figures."""

from collections.abc import Iterator

from experiments.report.section import Section
from experiments.studies.cnf.figures import ZERO, pair_scores
from experiments.studies.verdicts import Claim, all_of, estimate, holds_if

SETTINGS = {"cnf1": "CNF-1", "cnf2": "CNF-2", "cnf3": "CNF-3"}
PUBLISHED_F1 = {  # at 500 rows, by the number of variables
    10: (0.78, 0.74, 0.74),
    15: (0.90, 0.82, 0.82),
    20: (0.82, 0.77, 0.76),
    25: (0.91, 0.87, 0.87),
}
TOLERANCE = 0.1
# Each claim: what is published, and the cases whose scores it puts higher and lower.
FOUR_GRAPHS = (
    (
        "A confounded pair scores above an unrelated one (G3: about 0.16, and 0.20 in settings 2, 3)",
        "G3",
        "G1",
    ),
    ("A confounded edge scores above a plain edge (G4: about 0.035, and 0.24 in settings 2, 3)", "G4", "G2"),
)
CONDITIONAL = (
    ("Conditioning on the confounder lowers the score (G6: from about 0.25 to 0.08)", "G6", "G6 given H"),
    (
        "Conditioning on one of two confounders leaves confounding (G5: about 0.24)",
        "G5 given Z1",
        "G5 given Z1, Z2",
    ),
)


def table1(section: Section) -> Iterator[Claim]:
    if (values := section.computed.get("directed_information")) is not None:
        along_edge = values["direction"] == "I(" + values["graph"] + ")"
        right = (values["nats"] > ZERO) == (along_edge | values["graph"].str.endswith("confounded"))
        yield Claim(
            "Table 1",
            "Directed information is zero against an unconfounded edge, and else positive",
            "Population values that agree",
            {"Ours": f"{right.sum()} of {len(right)}"},
            holds_if(bool(right.all())),
        )


def table2(section: Section) -> Iterator[Claim]:
    runs = section.runs.query("panel == 'paper' and n_rows == 500")
    for size, published in PUBLISHED_F1.items():
        if (here := runs[runs["n_variables"] == size]).empty:
            continue
        found = {
            method: estimate("f1", here[here["method"] == method]) for method in (*SETTINGS, "all_pairs")
        }
        yield Claim(
            f"Table 2, {size} variables",
            f"F1 of {', '.join(f'{value:.2f}' for value in published)} in settings 1 to 3",
            f"F1 at 500 rows, at most {TOLERANCE} lower",
            {
                "Ours": "; ".join(
                    f"{SETTINGS.get(method, 'all pairs')}: {value}" for method, value in found.items()
                )
            },
            all_of(
                found[method].within(least=value - TOLERANCE)
                for method, value in zip(SETTINGS, published, strict=True)
            ),
            "The effects are too weak for a test at 500 rows. "
            "The published values are about those of flagging all pairs.",
        )


def four_graphs(section: Section) -> Iterator[Claim]:
    return _orderings(section, "Four graphs", FOUR_GRAPHS)


def conditional(section: Section) -> Iterator[Claim]:
    return _orderings(section, "Conditional figure", CONDITIONAL)


def _orderings(section: Section, source: str, claims: tuple[tuple[str, str, str], ...]) -> Iterator[Claim]:
    runs = pair_scores(section)
    runs = runs[runs["n_rows"] == runs["n_rows"].max()]
    for published, higher, lower in claims:
        found = {}
        for method, label in SETTINGS.items():
            own = runs[runs["method"] == method]
            found[label] = estimate("score", own[own["case"] == higher], minus=own[own["case"] == lower])
        yield Claim(
            source,
            published,
            f"Score, {higher} − {lower} ≥ 0",
            {"Ours": "; ".join(f"{label}: {value}" for label, value in found.items())},
            all_of(value.within(least=0) for value in found.values()),
        )
