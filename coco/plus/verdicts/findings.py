"""From an analysis to a verdict, in words, on each pair."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from coco.arrays import Bools
from coco.data import MultiContextData
from coco.detection import Finding, Witness
from coco.plus.analysis import Analysis
from coco.plus.models.residuals import Residuals
from coco.wording import listed

FEW_ROWS = 100  # with fewer, even a correlation of 0.3 is mostly missed
MOSTLY_MISFIT = 0.25

CONSTANT = "One of the two does not vary within any context, or is fixed by its parents."
DETERMINED = "One of the two follows its parents too closely for its noise to be told from the fit's error."
TOO_FEW = "There are too few rows to rule out a hidden cause."
SIDE_EFFECT = "The two are dependent beyond the graph, but another finding can account for that."
RANDOMISED = "The two are dependent beyond the graph, but one is randomised, so an edge must be missing."
LOOK_ALIKES = {
    "missing_edge": "a missing edge {0} → {1}",
    "reversed_edge": "a reversed edge, {0} → {1},",
    "selection": "selection of the rows on {all}",
    "noisy_parent": "a noisy parent, {0} measured with error,",
}


def findings(
    data: MultiContextData, analysis: Analysis, residuals: Residuals, randomised: Sequence[str]
) -> tuple[Finding, ...]:
    """Return the verdict on every pair. Its p-value is that of its own tests, or None if it has none."""
    names, evidence, answer = data.variables, analysis.evidence, analysis.answer
    pvalues = np.full(evidence.tested.shape, None, dtype=object)
    if answer is None:
        notes = _notes(data, analysis, residuals, np.isin(names, randomised))
        pvalues[evidence.tested] = np.exp(evidence.log_pvalues[evidence.tested])
    else:
        asked = tuple(sorted(map(data.index, (answer.treatment, answer.outcome))))
        notes = np.full(evidence.tested.shape, analysis.why_untested, dtype=object)
        notes[asked] = answer.reason if answer.verdict == "cannot_tell" else None
        pvalues[asked] = answer.pvalue  # an instrument's test counts for the pair
    z = evidence.z if analysis.ranking_z is None else np.maximum(evidence.z, analysis.ranking_z)
    scores = z / (1 + z)  # below one, so that every confounded pair ranks higher
    found = {
        (a, b): Finding(names[a], names[b], scores[a, b], pvalues[a, b], note=notes[a, b])
        for a, b in combinations(range(len(names)), 2)
    }
    for explanation in analysis.explanations:
        if explanation.kind == "hidden_cause":
            witnesses = {data.index(witness.variable): witness for witness in explanation.witnesses}
            for a, b in combinations(sorted(witnesses), 2):
                found[a, b] = _confounded(witnesses[a], witnesses[b], scores[a, b], pvalues[a, b])
    return tuple(found.values())


def _confounded(first: Witness, second: Witness, score: float, pvalue: float | None) -> Finding:
    """Return the finding on two children of one cause. The weaker of their witnesses raises its score."""
    is_one_test = first.others == (second.variable,) and second.others == (first.variable,)
    return Finding(
        first.variable,
        second.variable,
        1 + score - np.log10(max(first.pvalue, second.pvalue) + 1e-300),
        pvalue,
        confounded=True,
        evidence=first.text if is_one_test else f"{first.text} {second.text}",
        contexts=tuple(set(first.contexts).intersection(second.contexts)),
    )


def _notes(data: MultiContextData, analysis: Analysis, residuals: Residuals, randomised: Bools) -> np.ndarray:
    """Return variables × variables: why the pair cannot be judged, or None. Later reasons take precedence."""
    evidence = analysis.evidence
    families = [residuals.of(*family) for family in enumerate(evidence.within.parents)]
    judged = evidence.tested if analysis.independent is None else evidence.tested | analysis.independent

    notes = np.full(evidence.tested.shape, None, dtype=object)
    if residuals.table.rows - len(residuals.table.sizes) < FEW_ROWS:
        notes[:] = TOO_FEW
    notes[_either(np.array([family.misfit[0] > MOSTLY_MISFIT for family in families]))] = DETERMINED
    notes[~judged] = analysis.why_untested
    notes[_either(np.array([not family.features.any() for family in families])) & ~evidence.tested] = CONSTANT
    notes[_either(randomised)] = None
    notes[evidence.failed] = SIDE_EFFECT
    if not analysis.explanations:
        notes[evidence.failed & _either(randomised)] = RANDOMISED
    for explanation in analysis.explanations:
        if explanation.kind in LOOK_ALIKES:
            own = explanation.variables
            reason = LOOK_ALIKES[explanation.kind].format(*own, all=listed(own))
            involved = np.isin(data.variables, [witness.variable for witness in explanation.witnesses])
            note = f"The two are dependent beyond the graph, but {reason} explains that better."
            notes[evidence.failed & _either(involved)] = note
    return notes


def _either(chosen: Bools) -> Bools:
    """Return the pairs of which at least one variable is chosen."""
    return chosen[:, None] | chosen
