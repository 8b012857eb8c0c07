"""What the CoCo paper says of its synthetic experiments.

It prints no values beside its curves, so each sentence is turned into a measure and a bound.
"""

import math
from collections.abc import Callable, Iterator

import pandas as pd

from experiments.report.section import Section
from experiments.studies.verdicts import Claim, Estimate, estimate

PROTOCOLS = ("eq3", "released")
ROLES = {
    "coco_oracle_count_released": "coco",
    "coco_oracle_count": "coco",
    "coco_oracle_dag_count_released": "coco_oracle_dag",
    "coco_oracle_partitions_count_released": "coco_oracle_partitions",
    "coco_oracle_partitions_released": "coco_oracle_partitions",
}
TRUE_DAG, TRUE_PARTITIONS = "coco_oracle_dag", "coco_oracle_partitions"
DETECTABLE = "0 < latent_shifts < n_contexts - 1 and observed_shifts < n_contexts - 1"
SMALL, PERFECT = 0.1, 0.95
OTHER_READING = (
    "These variants count possibly confounded edges and get no class, so they are not the paper's."
)
FINER = (
    "In eq3 every variable shifts, independently of the others, which soon splits the partitions too finely."
)
Measure = Callable[[pd.DataFrame], Estimate]


def fig2(section: Section) -> Iterator[Claim]:
    claim = _claims_on(section.runs, "Fig. 2")

    def lead(first: str, second: str, metric: str = "f1") -> Measure:
        return _gap(metric, f"method == '{first}' and {DETECTABLE}", f"method == '{second}' and {DETECTABLE}")

    along = "method == 'coco' and axis == 'contexts' and n_contexts"
    yield claim(
        "CoCo beats JCI-FCI by a large margin",
        "F1, CoCo − JCI-FCI",
        lead("coco", "jci_fci"),
        least=SMALL,
        cause="CoCo misses shifts in eq3, and this JCI-FCI also counts possibly confounded edges.",
    )
    yield claim(
        "JCI-FCI is slightly ahead of pooled FCI",
        "F1, JCI-FCI − pooled",
        lead("jci_fci", "fci_pooled"),
        least=0,
        cause=OTHER_READING,
    )
    yield claim(
        "JCI-FCI is slightly ahead of the best single context",
        "F1, JCI-FCI − best context",
        lead("jci_fci", "fci_best_context"),
        least=0,
        cause=OTHER_READING,
    )
    yield claim("Unknown directions cost little", "F1, G* − CoCo", lead(TRUE_DAG, "coco"), most=SMALL)
    yield claim(
        "Estimating the partitions costs little",
        "F1, Π* − CoCo",
        lead(TRUE_PARTITIONS, "coco"),
        most=SMALL,
        cause="In eq3 a latent shifts only in scale and shape, which its children often do not show.",
    )
    yield claim(
        "CoCo gains from more contexts",
        "F1 at 10–20 contexts − at 3–6",
        _gap("f1", f"{along} >= 10", f"{along} <= 6"),
        least=0,
    )
    yield claim(
        "Nothing is found if the latent never or always shifts",
        "Recall of Π* there",
        _level(
            "recall", f"method == '{TRUE_PARTITIONS}' and axis == 'latent_shifts' and latent_shifts in (0, 9)"
        ),
        most=SMALL,
    )
    yield claim(
        "CoCo directs more causal edges than FCI",
        "Edge F1, CoCo − JCI-FCI",
        lead("coco", "jci_fci", "edge_f1"),
        least=0,
    )


def switches(section: Section) -> Iterator[Claim]:
    """The comparisons with JCI-FCI once more, with JCI-FCI run as the paper ran it."""
    claim = _claims_on(section.runs[section.runs["case"].isin(PROTOCOLS)], "Fig. 2, base point")
    coco, rival = "method == 'coco'", "method == 'jci_fci_strict_class'"
    yield claim(
        "CoCo beats JCI-FCI, given the class and read by ↔ alone",
        "F1, CoCo − JCI-FCI",
        _gap("f1", coco, rival),
        least=SMALL,
    )
    yield claim(
        "CoCo directs more causal edges than that JCI-FCI",
        "Edge F1, CoCo − JCI-FCI",
        _gap("edge_f1", coco, rival),
        least=0,
    )


def fig4(section: Section) -> Iterator[Claim]:
    claim = _claims_on(_as_roles(section.runs).query(f"method == '{TRUE_PARTITIONS}'"), "Fig. 4")
    sparse, dense = (f"observed_shifts {side} 10 and 1 <= latent_shifts <= 15" for side in ("<", ">="))
    yield claim(
        "Power is mostly perfect under 10 observed and up to 15 latent shifts",
        "Recall there",
        _level("recall", sparse),
        least=0.9,
        cause=FINER,
    )
    yield claim(
        "Power falls once observed shifts are dense",
        "Recall, under 10 shifts − the rest",
        _gap("recall", sparse, dense),
        least=0,
    )

    def excess(runs: pd.DataFrame) -> Estimate:
        still = runs.query("latent_shifts == 0").dropna(subset="fpr")
        return estimate("recall", still, minus=still.assign(recall=still["fpr"]))

    yield claim("A latent that never shifts is not seen", "Recall − FPR there", excess, most=SMALL)


def fig5(section: Section) -> Iterator[Claim]:
    claim = _claims_on(_as_roles(section.runs).query(f"method == '{TRUE_PARTITIONS}'"), "Fig. 5")

    def change(axis: str, higher: str, lower: str) -> Measure:
        return _gap("recall", f"axis == '{axis}' and {higher}", f"axis == '{axis}' and {lower}")

    yield claim(
        "Power is perfect from 8 contexts on",
        "Recall there",
        _level("recall", "axis == 'contexts' and n_contexts >= 8"),
        least=PERFECT,
        cause=FINER,
    )
    yield claim(
        "The number of variables does not affect power",
        "Recall at 7–20 variables − at 2–6",
        change("variables", "n_variables >= 7", "n_variables <= 6"),
        least=-SMALL,
        most=SMALL,
    )
    yield claim(
        "Nor does the number of latent shifts",
        "Recall at 5–8 shifts − at 1–4",
        change("latent_shifts", "5 <= latent_shifts <= 8", "1 <= latent_shifts <= 4"),
        least=-SMALL,
        most=SMALL,
        cause=FINER,
    )
    yield claim(
        "More confounders lower power only slightly",
        "Recall at 2–5 latents − at 1",
        change("latents", "n_latents >= 2", "n_latents == 1"),
        least=-2 * SMALL,
    )
    yield claim(
        "The FPR is about 0.1 or less", "FPR, up to one latent", _level("fpr", "n_latents <= 1"), most=0.15
    )
    yield claim(
        "With several latents it stays below 0.2",
        "FPR, 2–5 latents",
        _level("fpr", "n_latents >= 2"),
        most=0.2,
        cause="Latents that cut one ordering of the contexts agree with each other. See the next row.",
    )


def fig5_by_sets(section: Section) -> Iterator[Claim]:
    """From Fig. 2's runs, where the authors' analysis flags only the pairs within a confounded set."""
    yield _claims_on(section.runs, "Fig. 5")(
        "The same, by Fig. 2's analysis",
        "FPR of Π*, 2–5 latents",
        _level("fpr", f"method == '{TRUE_PARTITIONS}' and n_latents >= 2"),
        most=0.2,
    )


def _as_roles(runs: pd.DataFrame) -> pd.DataFrame:
    """A variant with the authors' analysis stands for the method that it varies."""
    return runs.assign(method=runs["method"].replace(ROLES), axis=runs["panel"].str.split("_", n=1).str[-1])


def _level(metric: str, where: str) -> Measure:
    return lambda runs: estimate(metric, runs.query(where))


def _gap(metric: str, first: str, second: str) -> Measure:
    return lambda runs: estimate(metric, runs.query(first), minus=runs.query(second))


def _claims_on(runs: pd.DataFrame, source: str) -> Callable[..., Claim]:
    runs = _as_roles(runs)

    def claim(
        published: str,
        name: str,
        measure: Measure,
        least: float = -math.inf,
        most: float = math.inf,
        cause: str = "",
    ) -> Claim:
        found = {protocol: measure(runs[runs["protocol"] == protocol]) for protocol in PROTOCOLS}
        verdicts = {protocol: value.within(least, most) for protocol, value in found.items()}
        verdict = "; ".join(f"{protocol}: {text}" for protocol, text in verdicts.items())
        bound = (
            f"≤ {most:g}"
            if least == -math.inf
            else f"≥ {least:g}"
            if most == math.inf
            else f"within ±{most:g}"
        )
        ours = {protocol: str(value) for protocol, value in found.items()}
        agreed = len(set(verdicts.values())) == 1
        return Claim(
            source, published, f"{name} {bound}", ours, verdicts["eq3"] if agreed else verdict, cause
        )

    return claim
