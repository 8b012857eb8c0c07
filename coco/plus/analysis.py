"""What every form of CoCo+ comes back with, before it is put into verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from coco.arrays import Bools, Floats
from coco.detection import Answer, ExplanationKind, Seen
from coco.graphs.dags import Parents
from coco.plus.evidence import Evidence
from coco.plus.verdicts.witnesses import Testimony, Witnesses

Addition = tuple[ExplanationKind, tuple[int, ...]]  # to the graph: its kind, and its variables


@dataclass(frozen=True)
class Account:
    """An addition to the graph, and the failed tests that it accounts for."""

    addition: Addition
    seen: Seen
    testimonies: Mapping[int, Testimony]  # for each variable that is involved
    rivals: Sequence[Addition] = ()
    failed: Bools | None = None  # the tests within contexts that a look-alike accounts for


@dataclass(frozen=True)
class Analysis:
    evidence: Evidence
    accounts: Sequence[Account]
    parents: Parents | None  # the DAG that was used or learned
    untested: str  # why a pair has no test
    cleared: Bools | None = None  # the pairs that have no test, but show no dependence either
    assumptions: Sequence[str] = ()
    hints: Floats | None = None  # z-scores that rank the pairs, but are no evidence
    answer: Answer | None = None


def where_seen(evidence: Evidence, pairs: Bools) -> Seen:
    """Return which of the two tests failed among these pairs."""
    if not (evidence.failed_between & pairs).any():
        return "within"
    return "both" if (evidence.failed_within & pairs).any() else "between"


def clearest_tests(
    witnesses: Witnesses, evidence: Evidence, variables: Sequence[int], pairs: Bools, preferred: Bools
) -> dict[int, Testimony]:
    """Return each variable's clearest failed test among these pairs, and a preferred one if it has any."""
    testimonies = {}
    for variable in variables:
        failed = evidence.failed[variable] & pairs[variable]
        choice = failed & preferred[variable] if (failed & preferred[variable]).any() else failed
        if choice.any():
            other = int(np.argmax(np.where(choice, evidence.z[variable], -1)))
            testimonies[variable] = witnesses.of_pair(evidence, variable, other)
    return testimonies
