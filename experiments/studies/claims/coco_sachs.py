"""What the CoCo paper says of the Sachs data. There is one data set, so there are no intervals."""

from collections.abc import Iterator

import pandas as pd

from coco.wording import listed
from experiments.report.section import Section
from experiments.report.statistics import LEVEL
from experiments.studies.claims.coco_synthetic import JCI_FCI
from experiments.studies.claims.verdicts import IN_PART, Claim, holds_if
from experiments.studies.coco.sachs.counts import pair_counts

METHOD = "coco_oracle_dag"


def fig3(section: Section) -> Iterator[Claim]:
    """Yield the claim that PKC's children are found as one set."""
    for run in _counted(section, METHOD).head(1).itertuples():
        children = {child for members in section.truth(run.dataset).latents.values() for child in members}
        best = max(section.prediction(run.run).groups or [()], key=lambda group: len(children & set(group)))
        yield Claim(
            "Fig. 3",
            "With PKC hidden, one set holds its four children and two other molecules",
            "The set with most of its children; their pairs flagged",
            {"Ours": f"{listed(best) or 'No set'}; {run.found} of {run.true} pairs"},
            holds_if(children <= set(best) and len(best) <= len(children) + 2),
            f"The conditions differ too much: a molecule has {run.groups:.1f} mechanisms on average, "
            f"and {run.undecided} pairs cannot be decided.",
        )


def script(section: Section) -> Iterator[Claim]:
    """Yield the claim of Fig. 3 again, in the setting of the authors' script."""
    for sets in section.computed.values():
        for row in sets[sets["case"] == "the script"].itertuples():
            yield Claim(
                "Fig. 3",
                "The same, in the setting of the authors' script",
                "Children and others in the one set",
                {"Ours": f"{row.found} of {row.children} children, and {row.others} others"},
                holds_if(row.found == row.children and row.others <= 2),
                "The set changes with each detail of the setting, and our shift test and grouping differ.",
            )


def fig6(section: Section) -> Iterator[Claim]:
    """Yield the claim that Raf and Mek both shift under U0126."""
    shifts = section.computed.get("shifts")
    if shifts is not None:
        pvalues = shifts.set_index("variable")["pvalue"]
        both, others = pvalues[["Raf", "Mek"]], pvalues.drop(["Raf", "Mek"])
        also = f"{(others < LEVEL).sum()} of the other {len(others)} molecules shift too"
        yield Claim(
            "Fig. 6",
            "Under U0126 the mechanisms of Raf and Mek both shift",
            "The larger of their two p-values",
            {"Ours": f"{both.max():.0e}; {also}"},
            holds_if(both.max() < LEVEL),
        )


def fig7(section: Section) -> Iterator[Claim]:
    """Yield the claims on hiding each molecule in turn."""
    runs = _counted(section, METHOD)
    if not runs.empty:
        flagged = runs["raf_mek"].dropna()
        yield Claim(
            "§6.2",
            "Raf and Mek are confounded whichever other molecule is hidden",
            "Hidden molecules for which they are flagged",
            {"Ours": f"{flagged.sum():g} of {len(flagged)}"},
            holds_if(bool(flagged.all())),
            "All that their partitions share is the pair of conditions whose values are copies.",
        )
        extra: set[frozenset[str]] = set()
        for run in runs[runs["hide"] != "PKC"].itertuples():
            extra |= section.prediction(run.run).flagged - section.truth(run.dataset).confounded
        extra.discard(frozenset(("Raf", "Mek")))
        yield Claim(
            "§6.2",
            "Apart from those, hiding the other molecules gives one false edge",
            "Other pairs wrongly flagged in any of these runs",
            {"Ours": str(len(extra))},
            holds_if(len(extra) <= 1),
            "The paper counts edges from a latent to a set; here pairs are counted, each tested at 0.05.",
        )
    for run in _counted(section, JCI_FCI).query("hide == 'PKC'").head(1).itertuples():
        yield Claim(
            "Fig. 7",
            "JCI-FCI finds none of PKC's effects and two false ones",
            "Pairs of its children found; other pairs flagged",
            {"Ours": f"{run.found} of {run.true}; {run.spurious}"},
            IN_PART if run.found == 0 and run.spurious > 2 else holds_if(run.found == 0),
            "§6.2 itself gives one true and 14 false edges. Our JCI-FCI has one node for all conditions.",
        )


def _counted(section: Section, method: str) -> pd.DataFrame:
    """Return the counts of pairs in a method's finished runs of the first repetition."""
    return pair_counts(section, section.runs.query("method == @method and repetition == 0"))
