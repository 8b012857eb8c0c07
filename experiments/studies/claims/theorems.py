"""What the two papers prove, each statement with the bounds that its check must keep."""

from collections.abc import Iterator
from dataclasses import dataclass

from experiments.report.section import Section
from experiments.studies.claims.verdicts import Claim, Estimate, all_of
from experiments.studies.theory.shares import shares

ALWAYS, NEVER = (0.85, 1.0), (0.0, 0.15)  # wide enough for a test at level 0.05 and its sampling error


@dataclass(frozen=True)
class Statement:
    """A published statement, and the check of `theory.yaml` that it is judged by."""

    source: str
    published: str
    check: str
    measure: str
    bounds: dict[str, tuple[float, float]]  # for each case of the check, where its share must lie
    reading: str = ""


COCO = (
    Statement(
        "Lemma 3.1",
        "Unconfounded pairs are rejected at rate α in the limit",
        "lemma_3_1_level",
        "Rejections at α = 0.05",
        {"unconfounded": (0.045, 0.055)},
        "With a fixed number of groups t tends to a standardised χ², not a normal. "
        "For two groups each the limit is 0.068.",
    ),
    Statement("Lemma 3.1", "Power tends to 1", "lemma_3_1_power", "Rejections", {"confounded": ALWAYS}),
    Statement(
        "Theorem 3.1, as printed",
        "T < I(i, j) + I(j, k) just if one latent is shared",
        "theorem_3_1",
        "Called joint",
        {"as printed, one latent": ALWAYS, "as printed, three latents": NEVER},
        "A misprint: the left side exceeds the right by I(i, k given j), which is never negative.",
    ),
    Statement(
        "Theorem 3.1, as in its proof",
        "I(j, k given i) < I(j, k) just if one latent is shared",
        "theorem_3_1",
        "Called joint",
        {"as proved, one latent": ALWAYS, "as proved, three latents": NEVER},
        "With three latents the two sides have the same limit, and chance keeps the left one just below.",
    ),
    Statement(
        "Theorem 3.1, corrected for chance",
        "The same, as a test at level 0.05",
        "theorem_3_1",
        "Called joint",
        {"chance-corrected, one latent": ALWAYS, "chance-corrected, three latents": NEVER},
    ),
    Statement(
        "Proposition 3.1",
        "The true direction of a confounded edge has less mutual information",
        "proposition_3_1",
        "Share of models",
        {"confounded edge": ALWAYS},
    ),
    Statement(
        "Proposition 3.2",
        "A variable shares less information with its true parents than with wrong ones",
        "proposition_3_2",
        "Share of variables, by what the wrong DAG gives them",
        {"wrong parents": ALWAYS, "no parents": ALWAYS},
        "If the wrong DAG makes the variable a root, the right side is 0. "
        "The sum over variables, Theorem 3.2, is not affected.",
    ),
    Statement(
        "Theorem 3.2",
        "The true DAG alone has the least total correlation",
        "theorem_3_2",
        "Share of models, within the equivalence class",
        {"no latent": ALWAYS, "one latent": ALWAYS},
    ),
)
CNF = (
    Statement(
        "Theorem",
        "The directed-information criterion tells whether a set shares a confounder",
        "joint_criterion",
        "Called joint",
        {"no latent": NEVER, "one latent": ALWAYS, "three latents": NEVER},
        "The two sides differ by I(k → j), which concerns one pair, so a latent for each pair passes too.",
    ),
    Statement(
        "Symmetry",
        "CNF(i, j) = CNF(j, i)",
        "symmetry",
        "Share of data sets",
        dict.fromkeys(("CNF-1", "CNF-2", "CNF-3"), ALWAYS),
    ),
    *(
        Statement(
            f"Positivity, {name}",
            "The score of X → Y is positive just if the pair is confounded",
            "positivity",
            measure,
            {f"{name}, confounded": ALWAYS, f"{name}, unconfounded": NEVER},
            reading,
        )
        for name, measure, reading in (
            ("CNF-1", "Population value above 0", ""),
            ("CNF-2", "Flagged at 0.05", "A soft shift of X moves the means of both X and Y."),
            ("CNF-3, literal", "Flagged at 0.05", "A soft shift of Y moves both E(Y) and E(Y given X)."),
            ("CNF-3", "Flagged at 0.05, with this project's repair", ""),
        )
    ),
    Statement(
        "Monotonicity",
        "A higher score means stronger confounding",
        "monotonicity",
        "Share of models whose score rises with the latent's effect",
        {"CNF-1": ALWAYS, "CNF-2": ALWAYS},
    ),
)


def coco(section: Section) -> Iterator[Claim]:
    """Yield the claims on CoCo's theory."""
    return _judged(section, COCO)


def cnf(section: Section) -> Iterator[Claim]:
    """Yield the claims on CNF's theorem and properties."""
    return _judged(section, CNF)


def _judged(section: Section, statements: tuple[Statement, ...]) -> Iterator[Claim]:
    """Yield a claim for each statement. One about a limit is judged at the most contexts that were tried."""
    last = shares(section).sort_values("n_contexts").groupby(["check", "case"]).tail(1)
    found = {(row.check, row.case): Estimate(row.mean, row.low, row.high) for row in last.itertuples()}
    for statement in statements:
        cases = {case: found.get((statement.check, case), Estimate()) for case in statement.bounds}
        if len(cases) == 1:
            texts = [str(value) for value in cases.values()]
        else:  # the cases of a statement differ after their last comma
            texts = [f"{case.rpartition(', ')[2]}: {value}" for case, value in cases.items()]
        contexts = last.loc[last["check"] == statement.check, "n_contexts"].max()  # NaN for CNF
        yield Claim(
            statement.source,
            statement.published,
            f"{statement.measure}, {contexts:g} contexts" if contexts > 0 else statement.measure,
            {"Ours": "; ".join(texts)},
            all_of(value.within(*statement.bounds[case]) for case, value in cases.items()),
            statement.reading,
        )
