"""What the CoCo paper says of its synthetic experiments.

It prints no values beside its curves, so each sentence is turned into a measure and a bound.
"""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from experiments.report.section import Section
from experiments.studies.claims.verdicts import Claim, Estimate, estimate, judged
from experiments.studies.coco.synthetic import PARAMETERS

PROTOCOLS = ("eq3", "released")
# A variant with the authors' analysis is judged under the name of the method that it varies.
VARIANT_OF = {
    "coco_oracle_count_released": "coco",
    "coco_oracle_count": "coco",
    "coco_oracle_dag_count_released": "coco_oracle_dag",
    "coco_oracle_partitions_count_released": "coco_oracle_partitions",
    "coco_oracle_partitions_released": "coco_oracle_partitions",
}
TRUE_DAG, TRUE_PARTITIONS = "coco_oracle_dag", "coco_oracle_partitions"
DETECTABLE = "0 < latent_shifts < n_contexts - 1 and observed_shifts < n_contexts - 1"
SMALL, PERFECT = 0.1, 0.95
# The FCI variants as the paper runs them: given the equivalence class, and read by ↔ alone.
JCI_FCI = "jci_fci_strict_class"
POOLED_FCI = "fci_pooled_strict_class"
BEST_FCI = "fci_best_context_strict_class"
TOO_FINE = (
    "In eq3 every variable shifts, independently of the others, which soon splits the partitions too finely."
)
ORDERED = "In released, all partitions cut one ordering of the contexts, so unrelated ones agree."
Measure = Callable[[pd.DataFrame], Estimate]


def fig2(section: Section) -> Iterator[Claim]:
    """Yield the claims on Fig. 2, where every method is given the equivalence class."""
    claim = _claims_on(section.runs, "Fig. 2")

    def lead(first: str, second: str, metric: str = "f1") -> Measure:
        where = f"{DETECTABLE} and method"
        return _difference(metric, f"{where} == '{first}'", f"{where} == '{second}'")

    along = "method == 'coco' and axis == 'contexts' and n_contexts"
    yield claim(
        "CoCo beats JCI-FCI by a large margin",
        "F1, CoCo − JCI-FCI",
        lead("coco", JCI_FCI),
        least=SMALL,
        reading="CoCo finds little with few contexts or dense shifts.",
    )
    yield claim(
        "JCI-FCI is slightly ahead of pooled FCI",
        "F1, JCI-FCI − pooled",
        lead(JCI_FCI, POOLED_FCI),
        least=0,
    )
    yield claim(
        "JCI-FCI is slightly ahead of the best single context",
        "F1, JCI-FCI − best context",
        lead(JCI_FCI, BEST_FCI),
        least=0,
        reading="The truth picks that context.",
    )
    yield claim("Unknown directions cost little", "F1, G* − CoCo", lead(TRUE_DAG, "coco"), most=SMALL)
    yield claim(
        "Estimating the partitions costs little",
        "F1, Π* − CoCo",
        lead(TRUE_PARTITIONS, "coco"),
        most=SMALL,
        reading="In eq3 a latent shifts only in scale and shape, which its children often do not show.",
    )
    yield claim(
        "CoCo gains from more contexts, up to 10",
        "F1 at 7–10 contexts − at 3–6",
        _difference("f1", f"{along} in (7, 8, 9, 10)", f"{along} <= 6"),
        least=0,
    )
    yield claim(
        "CoCo gains from more contexts, beyond 10",
        "F1 at 15–20 contexts − at 7–10",
        _difference("f1", f"{along} > 10", f"{along} in (7, 8, 9, 10)"),
        least=0,
        reading=ORDERED,
    )
    yield claim(
        "Nothing is found if the latent never or always shifts",
        "Recall of Π* there",
        _mean(
            "recall", f"method == '{TRUE_PARTITIONS}' and axis == 'latent_shifts' and latent_shifts in (0, 9)"
        ),
        most=SMALL,
    )
    yield claim(
        "CoCo directs more causal edges than FCI",
        "Edge F1, CoCo − JCI-FCI",
        lead("coco", JCI_FCI, "edge_f1"),
        least=0,
    )


def fig4(section: Section) -> Iterator[Claim]:
    """Yield the claims on power under many shifts."""
    claim = _claims_on(section.runs, "Fig. 4", only=TRUE_PARTITIONS)
    sparse = "observed_shifts < 10 and 1 <= latent_shifts <= 15"
    dense = "observed_shifts >= 10 and 1 <= latent_shifts <= 15"
    yield claim(
        "Power is mostly perfect under 10 observed and up to 15 latent shifts",
        "Recall there",
        _mean("recall", sparse),
        least=0.9,
        reading=TOO_FINE,
    )
    yield claim(
        "Power falls once observed shifts are dense",
        "Recall, under 10 shifts − the rest",
        lambda runs: estimate("recall", runs.query(sparse), minus=runs.query(dense)),
        least=0,
    )

    def excess(runs: pd.DataFrame) -> Estimate:
        constant = runs.query("latent_shifts == 0").dropna(subset="fpr")
        return estimate("recall", constant, minus=constant.assign(recall=constant["fpr"]), by=PARAMETERS)

    yield claim("A latent that never shifts is not seen", "Recall − FPR there", excess, most=SMALL)


def fig5(section: Section) -> Iterator[Claim]:
    """Yield the claims on power and false positives."""
    claim = _claims_on(section.runs, "Fig. 5", only=TRUE_PARTITIONS)

    def change(axis: str, higher: str, lower: str) -> Measure:
        return _difference("recall", f"axis == '{axis}' and {higher}", f"axis == '{axis}' and {lower}")

    yield claim(
        "Power is perfect from 8 contexts on",
        "Recall there",
        _mean("recall", "axis == 'contexts' and n_contexts >= 8"),
        least=PERFECT,
        reading=TOO_FINE,
    )
    yield claim(
        "The number of variables does not affect power",
        "Recall at 7–20 variables − at 2–6",
        change("variables", "n_variables >= 7", "n_variables <= 6"),
        least=-SMALL,
        most=SMALL,
    )
    yield claim(
        "The number of latent shifts does not affect power",
        "Recall at 5–8 shifts − at 1–4",
        change("latent_shifts", "5 <= latent_shifts <= 8", "1 <= latent_shifts <= 4"),
        least=-SMALL,
        most=SMALL,
        reading=TOO_FINE,
    )
    yield claim(
        "More confounders lower power only slightly",
        "Recall at 2–5 latents − at 1",
        change("latents", "n_latents >= 2", "n_latents == 1"),
        least=-2 * SMALL,
    )
    yield claim(
        "The FPR is about 0.1 or less",
        "FPR, up to one latent",
        _mean("fpr", "n_latents <= 1"),
        most=0.15,
        reading=ORDERED,
    )
    yield claim(
        "With several latents the FPR stays below 0.2",
        "FPR, 2–5 latents",
        _mean("fpr", "n_latents >= 2"),
        most=0.2,
        reading=ORDERED,
    )


def fig5_by_sets(section: Section) -> Iterator[Claim]:
    """Yield the last claim again from Fig. 2's runs, which flag only the pairs within a confounded set."""
    claim = _claims_on(section.runs, "Fig. 5", only=TRUE_PARTITIONS)
    yield claim(
        "The same, by Fig. 2's analysis",
        "FPR of Π*, 2–5 latents",
        _mean("fpr", "n_latents >= 2"),
        most=0.2,
    )


def _mean(metric: str, where: str) -> Measure:
    """Return the measure of a metric's mean over the runs that a query selects."""
    return lambda runs: estimate(metric, runs.query(where), by=PARAMETERS)


def _difference(metric: str, first: str, second: str) -> Measure:
    """Return the measure of its mean over the runs of the first query, less that of the second."""
    return lambda runs: estimate(metric, runs.query(first), minus=runs.query(second), by=PARAMETERS)


def _claims_on(runs: pd.DataFrame, source: str, only: str | None = None) -> Callable[..., Claim]:
    """Return a function that judges a measure in both protocols, on all methods or on `only` one."""
    runs = runs.assign(method=runs["method"].replace(VARIANT_OF), axis=runs["panel"].str.partition("_")[2])
    if only:
        runs = runs[runs["method"] == only]

    def claim(published: str, name: str, measure: Measure, **bounds_and_reading: Any) -> Claim:
        found = {protocol: measure(runs[runs["protocol"] == protocol]) for protocol in PROTOCOLS}
        return judged(source, published, name, found, **bounds_and_reading)

    return claim
