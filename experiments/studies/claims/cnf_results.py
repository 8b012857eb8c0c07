"""What the CNF paper's tables and figures show."""

from collections.abc import Iterator

from experiments.report.section import Section
from experiments.studies.claims.verdicts import Claim, Estimate, estimate, holds_if, judged
from experiments.studies.cnf.figures import ZERO, pair_scores

SETTINGS = {"cnf1": "CNF-1", "cnf2": "CNF-2", "cnf3": "CNF-3"}
PUBLISHED_F1 = {  # at 500 rows, by the number of variables
    10: (0.78, 0.74, 0.74),
    15: (0.90, 0.82, 0.82),
    20: (0.82, 0.77, 0.76),
    25: (0.91, 0.87, 0.87),
}
TOLERANCE = 0.1
ABOUT_ZERO = 0.05


def table1(section: Section) -> Iterator[Claim]:
    """Yield the claim on the signs of directed information."""
    values = section.computed.get("directed_information")
    if values is not None:
        along_edge = values["direction"] == "I(" + values["graph"] + ")"
        right = (values["nats"] > ZERO) == (along_edge | values["graph"].str.endswith("confounded"))
        yield Claim(
            "Table 1",
            "Directed information is zero against an unconfounded edge, and else positive",
            "Population values that agree",
            {"CNF-1": f"{right.sum()} of {len(right)}"},
            holds_if(bool(right.all())),
        )


def table2(section: Section) -> Iterator[Claim]:
    """Yield the claims on random graphs: at our test's level, and without any threshold."""
    runs = section.runs.query("panel == 'paper' and n_rows == 500")
    shortfalls, rankings = {}, {}
    for position, (method, label) in enumerate(SETTINGS.items()):
        own = runs[runs["method"] == method]
        published = own["n_variables"].map({size: values[position] for size, values in PUBLISHED_F1.items()})
        shortfalls[label] = estimate("f1", own, minus=own.assign(f1=published), by=["n_variables"])
        rankings[label] = estimate("auroc", own, by=["n_variables"])
    yield judged(
        "Table 2",
        "F1 is 0.74 to 0.91 at 500 rows",
        "Our F1 − the published",
        shortfalls,
        least=-TOLERANCE,
        reading="The effects are too weak for our test. The published F1 is near that of flagging all pairs.",
    )
    yield judged(
        "Table 2",
        "The scores rank confounded pairs above chance",
        "AUROC at 500 rows",
        rankings,
        least=0.5,
    )


def four_graphs(section: Section) -> Iterator[Claim]:
    """Yield a claim for each order that the figure of G1 to G4 shows."""
    source = "Four graphs"
    yield judged(source, "G3 scores above G1", "G3 − G1", _gaps(section, "G3", "G1"), least=0)
    yield judged(source, "G4 scores above G2", "G4 − G2", _gaps(section, "G4", "G2"), least=0)
    yield judged(
        source,
        "G2 scores about 0, as G1 does",
        "G2 − G1",
        _gaps(section, "G2", "G1"),
        most=ABOUT_ZERO,
        reading="In the authors' script for settings 2 and 3, X has no effect on Y in G2. Here it has one.",
    )
    gaps = _gaps(section, "G4", "G3")
    yield judged(
        source, "In setting 1, G4 (0.035) is below G3 (0.16)", "G4 − G3", {"CNF-1": gaps.pop("CNF-1")}, most=0
    )
    yield judged(
        source,
        "In settings 2 and 3, G4 (0.24) is above G3 (0.20)",
        "G4 − G3",
        gaps,
        least=0,
        reading="That script takes the mutual information of rows, and we that of the contexts' means.",
    )


def conditional(section: Section) -> Iterator[Claim]:
    """Yield the claims of the figure on conditional confounding."""
    for published, higher, lower in (
        ("Conditioning on the confounder lowers the score (0.25 to 0.08)", "G6", "G6 given H"),
        ("Conditioning on one of two leaves confounding", "G5 given Z1", "G5 given Z1, Z2"),
    ):
        yield judged(
            "Conditional figure", published, f"{higher} − {lower}", _gaps(section, higher, lower), least=0
        )


def _gaps(section: Section, first: str, second: str) -> dict[str, Estimate]:
    """Return for each setting the score in one case minus that in another, at the most rows."""
    runs = section.runs
    chosen = runs["case"].isin([first, second]) & (runs["n_rows"] == runs["n_rows"].max())
    runs = pair_scores(section, runs[chosen])
    gaps = {}
    for method, label in SETTINGS.items():
        own = runs[runs["method"] == method]
        gaps[label] = estimate("score", own[own["case"] == first], minus=own[own["case"] == second])
    return gaps
