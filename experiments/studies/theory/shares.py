"""How often each lemma, proposition, theorem and property held."""

import pandas as pd

from experiments.report.section import Section
from experiments.report.statistics import wilson
from experiments.report.tables import interval_text

CHECKS = {
    "lemma_3_1_level": "Lemma 3.1: the Z-test rejects",
    "lemma_3_1_power": "Lemma 3.1: the Z-test rejects",
    "theorem_3_1": "Theorem 3.1: called jointly confounded",
    "proposition_3_1": "Proposition 3.1: the true direction has less information",
    "proposition_3_2": "Proposition 3.2: the true parents have less information",
    "theorem_3_2": "Theorem 3.2: the true DAG is the one minimum",
    "oracle_partitions": "The oracle's partitions are those of the conditionals",
    "joint_criterion": "Theorem: called jointly confounded",
    "symmetry": "Symmetry: the score stays the same",
    "positivity": "Positivity: the score is above zero",
    "monotonicity": "Monotonicity: the score rises with the effect",
}


def shares(section: Section) -> pd.DataFrame:
    """Return the columns check, case, n_contexts (NaN for CNF), hits, trials, mean, low and high."""
    tables = [table.assign(check=name) for name, table in section.computed.items()]
    counts = pd.concat(tables or [pd.DataFrame()], ignore_index=True)
    counts = counts.reindex(columns=["check", "case", "n_contexts", "hits", "trials"])
    mean = counts["hits"] / counts["trials"]
    low, high = wilson(mean, counts["trials"])
    return counts.assign(mean=mean, low=low, high=high)


def draw(section: Section) -> None:
    """Add a table of shares for each paper."""
    table = shares(section)
    caption = "The share of random models, with its 95% interval."
    paper = table["n_contexts"].isna().map({False: "coco", True: "cnf"})
    for name, part in table.groupby(paper, sort=False):
        rows: dict[tuple[str, str], dict[str, str]] = {}
        for row in part.itertuples():
            names = {"Check": CHECKS.get(row.check, row.check), "Case": row.case}
            cells = rows.setdefault((row.check, row.case), names)
            column = "Share" if name == "cnf" else f"{row.n_contexts:g} contexts"
            cells[column] = interval_text(row.mean, row.low, row.high)
        section.table(name, pd.DataFrame(list(rows.values())).fillna(""), caption, part)
